"""What a firmware engineer would otherwise build: statistics of each window, then an emlearn forest or network."""

import ctypes
from contextlib import chdir
from pathlib import Path
from typing import Self

import emlearn
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from firmware_export.runners.cortex import Firmware
from firmware_export.runners.process import run, scratch_folder
from trainer.integer.engine import interleave

STATISTICS = Path(__file__).with_name("window_statistics.h").read_text()
MODELS = {
    "forest10": lambda: RandomForestClassifier(10, min_samples_leaf=0.01, max_features=0.3, random_state=0),
    "forest30": lambda: RandomForestClassifier(30, min_samples_leaf=0.003, random_state=0),
    "forest100": lambda: RandomForestClassifier(100, random_state=0),
    "net": lambda: make_pipeline(StandardScaler(), MLPClassifier((20, 10), alpha=0.01, max_iter=150, random_state=0)),
}
NAMES = [f"{features}-{model}" for features in ("basic", "rich") for model in MODELS]

_FOREST = """
int entry(const int16_t *window) {
    int16_t features[FEATURES];
    window_statistics(window, features);
    return peer_predict(features, FEATURES);
}
"""
_NET = """
static const float means[] = {%s}, gains[] = {%s};
int entry(const int16_t *window) {
    int16_t features[FEATURES];
    float inputs[FEATURES];
    window_statistics(window, features);
    for (int i = 0; i < FEATURES; i++) inputs[i] = (features[i] - means[i]) * gains[i];
    return peer_predict(inputs, FEATURES);
}
"""


def _converted(model: object, method: str) -> str:
    with scratch_folder({}) as folder, chdir(folder):  # emlearn leaves files where it runs
        return emlearn.convert(model, method=method).save(name="peer")


class EmlearnPeer:
    """One of NAMES, for int16 windows of three-axis sensors."""

    def __init__(self, name: str) -> None:
        features, model = name.split("-")
        self.rich, self.model = features == "rich", MODELS[model]()

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        _, channels, samples = X.shape
        self.source = (
            f"#define CHANNELS {channels}\n#define SAMPLES {samples}\n#define RICH {self.rich:d}\n{STATISTICS}"
        )
        with scratch_folder({"host.c": self.source + "const int features = FEATURES;"}) as folder:
            run(["cc", "-O2", "-shared", "-fPIC", "host.c", "-o", "host.so"], folder)
            self.library = ctypes.CDLL(str(folder / "host.so"))
        self.model.fit(self._features(X), y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model.predict(self._features(X))

    def firmware(self, cpu: str) -> Firmware:
        if isinstance(self.model, RandomForestClassifier):
            code = _converted(self.model, "inline") + _FOREST
        else:
            scaler, net = self.model
            tables = (", ".join(f"{value:e}f" for value in values) for values in (scaler.mean_, 1 / scaler.scale_))
            code = _converted(net, "loadable") + _NET % tuple(tables)
        options = ["-DNDEBUG", f"-I{emlearn.includedir}", "-lm", "-lc_nano", "-lgcc"]
        return Firmware({"main.c": self.source + code}, cpu, options)

    def _features(self, X: np.ndarray) -> np.ndarray:
        """From the device's own C."""
        features = np.empty((len(X), ctypes.c_int.in_dll(self.library, "features").value), np.int16)
        for window, row in zip(interleave(X), features, strict=True):
            self.library.window_statistics(window.ctypes, row.ctypes)
        return features
