"""Every stage's output and the label are identical in every runtime."""

import pkgutil
from functools import cache

import numpy as np
import pytest

import edge_runtime.stages
from tests.support.models import every_stage, hard_windows, watch_windows
from tests.support.runtimes import RUNTIMES
from trainer.methods import METHODS, classifier_class
from trainer.tree import forks_of
from trainer.tree.gain import measure


@cache
def case(name):
    """A model, and real, random and extreme windows for it."""
    if name == "every stage":
        return every_stage(), hard_windows()
    X, y = watch_windows()
    classifier = classifier_class(name)(random_state=0)
    if name == "nsds":  # or the interpreters would take minutes
        classifier.set_params(max_bytes=2000)
    if name == "incremental-tree":  # its last classes come later
        classifier.partial_fit(X[:24:2], y[:24:2]).partial_fit(X[24::2], y[24::2])
    else:
        classifier.fit(X[::2], y[::2])
    model = classifier.model_
    return model, np.concatenate([model.counts(X[::2]), model.counts(X[1::8]), hard_windows(model.shape)])


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("name", ["every stage", *METHODS])
def test_runtime_matches_numba(name, runtime):
    model, counts = case(name)
    expected = np.column_stack([model.trace(counts), model.decide(counts)[:, 0]])
    found = RUNTIMES[runtime](model, counts)
    owners = [stage.name for stage in model.stages for _ in range(stage.out.size)] + ["label"]
    assert [owners[column] for column in np.flatnonzero((found != expected).any(0))[:1]] == []
    assert len(set(expected[:, -1])) > 1


@pytest.mark.parametrize("method", METHODS)
def test_the_windows_reach_every_class(method):
    model, counts = case(method)
    assert set(model.decide(counts)[:, 0]) == set(range(7))


@pytest.mark.parametrize("method", ["tree", "incremental-tree"])
def test_the_windows_reach_every_leaf(method):
    model, counts = case(method)
    lanes = {stage.params[0]: {i: stage.out} for i, stage in enumerate(model.stages) if stage.name == "condition"}
    places = np.zeros(len(counts), int)
    for index, fork in enumerate(forks_of(model)):
        here = places == index
        series = model.cells_after(counts[here], lanes[fork.channel])
        near = measure(series, fork.shapelet[None], fork.norm, True)[0] <= fork.threshold
        assert set(near) == {False, True}
        places[here] = np.where(near, fork.near, fork.far)
    assert np.array_equal(-1 - places, model.decide(counts)[:, 0])


def test_the_test_model_uses_every_stage():
    known = {module.name for module in pkgutil.iter_modules(edge_runtime.stages.__path__)}
    assert {stage.name for stage in every_stage().stages} == known
