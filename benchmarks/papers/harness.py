"""What the experiments share: the sets, timed fits, and lines of results."""

import argparse
import time
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import wilcoxon
from sklearn.base import clone

from benchmarks.datasets import Split, tasks

Sets = dict[str, Split]


def run(doc: str | None, *experiments: Callable[[argparse.Namespace], None], **options: str) -> None:
    """The command line of a module of experiments. `options` are further paths, each with its help."""
    by_name = {experiment.__name__: experiment for experiment in experiments}
    parser = argparse.ArgumentParser(description=doc)
    parser.add_argument("experiment", choices=by_name)
    parser.add_argument("data", type=Path, help="a folder of UCR sets, unless the experiment says otherwise")
    parser.add_argument("--only", nargs="+", help="names of sets")
    parser.add_argument("--seeds", type=int, default=1)
    for name, text in options.items():
        parser.add_argument(f"--{name}", type=Path, help=text)
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "The (number of unique classes|least populated class)")
    by_name[args.experiment](args)


def archive(args: argparse.Namespace) -> Sets:
    """Each set, with its one channel as (cases, time), which every peer takes."""
    found = ((name, split) for name, (split,) in tasks(args.data, args.only))
    return {name: Split(s.X[:, 0], s.y, None, s.X_test[:, 0], s.y_test) for name, s in found}


def seeded(estimator: Any, seed: int) -> Any:
    fresh = clone(estimator)
    return fresh.set_params(random_state=seed) if "random_state" in fresh.get_params() else fresh


def seconds(function: Callable, *arguments: Any) -> float:
    """Of processor time."""
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def scores(estimator: Any, sets: Sets, seeds: int) -> np.ndarray:
    """Each set's mean test accuracy and seconds to fit, after one small fit to warm up."""
    first = next(iter(sets.values()))
    seeded(estimator, 0).fit(first.X[:, :24], first.y)
    rows = []
    for split in sets.values():
        for model in (seeded(estimator, seed) for seed in range(seeds)):
            taken = seconds(model.fit, split.X, split.y)
            rows.append((model.score(split.X_test, split.y_test), taken))
    return np.reshape(rows, (len(sets), seeds, 2)).mean(1)


def show(name: str, *figures: float) -> None:
    print(f"{name:<44}", *(f"{figure:10.4f}" for figure in figures), flush=True)


def compare(accuracies: Mapping[str, np.ndarray]) -> None:
    """Mean accuracies, and the first one's record against each of the others."""
    (name, first), *others = accuracies.items()
    show(name, first.mean())
    for name, other in others:
        gaps = np.round(first - other, 4)
        p = wilcoxon(gaps).pvalue if gaps.any() else 1
        print(f"{name:<44} {other.mean():10.4f}  the first wins {sum(gaps > 0)}, loses {sum(gaps < 0)}; p = {p:.4f}")
