"""Confidence and familiarity on the desktop, from the device's own functions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike

from edge_runtime.axes import axis_map
from edge_runtime.centres import strangeness
from edge_runtime.events import NO_SHAPE
from edge_runtime.familiar import Judge
from edge_runtime.listing import Span
from edge_runtime.ring import survey
from edge_runtime.shapes import likeness, outline
from edge_runtime.timing import outline_cut
from trainer.integer.engine import compiled, run_stages
from trainer.integer.graph import DECISION
from trainer.model import IntegerModel

if TYPE_CHECKING:
    from trainer.estimator import IntegerClassifier

LABEL, DISTANCE, MARGIN, ROUGH, LOUD, SWING, LIKENESS = range(7)  # what `observe` finds
_CELLS_A_BATCH = 1 << 22
Cells = Any  # an int16 ndarray, which compiled kernels take in place of an array("h")

for kernel in (survey, strangeness, outline, likeness):
    register_jitable(kernel)


@compiled
def _survey_rows(found: Cells, cells: Cells, lanes: int, size: int, centres: Cells) -> None:
    """A row of `cells` holds the lanes and then, if there are `centres`, the point."""
    for row in range(len(cells)):
        survey(found[row, ROUGH:], cells[row], lanes, 0, size, size)
        if len(centres):
            width = cells.shape[1] - lanes * size - DECISION
            found[row, DISTANCE] = strangeness(cells[row], lanes * size, width, centres, found[row, LABEL])


@compiled
def _outline_rows(cells: Cells, lanes: int, size: int, cut: Cells) -> np.ndarray:
    seen = np.empty((len(cells), lanes * cut[0]), np.int16)
    for row in range(len(cells)):
        outline(seen[row], cells[row], lanes, 0, size, cut)
    return seen


@compiled
def _liken_rows(found: np.ndarray, seen: Cells, shapes: Cells) -> None:
    for row in range(len(seen)):
        found[row, LIKENESS] = likeness(seen[row], seen.shape[1], shapes, found[row, LABEL])


def outlines(cells: np.ndarray, lanes: int, size: int) -> np.ndarray:
    """The outline of each row, which starts with the lanes, one after another."""
    return _outline_rows(cells, lanes, size, np.array(outline_cut(size)))


def with_axes(model: IntegerModel, counts: np.ndarray, axes: str) -> np.ndarray:
    """A board's counts (cases or time, channels, ...) in the model's axes, as a stream given `axes` takes them."""
    if not axes:
        return counts
    turned = np.empty_like(counts)
    for channel, (source, sign) in enumerate(axis_map(axes, model.fields)):
        turned[:, channel] = counts[:, source] if sign > 0 else -counts[:, source].clip(-32767)
    return turned


def observe(model: IntegerModel, counts: np.ndarray) -> np.ndarray:
    """A row for each window. Its distance is from the class's centre, where the model has them."""
    lanes = {i: stage.out for i, stage in enumerate(model.stages) if stage.name == "condition"}
    size, last = min(span.size for span in lanes.values()), len(model.stages) - 1
    centres, shapes = (np.frombuffer(model.fields.get(name, b""), "<i2").copy() for name in ("centres", "shapes"))
    keep = {i: Span(span.at, size) for i, span in lanes.items()}
    stages = list(model.stages)
    if len(centres):  # `keep` takes one span a stage, so the last stage runs twice
        keep[last] = stages[last].inputs[0]
        stages.append(stages[last])
    keep[len(stages) - 1] = Span(stages[last].out.at, DECISION)
    found = np.full((len(counts), LIKENESS + 1), NO_SHAPE, np.int16)
    batch = max(1, _CELLS_A_BATCH // counts[:1].size) if len(counts) else 1
    for at in range(0, len(counts), batch):
        cells, rows = run_stages(stages, model.fields["cells"], counts[at : at + batch], keep), found[at : at + batch]
        rows[:, :DECISION] = cells[:, -DECISION:]
        _survey_rows(rows, cells, len(lanes), size, centres)
        if len(shapes):
            _liken_rows(rows, outlines(cells, len(lanes), size), shapes)
    return found


@dataclass(frozen=True)
class Judgements:
    """One entry a window."""

    labels: np.ndarray  # the nearest class, familiar or not
    confidence: np.ndarray  # from 0 to 1: how often such a decision is right; 0 where unfamiliar
    familiar: np.ndarray


def judge_windows(model: IntegerModel, counts: np.ndarray) -> Judgements:
    rules, found = Judge(model.fields), observe(model, counts)
    familiar = np.fromiter(map(rules.room, *found[:, [LABEL, DISTANCE, ROUGH, LOUD]].T.tolist()), int) >= 0
    margins, places = np.unique(found[:, MARGIN], return_inverse=True)
    percent = np.fromiter(map(rules.confidence, margins.tolist()), int)[places]
    return Judgements(model.labels[found[:, LABEL]], familiar * percent / 100, familiar)


def judge(classifier: "IntegerClassifier", X: ArrayLike, axes: str = "") -> Judgements:
    """The label, confidence and familiarity that a device gives each window of X, which is as `predict` takes it.

    `axes` says which of X's axes are the model's x, y and z, as in "y,-x,z".
    """
    counts = classifier._counts(X)
    return judge_windows(classifier.model_, with_axes(classifier.model_, counts, axes))
