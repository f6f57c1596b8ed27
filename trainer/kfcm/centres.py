"""A class's group of centres (the paper's KCG), and their refinement by fuzzy c-means."""

from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances

from trainer.kshape import Shapes, add_centre, k_shape, unit_shapes

MOST_CENTRES = 8
_FLAT = 0.08  # the curve of errors has flattened once no further centre removes this share of the first one's
_ROUNDS = 30


def by_k_shape(units: np.ndarray, reach: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, float]]:
    """Centres and their error for k = 1, 2 and so on, each starting from the last."""
    shapes, centres = Shapes(units, reach), units[:0]
    for _ in units:
        centres = k_shape(shapes, add_centre(shapes, centres, rng), _ROUNDS).centres
        yield centres, shapes.distances(centres)[0].min(1).sum()


def by_k_means(units: np.ndarray, _reach: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, float]]:
    flat = units.reshape(len(units), -1)
    for k in range(1, len(np.unique(flat, axis=0)) + 1):
        found = KMeans(k, n_init=1, random_state=rng.integers(1 << 31)).fit(flat)
        yield found.cluster_centers_.reshape(k, *units.shape[1:]), found.inertia_


def elbow(errors: list[float]) -> int:
    """The index of the last error that is much less than the one before."""
    steep = np.flatnonzero(-np.diff(errors) > _FLAT * errors[0] + 1e-6)
    return int(steep[-1]) + 1 if len(steep) else 0


def memberships(distances: np.ndarray, m: float) -> np.ndarray:
    """Of each row in each column's centre. A distance of zero takes all."""
    distances = distances.clip(1e-12)
    weights = (distances.min(1, keepdims=True) / distances) ** (2 / (m - 1))
    return weights / weights.sum(1, keepdims=True)


def fuzzy_c_means(units: np.ndarray, centres: np.ndarray, m: float, reach: int | None, rounds: int) -> np.ndarray:
    """Memberships once `centres` have moved to suit the unit shapes.

    With no `reach` the distance is Euclidean. With one it is shape-based, and a centre averages the aligned series.
    """
    shapes = Shapes(units, reach or 0)
    rows, flat = np.arange(len(units)), units.reshape(len(units), -1)
    found = np.zeros((len(units), len(centres)))
    for _ in range(rounds + 1):
        if reach is None:
            distances = euclidean_distances(flat, centres.reshape(len(centres), -1))
        else:
            distances, offsets = shapes.distances(centres)
        before, found = found, memberships(distances, m)
        if np.abs(found - before).max() < 1e-4:
            break
        weights = found**m + 1e-300
        weights /= weights.sum(0)
        if reach is None:
            centres = (weights.T @ flat).reshape(centres.shape)
        else:
            means = [np.tensordot(w, shapes.aligned(rows, at), 1) for w, at in zip(weights.T, offsets.T, strict=True)]
            centres = unit_shapes(np.array(means))
    return found
