"""What the integer model costs each method: in accuracy, against floating point, and on an emulated core."""

from argparse import Namespace

import numpy as np

from benchmarks.datasets import wearer_splits
from benchmarks.papers.harness import archive, run, seconds, show
from benchmarks.papers.twins import TWINS, twin_predictions
from firmware_export.runners import cortex
from trainer.cost import CPUS
from trainer.methods import METHODS, classifier_class


def twins(args: Namespace) -> None:
    sets = archive(args)
    print("integer accuracy, floating-point accuracy")
    for method in TWINS:
        rows = []
        for split in sets.values():
            X, X_test = split.X[:, None], split.X_test[:, None]
            model = classifier_class(method)(random_state=0).fit(X, split.y)
            twin = twin_predictions(model, X, split.y, X_test)
            rows.append((model.score(X_test, split.y_test), np.mean(twin == split.y_test)))
        show(method, *np.mean(rows, axis=0))


def devices(args: Namespace) -> None:
    """`data` is one .npz file with wearers, a third of whom are held out."""
    split = wearer_splits(args.data)[0]
    some = np.random.default_rng(0).choice(len(split.X_test), 20, replace=False)
    print("method, accuracy, seconds to fit; then for each core, mean instructions, flash and RAM")
    for method in args.only or METHODS:
        classifier = classifier_class(method)(random_state=0)
        classifier.fit(split.X[::50], split.y[::50])  # warms up
        taken = seconds(classifier.fit, split.X, split.y, split.wearers)
        model = classifier.model_
        costs = [cortex.measure(model, model.counts(split.X_test[some]), cpu) for cpu in CPUS]
        figures = (f"{np.mean(cost.instructions):12,.0f} {cost.flash:9,} {cost.ram:6,}" for cost in costs)
        print(f"{method:<18}{classifier.score(split.X_test, split.y_test):.3f} {taken:6.1f}", *figures, flush=True)


if __name__ == "__main__":
    run(__doc__, twins, devices)
