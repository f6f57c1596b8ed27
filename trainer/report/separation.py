"""Which features tell classes apart, judged on a study's sample."""

from typing import NamedTuple

import numpy as np

from trainer.explaining import Feature
from trainer.report.study import Study

_CANDIDATES, _POINTS = 24, 300
_BLUR = 0.3  # standard deviations within which two points hide each other


class Separator(NamedTuple):
    feature: Feature
    accuracy: float  # of the best single threshold, with both classes weighing the same
    medians: tuple[float, float]


def separators(study: Study, first: int, second: int) -> list[Separator]:
    """The best few features for two classes, the best first."""
    sides = [study.values[study.sample_truth == label] for label in (first, second)]
    values = np.concatenate(sides)
    order = np.argsort(values, axis=0)
    steps = np.repeat([1 / len(sides[0]), -1 / len(sides[1])], [len(side) for side in sides])
    can_cut = np.diff(np.take_along_axis(values, order, 0), axis=0) > 0
    accuracy = (1 + (np.abs(steps[order].cumsum(0)[:-1]) * can_cut).max(0)) / 2
    medians = np.array([np.median(side, axis=0) for side in sides])
    gaps = np.ptp(medians, axis=0) / (values.std(0) + 1e-30)
    return [
        Separator(study.features[i], float(accuracy[i]), tuple(medians[:, i]))
        for i in np.lexsort([-gaps, -accuracy.round(6)])[:_CANDIDATES]
    ]


def pair_plane(study: Study, first: int, second: int) -> list[Separator]:
    """The best feature for two classes, and the one that adds most to it."""
    best, own = separators(study, first, second), np.isin(study.sample_truth, (first, second))
    values = np.column_stack([study.values_of(each.feature)[own] for each in best])
    return [best[i] for i in best_plane(values, study.sample_truth[own], keep_first=True)]


def best_plane(values: np.ndarray, classes: np.ndarray, keep_first: bool = False) -> tuple[int, int]:
    """Of the first few columns, the two in whose plane a point's neighbours are most often of its class."""
    points, classes = values[:_POINTS, :_CANDIDATES].astype(np.float32), classes[:_POINTS]
    points = points / (_BLUR * points.std(0) + 1e-30)
    closeness = np.exp(-np.minimum((points[:, :, None] - points.T) ** 2, 30))  # (point, column, other point)
    closeness[np.arange(len(points)), :, np.arange(len(points))] = 0
    alike = (classes[:, None] == classes)[:, None]
    others = closeness.transpose(0, 2, 1)
    merit = ((closeness * alike) @ others / (closeness @ others + 1e-3)).sum(0)
    np.fill_diagonal(merit, -1)
    return divmod(int(merit[: 1 if keep_first else None].argmax()), len(merit))
