"""Each integer model against its floating-point twin, on real windows that it was not trained on."""

from functools import cache

import numpy as np
import pytest

from benchmarks.papers.twins import TWINS, kfcm_memberships, twin_predictions
from motelet.demo import RECORDINGS
from trainer.methods import METHODS, classifier_class

DATA = np.load(RECORDINGS)
WINDOWS = DATA["X"][:, :3, :160:2] / 1000
X, Y, X_TEST, Y_TEST = WINDOWS[::8], DATA["y"][::8], WINDOWS[1::2], DATA["y"][1::2]


@cache
def fitted(method):
    return classifier_class(method)(random_state=0).fit(X, Y)


def test_every_papers_method_has_a_twin():
    assert set(TWINS) == set(METHODS) - {"compact"}


@pytest.mark.parametrize("method", TWINS)
def test_the_integer_model_answers_as_its_twin_does(method):
    integer, twin = fitted(method).predict(X_TEST), twin_predictions(fitted(method), X, Y, X_TEST)
    # OLPP's twin finds breakpoints of its own, and cuts of nearly equal gain can lie far apart.
    agreement, gap = (0.8, 0.03) if method == "olpp" else (0.97, 0.01)
    assert np.mean(integer == twin) >= agreement
    assert np.mean(integer == Y_TEST) == pytest.approx(np.mean(twin == Y_TEST), abs=gap)
    assert np.mean(integer == Y_TEST) > 0.4  # of seven classes


def test_memberships_are_the_papers_formula():
    # Membership goes by the fifth power of distance, which magnifies the rounding of a window close to two centres.
    gaps = np.abs(fitted("kfcm").predict_proba(X_TEST) - kfcm_memberships(fitted("kfcm"), X_TEST))
    assert np.quantile(gaps, 0.99) < 0.005
    assert gaps.max() < 0.03
