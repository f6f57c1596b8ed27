"""OLPP_SC against SAX and 1-NN, its two graphs, and the size of its alphabet."""

from argparse import Namespace
from itertools import product

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from benchmarks.datasets import Split
from benchmarks.papers.harness import archive, compare, run, scores
from motelet import OLPPClassifier


def _sax_accuracy(split: Split) -> float:
    """1-NN by MINDIST, with the word length and alphabet that do best on the training data, leaving one out."""
    from tslearn.piecewise import SymbolicAggregateApproximation

    known, found = len(split.X), []
    series = scale(np.vstack([split.X, split.X_test]), axis=1)
    for length, letters in product((8, 16, 24, 64), (8, 16)):
        sax = SymbolicAggregateApproximation(min(length, series.shape[1]), letters)
        words = sax.fit_transform(series[:, :, None])[:, :, 0]
        low, high = np.append(-np.inf, sax.breakpoints_avg_), np.append(sax.breakpoints_avg_, np.inf)
        gaps = (low[:, None] - high).clip(0) ** 2  # tslearn's own MINDIST takes minutes a set
        distances = np.zeros((len(words), known))
        for column in words.T:
            distances += (gaps + gaps.T)[np.ix_(column, column[:known])]
        np.fill_diagonal(distances, np.inf)
        nearest = split.y[distances.argmin(1)]
        found.append((np.mean(nearest[:known] == split.y), np.mean(nearest[known:] == split.y_test)))
    return max(found, key=lambda scores: scores[0])[1]


def accuracy(args: Namespace) -> None:
    sets = archive(args)
    contenders = {
        "OLPP_SC, supervised": OLPPClassifier(),
        "OLPP_SC, k neighbours": OLPPClassifier(graph="knn"),
        "1-NN Euclidean": KNeighborsClassifier(1),
    }
    found = {name: scores(estimator, sets, args.seeds)[:, 0] for name, estimator in contenders.items()}
    compare(found | {"SAX 1-NN": np.array([_sax_accuracy(split) for split in sets.values()])})


def alphabet(args: Namespace) -> None:
    """With the other parameters fixed, as in the paper's figure 3."""
    sets = archive(args)
    models = {f"{a} letters": OLPPClassifier(24, a, 0.99, t=8) for a in (16, 2, 3, 4, 6, 8, 20)}
    compare({name: scores(model, sets, args.seeds)[:, 0] for name, model in models.items()})


if __name__ == "__main__":
    run(__doc__, accuracy, alphabet)
