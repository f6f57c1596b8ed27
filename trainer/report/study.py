"""A model's answers on labelled windows, and what the plots need to know about them."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from trainer.explaining import Explanation, Feature, anatomy_of, explain, readings
from trainer.explaining.graph import cells_of, node_of
from trainer.explaining.signals import numbered
from trainer.model import IntegerModel
from trainer.scoring import Scores

SAMPLE, LEAST_OF_A_CLASS = 960, 4  # windows that features are looked at on
MOST_FORKS = 600  # of a tree, from the root down


class Pair(NamedTuple):
    first: int
    second: int
    mistakes: int  # in either direction


class Study:
    """Classes are indexes into `labels`: the model's labels, and then any that only the data has."""

    def __init__(
        self, model: IntegerModel, counts: np.ndarray, y: np.ndarray, wearers: np.ndarray | None = None
    ) -> None:
        self.model, self.counts, self.wearers = model, counts, wearers
        self.anatomy = anatomy_of(model)
        self.signals = self.anatomy.signals
        index: dict[Any, int] = {label: i for i, label in enumerate(model.fields["labels"])}
        self.truth = np.array([index.setdefault(label, len(index)) for label in y.tolist()])
        self.labels, self.names = list(index), [numbered("class", label) for label in index]
        self.chosen, _, self.margin = model.decide(counts).T.astype(int)
        self.scores = Scores.of(self.truth, self.chosen)  # whose labels are those indexes

    @cached_property
    def present(self) -> np.ndarray:
        return np.unique(self.truth)

    @cached_property
    def sample(self) -> np.ndarray:
        """Equally many windows of each class, as far as it has them, in random order."""
        shuffled = np.random.default_rng(0).permutation(len(self.truth))
        quota = max(SAMPLE // len(self.present), LEAST_OF_A_CLASS)
        return shuffled[_ranks_within(self.truth[shuffled]) < quota]

    @cached_property
    def sample_truth(self) -> np.ndarray:
        return self.truth[self.sample]

    @cached_property
    def features(self) -> list[Feature]:
        """The model's, but with OLPP's directions in place of the letters that they become."""
        decision = self.anatomy.decision
        if decision.stage == "lookup":
            return list(map(self.anatomy.describe, cells_of(node_of(decision.inputs[0]).inputs[0])))
        return self.anatomy.features[: MOST_FORKS if decision.stage == "tree" else None]

    @cached_property
    def values(self) -> np.ndarray:
        """(sample, features)."""
        return readings(self.features, self.counts[self.sample])

    @cached_property
    def _columns(self) -> dict[Feature, np.ndarray]:
        return dict(zip(self.features, self.values.T, strict=True))

    def values_of(self, feature: Feature) -> np.ndarray:
        if feature not in self._columns:
            self._columns[feature] = readings([feature], self.counts[self.sample])[:, 0]
        return self._columns[feature]

    @cached_property
    def _lowness(self) -> np.ndarray:
        """(present classes, features): how far the class lies below the others, from -1 to 1. Ties go to a wide gap."""
        ranks = np.column_stack([_ranks(column) for column in self.values.T])
        values = self.values / (self.values.std(0) + 1e-30)
        rows = []
        for own in self.sample_truth == self.present[:, None]:
            rest = ~own if (~own).any() else own
            gaps = [each[rest].mean(0) - each[own].mean(0) for each in (ranks, values)]
            rows.append(2 * gaps[0] / len(own) + 0.01 * gaps[1])
        return np.array(rows)

    def _in_turn(self, merit: np.ndarray, among: list[int]) -> list[tuple[Feature, int]]:
        """Each feature goes to the class that it marks out best, and the classes then name their best in turn."""
        columns = np.array(among, int)
        columns = columns[np.argsort(-merit[:, columns].max(0), kind="stable")]
        owners = merit[:, columns].argmax(0)
        order = np.argsort(_ranks_within(owners), kind="stable")
        return [(self.features[columns[i]], int(self.present[owners[i]])) for i in order]

    @cached_property
    def shapelets(self) -> list[tuple[Feature, int]]:
        """The most telling first, each with the class that comes nearest to it."""
        return self._in_turn(self._lowness, [i for i, feature in enumerate(self.features) if feature.shapelet])

    @cached_property
    def telling(self) -> list[Feature]:
        return [feature for feature, _ in self._in_turn(np.abs(self._lowness), list(range(len(self.features))))]

    def best_match(self, feature: Feature, label: int | None = None) -> int:
        """The sampled window, of this class if one is given, that lies nearest to a shapelet."""
        barred = label is not None and self.sample_truth != label
        return int(self.sample[np.where(barred, np.inf, self.values_of(feature)).argmin()])

    @cached_property
    def _looks(self) -> np.ndarray:
        """Each sampled window's level and spread in every channel."""
        some = self.counts[self.sample].astype(np.float32)
        return np.hstack([some.mean(2), some.std(2)])

    def typical(self, label: int) -> int:
        """The sampled window of a class that is most ordinary for it, to the model and to the eye."""
        own, strays = self.sample_truth == label, 0
        for values in (self.values[own], self._looks[own]):
            strays += np.mean(np.abs(values - np.median(values, axis=0)) / (values.std(0) + 1e-9), axis=1)
        return int(self.sample[own][np.argmin(strays)])

    @cached_property
    def pairs(self) -> list[Pair]:
        """Classes that were taken for each other and both have windows, the most often first."""
        labels, confusion = np.array(self.scores.labels), self.scores.confusion
        there = np.isin(labels, self.present)
        both = np.triu(confusion + confusion.T, 1) * np.outer(there, there)
        pairs = [Pair(int(labels[i]), int(labels[j]), int(both[i, j])) for i, j in np.argwhere(both)]
        return sorted(pairs, key=lambda pair: (pair.second >= len(self.model.labels), -pair.mistakes))

    @cached_property
    def mistakes(self) -> np.ndarray:
        """Windows, the most confident first, with each kind of confusion once before any comes again."""
        wrong = np.flatnonzero(self.truth != self.chosen)
        wrong = wrong[np.argsort(-self.margin[wrong], kind="stable")]
        repeats = _ranks_within(self.truth[wrong] * len(self.names) + self.chosen[wrong])
        return wrong[np.lexsort([repeats, self.truth[wrong] >= len(self.model.labels)])]

    def explain(self, case: int) -> Explanation:
        """Why the window was not given its true class, if the model has that class."""
        if (truth := self.truth[case]) >= len(self.model.labels):
            return explain(self.anatomy, self.counts[case])
        return explain(self.anatomy, self.counts[case], truth, self.counts[self.sample[self.sample_truth == truth]])

    @cached_property
    def by_wearer(self) -> list[tuple[Any, int, float]]:
        """Each wearer's name, windows and accuracy, the worst first."""
        right: dict[Any, list[bool]] = {}
        for wearer, hit in zip(
            [] if self.wearers is None else self.wearers.tolist(), self.truth == self.chosen, strict=False
        ):
            right.setdefault("unknown" if wearer is None else wearer, []).append(hit)
        return sorted(
            ((wearer, len(hits), float(np.mean(hits))) for wearer, hits in right.items()), key=lambda row: row[2]
        )


def _ranks_within(groups: np.ndarray) -> np.ndarray:
    """How many earlier entries are of the same group."""
    return np.argsort(np.argsort(groups, kind="stable")) - np.sort(groups).searchsorted(groups)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Equal values share one. Importing scipy.stats for this would take longer than the study."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
