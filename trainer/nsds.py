"""NSDS: fast discovery of dissimilar shapelets, and 1-NN on the distances to them."""

import numpy as np

from edge_runtime.arithmetic import LIMIT, LONGEST
from edge_runtime.stages.normalise import z_normalise
from trainer.estimator import Examples, IntegerClassifier
from trainer.input_spec import InputSpec
from trainer.integer import stages
from trainer.integer.counts import conditioned
from trainer.integer.engine import compiled, evaluate
from trainer.integer.graph import Node, join

LENGTH_SHARES = (0.2, 0.4, 0.6)
UNIT = 384  # counts in one standard deviation; 12 bits then hold 5.3 of them
MOST_DRAWS = 30_000  # by then new draws are nearly all similar to a kept candidate
MOST_CANDIDATES = 200  # of one length; noise would otherwise keep nearly every draw


def norm_for(length: int) -> int:
    return round(UNIT * length**0.5)


@compiled
def _subsequences(series: np.ndarray, starts: np.ndarray, length: int, norm: int) -> np.ndarray:
    work = np.concatenate((series.ravel(), np.zeros(len(starts) * length, np.int16)))
    for i, start in enumerate(starts):
        z_normalise(work, series.size + i * length, start, length, norm)
    return work[series.size :].reshape(-1, length)


def random_subsequences(series: np.ndarray, length: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Z-normalised as the device does it."""
    cases, steps = series.shape
    starts = rng.integers(cases, size=count) * steps + rng.integers(steps - length + 1, size=count)
    return _subsequences(series, starts, length, norm_for(length))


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
            total = 0
            for j in range(candidates.shape[1]):
                total += (candidates[i, j] - candidates[k, j]) ** 2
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


def discover_shapelets(signal: Node, examples: Examples, p: float, rng: np.random.Generator) -> Node:
    """One channel's classifier: its kShapelets, and 1-NN over kDistance (algorithms 2 and 3)."""
    series = evaluate(signal, examples.counts)
    lengths = sorted({min(max(round(share * signal.size), 3), signal.size) for share in LENGTH_SHARES})
    draws = min(series.size, MOST_DRAWS)
    candidates = [random_subsequences(series, length, draws, rng) for length in lengths]
    threshold = similarity_threshold(candidates, p)
    dissimilar = [keep_dissimilar(group, threshold) for group in candidates]

    # Uncorrelated stretches are sqrt(2) norms apart, and the best of many positions is seldom farther.
    shift = max(0, int(np.ceil(np.log2(1.4 * norm_for(lengths[-1]) / LIMIT))))

    def distances_to(groups: list[np.ndarray]) -> list[Node]:
        return [stages.shapelets(signal, group, norm_for(group.shape[1]), shift) for group in groups if len(group)]

    distances = evaluate(join(distances_to(dissimilar)), examples.counts)
    ranking = np.argsort(-class_separability(distances, examples.classes), kind="stable")
    better_half = np.isin(np.arange(len(ranking)), ranking[: (len(ranking) + 1) // 2])
    by_length = np.split(better_half, np.cumsum([len(group) for group in dissimilar])[:-1])
    k_shapelets = [group[chosen] for group, chosen in zip(dissimilar, by_length, strict=True)]
    return stages.nearest(join(distances_to(k_shapelets)), distances[:, better_half], examples.classes)


class NSDSClassifier(IntegerClassifier):
    """Shapelets by non-similar subsequence filtering (Wei and He), with one classifier a channel and a vote."""

    method = "nsds"

    def __init__(
        self,
        p: float = 0.25,
        r: float | None = None,
        random_state: int | None = None,
        input_spec: InputSpec | None = None,
    ) -> None:
        self.p = p
        self.r = r
        self.random_state = random_state
        self.input_spec = input_spec

    def _learn(self, examples: Examples, rng: np.random.Generator) -> Node:
        samples = examples.counts.shape[2]
        group = -(-samples // 128) if self.r is None else max(round(1 / self.r), -(-samples // LONGEST))
        signals = [stages.normalise(s, norm_for(s.size)) for s in conditioned(examples.counts, min(group, samples))]
        return stages.vote([discover_shapelets(signal, examples, self.p, rng) for signal in signals])
