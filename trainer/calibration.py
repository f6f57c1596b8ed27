"""Learns what a fitted model's own classes look like, so that a device can say how sure it is, or "unknown".

There is no second fit. Training windows, varied as another wearer would vary them, stand in for new wearers.
"""

import re
from copy import copy
from typing import TYPE_CHECKING, Any

import numpy as np

from edge_runtime.arithmetic import LIMIT
from edge_runtime.events import STILL_SWING
from edge_runtime.familiar import EVIDENCE, FARTHEST
from trainer.augment import vary
from trainer.integer.graph import pack_table
from trainer.judging import DISTANCE, LABEL, LIKENESS, MARGIN, observe
from trainer.lens import point_fields
from trainer.model import IntegerModel
from trainer.outlines import shapes_field

if TYPE_CHECKING:
    from trainer.estimator import Examples

CASES, CASES_FOR_SLOW_MODELS, CASES_FOR_MEMORISERS = 2000, 500, 200
MOST_COPIES = 20
SHARE = 0.99  # of the stand-ins fall inside each limit; real wearers stray further
ROUGHER, SMOOTHER, LOUDER = 8, 48, 20  # beyond those, in 64ths of a doubling
SCARCITY = 150  # the same units: what a class of one window is allowed beyond that, shrinking by the root of its size
OVERFIT = 700  # and more, shrinking by its size: a model fitted to a few windows holds their copies too close
OWN_SHARE = 0.6  # of a class's distance limit; the rest follows the other classes
RANKS = (0, 0.01, 0.03, 0.07, 0.15, 0.3, 0.5, 0.75)  # the quantiles of margin at which confidence steps up
OPTIMISM = 1.4  # a new wearer's window is right as often as a stand-in whose margin ranks this many times lower
OWN_LEEWAY = 48  # the same units, for what is enrolled from a few windows
FOLDS = 4
BRIEF_EVIDENCE = 50  # summed confidence, for each window of a usual bout
_BACKGROUND = re.compile(
    r"[\W_]*(unknown|other|none|null|nothing|no[\W_]?gesture|idle|rest|still|noise|background)[\W_]*"
)


def _draw(classes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """About `count` cases, with enough of a rare class to set its limits."""
    sizes = np.bincount(classes)
    quotas = np.ceil(count * np.sqrt(sizes) / np.sqrt(sizes).sum()).astype(int)
    members = np.split(np.argsort(classes, kind="stable"), np.cumsum(sizes)[:-1])
    return np.concatenate([np.resize(rng.permutation(own), quota) for own, quota in zip(members, quotas, strict=True)])


def _memorises(model: IntegerModel, stage: Any) -> bool:
    return stage.name in ("nearest", "lookup") and stage.params[0] > len(model.labels)


def _forgetting(model: IntegerModel, fold: int) -> IntegerModel:
    """The model without one stretch of each class's stored examples. Only its stages differ."""
    stages = []
    for stage in model.stages:
        if _memorises(model, stage):
            rows = np.frombuffer(stage.table, "<i2").reshape(stage.params[0], -1)
            kept = np.ones(len(rows), bool)
            for label in np.unique(rows[:, 0]):
                own = np.flatnonzero(rows[:, 0] == label)
                kept[np.array_split(own, FOLDS)[fold]] = len(own) < 2
            stage = stage._replace(params=(int(kept.sum()), *stage.params[1:]), table=rows[kept].tobytes())
        stages.append(stage)
    forgetful = copy(model)
    forgetful.stages = stages
    return forgetful


def _as_strangers(model: IntegerModel, counts: np.ndarray) -> np.ndarray:
    """What `observe` finds, but where a model stores its examples, without each window's own and its neighbours."""
    if not any(_memorises(model, stage) for stage in model.stages):
        return observe(model, counts)
    found = np.array([observe(_forgetting(model, fold), counts) for fold in range(FOLDS)])
    return found[found[:, :, DISTANCE].argmax(0), np.arange(len(counts))]


def _evidence(model: IntegerModel, examples: "Examples") -> np.ndarray:
    """What starts an event of each class: less than usual where its bouts in training are only a few windows long."""
    counts, classes, hop = examples.counts, examples.classes, model.fields["hop"]
    shared = min(counts.shape[2] - hop, 4)
    if shared < 1:
        return np.full(classes.max() + 1, LIMIT)
    # A window's successor starts with samples that it holds too, wherever the two are among the rows.
    mixer = np.random.default_rng(0).integers(1 << 40, size=(counts.shape[1], shared))
    own, later = (np.tensordot(counts[:, :, at : at + shared], mixer) + classes for at in (0, hop))
    last = ~np.isin(later, own)
    if last.mean() > 0.95:  # these windows were not cut from longer recordings
        return np.full(classes.max() + 1, LIMIT)
    windows_a_bout = np.bincount(classes) / np.maximum(np.bincount(classes, last), 0.01)
    return BRIEF_EVIDENCE * windows_a_bout


def _limits(found: np.ndarray, truth: np.ndarray, sizes: np.ndarray, model: IntegerModel) -> np.ndarray:
    """The rows that `edge_runtime.familiar` describes, with the evidence of a model of gestures."""
    chosen, distance, _, rough, loud, swing = found[:, :LIKENESS].T.astype(int)
    own = [truth == label for label in range(len(sizes))]
    scarce = SCARCITY / np.sqrt(sizes) + OVERFIT / np.maximum(sizes, 5)

    def by_class(values: np.ndarray, share: float) -> np.ndarray:
        return np.array([np.quantile(values[members], share) for members in own])

    usual = by_class(distance, 0.75)
    usual = OWN_SHARE * usual + (1 - OWN_SHARE) * usual.mean()
    farthest = usual + np.quantile(distance - usual[chosen], SHARE) + scarce
    background = [bool(_BACKGROUND.fullmatch(str(label).lower())) for label in model.labels]
    columns = [
        farthest,
        by_class(rough, 1 - SHARE) - SMOOTHER - scarce / 3,
        by_class(rough, SHARE) + ROUGHER + scarce / 3 * (sizes < 100),
        by_class(loud, SHARE) + LOUDER + scarce / 3,
        LIMIT * ~(background | (by_class(swing, 0.5) <= STILL_SWING)),
    ]
    rows = np.vstack([np.column_stack(columns), [farthest.max(), 0, LIMIT, LIMIT, LIMIT]])
    return np.rint(rows).clip(0, LIMIT)


def _confidence(found: np.ndarray, truth: np.ndarray, classes: int, distinct: int) -> np.ndarray:
    """Pairs of a margin and the confidence from there up."""
    order = np.argsort(found[:, MARGIN], kind="stable")
    margins, right = found[order, MARGIN], found[order, LABEL] == truth[order]
    edges = np.array([*RANKS, 1]) * len(order)
    percents = []
    for low, high in zip(edges[:-1] / OPTIMISM, edges[1:] / OPTIMISM, strict=True):
        some = right[int(low * 0.7) : int(high * 1.3) + 1]
        worth = len(some) * min(1, 3 * distinct / len(order))  # copies of one window teach little
        percents.append(100 * (some.mean() * worth + 1) / (worth + 2))
    starts = margins[edges[:-1].astype(int)]
    starts[0] = 0
    return np.column_stack([starts, np.rint(np.maximum.accumulate(percents)).clip(-(-100 // classes), 99)])


def _gravity(counts: np.ndarray, axes: tuple[int, ...]) -> list[int]:
    """The most central of the quieter windows' mean readings. A median of several poses would be none of them."""
    readings = counts[:, list(axes)].astype(np.float32)
    motion = readings.var(2).sum(1)
    poses = readings[motion <= np.median(motion)].mean(2)
    distances = np.linalg.norm(poses[:, None] - poses, axis=2)
    return poses[distances.sum(1).argmin()].round().astype(int).tolist()


def calibrated(model: IntegerModel, examples: "Examples") -> IntegerModel:
    """The model with the fields that a stream and a learner need."""
    rng = np.random.default_rng(0)
    counts, classes = examples.counts, examples.classes
    most = CASES if model.fields["method"] == "compact" else CASES_FOR_SLOW_MODELS
    most = CASES_FOR_MEMORISERS if any(_memorises(model, stage) for stage in model.stages) else most
    sizes = np.bincount(classes)
    cases = _draw(classes, min(most, MOST_COPIES * len(classes)), rng)
    fields: dict[str, Any] = point_fields(model, examples, np.unique(cases))
    centred = copy(model)
    centred.fields = model.fields | fields
    varied = vary(counts, cases, examples.sensors, rng)
    found = _as_strangers(centred, varied)
    limits = _limits(found, classes[cases], sizes, model)
    if not model.fields["takes"]:
        limits[:-1, EVIDENCE] = _evidence(model, examples).clip(1, LIMIT).round()
    elif model.streams():
        fields["shapes"] = shapes_field(model, counts, varied, cases, classes)
    if "learning" in fields:
        distances = model.decide(varied[:: len(varied) // 200 + 1])[:, DISTANCE]
        limits[-1, FARTHEST] = min(round(np.quantile(distances, 0.95)) + OWN_LEEWAY, LIMIT)
    fields["limits"] = pack_table(limits)
    fields["confidence"] = pack_table(_confidence(found, classes[cases], len(sizes), len(classes)))
    if examples.sensors:
        fields["sensors"] = [int(axis) for sensor in examples.sensors for axis in sensor]
        fields["gravity"] = _gravity(counts[:: max(1, len(counts) // 500)], examples.sensors[0])
    return model.with_fields(**fields)
