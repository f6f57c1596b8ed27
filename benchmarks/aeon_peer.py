"""aeon's desktop classifiers, which show what accuracy is there to be had."""

from typing import Any, Self

import numpy as np

NAMES = ("minirocket", "rdst")
KERNELS = 2016  # a fifth of aeon's default, so MiniROCKET trains sooner


class AeonPeer:
    """One of NAMES, for the same int16 windows as the other contenders."""

    def __init__(self, name: str, cores: int = 1) -> None:
        from aeon.classification.convolution_based import MiniRocketClassifier  # slow, and most runs do without
        from aeon.classification.shapelet_based import RDSTClassifier

        self.model: Any = MiniRocketClassifier(KERNELS) if name == "minirocket" else RDSTClassifier()
        self.model.set_params(random_state=0, n_jobs=cores)

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.model.fit(np.ascontiguousarray(X, float), y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model.predict(np.ascontiguousarray(X, float))
