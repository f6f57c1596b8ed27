"""Training time against aeon's classifiers, and how time and memory grow with the windows. Prints CSV.

Each fit is on a set's first fold, after a small one that compiles the code. All get every core.
"""

import argparse
import os
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import aeon_peer
from benchmarks.datasets import tasks
from trainer.compact import CompactClassifier

WARM_UP = 60  # windows


def contender(name: str) -> Any:
    return CompactClassifier(random_state=0) if name == "compact" else aeon_peer.AeonPeer(name, os.cpu_count() or 1)


def seconds(fit: Callable, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """On the clock, and of processor time."""
    start = time.perf_counter(), time.process_time()
    fit(X, y)
    return np.subtract((time.perf_counter(), time.process_time()), start)


def resized(X: np.ndarray, y: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spread windows, repeated if there are too few."""
    chosen = np.linspace(0, len(X) - 1, count).astype(int)
    return X[chosen], y[chosen]


def peers(args: argparse.Namespace) -> None:
    print("set,contender,seconds,cpu_seconds")
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for task, (split, *_) in tasks(args.data, args.only):
        for name in args.contenders:
            contender(name).fit(*resized(split.X, split.y, WARM_UP))
            taken = seconds(contender(name).fit, split.X, split.y)
            totals[name] += taken
            print("{},{},{:.2f},{:.2f}".format(task, name, *taken), flush=True)
    for name, total in totals.items():
        print("total,{},{:.2f},{:.2f}".format(name, *total))


def scaling(args: argparse.Namespace) -> None:
    print("set,windows,seconds,cpu_seconds,peak_megabytes")
    fit = contender("compact").fit
    for task, (split, *_) in tasks(args.data, args.only):
        fit(*resized(split.X, split.y, WARM_UP))
        for count in (100, 1000, 10_000, 100_000):
            X, y = resized(split.X, split.y, count)
            taken = seconds(fit, X, y)
            tracemalloc.start()  # this slows a fit down, so it gets one of its own
            fit(X, y)
            peak = (tracemalloc.get_traced_memory()[1] + X.nbytes) / 1e6
            tracemalloc.stop()
            print("{},{},{:.2f},{:.2f},{:.0f}".format(task, count, *taken, peak), flush=True)


def main() -> None:
    experiments = {"peers": peers, "scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("data", type=Path, help="a folder of .npz files with wearers")
    parser.add_argument("--only", nargs="+", help="names of sets")
    parser.add_argument("--contenders", nargs="+", default=["compact", *aeon_peer.NAMES])
    args = parser.parse_args()
    experiments[args.experiment](args)


if __name__ == "__main__":
    main()
