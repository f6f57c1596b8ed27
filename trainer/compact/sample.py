"""The windows that one step of training learns from: a fair draw from each class, varied if they are motion."""

from dataclasses import dataclass

import numpy as np

from trainer.augment import vary
from trainer.estimator import Examples

MOST_COPIES = 20  # of one window; more teach nothing new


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
    motion = bool(examples.sensors)
    cases = draw(examples.classes, min(count, MOST_COPIES * len(examples.classes)), motion, rng)
    counts = vary(examples.counts, cases, examples.sensors, rng) if motion else examples.counts[cases]
    classes = examples.classes[cases]
    weights = (class_shares(examples.classes) / np.bincount(classes))[classes]
    return Sample(counts, classes, weights.astype(np.float32), len(set(cases)))
