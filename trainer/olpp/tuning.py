"""Chooses OLPP_SC's parameters by cross-validation on the training data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from trainer.olpp.projection import Principal, neighbour_graph, orthogonal_lpp, supervised_graph
from trainer.olpp.symbols import breakpoints_of, nearest_by_width, spell

_MOST_CASES = 1500  # a sample this large ranks the settings well enough


class Settings(NamedTuple):
    pca_ratio: float
    t: float
    neighbours: int | None  # None is the supervised graph
    letters: int
    dimensions: int


def directions(principal: Principal, classes: np.ndarray, settings: Settings) -> np.ndarray:
    """The paper's W, the product of PCA and OLPP: (dimensions, cells), or fewer rows if PCA keeps fewer."""
    rank = principal.rank(settings.pca_ratio)
    points = principal.scores[:, :rank]
    if settings.neighbours is None:
        graph = supervised_graph(points, classes, settings.t)
    else:
        graph = neighbour_graph(points, settings.neighbours, settings.t)
    return orthogonal_lpp(*graph, settings.dimensions) @ principal.axes[:rank]


def _folds(classes: np.ndarray, wearers: np.ndarray | None) -> np.ndarray:
    """Each case's fold: by wearer where there are several, else dealt out class by class."""
    count = int(np.clip(1000 // len(classes), 5, 20))  # a few cases cannot spare a fifth of their number
    if wearers is not None and len(np.unique(wearers)) > 1:
        return np.unique(wearers, return_inverse=True)[1] % count
    return np.argsort(np.argsort(classes, kind="stable")) % count


@dataclass(frozen=True)
class Grid:
    pca_ratios: Sequence[float]
    ts: Sequence[float]
    neighbours: Sequence[int | None]
    letters: Sequence[int]
    dimensions: Sequence[int]

    def best(
        self, points: np.ndarray, classes: np.ndarray, wearers: np.ndarray | None, rng: np.random.Generator
    ) -> Settings:
        """Of equally good settings, the first."""
        tried = [Settings(*values) for values in product(*vars(self).values())]
        if len(tried) == 1 or len(points) < 10:
            return tried[0]
        sample = rng.permutation(len(points))[:_MOST_CASES]
        points, classes = points[sample], classes[sample]
        folds = _folds(classes, None if wearers is None else wearers[sample])
        right: Counter[Settings] = Counter()
        for test in (folds == fold for fold in np.unique(folds)):
            if np.sum(~test) > 1:
                right.update(dict(self._scores(points[~test], classes[~test], points[test], classes[test])))
        return max(tried, key=right.__getitem__)

    def _scores(
        self, points: np.ndarray, classes: np.ndarray, queries: np.ndarray, answers: np.ndarray
    ) -> Iterator[tuple[Settings, int]]:
        """Fewer dimensions and letters are the first of the most, so each projection is learned once."""
        principal = Principal.of(points)
        for graph in product(self.pca_ratios, self.ts, self.neighbours):
            weights = directions(principal, classes, Settings(*graph, max(self.letters), max(self.dimensions))).T
            known, asked = points @ weights, queries @ weights
            found = breakpoints_of(known, classes, max(self.letters))
            for letters in self.letters:
                cuts = np.sort(found[:, : letters - 1])
                nearest = nearest_by_width(spell(asked, cuts), spell(known, cuts), cuts)
                right = np.sum(classes[nearest] == answers[:, None], axis=0)
                for dimensions in self.dimensions:
                    yield Settings(*graph, letters, dimensions), int(right[min(dimensions, len(right)) - 1])
