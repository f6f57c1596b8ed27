"""NSDS: accuracy against Fast Shapelets, speed against aeon, and the paper's five activities."""

import csv
from argparse import Namespace
from array import array

import numpy as np
from sklearn.model_selection import GroupKFold, ShuffleSplit

from benchmarks.papers.harness import archive, compare, run, scores, show
from edge_runtime.stages import vote
from motelet import NSDSClassifier
from trainer.integer.graph import DECISION
from trainer.nsds import LENGTH_SHARES

UNITS = ("torso", "right arm", "left arm", "right leg", "left leg")


def accuracy(args: Namespace) -> None:
    sets = archive(args)
    contenders = {"NSDS": NSDSClassifier(), "NSDS, nothing condensed": NSDSClassifier(max_bytes=None)}
    found = {name: scores(estimator, sets, args.seeds)[:, 0] for name, estimator in contenders.items()}
    if args.published:
        rows = {row["dataset"]: row for row in csv.DictReader(args.published.read_text().splitlines())}
        found["Fast Shapelets, published"] = np.array([float(rows[name]["FastShapelets"]) for name in sets])
    compare(found)


def survivors(args: Namespace) -> None:
    """Shapelets kept, as a share of all subsequences of their three lengths."""
    shares = []
    for split in archive(args).values():
        model = NSDSClassifier(p=0.25, max_bytes=None, random_state=0).fit(split.X, split.y)
        groups, steps = model.shapelets_[0], model.model_.stages[0].out.size
        subsequences = sum(len(split.X) * (steps - round(share * steps) + 1) for share in LENGTH_SHARES)
        shares.append(100 * sum(map(len, groups)) / subsequences)
    show("% kept: least, median, most", *np.quantile(shares, [0, 0.5, 1]))


def speed(args: Namespace) -> None:
    from aeon.classification.shapelet_based import ShapeletTransformClassifier

    sets = archive(args)
    print("accuracy, seconds")
    for name, estimator in (("NSDS", NSDSClassifier()), ("aeon", ShapeletTransformClassifier())):
        for set_name, figures in zip(sets, scores(estimator, sets, args.seeds), strict=True):
            show(f"{name} on {set_name}", *figures)


def _unit_scores(data: dict[str, np.ndarray], train: np.ndarray, test: np.ndarray, seed: int) -> list[float]:
    """With p and r given, channels are learned independently, so one fit holds every unit's voters."""
    classifier = NSDSClassifier(p=0.15, r=0.5, max_bytes=None, random_state=seed)
    model = classifier.fit(data["X"][train], data["y"][train]).model_
    last = len(model.stages) - 1
    decisions = model.cells_after(model.counts(data["X"][test]), {last: model.stages[last].inputs[0]})
    found = []
    for voters in (*np.hsplit(decisions, len(UNITS)), decisions):
        rows = np.pad(voters, ((0, 0), (DECISION, 0))).tolist()
        for work in rows:
            vote.run(work, array("H", [0, DECISION, DECISION, voters.shape[1]]), 0, work)
        found.append(float(np.mean(model.labels[[work[0] for work in rows]] == data["y"][test])))
    return found


def activities(args: Namespace) -> None:
    """`data` is dsa_five.npz. The paper's ten random splits, and four of two wearers; --only takes names of splits."""
    data = dict(np.load(args.data))
    print(*UNITS, "all five", sep=", ")
    for kind, splits in (
        ("random", ShuffleSplit(10, test_size=1 / 3, random_state=0).split(data["X"])),
        ("wearers", GroupKFold(4).split(data["X"], groups=data["subject"])),
    ):
        rows = []
        for number, (train, test) in enumerate(splits):
            if not args.only or f"{kind}{number}" in args.only:
                rows.append(_unit_scores(data, train, test, number))
                show(f"{kind}{number}", *rows[-1])
        if rows:
            show(f"mean of {kind}", *np.mean(rows, axis=0))


if __name__ == "__main__":
    run(
        __doc__,
        accuracy,
        survivors,
        speed,
        activities,
        published="a CSV of accuracies, with columns dataset and FastShapelets",
    )
