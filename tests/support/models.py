"""Small models and windows for tests."""

from functools import cache

import numpy as np

from motelet.demo import RECORDINGS
from trainer.input_spec import InputSpec
from trainer.integer import stages
from trainer.integer.counts import Scaling
from trainer.integer.graph import join, part
from trainer.model import IntegerModel

SHAPE = (3, 128)
AWKWARD = (
    *('say "hi"', "*/ #error", "what??/"),
    *("café 走", "two\nlines", "<script>alert(1)</script>"),
    *("=1+1", "back\\", "%s {{ 7 }} /* //"),
    *("a b", "A-B", "'"),
)


def build(decision, shape=SHAPE, labels=("a", "b", "c"), channels=None):
    count = shape[0]
    names = channels or tuple(f"channel_{i}" for i in range(count))
    spec = InputSpec(names, ("",) * count, (1.0,) * count, 50.0, shape[1], shape[1])
    return IntegerModel.build(decision, "compact", list(labels), spec, Scaling((1.0,) * count, (0.0,) * count), {})


def hard_windows(shape=SHAPE, seed=0):
    """Flat, saturated, alternating, spiky, random and wandering windows: int16 (cases, channels, time)."""
    rng = np.random.default_rng(seed)
    time = np.arange(shape[1])
    windows = [np.full(shape, level) for level in (0, 1, -32768, 32767)]
    for period in (1, 2, 4, 16):
        square = np.where(time // period % 2, 32767, -32768)
        windows += [np.broadcast_to(square, shape), np.array([np.roll(square, c * period) for c in range(shape[0])])]
    windows += [np.broadcast_to(np.where(time == shape[1] // 2, 32767, -32768), shape)]
    windows += [np.broadcast_to(sign * np.linspace(-32767, 32767, shape[1]), shape) for sign in (1, -1)]
    windows += [rng.integers(-size, size, shape) for size in (2, 40, 2000, 32768)]
    windows += [rng.normal(0, size, shape).cumsum(1) for size in (20, 300, 1000, 3000)]
    return np.clip(windows, -32768, 32767).astype(np.int16)


def watch_windows():
    """A few real windows of each exercise, cut short so that interpreters get through them quickly."""
    data = np.load(RECORDINGS)
    chosen = np.concatenate([np.flatnonzero(data["y"] == label)[::25][:6] for label in np.unique(data["y"])])
    return data["X"][chosen, :3, :80:2], data["y"][chosen]


def gestures(cases=60, shape=(3, 48), classes=3, seed=0):
    """Noisy waves whose frequency is the class: floats (cases, channels, time), labels and wearers."""
    rng = np.random.default_rng(seed)
    y = np.arange(cases) % classes
    phases = rng.uniform(0, 6.3, (cases, shape[0], 1))
    X = np.sin(phases + (y[:, None, None] + 1) * np.linspace(0, 12, shape[1])) + rng.normal(0, 0.1, (cases, *shape))
    return X, np.array([f"move {label}" for label in y]), np.arange(cases) // classes % 5


@cache
def small_model(labels=("a", "b", "c"), channels=None):
    """Three classes by the mean of channel 0 in windows of (3, 16): low, middle and high."""
    mean = stages.mean(stages.condition((3, 16), 0, 2, 0, 30000))
    return build(stages.nearest(mean, np.array([[-900], [0], [900]]), [0, 1, 2]), (3, 16), labels, channels)


@cache
def every_stage(seed=0):
    """A model that uses each stage, and each form of it that C has, with tables at the edge of what is allowed."""
    rng = np.random.default_rng(seed)

    def cells(*shape, top=2047):
        return rng.choice([-top, top, *rng.integers(-top, top, 6)], shape)

    x, y, z = (
        stages.condition(SHAPE, c, 1, zero, peak) for c, (zero, peak) in enumerate([(0, 2e4), (-32768, 4e4), (9, 90)])
    )
    coarse = [stages.condition(SHAPE, 1, group, 100, 3e4) for group in (2, 3, 9)]
    direction = join(stages.mean(axis) for axis in (x, y, z))
    derived = [stages.magnitude(x, y, z), stages.along(x, y, z, direction, 10), stages.halve(part(x, 0, 127))]
    derived += [stages.filtered(x, weights, 3) for weights in ((-1, 2, -1), (1, -1, 0))]
    features = [
        direction,
        part(x, 5, 3),
        stages.correlation(x, y, 0),
        stages.correlation(stages.condition(SHAPE, 0, SHAPE[1] // x.size, 0, 900_000), x, 0),
        stages.correlation(part(x, 0, 9), part(x, 4, 9), 50),
    ]
    for signal in (x, *coarse, *derived):
        centre = stages.mean(signal)
        features += [stages.minimum(signal), stages.maximum(signal), stages.spread(signal, centre, 7)]
        features += [stages.step(signal, 3, 0), stages.rising(signal, 2), stages.above_level(signal, -20)]
        features += [stages.above(signal, centre), stages.crossings(signal, centre)]
    for length, dilation, centred in ((1, 1, True), (5, 2, False), (7, 3, True), (16, 1, True), (16, 4, False)):
        features.append(stages.distance(x, cells(length), dilation, centred, 3))
    vector = join(features)
    rows = np.arange(vector.size + 2) % vector.size
    ramps = stages.ramp(vector, rows, cells(len(rows), top=600), rng.choice([-32768, 32767, 30, 200, -90], len(rows)))
    narrow = stages.project(ramps, cells(7, ramps.size, top=127), 11)
    wide = stages.project(part(x, 0, 15), cells(5, 15, top=32767), 16)
    normal = stages.normalise(coarse[0], 3000)
    shapes = [stages.shapelets(normal, cells(3, 13, top=900), 1400, 1), stages.shapelets(x, cells(2, 121), 32767, 3)]
    decisions = [
        stages.nearest(point, cells(7, point.size, top=top), np.arange(7) % 3)
        for point, top in ((narrow, 127), (wide, 2047), (join(shapes), 2047), (x, 2047), (ramps, 511))
    ]
    for values, letters in ((narrow, 2), (wide, 20), (part(x, 3, 37), 7)):
        symbols = stages.symbolise(values, np.sort(cells(values.size, letters - 1)))
        decisions.append(stages.lookup(symbols, rng.integers(letters, size=(9, values.size)), np.arange(9) % 3))
    for channels, reach, top in (([normal], 63, 900), ([x, y, z], 2, 300)):
        distances = stages.correlate(join(channels), cells(4, len(channels), channels[0].size, top=top), reach)
        decisions.append(stages.membership(distances, [1, 2, 1], 3))
    forks = [
        stages.Fork(2, cells(9), 0, 1500, 1600, 1, 2),
        stages.Fork(0, cells(30, top=600), 2000, 1420, 0, -1, -2),
        stages.Fork(0, cells(128), 0, 1830, 2047, -3, -1),
    ]
    decisions.append(stages.tree([x, y, z], forks))
    return build(stages.vote(decisions))
