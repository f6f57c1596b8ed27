"""NSDS: accuracy against Fast Shapelets, speed against aeon, and the paper's five activities."""

import csv
from argparse import Namespace

import numpy as np
from sklearn.model_selection import GroupKFold, ShuffleSplit, cross_val_score

from benchmarks.papers.harness import archive, compare, run, scores, show
from motelet import NSDSClassifier

UNITS = ("torso", "right arm", "left arm", "right leg", "left leg")


def accuracy(args: Namespace) -> None:
    sets = archive(args)
    models = [NSDSClassifier(random_state=0).fit(split.X, split.y) for split in sets.values()]
    found = {"NSDS": np.array([m.score(s.X_test, s.y_test) for m, s in zip(models, sets.values(), strict=True)])}
    for name, options in (("kDistance whole", {"max_rows": None}), ("kDistance in 100 rows", {"max_rows": 100})):
        refits = (NSDSClassifier(**m.settings_, **options, random_state=0) for m in models)
        found[name] = np.array([scores(m, {"": s}, 1)[0, 0] for m, s in zip(refits, sets.values(), strict=True)])
    if args.published:
        rows = {row["dataset"]: row for row in csv.DictReader(args.published.read_text().splitlines())}
        found["Fast Shapelets, published"] = np.array([float(rows[name]["FastShapelets"]) for name in sets])
    compare(found)
    shares = []
    for model, split in zip(models, sets.values(), strict=True):
        groups, steps = model.shapelets_[0], model.model_.stages[0].out.size
        shares.append(100 * sum(map(len, groups)) / sum(len(split.X) * (steps - g.shape[1] + 1) for g in groups))
    show("% of candidates kept: least, median, most", *np.quantile(shares, [0, 0.5, 1]))


def speed(args: Namespace) -> None:
    from aeon.classification.shapelet_based import ShapeletTransformClassifier

    sets = archive(args)
    print("accuracy, seconds")
    for name, estimator in (("NSDS", NSDSClassifier()), ("aeon", ShapeletTransformClassifier())):
        for set_name, figures in zip(sets, scores(estimator, sets, args.seeds), strict=True):
            show(f"{name} on {set_name}", *figures)


def activities(args: Namespace) -> None:
    """`data` is dsa_five.npz: nine channels for each unit. The paper has ten random splits: give --seeds 10."""
    data = np.load(args.data)
    X, y, wearers = data["X"], data["y"], data["subject"]
    random = list(ShuffleSplit(args.seeds, test_size=1 / 3, random_state=0).split(X))
    held_out = list(GroupKFold(4).split(X, y, wearers))
    model = NSDSClassifier(p=0.15, r=0.5, max_rows=None, random_state=0)
    print("random splits, wearers held out")
    for name, channels in (*zip(UNITS, np.arange(45).reshape(5, 9), strict=True), ("all five", np.arange(45))):
        show(name, *(cross_val_score(model, X[:, channels], y, cv=splits).mean() for splits in (random, held_out)))


if __name__ == "__main__":
    run(__doc__, accuracy, speed, activities, published="a CSV of accuracies, with columns dataset and FastShapelets")
