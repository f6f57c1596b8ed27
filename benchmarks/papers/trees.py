"""The shapelet tree's two speed-ups, its incremental form, and its speed against wildboar's."""

import subprocess
import tempfile
from argparse import Namespace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.papers.harness import archive, compare, run, scores, seconds, show
from motelet import IncrementalShapeletTreeClassifier, ShapeletTreeClassifier


def accuracy(args: Namespace) -> None:
    sets = archive(args)
    models = {f"ties to the {ties}": ShapeletTreeClassifier(ties=ties) for ties in ("clearest", "shortest")}
    compare({name: scores(model, sets, args.seeds)[:, 0] for name, model in models.items()})


def speedups(args: Namespace) -> None:
    """With exhaustive search, so name a few small sets with --only."""
    print("seconds with neither, entropy pruning, early abandon, both")
    for name, split in archive(args).items():
        ShapeletTreeClassifier().fit(split.X, split.y)
        trees = [
            ShapeletTreeClassifier(None, early_abandon=abandon, entropy_pruning=prune, random_state=0)
            for abandon, prune in product((False, True), repeat=2)
        ]
        show(name, *(seconds(tree.fit, split.X, split.y) for tree in trees))
        if any(tree.model_.stages != trees[0].model_.stages for tree in trees):
            raise SystemExit(f"the trees for {name} differ")


def incremental(args: Namespace) -> None:
    """A shuffle in ten batches, against fitting again after each batch once there is enough to fit."""
    rows = []
    for split, seed in product(archive(args).values(), range(args.seeds)):
        batch, growing = ShapeletTreeClassifier(random_state=seed), IncrementalShapeletTreeClassifier(random_state=seed)
        batch.fit(split.X, split.y)  # warms up
        parts = np.array_split(np.random.default_rng(seed).permutation(len(split.X)), 10)
        refits = updates = 0.0
        for done, part in enumerate(parts, 1):
            updates += seconds(growing.partial_fit, split.X[part], split.y[part])
            if hasattr(growing, "model_"):
                seen = np.concatenate(parts[:done])
                refits += seconds(batch.fit, split.X[seen], split.y[seen])
        rows.append(
            [(tree.score(split.X_test, split.y_test), taken) for tree, taken in ((batch, refits), (growing, updates))]
        )
    print("accuracy, seconds")
    for name, figures in zip(("ten refits", "ten updates"), np.mean(rows, axis=0), strict=True):
        show(name, *figures)


def peer(args: Namespace) -> None:
    sets = archive(args)
    print("accuracy, seconds")
    for candidates in (ShapeletTreeClassifier().candidates, 128):
        show(f"motelet, {candidates} candidates", *scores(ShapeletTreeClassifier(candidates), sets, args.seeds).mean(0))
    with tempfile.TemporaryDirectory() as folder:
        for name, split in sets.items():
            np.savez(
                Path(folder, name),
                X=split.X,
                y=split.y.astype(str),
                X_test=split.X_test,
                y_test=split.y_test.astype(str),
            )
        for shapelets in ("log2", "100"):
            command = [args.python, Path(__file__).with_name("wildboar_tree.py"), shapelets, str(args.seeds)]
            printed = subprocess.check_output([*command, *sorted(Path(folder).iterdir())], text=True)
            show(f"wildboar, n_shapelets={shapelets}", *map(float, printed.split()))


if __name__ == "__main__":
    run(
        __doc__,
        accuracy,
        speedups,
        incremental,
        peer,
        python="for `peer`: the Python of an environment that has wildboar",
    )
