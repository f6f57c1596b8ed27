"""Every stage's output and the label are identical in every runtime."""

import pkgutil
from functools import cache

import numpy as np
import pytest

import edge_runtime.stages
from tests.support.models import every_stage, hard_windows, watch_windows
from tests.support.runtimes import RUNTIMES
from trainer.methods import METHODS, classifier_class


@cache
def case(name):
    """A model, and real, random and extreme windows for it."""
    if name == "every stage":
        return every_stage(), hard_windows()
    X, y = watch_windows()
    model = classifier_class(name)(random_state=0).fit(X[::2], y[::2]).model_
    return model, np.concatenate([model.counts(X[1::4]), hard_windows(model.shape)])


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("name", ["every stage", *METHODS])
def test_runtime_matches_numba(name, runtime):
    model, counts = case(name)
    expected = np.column_stack([model.trace(counts), model.decide(counts)[:, 0]])
    found = RUNTIMES[runtime](model, counts)
    owners = [stage.name for stage in model.stages for _ in range(stage.out.size)] + ["label"]
    assert [owners[column] for column in np.flatnonzero((found != expected).any(0))[:1]] == []
    assert len(set(expected[:, -1])) > 1


def test_the_test_model_uses_every_stage():
    known = {module.name for module in pkgutil.iter_modules(edge_runtime.stages.__path__)}
    assert {stage.name for stage in every_stage().stages} == known
