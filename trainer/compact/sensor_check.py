"""Unnamed channels in threes only may be sensors. A quick trial finds out if treating them so would spoil the data."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from trainer.augment import vary
from trainer.compact.softmax import standardise
from trainer.estimator import Examples
from trainer.sensors import Sensor, named_sensors

TRIAL_CASES = 1000
# Varying always costs a little on the wearers at hand and pays on new ones, so only great harm counts.
HARM_RATIO, HARM_SHARE, HARM_CASES = 3, 0.1, 4


def _summaries(counts: np.ndarray) -> np.ndarray:
    """Each channel's level, size and speed: (summaries, cases)."""
    values = counts.astype(np.float32)
    steps = np.abs(np.diff(values, prepend=values[..., :1])).mean(2)
    return np.hstack([values.mean(2), np.log1p(values.std(2)), np.log1p(steps)]).T


def _errors(counts: np.ndarray, classes: np.ndarray, test_counts: np.ndarray, test_classes: np.ndarray) -> int:
    rows = np.hstack([_summaries(counts), _summaries(test_counts)])
    standardise(rows)
    train, test = np.split(rows.T, [len(classes)])
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01).fit(train, classes)
    return int(np.sum(model.predict(test) != test_classes))


def trusted_sensors(examples: Examples, rng: np.random.Generator) -> list[Sensor]:
    """The likely sensors, or none if a simple classifier is far worse for learning from varied windows."""
    if not examples.sensors or named_sensors(examples.spec.channels):
        return examples.sensors
    counts, classes, wearers = examples.counts, examples.classes, examples.wearers
    order = rng.permutation(len(classes))
    held = (wearers[order] if wearers is not None and wearers.any() else np.arange(len(order))) % 2 == 1
    train, test = np.repeat(order[~held][: TRIAL_CASES // 2], 2), order[held][:TRIAL_CASES]
    if len(set(classes[train])) < 2:
        return examples.sensors
    plain, varied = (
        _errors(windows, classes[train], counts[test], classes[test])
        for windows in (counts[train], vary(counts, train, examples.sensors, rng))
    )
    harmful = varied > HARM_RATIO * plain and varied - plain > max(HARM_SHARE * len(test), HARM_CASES)
    return [] if harmful else examples.sensors
