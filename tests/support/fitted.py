"""Each method, fitted once to gestures noisy enough for it to make mistakes."""

from functools import cache

import numpy as np

from tests.support.models import gestures
from trainer.input_spec import InputSpec
from trainer.methods import classifier_class

X, Y, WEARERS = gestures(90)
X = X + np.random.default_rng(1).normal(0, 1.5, X.shape)
SPEC = InputSpec(("acc_x", "acc_y", "acc_z"), ("g",) * 3, rate_hz=50)


@cache
def fitted(method, channels=3):
    """To the first half of the windows."""
    classifier = classifier_class(method)(random_state=0, input_spec=SPEC if channels == 3 else None)
    return classifier.fit(X[:45, :channels], Y[:45])
