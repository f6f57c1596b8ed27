"""The lens through which a device learns: more directions than the model's own, in which one wearer is steady.

A model's projection is trained to ignore how wearers differ, and that is just what enrolment has to see.
"""

from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import eigh

from edge_runtime.arithmetic import LIMIT
from edge_runtime.listing import Span
from trainer.integer.graph import pack_table
from trainer.model import IntegerModel

if TYPE_CHECKING:
    from trainer.estimator import Examples

DIMENSIONS = 40
WIDEST = 256  # cells that a lens may read
RIDGE = 0.1
DOUBT = 0.2  # plays down the directions in which wearers differ most
WEIGHT = 2.5  # of the lens against the model's own space


def _source(model: IntegerModel) -> tuple[int, Span] | None:
    """The last stage's index, and the widest description of a window that is still in the workspace after it."""
    last = model.stages[-1]
    if last.name != "nearest" or last.inputs[0].size > WIDEST:
        return None
    if np.frombuffer(last.table, "<i2")[:: last.inputs[0].size + 1].tolist() != list(range(len(model.labels))):
        return None
    before = model.stages[-2]
    if before.name == "project" and before.out == last.inputs[0]:
        wide = before.inputs[0]
        if wide.size <= WIDEST and (wide.at >= last.out.at + last.out.size or wide.at + wide.size <= last.out.at):
            return len(model.stages) - 1, wide
    return len(model.stages) - 1, last.inputs[0]


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums = np.zeros((groups.max() + 1, values.shape[1]))
    np.add.at(sums, groups, values)
    return sums / np.bincount(groups)[:, None]


def _directions(values: np.ndarray, classes: np.ndarray, sittings: np.ndarray) -> np.ndarray:
    """Rows that part the means of each wearer's classes, against the scatter within them."""
    own = _means(values, sittings)[sittings]
    centred, strays = values - values.mean(0), values - own
    total, within = centred.T @ centred / len(values), strays.T @ strays / len(values)
    # With few windows for each cell, their scatter says little about the next window's.
    ridge = (RIDGE + values.shape[1] / len(values)) * np.trace(within) / len(within) + 1
    rows = eigh(total - 0.99 * within, within + ridge * np.eye(len(within)))[1][:, ::-1][:, :DIMENSIONS].T
    between = ((own - _means(values, classes)[classes]) @ rows.T).var(0)
    return rows / np.sqrt(1 + DOUBT * between)[:, None]


def _centres(points: np.ndarray, classes: np.ndarray) -> bytes:
    """Weights that make every cell of the point scatter alike within a class, and then the classes' means."""
    means = _means(points, classes)
    variances = (points - means[classes]).var(0)
    # The fewer the windows, the less one cell's scatter in training says about the next window's.
    deviations = np.sqrt(variances + (0.02 + 2 * points.shape[1] / len(points)) * variances.mean() + 1)
    return pack_table(np.rint(255 * deviations.min() / deviations)) + pack_table(means.round())


def point_fields(model: IntegerModel, examples: "Examples", cases: np.ndarray) -> dict[str, bytes]:
    """The fields `centres` and `learning`, from these cases, if the model ends in one prototype for each class."""
    if (found := _source(model)) is None:
        return {}
    index, source = found
    last, classes = model.stages[-1], examples.classes[cases]
    cells = model.cells_after(examples.counts[cases], {index - 1: last.inputs[0], index: source}).astype(float)
    points, values = np.hsplit(cells, [last.inputs[0].size])
    wearers = 0 if examples.wearers is None else examples.wearers[cases]
    rows = _directions(values, classes, np.unique(wearers * len(model.labels) + classes, return_inverse=True)[1])

    weights = np.rint(rows * 127 / np.abs(rows).max())
    seen = values @ weights.T
    prototypes = np.frombuffer(last.table, "<i2").reshape(len(model.labels), -1)[:, 1:]
    scatter = ((points - prototypes[classes]) ** 2).sum() / 4  # a learner halves the model's point
    spread = ((seen - _means(seen, classes)[classes]) ** 2).sum()
    gain = min(np.sqrt(WEIGHT * (scatter + 1) / (spread + 1)), LIMIT / (np.abs(seen).max() + 1), 1)
    shift = min(int(-np.log2(gain)), 29)
    weights = np.rint(weights * gain * 2**shift)
    centres = _means(np.floor(values @ weights.T / 2**shift).clip(-LIMIT, LIMIT), classes).round()
    block = pack_table([*source, len(weights), shift]) + pack_table(centres) + weights.astype(np.int8).tobytes()
    return {"centres": _centres(points, classes), "learning": block}
