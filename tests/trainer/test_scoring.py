import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from trainer.scoring import Scores


def test_scores_agree_with_scikit_learn():
    true, predicted = np.random.default_rng(0).integers(4, size=(2, 200))
    scores = Scores.of(true, predicted)
    assert scores.accuracy == pytest.approx(accuracy_score(true, predicted))
    assert scores.macro_f1 == pytest.approx(f1_score(true, predicted, average="macro"))


def test_a_class_missing_from_the_data_is_not_a_zero_but_one_the_model_lacks_is():
    assert Scores.of(np.array(["a", "a", "a"]), np.array(["a", "a", "b"])).macro_f1 == pytest.approx(0.8)
    assert Scores.of(np.array(["a", "new"]), np.array(["a", "a"])).macro_f1 == pytest.approx(1 / 3)
