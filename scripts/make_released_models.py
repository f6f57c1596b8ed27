"""Stores a small model of each method, with its answers, under tests/released for the current format version."""

import sys
from pathlib import Path

import numpy as np

from edge_runtime.envelope import VERSION
from trainer.input_spec import InputSpec
from trainer.methods import METHODS, classifier_class

folder = Path(__file__).parents[1] / f"tests/released/version_{VERSION}"
if folder.exists():
    sys.exit(f"{folder} exists, and a released version's files never change")
folder.mkdir(parents=True)

rng, seconds = np.random.default_rng(0), np.arange(48) / 25
classes = np.arange(90) % 3
phases = rng.uniform(0, 1, (90, 1, 1)) + np.array([0, 0.2, 0.5])[:, None]
X = np.sin(2 * np.pi * ((1 + classes[:, None, None] * 0.7) * seconds + phases * 0.3)) * 0.4
X = (X + rng.normal([[0], [0], [1]], 0.25, X.shape)).astype(np.float32)
y = np.array(["stroll", "walk", "läuft"])[classes]
X[-6:] *= rng.uniform(-40, 40, (6, 3, 1))  # far outside the training data, so that saturation is fixed too
spec = InputSpec(("acc_x", "acc_y", "acc_z"), ("g",) * 3, rate_hz=25, hop=24)

answers = {"X": X[60:], "y": y[60:]}
for method in METHODS:
    fitted = classifier_class(method)(random_state=0, input_spec=spec).fit(X[:60], y[:60], np.arange(60) // 15)
    fitted.save(folder / f"{method}.msgpack")
    answers[f"{method} labels"] = fitted.predict(X[60:])
    answers[f"{method} decisions"] = fitted.model_.decide(fitted.model_.counts(X[60:]))
np.savez_compressed(folder / "answers.npz", allow_pickle=False, **answers)
