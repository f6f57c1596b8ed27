"""OLPP_SC against SAX and 1-NN, its two graphs, and the size of its alphabet."""

from argparse import Namespace

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.papers.harness import archive, compare, run, scores
from motelet import OLPPClassifier


def _sax() -> GridSearchCV:
    """1-NN by MINDIST, with its word length and alphabet also chosen on the training data."""
    from tslearn.neighbors import KNeighborsTimeSeriesClassifier

    words = [{"n_segments": w, "alphabet_size_avg": a} for w in (8, 16, 24, 64) for a in (8, 16)]
    folds = KFold(3, shuffle=True, random_state=0)
    return GridSearchCV(KNeighborsTimeSeriesClassifier(1, metric="sax"), {"metric_params": words}, cv=folds)


def accuracy(args: Namespace) -> None:
    sets = archive(args)
    contenders = {
        "OLPP_SC, supervised": OLPPClassifier(),
        "OLPP_SC, k neighbours": OLPPClassifier(graph="knn"),
        "1-NN Euclidean": KNeighborsClassifier(1),
    }
    found = {name: scores(estimator, sets, args.seeds)[:, 0] for name, estimator in contenders.items()}
    compare(found | {"SAX 1-NN": np.array([_sax().fit(s.X, s.y).score(s.X_test, s.y_test) for s in sets.values()])})


def alphabet(args: Namespace) -> None:
    """With the other parameters fixed, as in the paper's figure 3."""
    sets = archive(args)
    models = {f"{a} letters": OLPPClassifier(24, a, 0.99, t=8) for a in (16, 2, 3, 4, 6, 8, 20)}
    compare({name: scores(model, sets, args.seeds)[:, 0] for name, model in models.items()})


if __name__ == "__main__":
    run(__doc__, accuracy, alphabet)
