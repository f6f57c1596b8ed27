"""Scores a method on each wearer in turn, trained on all the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from edge_runtime.errors import MoteletError
from trainer.estimator import IntegerClassifier
from trainer.recordings import Windows
from trainer.recordings.recording import Tag
from trainer.scoring import Scores
from trainer.training_run import fitted


@dataclass(frozen=True)
class WearerFolds:
    by_wearer: dict[Tag, Scores]
    scores: Scores  # of all the windows together
    mean: float  # of the wearers' accuracies, each counting once
    interval: tuple[float, float]  # 95% for that mean, by Student's t

    def summary(self) -> dict[str, Any]:
        folds = [
            {"wearer": wearer, "windows": each.windows, "accuracy": each.accuracy, "macro_f1": each.macro_f1}
            for wearer, each in self.by_wearer.items()
        ]
        by_wearer = {"folds": folds, "mean_accuracy": self.mean, "interval": self.interval}
        return self.scores.summary() | {"held_out": "each wearer in turn"} | by_wearer


def score_by_wearer(classifier: IntegerClassifier, windows: Windows, say: Callable[[str], object] = str) -> WearerFolds:
    """A class that only one wearer recorded cannot be learned without them, and counts as wrong."""
    wearers = np.full(len(windows), None) if windows.wearers is None else windows.wearers
    if None in wearers.tolist():
        raise MoteletError(
            f"{windows.file[wearers.tolist().index(None)]}: --folds wearer needs to know who wore the sensor. "
            "Give a wearer column, or --pattern with {wearer}."
        )
    tests = {wearer: wearers == wearer for wearer in np.unique(wearers).tolist()}
    for wearer, test in tests.items():
        if len(np.unique(windows.y[~test])) < 2:
            raise MoteletError(f"--folds wearer: without wearer {wearer}, fewer than two classes are left to train on.")

    predicted = np.empty_like(windows.y)
    for number, (wearer, test) in enumerate(tests.items(), 1):
        say(f"Training without wearer {wearer} ({number} of {len(tests)})")
        predicted[test] = fitted(classifier, windows[~test]).predict(windows.X[test])
    by_wearer = {wearer: Scores.of(windows.y[test], predicted[test]) for wearer, test in tests.items()}
    accuracies = [scores.accuracy for scores in by_wearer.values()]
    mean, reach = (
        float(np.mean(accuracies)),
        float(np.std(accuracies, ddof=1) / len(tests) ** 0.5 * stdtrit(len(tests) - 1, 0.975)),
    )
    interval = max(0.0, mean - reach), min(1.0, mean + reach)
    return WearerFolds(by_wearer, Scores.of(windows.y, predicted), mean, interval)
