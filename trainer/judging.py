"""Confidence and familiarity on the desktop, from the device's own functions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike

from edge_runtime.axes import axis_map
from edge_runtime.familiar import Judge
from edge_runtime.listing import Span
from edge_runtime.ring import survey
from trainer.integer.engine import compiled
from trainer.integer.graph import DECISION
from trainer.model import IntegerModel

if TYPE_CHECKING:
    from trainer.estimator import IntegerClassifier

_CELLS_A_BATCH = 1 << 22

register_jitable(survey)


@compiled
def _surveys(cells: np.ndarray, lanes: int, size: int) -> np.ndarray:
    found = np.empty((len(cells), 3), np.int16)
    for row in range(len(cells)):
        survey(found[row], cells[row], lanes, 0, size, size)
    return found


def with_axes(model: IntegerModel, counts: np.ndarray, axes: str) -> np.ndarray:
    """A board's counts (cases or time, channels, ...) in the model's axes, as a stream given `axes` takes them."""
    if not axes:
        return counts
    turned = np.empty_like(counts)
    for channel, (source, sign) in enumerate(axis_map(axes, model.fields)):
        turned[:, channel] = counts[:, source] if sign > 0 else -counts[:, source].clip(-32767)
    return turned


def observe(model: IntegerModel, counts: np.ndarray) -> np.ndarray:
    """For each window: class, distance, margin, roughness, loudness and swing."""
    lanes = {i: stage.out for i, stage in enumerate(model.stages) if stage.name == "condition"}
    size = min(span.size for span in lanes.values())
    keep = {i: Span(span.at, size) for i, span in lanes.items()}
    keep[len(model.stages) - 1] = Span(model.stages[-1].out.at, DECISION)
    found = np.empty((len(counts), 6), np.int16)
    batch = max(1, _CELLS_A_BATCH // counts[:1].size) if len(counts) else 1
    for at in range(0, len(counts), batch):
        cells = model.cells_after(counts[at : at + batch], keep)
        found[at : at + batch] = np.hstack([cells[:, -DECISION:], _surveys(cells, len(lanes), size)])
    return found


@dataclass(frozen=True)
class Judgements:
    """One entry a window."""

    labels: np.ndarray  # the nearest class, familiar or not
    confidence: np.ndarray  # from 0 to 1: how often such a decision is right; 0 where unfamiliar
    familiar: np.ndarray


def judge_windows(model: IntegerModel, counts: np.ndarray) -> Judgements:
    rules, found = Judge(model.fields), observe(model, counts)
    familiar, percent = np.zeros(len(found), bool), np.zeros(len(found))
    for i, (label, distance, margin, rough, loud, _) in enumerate(found.tolist()):
        if rules.room(label, distance) >= 0 and rules.plausible(label, rough, loud):
            familiar[i], percent[i] = True, rules.confidence(margin)
    return Judgements(model.labels[found[:, 0]], percent / 100, familiar)


def judge(classifier: "IntegerClassifier", X: ArrayLike, axes: str = "") -> Judgements:
    """The label, confidence and familiarity that a device gives each window of X, which is as `predict` takes it.

    `axes` says which of X's axes are the model's x, y and z, as in "y,-x,z".
    """
    counts = classifier._counts(X)
    return judge_windows(classifier.model_, with_axes(classifier.model_, counts, axes))
