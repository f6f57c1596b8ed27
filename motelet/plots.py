"""The report's pictures as matplotlib figures, for notebooks. docs/report.md lists them.

`model` is a fitted or loaded classifier, `X` holds windows as `predict` takes them, and `y` their true labels.
"""

from motelet.extras import require

require("report", "motelet.plots")

# ruff: noqa: E402
import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from edge_runtime.errors import MoteletError
from trainer.estimator import IntegerClassifier, class_index
from trainer.model import IntegerModel
from trainer.recordings import Recording, segments
from trainer.report.layout import spanning
from trainer.report.plots import costs, features, kfcm, olpp, scores, timelines, trees, windows
from trainer.report.plots import shapelets as shapelet_plots
from trainer.report.study import Study

_Item = TypeVar("_Item")


def _integer_model(model: IntegerClassifier) -> IntegerModel:
    check_is_fitted(model, "model_")
    return model.model_


def _study(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, *methods: str, wearers: Any = None) -> Study:
    """`methods` are those that have the picture, if not all do."""
    counts = model._counts(X)
    if methods and model.method not in methods:
        raise MoteletError(f"this picture is for the method {methods[0]}, and the model's is {model.method}")
    for name, values in (("y", y), ("wearers", wearers)):
        if values is not None and np.shape(values) != (len(counts),):
            raise MoteletError(f"{name} has shape {np.shape(values)}, but there are {len(counts)} windows")
    study = Study(model.model_, counts, np.asarray(y), None if wearers is None else np.asarray(wearers))
    if study.truth.min() >= len(model.classes_):
        class_index(model.classes_.tolist(), study.labels[-1])  # raises, naming the classes
    return study


def _numbered(items: Sequence[_Item], number: int, what: str) -> _Item:
    if not 1 <= number <= len(items):
        raise MoteletError(
            f"there is no {what} {number}: " + (f"they run from 1 to {len(items)}" if items else "there are none")
        )
    return items[number - 1]


def _class_in(study: Study, label: Any) -> int:
    return int(study.present[class_index([study.labels[each] for each in study.present], label)])


def accuracy_by_class(model: IntegerClassifier, X: ArrayLike, y: ArrayLike) -> Figure:
    """The share of each class's windows that are given that class."""
    return scores.accuracy_by_class(_study(model, X, y))


def accuracy_by_wearer(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, wearers: ArrayLike) -> Figure:
    """The share of each wearer's windows that are right, the worst first."""
    return scores.accuracy_by_wearer(_study(model, X, y, wearers=np.asarray(wearers)))


def confusion(model: IntegerClassifier, X: ArrayLike, y: ArrayLike) -> Figure:
    """The confusion matrix."""
    study = _study(model, X, y)
    return scores.confusion(study, spanning(scores.columns_for(study)))


def confused_pair(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, *classes: Any) -> Figure:
    """What separates two classes; by default the two that are confused most."""
    study = _study(model, X, y)
    if not classes:
        return features.pair(study, *_numbered(study.pairs, 1, "confused pair")[:2])
    if len(classes) != 2 or classes[0] == classes[1]:
        raise MoteletError(f"name two different classes, or none, not {classes}")
    return features.pair(study, *(_class_in(study, label) for label in classes))


def mistake(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, rank: int = 1) -> Figure:
    """The signals of a window that was misjudged. Rank 1 is the mistake that the model was surest of."""
    study = _study(model, X, y)
    case = _numbered(study.mistakes.tolist(), rank, "mistake")
    return windows.mistake(study, case, study.explain(case))


def decision(model: IntegerClassifier, window: ArrayLike) -> Figure:
    """One window's signals, under the model's answer."""
    why = model.explain(window)
    return windows.window(model._anatomy().signals, model._one_window(window), why, why.headline())


def feature(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, name: str | None = None) -> Figure:
    """How the classes lie along one of `get_feature_names_out()`; by default the most telling."""
    study = _study(model, X, y)
    named = {each.name: each for each in study.anatomy.features}
    if name is not None and name not in named:
        raise MoteletError(f"the model has no feature {name!r}; get_feature_names_out() lists them")
    return features.feature_by_class(study, study.telling[0] if name is None else named[name])


def feature_space(model: IntegerClassifier, X: ArrayLike, y: ArrayLike) -> Figure:
    """The windows in the plane of the two features that part the classes best. For NSDS, its distance space."""
    return features.feature_space(_study(model, X, y))


def prototypes(model: IntegerClassifier, X: ArrayLike, y: ArrayLike) -> Figure:
    """The compact classifier's prototypes, among the windows."""
    return features.prototypes(_study(model, X, y, "compact"))


def shapelet(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, number: int | None = None) -> Figure:
    """A shapelet on its best match, and its distance from each class; by default the most telling."""
    study = _study(model, X, y)
    if number is None:
        return shapelet_plots.shapelet(study, *_numbered(study.shapelets, 1, "shapelet"))
    chosen = _numbered([each for each in study.anatomy.features if each.shapelet], number, "shapelet")
    nearest = dict(study.shapelets).get(chosen, study.truth[study.best_match(chosen)])
    return shapelet_plots.shapelet(study, chosen, nearest)


def shapelets(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, count: int = 18) -> Figure:
    """Small pictures of the `count` most telling shapelets."""
    study = _study(model, X, y)
    _numbered(study.shapelets, min(count, 1), "shapelet")
    return shapelet_plots.sheet(study, study.shapelets[:count], "The most telling shapelets")


def projection(model: IntegerClassifier, X: ArrayLike, y: ArrayLike) -> Figure:
    """OLPP's two clearest directions, ruled by their breakpoints."""
    return olpp.projection(_study(model, X, y, "olpp"))


def breakpoints(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, direction: int = 1) -> Figure:
    """One of OLPP's directions: what it weighs, and where the classes fall among its letters."""
    study = _study(model, X, y, "olpp")
    return olpp.breakpoints(study, _numbered(range(len(study.features)), direction, "direction"))


def words(model: IntegerClassifier, X: ArrayLike, y: ArrayLike) -> Figure:
    """OLPP's stored words, by class."""
    return olpp.words(_study(model, X, y, "olpp"))


def centres(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, label: Any, channel: int = 0) -> Figure:
    """KFCM's centres for one class, on the sensor that `channel`, an index into X, belongs to."""
    study = _study(model, X, y, "kfcm")
    if not 0 <= channel < study.model.shape[0]:
        raise MoteletError(f"there is no channel {channel}: they run from 0 to {study.model.shape[0] - 1}")
    return kfcm.centres(study, class_index(model.classes_.tolist(), label), study.signals.group_of(channel))


def memberships(model: IntegerClassifier, X: ArrayLike, y: ArrayLike) -> Figure:
    """KFCM's memberships, window by window."""
    return kfcm.memberships(_study(model, X, y, "kfcm"))


def tree(model: IntegerClassifier, X: ArrayLike, y: ArrayLike, node: int = 1) -> Figure:
    """A tree from one node down, with the shapelet at each. A node has the number of its shapelet."""
    study = _study(model, X, y, "tree", "incremental-tree")
    return trees.Outline(trees.Traffic(study), _numbered(range(len(study.anatomy.features)), node, "node")).figure()


def timeline(
    model: IntegerClassifier, recording: Recording, start_s: float = -math.inf, end_s: float = math.inf
) -> Figure:
    """The labels of one of `read_recordings`' results against the events that firmware would report."""
    integer = _integer_model(model)
    line = timelines.Timeline.of(integer, list(segments(recording, integer.spec))).between(start_s, end_s)
    if len(line.seconds) < 2:
        raise MoteletError(f"{recording.file}: has no samples from {start_s:g} to {end_s:g} s")
    return timelines.timeline(integer, line, recording.file, spanning(3))


def cost(model: IntegerClassifier, measure: str = "instructions", cpu: str = "cortex-m0") -> Figure:
    """The "instructions" or the "flash" that each kind of stage takes."""
    if measure not in costs.MEASURES:
        raise MoteletError(f"measure must be one of {', '.join(costs.MEASURES)}, not {measure!r}")
    return costs.cost(_integer_model(model), cpu, measure)
