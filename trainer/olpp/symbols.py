"""Breakpoints by information gain, and the distances between words."""

import numpy as np

from trainer.information import NO_SPLIT, best_split, n_log_n
from trainer.integer.engine import compiled


@compiled
def _cut(values: np.ndarray, classes: np.ndarray, count: int, table: np.ndarray) -> np.ndarray:
    """Up to `count` breakpoints among sorted values: one, then one on either side of it, and so on."""
    nothing = np.zeros(classes.max() + 1, np.int64)
    found = np.full(count, np.inf)
    intervals = [(0, len(values))]
    done = 0
    while done < count and intervals:
        widest = 0
        for i, (start, end) in enumerate(intervals):
            if end - start > intervals[widest][1] - intervals[widest][0]:
                widest = i
        start, end = intervals.pop(widest)
        cost, cut = best_split(values[start:end], classes[start:end], nothing, nothing, table)
        if cost != NO_SPLIT:
            found[done] = (values[start + cut - 1] + values[start + cut]) / 2
            done += 1
            intervals.append((start, start + cut))
            intervals.append((start + cut, end))
    return found


def breakpoints_of(points: np.ndarray, classes: np.ndarray, letters: int) -> np.ndarray:
    """(dimensions, letters - 1), in the order found, so the first few serve a smaller alphabet. Infinite if unused."""
    table = n_log_n(len(points))
    orders = np.argsort(points, axis=0, kind="stable").T
    columns = points.T.astype(float)
    return np.array(
        [_cut(v[order], classes[order], letters - 1, table) for v, order in zip(columns, orders, strict=True)]
    )


def spell(points: np.ndarray, breakpoints: np.ndarray) -> np.ndarray:
    """Each value's letter: the number of its dimension's sorted breakpoints that lie below it."""
    return np.column_stack([np.searchsorted(cuts, values) for cuts, values in zip(breakpoints, points.T, strict=True)])


@compiled
def nearest_by_width(queries: np.ndarray, words: np.ndarray, breakpoints: np.ndarray) -> np.ndarray:
    """[i, j] is the word nearest to query i, by the lookup stage's rule, on the first j + 1 letters alone."""
    nearest = np.empty(queries.shape, np.int64)
    columns = np.ascontiguousarray(words.T)
    costs = np.empty(breakpoints.shape[1] + 1)
    for i, query in enumerate(queries):
        totals = np.zeros(len(words))
        for j, own in enumerate(query):
            for letter in range(len(costs)):
                low, high = min(letter, own), max(letter, own)
                gap = breakpoints[j, high - 1] - breakpoints[j, low] if high > low + 1 else 0.0
                costs[letter] = gap * gap + 1e-4 * (high - low)  # letter differences only settle ties
            best, least = 0, np.inf
            for k in range(len(words)):
                totals[k] += costs[columns[j, k]]
                if totals[k] < least:
                    best, least = k, totals[k]
            nearest[i, j] = best
    return nearest
