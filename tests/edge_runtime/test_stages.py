"""Each kernel against a slow, obvious floating-point twin."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from edge_runtime import arithmetic
from tests.support.models import SHAPE, hard_windows
from trainer.integer import stages
from trainer.integer.engine import evaluate
from trainer.integer.graph import Node, join, part

COUNTS = hard_windows()
AXES = X, Y, Z = [stages.condition(SHAPE, channel, 2, 0, 24000) for channel in range(3)]
MEAN = stages.mean(X)
RNG = np.random.default_rng(0)


def cells(value):
    return evaluate(value, COUNTS).astype(float)


def assert_near(node, twin, within=0.0):
    np.testing.assert_allclose(cells(node), np.reshape(twin, (len(COUNTS), -1)), rtol=0, atol=within + 1e-6)


def assert_compresses(node, twin):
    assert_near(node, 64 * np.log2(twin + 1), within=7)  # the chord of an octave sags by 5.5


def z_normalised(series, norm):
    centred = series - series.mean(-1, keepdims=True)
    energy = (centred**2).sum(-1, keepdims=True)
    return np.where(energy >= series.shape[-1], centred * norm / np.sqrt(energy + 1e-9), 0).clip(-2047, 2047)


def test_compress_rises_and_is_exact_at_powers_of_two():
    assert [arithmetic.compress(2**n - 1) for n in range(30)] == [64 * n for n in range(30)]
    assert np.all(np.diff([arithmetic.compress(value) for value in range(5000)]) >= 0)


def test_root_rounds_down():
    values = [0, 1, 2, 3, 4, 32767**2 - 1, 32767**2, 2**30 - 1, *RNG.integers(2**30, size=200).tolist()]
    assert [arithmetic.root(value) for value in values] == [int(value**0.5) for value in values]


@pytest.mark.parametrize(("group", "zero", "peak"), [(1, 0, 32768), (3, -900, 5000), (8, 20000, 40), (50, 0, 3000)])
def test_condition(group, zero, peak):
    node = stages.condition(SHAPE, 1, group, zero, peak)
    means = COUNTS[:, 1, : node.size * group].reshape(len(COUNTS), -1, group).mean(2)
    assert_near(node, ((means - zero) * 2047 / peak).clip(-2047, 2047), within=17)  # the gain has 8 bits


def test_copy_halve_and_filter():
    x = cells(X)
    assert_near(join([part(X, 3, 5), X, X]), np.hstack([x[:, 3:8], x, x]))
    assert_near(stages.halve(X), (x[:, ::2] + x[:, 1::2]) / 2, within=0.5)
    assert_near(stages.filtered(X, (-1, 2, -1), 3), (2 * x[:, 3:-3] - x[:, :-6] - x[:, 6:]) / 4, within=1)


def test_magnitude_and_along():
    vectors = np.stack([cells(axis) for axis in AXES], 2)
    np.testing.assert_allclose(cells(stages.magnitude(*AXES)), np.linalg.norm(vectors, axis=2) / 2, rtol=0.08, atol=1)
    direction = join(map(stages.mean, AXES))
    along = np.einsum("nti,ni->nt", vectors, cells(direction)) / 1024
    assert_near(stages.along(*AXES, direction, 10), along.clip(-2047, 2047), within=1)


def test_statistics():
    x, mean = cells(X), cells(MEAN)
    assert_near(MEAN, x.mean(1), within=0.5)
    assert_near(stages.mean(part(X, 0, 61)), x[:, :61].mean(1), within=1)
    assert_near(stages.minimum(X), x.min(1))
    assert_near(stages.maximum(X), x.max(1))
    assert_near(stages.above(X, MEAN), (x > mean).sum(1))
    assert_near(stages.above_level(X, -30), (x > -30).sum(1))
    assert_near(stages.crossings(X, MEAN), np.diff(x > mean).sum(1))
    assert_near(stages.rising(X, 3), (x[:, 3:] > x[:, :-3]).sum(1))
    assert_compresses(stages.spread(X, MEAN, 9), np.abs(x - mean).sum(1) + 9)
    assert_compresses(stages.step(X, 3, 9), np.abs(x[:, 3:] - x[:, :-3]).sum(1) + 9)


@pytest.mark.parametrize("peak", [3000, 24000, 70_000, 500_000, 2_000_000])
def test_correlation_whatever_the_signals_sizes(peak):
    other = stages.condition(SHAPE, 1, 2, 0, peak)
    a, b = (cells(axis) - cells(stages.mean(axis)) for axis in (X, other))
    twin = 256 * (a * b).sum(1) / np.sqrt(((a * a).sum(1) + 9000) * ((b * b).sum(1) + 9000))
    np.testing.assert_allclose(cells(stages.correlation(X, other, 9000)).ravel(), twin, rtol=0.06, atol=1.5)


@pytest.mark.parametrize("centred", [False, True])
def test_distance(centred):
    shape = RNG.integers(-500, 500, 7)
    differences = sliding_window_view(cells(X), 19, axis=1)[..., ::3] - shape
    differences = differences - centred * differences.mean(2, keepdims=True)
    assert_compresses(stages.distance(X, shape, 3, centred, 50), (differences**2).sum(2).min(1) + 50)


def test_normalise_gives_zeros_for_a_flat_window():
    x = cells(X)
    rounding = 3000 / 8 / np.maximum(x.std(1, keepdims=True), 1)  # the mean is a whole count
    assert np.all(np.abs(cells(stages.normalise(X, 3000)) - z_normalised(x, 3000)) <= 1 + rounding / 2)
    assert not cells(stages.normalise(X, 3000))[:4].any()


def test_shapelets():
    signal = stages.normalise(X, 3000)
    shapes = z_normalised(RNG.normal(0, 99, (4, 12)).cumsum(1), 1400).round()
    stretches = z_normalised(sliding_window_view(cells(signal), 12, axis=1), 1400)
    twin = np.linalg.norm(stretches[:, :, None] - shapes, axis=3).min(1) / 2
    assert_near(stages.shapelets(signal, shapes, 1400, 1), twin, within=4)


def test_ramp_and_project():
    x = cells(X)
    sources, offsets, gains = RNG.integers(64, size=9), RNG.integers(-300, 300, 9), RNG.integers(-400, 400, 9)
    ramps = ((x[:, sources] - offsets) * gains / 256).clip(-511, 511)
    assert_near(stages.ramp(X, sources, offsets, gains), ramps, within=1)
    weights = RNG.integers(-127, 128, (5, 64))
    assert_near(stages.project(X, weights, 9), (x @ weights.T / 512).clip(-2047, 2047), within=1)


def test_nearest():
    points, classes = cells(X)[5::2] // 2, np.arange(9) % 4
    squares = ((cells(X)[:, None] - points) ** 2).sum(2).clip(max=2**29)
    winners = classes[squares.argmin(1)]
    rivals = np.where(classes == winners[:, None], np.inf, squares).min(1)
    node = stages.nearest(X, points, classes)
    assert_near(part(node, 0, 1), winners)
    assert_compresses(part(node, 1, 2), np.column_stack([squares.min(1), rivals - squares.min(1)]))


def test_of_equally_near_rows_the_first_wins_with_no_margin():
    assert_near(part(stages.nearest(X, np.zeros((2, 64)), [1, 0]), 0, 1), np.ones(len(COUNTS)))
    assert_near(part(stages.nearest(X, np.zeros((2, 64)), [1, 0]), 2, 1), np.zeros(len(COUNTS)))


@pytest.mark.parametrize(
    ("decisions", "result"),
    [
        ([(2, 30, 1), (1, 60, 900), (2, 0, 2)], (2, 30, 1)),  # votes beat margins
        ([(0, 10, 40), (1, 10, 50)], (1, 10, 25)),  # margins settle a tie
        ([(3, 0, 8), (1, 0, 8)], (1, 0, 4)),  # and then the lower class
    ],
)
def test_vote(decisions, result):
    counts = np.array(decisions, np.int16).reshape(1, 1, -1)
    source = stages.condition(counts.shape[1:], 0, 1, 0, 2047)
    assert tuple(evaluate(Node("vote", 3, (source,)), counts)[0]) == result
