"""The features to choose from: statistics, correlations, filters and shapelets of a pyramid of signals."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from edge_runtime.arithmetic import LONGEST
from trainer.integer import stages
from trainer.integer.counts import conditioned
from trainer.integer.engine import evaluate
from trainer.integer.graph import Node, Slice, Value, join, part
from trainer.sensors import Sensor

NOISE = 3  # counts of a signal; motion below this is not told from rest
SHORTEST_LEVEL = 12
LAGS = (1, 2, 3, 4, 6, 8, 11)
FILTERS = ((-1, 2, -1), (2, -1, -1), (-1, -1, 2), (1, 0, -1))
FILTERED_TWICE = 0.3
SHAPELET_LENGTHS = (3, 5, 7)
MOST_SIGNALS = 48  # beyond this many at a level, only the means of all are sure to be candidates
JOLTS = 0.002  # the share of a sensor's samples that may clip at each end
EXAMPLES = 300  # windows that shapelets and levels are taken from

# How many of each kind are drawn. Motion mostly repeats, so it is measured over the whole window.
MOTION_MIX = {"statistic": 1200, "correlation": 1800, "shapelet": 200}
SERIES_MIX = {"statistic": 600, "correlation": 100, "filter": 400, "shapelet": 1000}
MOTION_PARTS, SERIES_PARTS = 0.0, 0.5


def channel_signals(counts: np.ndarray, group: int, sensors: Sequence[Sensor]) -> list[Node]:
    """A signal for each channel. A sensor's rare jolts may clip, which leaves more bits for its quiet motion."""
    some = counts[:: max(1, len(counts) // 1000)].copy()
    for axes in map(list, sensors):
        some[:, axes] = some[:, axes].clip(*np.quantile(some[:, axes], [JOLTS, 1 - JOLTS]))
    return conditioned(some, group, sensors)


def _gravity_shift(gravity: Value, counts: np.ndarray) -> int:
    """Divides by about the length of the mean vector, so that a part along it keeps the axes' scale."""
    length = np.quantile(np.linalg.norm(evaluate(gravity, counts), axis=1), 0.9)
    return int(np.ceil(np.log2(length + 1)))


def pyramid(channels: Sequence[Node], sensors: Sequence[Sensor], counts: np.ndarray) -> list[list[Node]]:
    """Levels, each half as long as the last: the channels, and each sensor's magnitude and part along gravity."""
    levels: list[list[Node]] = []
    axes = list(channels)
    if sensors:
        gravity = join(stages.mean(channels[axis]) for axis in sensors[0])
        shift = _gravity_shift(gravity, counts)
    while not levels or axes[0].size >= SHORTEST_LEVEL:
        level = list(axes)
        for sensor in sensors:
            x, y, z = (axes[axis] for axis in sensor)
            level += [stages.magnitude(x, y, z), stages.along(x, y, z, gravity, shift)]
        if levels:
            level += [stages.halve(signal) for signal in levels[-1][len(axes) :][: 2 * len(sensors)]]
        levels.append(level)
        axes = [stages.halve(axis) for axis in axes]
    return levels


def _spread(signal: Node | Slice) -> Node:
    return stages.spread(signal, stages.mean(signal), NOISE * signal.size)


def _step(signal: Node | Slice, lag: int) -> Node:
    return stages.step(signal, lag, NOISE * (signal.size - lag))


class _Drawer:
    """Draws random features. Shapelets and levels are taken from `counts`, a few training windows."""

    def __init__(self, levels: list[list[Node]], counts: np.ndarray, parts: float, rng: np.random.Generator) -> None:
        self.levels = levels
        self.parts = parts
        self.random = random.Random(int(rng.integers(1 << 62)))  # numpy is slow at one number a time
        self.values: dict[Node, np.ndarray] = {}
        for level in levels:
            cells = np.split(evaluate(join(level), counts), len(level), axis=1)
            self.values |= dict(zip(level, cells, strict=True))

    def _level(self) -> list[Node]:
        return self.random.choices(self.levels, [0.6**depth for depth in range(len(self.levels))])[0]

    def _signal(self) -> Node:
        return self.random.choice(self._level())

    def _example(self, signal: Node) -> np.ndarray:
        return self.values[signal][self.random.randrange(len(self.values[signal]))]

    def _stretch(self, size: int) -> tuple[int, int]:
        """The start and size of the whole, or of a random part."""
        if self.random.random() >= self.parts:
            return 0, size
        length = min(size, max(3, int(size / 2 ** self.random.uniform(0.5, 3))))
        return self.random.randint(0, size - length), length

    def _lag(self, size: int) -> int:
        return self.random.choice([lag for lag in LAGS if lag <= size // 2])

    def _dilation(self, size: int, taps: int) -> int:
        return int(((size - 1) / (taps - 1)) ** self.random.random())

    def _filtered(self, signal: Node, example: np.ndarray) -> tuple[Node, np.ndarray]:
        weights, dilation = self.random.choice(FILTERS), self._dilation(signal.size, 3)
        filtered = stages.filtered(signal, weights, dilation)
        taps = (weight * example[tap * dilation :][: filtered.size] for tap, weight in enumerate(weights))
        return filtered, np.sum(list(taps), axis=0) >> filtered.params[1]

    def statistic(self) -> list[Node]:
        whole = self._signal()
        start, size = self._stretch(whole.size)
        signal = part(whole, start, size)
        makers: list[Callable[[], Node]] = [
            lambda: stages.mean(signal),
            lambda: stages.minimum(signal),
            lambda: stages.maximum(signal),
            lambda: _spread(signal),
            lambda: stages.above(signal, stages.mean(whole)),
            lambda: stages.crossings(signal, stages.mean(whole)),
            lambda: stages.rising(signal, self._lag(size)),
            *[lambda: _step(signal, self._lag(size))] * 3,
        ]
        return [self.random.choice(makers)()]

    def correlation(self) -> list[Node]:
        """Of a signal with itself a little later, or of two signals."""
        level = self._level()
        first = self.random.choice(level)
        second = first if self.random.random() < 0.2 else self.random.choice(level)
        start, size = self._stretch(first.size)
        lag = self._lag(size) if first == second else min(self.random.choice((0, 0, 1, 2)), size - 1)
        size = min(size - lag, LONGEST // 2)
        if lag == 0 and level.index(first) > level.index(second):
            first, second = second, first
        floor = NOISE**2 * size
        return [stages.correlation(part(first, start + lag, size), part(second, start, size), floor)]

    def filter(self) -> list[Node]:
        """A filtered signal's extremes, and how often it is above each of a few levels."""
        signal = self._signal()
        signal, example = self._filtered(signal, self._example(signal).astype(int))
        if signal.size >= SHORTEST_LEVEL and self.random.random() < FILTERED_TWICE:
            signal, example = self._filtered(signal, example)
        features = [extreme(part(signal, *self._stretch(signal.size))) for extreme in (stages.minimum, stages.maximum)]
        for _ in range(4):
            start, size = self._stretch(signal.size)
            level = int(example[start + self.random.randrange(size)])
            features.append(stages.above_level(part(signal, start, size), level))
        return features

    def shapelet(self) -> list[Node]:
        """The distance to a stretch of a training window, sought everywhere or only near where it was found."""
        signal = self._signal()
        length = min(self.random.choice(SHAPELET_LENGTHS), signal.size)
        dilation = self._dilation(signal.size, length)
        span = (length - 1) * dilation + 1
        at = self.random.randint(0, signal.size - span)
        reach = signal.size
        if self.random.random() < self.parts:
            reach = int(signal.size / 2 ** self.random.uniform(2, 5)) + 1
        start, end = max(at - reach, 0), min(at + span + reach, signal.size)
        shape = self._example(signal)[at : at + span : dilation]
        centred = self.random.random() < 0.7
        return [stages.distance(part(signal, start, end - start), shape, dilation, centred, length * NOISE**2)]


def candidates(
    channels: Sequence[Node], sensors: Sequence[Sensor], counts: np.ndarray, rng: np.random.Generator
) -> list[Node]:
    """Distinct features of one cell each. The first is the mean of the first channel."""
    counts = counts[rng.permutation(len(counts))[:EXAMPLES]]
    levels = pyramid(channels, sensors, counts)
    pool = [stages.mean(signal) for signal in levels[0]]
    if channels[0].size < 3:
        return pool + [stages.mean(part(signal, 0, 1)) for signal in channels if signal.size == 2]
    for level in levels:
        for signal in level[:MOST_SIGNALS]:
            pool += [stages.mean(signal), stages.minimum(signal), stages.maximum(signal)]
            pool += [_spread(signal), _step(signal, 1)]
    if channels[0].size < 2 * SHORTEST_LEVEL:
        pool += [stages.mean(part(signal, at, 1)) for signal in channels[:MOST_SIGNALS] for at in range(signal.size)]
    drawer = _Drawer(levels, counts, MOTION_PARTS if sensors else SERIES_PARTS, rng)
    for kind, count in (MOTION_MIX if sensors else SERIES_MIX).items():
        for _ in range(count):
            pool += getattr(drawer, kind)()
    return list(dict.fromkeys(pool))
