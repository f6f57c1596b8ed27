"""How well predicted labels match true ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Scores:
    labels: list  # every class that is true or predicted somewhere
    confusion: np.ndarray  # windows, by true class and then predicted class

    @classmethod
    def of(cls, true: np.ndarray, predicted: np.ndarray) -> "Scores":
        labels = sorted({*true.tolist(), *predicted.tolist()}, key=lambda label: (isinstance(label, str), label))
        index = {label: i for i, label in enumerate(labels)}
        confusion = np.zeros((len(labels), len(labels)), int)
        np.add.at(confusion, tuple([index[label] for label in side.tolist()] for side in (true, predicted)), 1)
        return cls(labels, confusion)

    @property
    def windows(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.windows)

    def by_class(self) -> list[dict[str, Any]]:
        """Precision is None for a class never predicted, and recall for one never present."""
        counts = self.confusion.diagonal(), self.confusion.sum(1), self.confusion.sum(0)
        return [
            {
                "label": label,
                "windows": int(true),
                "precision": float(right / predicted) if predicted else None,
                "recall": float(right / true) if true else None,
                "f1": float(2 * right / (true + predicted)),
            }
            for label, right, true, predicted in zip(self.labels, *counts, strict=True)
        ]

    @property
    def macro_f1(self) -> float:
        """The mean over the classes that are present, so one that the data lacks does not count as a zero."""
        return float(np.mean([row["f1"] for row in self.by_class() if row["windows"]]))

    def summary(self) -> dict[str, Any]:
        totals = {"accuracy": self.accuracy, "macro_f1": self.macro_f1, "windows": self.windows}
        return totals | {"classes": self.by_class(), "confusion": self.confusion.tolist()}
