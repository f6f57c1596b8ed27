"""KFCM against the paper's baselines, and k-Shape against tslearn's and aeon's."""

from argparse import Namespace
from collections import defaultdict

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from benchmarks.papers.harness import archive, compare, run, scores, seconds, seeded, show
from motelet import KFCMClassifier, KShape
from trainer.kshape import Shapes, unit_shapes


def accuracy(args: Namespace) -> None:
    sets = archive(args)
    contenders = {
        "KFCM": KFCMClassifier(),
        "KFCM, every shift": KFCMClassifier(max_shift=1),
        "k-means centres": KFCMClassifier(clustering="k-means"),
        "k-means centres, no shift": KFCMClassifier(clustering="k-means", max_shift=0),
        "SVM": SVC(),
        "naive Bayes": GaussianNB(),
    }
    compare({name: scores(estimator, sets, args.seeds)[:, 0] for name, estimator in contenders.items()})


def refinement(args: Namespace) -> None:
    found = defaultdict(list)
    for split in archive(args).values():
        model = KFCMClassifier(random_state=0).fit(split.X, split.y)
        baseline = KFCMClassifier(clustering="k-means", random_state=0).fit(split.X, split.y)
        for name, labels in (
            ("fixed centres", model.predict(split.X_test)),
            ("aligned, 1 round", model.predict_refined(split.X_test, rounds=1)),
            ("aligned, 100 rounds", model.predict_refined(split.X_test)),
            ("Euclidean, 100 rounds", model.predict_refined(split.X_test, aligned=False)),
            ("the same from k-means (KMFCM)", baseline.predict_refined(split.X_test, aligned=False)),
        ):
            found[name].append(np.mean(labels == split.y_test))
    compare({name: np.array(values) for name, values in found.items()})


def kshape(args: Namespace) -> None:
    """As many clusters as classes, from one start each. Quality is judged alike for all, from centres and labels."""
    from aeon.clustering import KShape as AeonKShape
    from tslearn.clustering import KShape as TslearnKShape

    sets = archive(args)
    print("mean distance to the nearest centre, adjusted Rand index, seconds")
    for name, estimator in (
        ("motelet, its default of 3 starts", KShape()),
        ("motelet", KShape(n_init=1)),
        ("tslearn", TslearnKShape(n_init=1)),
        ("aeon", AeonKShape(n_init=1, max_iter=100)),
    ):
        seeded(estimator, 0).set_params(n_clusters=2).fit(np.random.default_rng(0).normal(size=(20, 16)))
        rows = []
        for split in sets.values():
            units = unit_shapes(split.X[:, None].astype(float))
            steps = units.shape[2]
            for seed in range(args.seeds):
                model = seeded(estimator, seed).set_params(n_clusters=len(set(split.y)))
                taken = seconds(model.fit, units[:, 0] * steps**0.5)
                found = model.cluster_centres_ if name == "aeon" else model.cluster_centers_
                centres = unit_shapes(found.reshape(-1, 1, steps))
                distance = Shapes(units, steps - 1).distances(centres)[0].min(1).mean()
                rows.append((distance, adjusted_rand_score(split.y, model.labels_), taken))
        show(name, *np.mean(rows, axis=0))


if __name__ == "__main__":
    run(__doc__, accuracy, refinement, kshape)
