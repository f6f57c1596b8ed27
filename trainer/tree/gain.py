"""Scores shapelets by their distances, with the paper's admissible entropy pruning."""

import numpy as np

from edge_runtime.arithmetic import compress
from trainer.information import NO_SPLIT, best_split
from trainer.integer.engine import compiled
from trainer.matching import least_squares

_FEW_CLASSES = 3  # up to this many, the bound tries each class at either end
_ROUNDING = 64  # more than the entropy table's rounding can move a bound
_FEWEST_TO_PRUNE = 16  # series; with fewer, a bound costs more than it can save
_EUCLIDEAN = np.exp2(np.arange(2048) / 128)  # undoes the stage's square and logarithm


@compiled
def measure(series: np.ndarray, shapelets: np.ndarray, norm: int, abandon: bool) -> np.ndarray:
    """The tree stage's distances: (shapelets, series)."""
    squares = least_squares(series, shapelets, norm, abandon)
    distances = np.empty(squares.shape, np.int16)
    for k in range(len(shapelets)):
        for i in range(len(series)):
            distances[k, i] = compress(squares[k, i])
    return distances


@compiled
def _sorted(distances: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By counting: distances take few values."""
    low, count = distances.min(), len(distances)
    values, labels = np.empty(count, np.int64), np.empty(count, np.int64)
    if count < 24:
        for i in range(count):
            place = 0
            for j in range(count):
                place += distances[j] < distances[i] + (j < i)
            values[place], labels[place] = distances[i], classes[i]
        return values, labels
    places = np.zeros(distances.max() - low + 2, np.int32)
    for distance in distances:
        places[distance - low + 1] += 1
    running = 0
    for value in range(len(places)):
        running += places[value]
        places[value] = running
    for i in range(count):
        place = places[distances[i] - low]
        values[place], labels[place] = distances[i], classes[i]
        places[distances[i] - low] = place + 1
    return values, labels


@compiled
def fit_threshold(distances: np.ndarray, classes: np.ndarray, table: np.ndarray) -> tuple[int, float, int]:
    """The least cost of a threshold, how clearly its two sides stand apart, and that threshold."""
    values, labels = _sorted(distances, classes)
    nothing = np.zeros(classes.max() + 1, np.int64)
    cost, cut = best_split(values, labels, nothing, nothing, table)
    if cost == NO_SPLIT:
        return cost, 0.0, values[0]
    means, spreads = [0.0, 0.0], 1.0
    for side, (start, end) in enumerate(((0, cut), (cut, len(values)))):
        total = squares = 0.0
        for value in values[start:end]:
            total += _EUCLIDEAN[value]
            squares += _EUCLIDEAN[value] ** 2
        means[side] = total / (end - start)
        spreads += np.sqrt(max(squares / (end - start) - means[side] ** 2, 0))
    within, beyond = values[cut - 1], values[cut]
    midway = compress(int((_EUCLIDEAN[within] + _EUCLIDEAN[beyond]) ** 2 / 4))
    clarity = (means[1] - means[0] + _EUCLIDEAN[beyond] - _EUCLIDEAN[within]) / spreads
    return cost, clarity, min(max(midway, within), beyond - 1)


@compiled
def least_possible_cost(distances: np.ndarray, classes: np.ndarray, table: np.ndarray) -> int:
    """Given the `distances` of only the first series, wherever the others fall."""
    values, labels = _sorted(distances, classes)
    waiting = np.zeros(classes.max() + 1, np.int64)
    below, above = np.zeros_like(waiting), np.zeros_like(waiting)
    if len(waiting) > _FEW_CLASSES:  # a further series never lowers a cost
        cost = best_split(values, labels, below, above, table)[0]
        return 0 if cost == NO_SPLIT else cost
    for label in classes[len(distances) :]:
        waiting[label] += 1
    least = NO_SPLIT
    for ends in range(1 << len(waiting)):  # cost is concave in a side's counts, so it is least at an extreme
        for label in range(len(waiting)):
            below[label] = waiting[label] * (ends >> label & 1)
            above[label] = waiting[label] - below[label]
        least = min(least, best_split(values, labels, below, above, table)[0])
    return least


@compiled
def best_of(
    series: np.ndarray,
    classes: np.ndarray,
    shapelets: np.ndarray,
    norm: int,
    cutoff: int,
    abandon: bool,
    table: np.ndarray,
) -> tuple[int, np.ndarray]:
    """The best shapelet's index and distances. Any that must cost more than `cutoff` may be dropped; -1 if all are."""
    count = len(series)
    distances = np.empty((len(shapelets), count), np.int16)
    alive = np.arange(len(shapelets))
    placed = 0
    while placed < count and len(alive):
        end = count
        if cutoff != NO_SPLIT and count - placed >= _FEWEST_TO_PRUNE and 4 * placed < 3 * count:
            end = (placed + count + 1) // 2 if placed else (count + 2) // 3
        found = measure(series[placed:end], shapelets[alive], norm, abandon)
        kept = 0
        for row, k in enumerate(alive):
            for i in range(placed, end):
                distances[k, i] = found[row, i - placed]
            if end == count or least_possible_cost(distances[k, :end], classes, table) <= cutoff + _ROUNDING:
                alive[kept] = k
                kept += 1
        alive, placed = alive[:kept], end
    best, least, clearest = -1, NO_SPLIT, 0.0
    for k in alive:
        cost, clarity, _ = fit_threshold(distances[k], classes, table)
        if cost < least or (cost == least and clarity > clearest):
            best, least, clearest = int(k), cost, clarity
    return best, distances[best]
