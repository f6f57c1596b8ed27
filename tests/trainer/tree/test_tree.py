from itertools import product

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import entropy

from edge_runtime.arithmetic import compress
from edge_runtime.errors import MoteletError
from motelet import ShapeletTreeClassifier
from tests.support.models import watch_windows
from trainer.information import BIT, NO_SPLIT, n_log_n
from trainer.tree import forks_of
from trainer.tree.gain import best_of, fit_threshold, least_possible_cost
from trainer.tree.search import TIE_RULES, Search


def walks(cases, steps, classes, seed=0):
    """Random walks whose roughness hints at the class, so that a tree needs several levels."""
    rng = np.random.default_rng(seed)
    y = np.arange(cases) % classes
    return np.rint(
        40 * rng.normal(size=(cases, steps)).cumsum(1) + 25 * y[:, None] * rng.normal(size=(cases, steps))
    ), y


@pytest.mark.parametrize("ties", TIE_RULES)
@pytest.mark.parametrize(("classes", "candidates"), [(2, None), (3, None), (6, None), (3, 200)])
def test_the_speed_ups_alone_and_together_give_the_same_tree(classes, candidates, ties):
    X, y = walks(60, 26, classes)
    options = {"candidates": candidates, "min_length": 0.3, "max_length": 0.4, "ties": ties, "random_state": 0}
    plain, *others = (
        ShapeletTreeClassifier(early_abandon=abandon, entropy_pruning=prune, **options).fit(X, y).model_
        for abandon, prune in product((False, True), repeat=2)
    )
    assert len(forks_of(plain)) > 2
    assert [other.stages for other in others] == [plain.stages] * 3


def least_cost(distances, classes):
    sides = ((classes[distances <= limit], classes[distances > limit]) for limit in np.unique(distances)[:-1])
    return min(sum(len(side) * entropy(np.bincount(side), base=2) for side in pair) for pair in sides)


def test_exhaustive_search_finds_the_most_gain_and_the_shortest_of_equals():
    X, classes = walks(16, 9, 2)
    candidates = []
    for length in range(3, 7):
        stretches = sliding_window_view(X, length, axis=1)
        for shapelet in stretches.reshape(-1, length):
            distances = np.array([compress(int(least)) for least in ((stretches - shapelet) ** 2).sum(2).min(1)])
            candidates.append((round(least_cost(distances, classes), 4), length))
    rng, signals = np.random.default_rng(0), X[None].astype(np.int16)
    search = Search(signals, classes, range(3, 7), (False,), TIE_RULES["shortest"], None, True, True, rng)
    (found,) = search.leaders(np.arange(16))
    assert (round(found.cost / BIT, 4), len(found.shapelet.points)) == min(candidates)


@pytest.mark.parametrize("count", [2, 3, 6])
def test_the_bound_never_exceeds_the_cost_wherever_the_rest_fall(count):
    rng, table = np.random.default_rng(0), n_log_n(40)
    for _ in range(200):
        classes = rng.permutation(np.arange(40) % count)
        distances = (rng.integers(0, rng.integers(1, 60), 40) + rng.permutation(count)[classes] * 9).astype(np.int16)
        bound = least_possible_cost(distances[: rng.integers(1, 40)], classes, table)
        assert bound <= fit_threshold(distances, classes, table)[0] + 64


@pytest.mark.parametrize("count", [2, 6])
def test_pruning_does_drop_hopeless_candidates(count):
    X, classes = walks(60, 26, count)
    series = X.astype(np.int16)
    winners = (best_of(series, classes, series[:9, :8].copy(), 0, bar, True, n_log_n(60))[0] for bar in (0, NO_SPLIT))
    assert [winner >= 0 for winner in winners] == [False, True]


def test_the_device_routes_every_training_window_as_training_did():
    X, y = watch_windows()
    assert ShapeletTreeClassifier(random_state=0).fit(X, y).score(X, y) == 1


def test_only_the_channel_that_matters_is_read():
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 4, 30))
    X[:, 2, 10:15] += 9 * y[:, None]
    model = ShapeletTreeClassifier(random_state=0).fit(X, y).model_
    assert model.used_channels == [fork.channel for fork in forks_of(model)] == [2]


def test_depth_and_lengths_keep_to_their_limits():
    tree = ShapeletTreeClassifier(min_length=0.2, max_length=0.3, max_depth=2, random_state=0).fit(*walks(90, 40, 6))
    assert len(forks_of(tree.model_)) == 3
    assert all(8 <= len(fork.shapelet) <= 12 for fork in forks_of(tree.model_))


def test_with_no_shapelet_to_find_the_commonest_class_is_given():
    tree = ShapeletTreeClassifier().fit(np.ones((5, 20)), ["a", "b", "b", "b", "a"])
    assert set(tree.predict(walks(9, 20, 2)[0])) == {"b"}


@pytest.mark.parametrize("options", [{"candidates": 0}, {"distance": "dtw"}, {"ties": "first"}, {"min_length": 0.9}])
def test_a_bad_parameter_is_named(options):
    with pytest.raises(MoteletError, match=f"^{next(iter(options))}"):
        ShapeletTreeClassifier(**options).fit(*walks(9, 20, 2))
