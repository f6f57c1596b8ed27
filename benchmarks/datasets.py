"""The public sets that the benchmarks score on, each with its fixed splits."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from trainer.recordings import model_windows, read_recordings, training_windows


@dataclass(frozen=True)
class Split:
    X: np.ndarray
    y: np.ndarray
    wearers: np.ndarray | None
    X_test: np.ndarray
    y_test: np.ndarray


def archive_split(folder: Path) -> Split:
    """A UCR or UEA set's standard split."""
    train = training_windows(read_recordings(next(folder.glob("*_TRAIN.ts*"))))
    test = model_windows(read_recordings(next(folder.glob("*_TEST.ts*"))), train.spec, labelled_only=True)
    return Split(train.X, train.y, None, test.X, test.y)


def wearer_splits(path: Path) -> list[Split]:
    """Three folds: the wearers, sorted, are dealt out in turn."""
    data = np.load(path)
    X, y = data["X"], data["y"]
    wearers = np.unique(data["subject"], return_inverse=True)[1]
    tests = [wearers % 3 == fold for fold in range(3)]
    return [Split(X[~test], y[~test], wearers[~test], X[test], y[test]) for test in tests]


def tasks(folder: Path, only: list[str] | None = None) -> Iterator[tuple[str, list[Split]]]:
    """Each archive set or .npz file in `folder`."""
    for path in sorted(folder.iterdir()):
        if (not only or path.stem in only) and (path.is_dir() or path.suffix == ".npz"):
            yield path.stem, [archive_split(path)] if path.is_dir() else wearer_splits(path)
