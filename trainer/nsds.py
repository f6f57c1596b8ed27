"""NSDS: fast discovery of dissimilar shapelets, and 1-NN on the distances to them."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.utils import Tags

from edge_runtime.arithmetic import LIMIT, LONGEST
from trainer.condense import condense
from trainer.estimator import Examples, IntegerClassifier
from trainer.input_spec import InputSpec
from trainer.integer import stages
from trainer.integer.counts import conditioned
from trainer.integer.engine import compiled, evaluate
from trainer.integer.graph import Node, Value, join
from trainer.matching import least_squares
from trainer.parameters import check_number
from trainer.signals import UNIT, group_for, norm_for, signals_of, stretches

LENGTH_SHARES = (0.2, 0.4, 0.6)
MOST_DRAWS = 30_000  # by then new draws are nearly all similar to a kept candidate
MOST_CANDIDATES = 200  # of one length; noise would otherwise keep nearly every draw
_ROWS_A_CLASS = 4  # the fewest that kDistance is cut to, to make room for shapelets

# What is tried where p or r is not given. Of equally good settings the first wins.
_QUANTILES = (0.05, 0.15, 0.25)
_MOST_STEPS = (128, 256, 64)
_TRIAL_CASES = 300
_TRIAL_CHANNELS = 4
_RANKING_CASES = 1000


def random_subsequences(series: np.ndarray, length: int, count: int, rng: np.random.Generator) -> np.ndarray:
    cases, steps = series.shape
    return stretches(series, rng.integers(cases * (steps - length + 1), size=count), length, norm_for(length))


def similarity_threshold(candidates: list[np.ndarray], p: float) -> float:
    """The p-quantile of the distances between random pairs of equal length (the paper's algorithm 1)."""
    pairs = [group[: len(group) // 3 + 2].astype(np.float32) for group in candidates]
    return float(np.quantile(np.concatenate([np.linalg.norm(np.diff(g, axis=0), axis=1) for g in pairs]), p))


@compiled
def keep_dissimilar(candidates: np.ndarray, threshold: float) -> np.ndarray:
    """Each candidate in turn is kept if it is farther than `threshold` from all that were kept before it."""
    kept = [0]
    for i in range(1, len(candidates)):
        for k in kept:
            total = np.int32(0)  # enough for normalised stretches, and narrow sums are vectorised
            for j in range(candidates.shape[1]):
                gap = np.int16(candidates[i, j] - candidates[k, j])
                total = np.int32(total + gap * gap)
            if total <= threshold * threshold:
                break
        else:
            kept.append(i)
            if len(kept) == MOST_CANDIDATES:
                break
    return candidates[np.array(kept)]


def class_separability(distances: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each column, the scatter between classes over the scatter within them."""
    centred = distances - distances.mean(0)
    members = [centred[classes == label] for label in np.unique(classes)]
    between = sum(len(rows) * rows.mean(0) ** 2 for rows in members)
    return between / (np.sum(centred**2, axis=0) - between + 1e-6)


@dataclass(frozen=True)
class Shapelets:
    """An array of (shapelets, steps) for each length."""

    groups: list[np.ndarray]
    shift: int  # brings distances within a cell

    def distances(self, series: np.ndarray) -> np.ndarray:
        """(series, shapelets): exactly what `stages` gives."""
        squares = [least_squares(series, group, norm_for(group.shape[1]), True) for group in self.groups]
        return (np.sqrt(np.concatenate(squares).T).astype(np.int16) >> self.shift).clip(max=LIMIT)

    def stages(self, signal: Node) -> Value:
        return join(stages.shapelets(signal, group, norm_for(group.shape[1]), self.shift) for group in self.groups)

    def only(self, chosen: np.ndarray) -> "Shapelets":
        by_length = np.split(chosen, np.cumsum([len(group) for group in self.groups])[:-1])
        return Shapelets(
            [group[own] for group, own in zip(self.groups, by_length, strict=True) if own.any()], self.shift
        )


@dataclass(frozen=True)
class Room:
    """What one channel may hold of shapelets and kDistance."""

    cells: float
    rows: int
    classes: int

    def shapelets(self, lengths: np.ndarray) -> int:
        """How many of those shapelets, in order, leave room for at least as many rows."""
        counts = np.arange(1, len(lengths) + 1)
        rows = np.minimum(np.maximum(counts, _ROWS_A_CLASS * self.classes), self.rows)
        return max(int(np.sum(np.cumsum(lengths) + rows * (counts + 1) <= self.cells)), 1)

    def rows_beside(self, shapelets: Shapelets) -> int:
        left = self.cells - sum(group.size for group in shapelets.groups)
        return int(min(left / (sum(map(len, shapelets.groups)) + 1), self.rows))


def discover_shapelets(
    series: np.ndarray, classes: np.ndarray, p: float, room: Room, rng: np.random.Generator
) -> tuple[Shapelets, np.ndarray]:
    """One channel's kShapelets and kDistance (algorithms 2 and 3)."""
    steps = series.shape[1]
    lengths = sorted({min(max(round(share * steps), 3), steps) for share in LENGTH_SHARES})
    candidates = [random_subsequences(series, length, min(series.size, MOST_DRAWS), rng) for length in lengths]
    threshold = similarity_threshold(candidates, p)
    # Uncorrelated stretches are sqrt(2) norms apart, and the best of many positions is seldom farther.
    shift = max(0, int(np.ceil(np.log2(1.4 * norm_for(lengths[-1]) / LIMIT))))
    dissimilar = Shapelets([keep_dissimilar(group, threshold) for group in candidates], shift)

    ranked_on = np.zeros(len(series), bool)
    ranked_on[rng.permutation(len(series))[:_RANKING_CASES]] = True
    distances = dissimilar.distances(series[ranked_on])
    ranking = np.argsort(-class_separability(distances, classes[ranked_on]), kind="stable")
    better_half = ranking[: (len(ranking) + 1) // 2]
    sizes = np.repeat(lengths, [len(group) for group in dissimilar.groups])
    chosen = np.isin(np.arange(len(ranking)), better_half[: room.shapelets(sizes[better_half])])
    k_shapelets = dissimilar.only(chosen)
    k_distance = np.empty((len(series), chosen.sum()), np.int16)
    k_distance[ranked_on] = distances[:, chosen]
    k_distance[~ranked_on] = k_shapelets.distances(series[~ranked_on])
    return k_shapelets, k_distance


def _normalised(counts: np.ndarray, group: int) -> list[Node]:
    return [stages.normalise(signal, norm_for(signal.size)) for signal in conditioned(counts, group)]


@dataclass(frozen=True)
class _Trial:
    """A sample of the training data, to compare values of p and r on."""

    counts: np.ndarray
    classes: np.ndarray
    barred: np.ndarray  # pairs of cases that may not be each other's neighbour

    @classmethod
    def of(cls, examples: Examples, rng: np.random.Generator) -> "_Trial":
        cases, channels, _ = examples.counts.shape
        rows = rng.permutation(cases)[:_TRIAL_CASES]
        owners = rows if examples.wearers is None or not np.ptp(examples.wearers[rows]) else examples.wearers[rows]
        counts = examples.counts[rows][:, rng.permutation(channels)[:_TRIAL_CHANNELS]]
        return cls(counts, examples.classes[rows], owners[:, None] == owners)

    def right(self, group: int, p: float, room: Room, rng: np.random.Generator) -> int:
        """How often, over the channels, a case's nearest neighbour is of its class."""
        total = 0
        for series in signals_of(_normalised(self.counts, group), self.counts):
            k_distance = discover_shapelets(series, self.classes, p, room, rng)[1].astype(float)
            nearest = np.where(self.barred, np.inf, euclidean_distances(k_distance, squared=True)).argmin(1)
            total += int(np.sum(self.classes[nearest] == self.classes))
        return total


class NSDSClassifier(IntegerClassifier):
    """Shapelets by non-similar subsequence filtering (Wei and He), with one classifier a channel and a vote.

    Candidates nearer than the `p`-quantile of all distances count as similar, and `r` is the ratio of averaging down.
    Left as None, each is chosen on the training data, across wearers if `groups` names them; `settings_` has the
    outcome. A channel's kDistance is condensed to `max_rows` rows. To hold all tables within `max_bytes`, it is
    condensed further and only the best shapelets are kept. With both None, everything is kept, as in the paper.

    >>> from motelet import NSDSClassifier
    >>> X = [[0, 9, 0, 0, 0, 0], [0, 0, 0, 8, 0, 0], [0, 0, 0, 9, 9, 9], [0, 0, 8, 8, 8, 8]]
    >>> model = NSDSClassifier(random_state=0).fit(X, ["tap", "tap", "lift", "lift"])
    >>> model.predict([[0, 0, 0, 3, 0, 0]]).tolist()
    ['tap']
    """

    method = "nsds"

    def __init__(
        self,
        p: float | None = None,
        r: float | None = None,
        max_rows: int | None = None,
        max_bytes: int | None = 65536,
        random_state: int | None = None,
        input_spec: InputSpec | None = None,
    ) -> None:
        self.p = p
        self.r = r
        self.max_rows = max_rows
        self.max_bytes = max_bytes
        self.random_state = random_state
        self.input_spec = input_spec

    def _choose(self, examples: Examples, room: Room, rng: np.random.Generator) -> tuple[int, float]:
        """The samples to a step, and p."""
        counts = examples.counts
        if self.r is None:
            groups = list(dict.fromkeys(group_for(counts, steps) for steps in _MOST_STEPS))
        else:
            groups = [min(max(round(1 / self.r), group_for(counts, LONGEST)), counts.shape[2])]
        settings = list(product(groups, _QUANTILES if self.p is None else [self.p]))
        if len(settings) == 1:
            return settings[0]
        trial = _Trial.of(examples, rng)
        return max(settings, key=lambda setting: trial.right(setting[0], setting[1], room, rng))

    def _learn(self, examples: Examples, rng: np.random.Generator) -> Node:
        check_number(self, "p", 0, 1, whole=False, optional=True)
        check_number(self, "r", 1 / stages.MOST_GROUP, 1, whole=False, optional=True)
        check_number(self, "max_rows", 2, stages.MOST_ROWS, optional=True)
        check_number(self, "max_bytes", 1, optional=True)
        counts, classes = examples.counts, examples.classes
        rows = min(self.max_rows or stages.MOST_ROWS, len(counts))
        room = Room((self.max_bytes or np.inf) / 2 / counts.shape[1], rows, classes.max() + 1)
        group, p = self._choose(examples, room, rng)
        self._settings = {"p": float(p), "r": 1 / group}
        decisions = []
        for signal in _normalised(counts, group):
            k_shapelets, k_distance = discover_shapelets(evaluate(signal, counts), classes, p, room, rng)
            condensed = condense(k_distance, classes, room.rows_beside(k_shapelets), int(rng.integers(1 << 31)))
            decisions.append(stages.nearest(k_shapelets.stages(signal), *condensed))
        return stages.vote(decisions)

    def _remember(self) -> dict[str, Any]:
        return {"settings": self._settings}

    @property
    def settings_(self) -> dict[str, float]:
        """The p and r that were used, whether given or chosen."""
        return self.model_.training["settings"]

    @property
    def shapelets_(self) -> dict[int, list[np.ndarray]]:
        """By channel, an array of (shapelets, steps) for each length, in standard deviations."""
        found, channel_at = defaultdict(list), {}
        for stage in self.model_.stages:
            if stage.name == "condition":
                channel_at[stage.out] = stage.params[0]
            elif stage.name == "normalise":
                channel_at[stage.out] = channel_at[stage.inputs[0]]
            elif stage.name == "shapelets":
                found[channel_at[stage.inputs[0]]].append(
                    np.frombuffer(stage.table, "<i2").reshape(stage.out.size, -1) / UNIT
                )
        return dict(found)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # z-normalising leaves nothing of scikit-learn's two-sample test series
        return tags
