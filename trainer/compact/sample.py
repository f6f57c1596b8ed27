"""The windows that one step of training learns from: a fair draw from each class, with varied copies."""

from dataclasses import dataclass

import numpy as np

from trainer.augment import vary, warp
from trainer.estimator import Examples

MOST_COPIES = 20  # of one window; more teach nothing new
SERIES_CASES, SERIES_COPIES = 1000, 10  # fewer series than the first get warped copies, up to the second of each


@dataclass(frozen=True)
class Sample:
    counts: np.ndarray
    classes: np.ndarray
    weights: np.ndarray  # float32, summing to one
    distinct: int  # windows, not counting copies


def class_shares(classes: np.ndarray) -> np.ndarray:
    """How much each class counts: by the root of its size, so a rare one is learned but not expected everywhere."""
    roots = np.sqrt(np.bincount(classes))
    return roots / roots.sum()


def draw(classes: np.ndarray, count: int, repeat: bool, rng: np.random.Generator) -> np.ndarray:
    """About `count` cases, with every class among them. None comes twice before all of its class have come once."""
    drawn = []
    for label, share in enumerate(class_shares(classes)):
        members = rng.permutation(np.flatnonzero(classes == label))
        quota = int(np.ceil(share * count))
        drawn.append(np.resize(members, quota) if repeat else members[:quota])
    return np.concatenate(drawn)


def sample_of(examples: Examples, count: int, rng: np.random.Generator) -> Sample:
    """Up to about `count` windows."""
    known = len(examples.classes)
    cases = draw(examples.classes, min(count, MOST_COPIES * known), bool(examples.sensors), rng)
    if examples.sensors:
        counts = vary(examples.counts, cases, examples.sensors, rng)
    else:
        copies = draw(examples.classes, max(min(SERIES_CASES, SERIES_COPIES * known) - len(cases), 0), True, rng)
        counts = np.concatenate([examples.counts[cases], warp(examples.counts, copies, rng)])
        cases = np.concatenate([cases, copies])
    classes = examples.classes[cases]
    weights = (class_shares(examples.classes) / np.bincount(classes))[classes]
    return Sample(counts, classes, weights.astype(np.float32), len(set(cases)))
