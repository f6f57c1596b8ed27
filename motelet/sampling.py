"""A few windows that stand for some recordings, for runtimes too slow to take them all."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from trainer.model import IntegerModel


def spread_over(X: np.ndarray, most: int) -> np.ndarray:
    return X[np.linspace(0, len(X) - 1, min(most, len(X))).astype(int)]


def some_windows(model: IntegerModel, data: Sequence[Path], reading: dict[str, Any], most: int) -> np.ndarray:
    """At most `most` windows, evenly spaced, as counts."""
    from trainer.recordings import model_windows, read_recordings

    return model.counts(spread_over(model_windows(read_recordings(data, **reading), model.spec).X, most))
