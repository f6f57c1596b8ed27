"""Learns the rough shape of each gesture, by which a stream finds the one window that holds it."""

import numpy as np

from edge_runtime.timing import WAYS
from trainer.integer.engine import run_stages
from trainer.integer.graph import pack_table
from trainer.judging import outlines
from trainer.model import IntegerModel

SHIFTS = np.linspace(-0.2, 0.2, 9)  # of a window: how differently the takes may have been cut
ALIGNMENTS = 3
SHARE, LEEWAY = 0.75, 0.14  # a gesture fires if its mismatch is within LEEWAY of what SHARE of the stand-ins reach
LEAST_TAKES = 3  # of each way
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


def _two_ways(takes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each take's outline, shifted to fit, and which of two ways it is made in. One way needs no second."""
    every, aligned = np.arange(takes.shape[1]), takes[len(SHIFTS) // 2]
    for _ in range(ALIGNMENTS):
        aligned = takes[_mismatch(takes, aligned.mean(0)).argmin(0), every]
    centred = aligned - aligned.mean(0)
    ways = (np.linalg.eigh(centred @ centred.T)[1][:, -1] > 0).astype(int)
    parted = aligned
    for _ in range(ALIGNMENTS):
        if np.bincount(ways, minlength=WAYS).min() < LEAST_TAKES:
            return aligned, 0 * ways
        mismatches = np.array([_mismatch(takes, parted[ways == way].mean(0)) for way in range(WAYS)])
        parted, ways = takes[mismatches.min(0).argmin(0), every], mismatches.min(1).argmin(0)
    return (parted, ways) if np.bincount(ways, minlength=WAYS).min() >= LEAST_TAKES else (aligned, 0 * ways)


def _row(takes: np.ndarray, varied: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """The least likeness and the outlines of one class. `origins` numbers the take behind each varied window."""
    aligned, ways = _two_ways(takes)
    members = np.array([ways == way % (ways.max() + 1) for way in range(WAYS)], np.float32)
    sums, sizes = members @ aligned, members.sum(1, keepdims=True)
    own = members[:, origins, None] * (sizes[:, None] > 1)  # a stand-in is judged without its own take
    others = (sums[:, None] - own * aligned[origins]) / (sizes[:, None] - own)
    reached = np.quantile(_mismatch(varied[::2, None], others).min((0, 1)), SHARE)
    return np.append(64 - 64 * np.log2(min(reached + LEEWAY, 1)), sums / sizes)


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
