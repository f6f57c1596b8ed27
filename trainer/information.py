"""Information gain, in fixed point so that equal gains are exactly equal.

A split's cost is N * H(class | side): the least cost is the most gain.
"""

from functools import cache

import numpy as np

from trainer.integer.engine import compiled

BIT = 1 << 20
NO_SPLIT = 1 << 62


@cache
def _n_log_n(size: int) -> np.ndarray:
    n = np.arange(size)
    return np.rint(BIT * n * np.log2(n.clip(1))).astype(np.int64)


def n_log_n(most: int) -> np.ndarray:
    """A table of n * log2(n) that reaches `most`."""
    return _n_log_n(1 << int(most).bit_length())


@compiled
def best_split(
    values: np.ndarray, classes: np.ndarray, below: np.ndarray, above: np.ndarray, table: np.ndarray
) -> tuple[int, int]:
    """The least cost of cutting the sorted `values` between two that differ, and how many lie below that cut.

    `below` and `above` count, by class, further cases that lie beyond either end. Ties go to the more even cut.
    """
    left, right = below.copy(), above.copy()
    for label in classes:
        right[label] += 1
    on_left, on_right = left.sum(), right.sum()
    within = 0
    for label in range(len(left)):
        within += table[left[label]] + table[right[label]]
    least, where, evenness = NO_SPLIT, 0, 0
    for cut in range(len(values) + 1):
        if on_left and on_right and (cut == 0 or cut == len(values) or values[cut - 1] != values[cut]):
            cost = table[on_left] + table[on_right] - within
            if cost < least or (cost == least and min(on_left, on_right) > evenness):
                least, where, evenness = cost, cut, min(on_left, on_right)
        if cut < len(values):
            label = classes[cut]
            within += table[left[label] + 1] - table[left[label]] + table[right[label] - 1] - table[right[label]]
            left[label] += 1
            right[label] -= 1
            on_left += 1
            on_right -= 1
    return least, where
