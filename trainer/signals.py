"""A window's channels as the papers' methods see them: averaged down, and z-normalised as the device does it."""

from collections.abc import Sequence

import numpy as np

from edge_runtime.stages.normalise import z_normalise
from trainer.integer.engine import compiled, evaluate
from trainer.integer.graph import Node, join
from trainer.integer.stages import MOST_GROUP

UNIT = 384  # counts in one standard deviation; 12 bits then hold 5.3 of them


def norm_for(length: int) -> int:
    return round(UNIT * length**0.5)


def group_for(counts: np.ndarray, most_steps: int, most_cells: int = 32768) -> int:
    """The fewest samples to a step that bring a channel within `most_steps`, and all together within `most_cells`."""
    _, channels, samples = counts.shape
    return min(-(-samples // max(min(most_steps, most_cells // channels), 1)), MOST_GROUP)


def signals_of(channels: Sequence[Node], counts: np.ndarray) -> np.ndarray:
    """The device's cells, as (channels, cases, steps)."""
    cells = evaluate(join(channels), counts).reshape(len(counts), len(channels), -1)
    return np.ascontiguousarray(cells.transpose(1, 0, 2))


@compiled
def stretches(series: np.ndarray, chosen: np.ndarray, length: int, norm: int) -> np.ndarray:
    """The `chosen` among all stretches of `length`, counted series by series; scaled to `norm` unless that is 0."""
    out = np.empty((len(chosen), length), np.int16)
    for i in range(len(chosen)):
        row, start = divmod(chosen[i], series.shape[1] - length + 1)
        for j in range(length):
            out[i, j] = series[row, start + j]
        if norm:
            z_normalise(out[i], 0, 0, length, norm)
    return out
