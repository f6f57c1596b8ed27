import numpy as np
import pytest
from scipy.stats import entropy

from trainer.information import BIT, NO_SPLIT, best_split, n_log_n

NOTHING = np.zeros(4, np.int64)


def cost(*sides):
    return sum(len(side) * entropy(np.bincount(side), base=2) for side in sides)


@pytest.mark.parametrize("seed", range(10))
def test_the_best_split_has_the_least_entropy_of_all(seed):
    rng = np.random.default_rng(seed)
    values, classes = np.sort(rng.integers(12, size=30)), rng.integers(4, size=30)
    costs = {cut: cost(classes[:cut], classes[cut:]) for cut in np.flatnonzero(np.diff(values)) + 1}
    least, cut = best_split(values, classes, NOTHING, NOTHING, n_log_n(30))
    assert least / BIT == pytest.approx(min(costs.values()), abs=1e-4) == costs[cut]


def test_equal_values_cannot_be_split():
    assert best_split(np.full(4, 7), np.arange(4), NOTHING, NOTHING, n_log_n(4))[0] == NO_SPLIT
