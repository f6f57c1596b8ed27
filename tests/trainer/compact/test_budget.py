"""Budgets hold on an emulated core, are used, and are refused with the least that would do."""

import re

import numpy as np
import pytest

from benchmarks.budgets import ratios
from edge_runtime.errors import MoteletError
from firmware_export.runners.cortex import measure
from tests.support.models import gestures, hard_windows
from trainer.compact import CompactClassifier, ledger
from trainer.cost import model_cost

SHAPE = (6, 100)


def fitted(shape=SHAPE, classes=5, **limits):
    """Noisy enough that more features always help, so every limit is pressed."""
    X, y, _ = gestures(100, shape, classes)
    X += np.random.default_rng(0).normal(0, 1.5, X.shape)
    return CompactClassifier(random_state=0, **limits).fit(X, y).model_


@pytest.mark.parametrize("cpu", ["cortex-m0", "cortex-m4"])
@pytest.mark.parametrize(
    ("limit", "amount"),
    [
        ("max_instructions", 3000),
        ("max_instructions", 20_000),
        ("max_flash", 1500),
        ("max_flash", 3500),
        ("max_ram", 1600),
    ],
)
def test_measured_cost_is_within_the_limit_and_near_it(cpu, limit, amount):
    measured = measure(fitted(cpu=cpu, **{limit: amount}), hard_windows(SHAPE), cpu)
    used = {"max_instructions": max(measured.instructions), "max_flash": measured.flash, "max_ram": measured.ram}
    assert 0.8 * amount <= used[limit] <= amount


@pytest.mark.parametrize("cpu", ["cortex-m0", "cortex-m4"])
@pytest.mark.parametrize(
    ("shape", "classes", "limits"),
    [
        ((3, 40), 19, {"max_instructions": 9000, "max_flash": 3000, "max_ram": 640}),
        ((1, 150), 3, {"max_instructions": 30_000, "max_flash": 4096, "max_ram": 1200}),
    ],
)
def test_three_limits_hold_together_and_each_estimate_is_within_15_percent(cpu, shape, classes, limits):
    model = fitted(shape, classes, cpu=cpu, **limits)
    found = ratios(model, model.counts(gestures(4, shape)[0]), cpu, limits)
    assert 0.8 <= found.pop("share_of_budget") <= 1
    assert found == pytest.approx(dict.fromkeys(found, 1), abs=0.15)


@pytest.mark.parametrize("cpu", ["cortex-m0", "cortex-m4"])
@pytest.mark.parametrize("flash", [3000, 4096])
def test_flash_holds_for_a_short_series_whose_model_is_many_small_calls(cpu, flash):
    model = fitted((1, 24), 2, cpu=cpu, max_flash=flash)
    assert 0.85 * flash <= measure(model, hard_windows((1, 24)), cpu).flash <= flash


def test_a_limit_holds_even_if_the_quick_sums_overspend(monkeypatch):
    monkeypatch.setattr(ledger, "ROOMY", (-np.inf,) * 3)
    monkeypatch.setattr(ledger, "AUDIT_EVERY", 1000)
    assert model_cost(fitted(max_flash=3500), "cortex-m0").flash <= 3500


def test_defaults_for_motion():
    measured = measure(fitted(), hard_windows(SHAPE), "cortex-m0")
    assert max(measured.instructions) <= 40_000
    assert measured.flash <= 6000
    assert measured.ram - measured.input <= 1000


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_defaults_grow_for_very_many_classes():
    y = np.arange(600) % 300
    X = np.random.default_rng(0).normal(size=(300, 4, 8))[y] + np.random.default_rng(1).normal(0, 0.05, (600, 4, 8))
    assert CompactClassifier(random_state=0).fit(X[:300], y[:300]).score(X[300:], y[300:]) >= 0.9


@pytest.mark.parametrize(
    ("limit", "field"), [("max_instructions", "worst_instructions"), ("max_flash", "flash"), ("max_ram", "ram")]
)
def test_an_impossible_limit_is_refused_with_the_least_that_works(limit, field):
    with pytest.raises(MoteletError, match=f"{limit} is 100") as refusal:
        fitted(**{limit: 100})
    least = int(re.search(r"needs ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    assert getattr(model_cost(fitted(**{limit: least}), "cortex-m0"), field) <= least
    with pytest.raises(MoteletError):
        fitted(**{limit: least - 1})


@pytest.mark.parametrize("value", [0, -5, float("nan"), "4KB", True])
def test_a_limit_is_a_positive_number(value):
    with pytest.raises(MoteletError, match="max_flash must be a positive number"):
        fitted(max_flash=value)


def test_an_unknown_core_is_refused():
    with pytest.raises(MoteletError, match="cortex-m0, cortex-m4"):
        fitted(cpu="z80")
