"""Learns the rough shape of each gesture, by which a stream finds the one window that holds it."""

import numpy as np

from trainer.integer.engine import run_stages
from trainer.integer.graph import pack_table
from trainer.judging import outlines
from trainer.model import IntegerModel

SHIFTS = np.linspace(-0.2, 0.2, 9)  # of a window: how differently the takes may have been cut
ALIGNMENTS = 3
SHARE, LEEWAY = 0.75, 0.16  # a gesture fires if its mismatch is within LEEWAY of what SHARE of the stand-ins reach
MOST_CASES = 100  # of a class


def _shifted_outlines(model: IntegerModel, counts: np.ndarray) -> np.ndarray:
    """(shifts, cases, cells), with each window's first or last step standing in for what lies outside it."""
    lanes = [stage for stage in model.stages if stage.name == "condition"]
    size = lanes[0].out.size
    cells = run_stages(lanes, model.fields["cells"], counts, {i: stage.out for i, stage in enumerate(lanes)})
    places = (np.arange(size) + np.rint(SHIFTS * size).astype(int)[:, None]).clip(0, size - 1)
    shifted = cells.reshape(len(cells), len(lanes), size)[:, :, places].transpose(2, 0, 1, 3)
    rows = np.ascontiguousarray(shifted.reshape(-1, len(lanes) * size))
    return outlines(rows, len(lanes), size).reshape(len(SHIFTS), len(cells), -1).astype(np.float32)


def _mismatch(seen: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """0 for the same outline and 1 for unrelated ones. The runtime's likeness is 64 - 64 * log2 of this."""
    return (((seen - shapes) ** 2).sum(-1) + 1) / ((seen**2).sum(-1) + (shapes**2).sum(-1) + 1)


def _row(takes: np.ndarray, varied: np.ndarray, origins: np.ndarray) -> list[float]:
    """The least likeness and the outline of one class. `origins` numbers the take behind each varied window."""
    aligned = takes[len(SHIFTS) // 2]
    for _ in range(ALIGNMENTS):
        aligned = takes[_mismatch(takes, aligned.mean(0)).argmin(0), np.arange(len(aligned))]
    others = (aligned.sum(0) - aligned) / (len(aligned) - 1) if len(aligned) > 1 else aligned
    reached = np.quantile(_mismatch(varied[::2], others[origins]).min(0), SHARE)
    return [64 - 64 * np.log2(min(reached + LEEWAY, 1)), *aligned.mean(0)]


def shapes_field(
    model: IntegerModel, counts: np.ndarray, varied: np.ndarray, cases: np.ndarray, classes: np.ndarray
) -> bytes:
    """`varied` holds a stand-in for each of `cases`, which index `counts` and `classes`."""
    rows = []
    for label in range(len(model.labels)):
        own = np.flatnonzero(classes[cases] == label)[:MOST_CASES]
        takes, origins = np.unique(cases[own], return_inverse=True)
        rows.append(_row(_shifted_outlines(model, counts[takes]), _shifted_outlines(model, varied[own]), origins))
    return pack_table(np.rint(rows))
