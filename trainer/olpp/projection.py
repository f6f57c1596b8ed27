"""PCA, a neighbourhood graph, and the orthogonal locality preserving projection. Points are rows."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import kneighbors_graph

_BLOCK = 1024  # a larger class is joined within blocks of at most this many, so that time grows only in proportion
_MOST_COMPONENTS = 128


@dataclass(frozen=True)
class Principal:
    """Principal components, the greatest first."""

    axes: np.ndarray  # (components, cells)
    shares: np.ndarray  # of the variance, in each component and those before it
    scores: np.ndarray  # (points, components)

    @classmethod
    def of(cls, points: np.ndarray) -> "Principal":
        centred = points - points.mean(0)
        if len(points) < points.shape[1]:
            _, spreads, axes = linalg.svd(centred, full_matrices=False)
            variances = spreads**2
        else:
            variances, vectors = linalg.eigh(centred.T @ centred)
            variances, axes = variances[::-1], vectors.T[::-1]
        rank = np.clip(np.sum(variances > 1e-9 * variances[0]), 1, _MOST_COMPONENTS)
        return cls(axes[:rank], np.cumsum(variances[:rank]) / (variances.sum() or 1), centred @ axes[:rank].T)

    def rank(self, share: float) -> int:
        return min(int(np.searchsorted(self.shares, share)) + 1, len(self.shares))


def _width(squared_edges: np.ndarray, t: float) -> float:
    lengths = squared_edges[squared_edges > 1e-6]
    return t * float(np.median(lengths)) if len(lengths) else 1.0


def supervised_graph(points: np.ndarray, classes: np.ndarray, t: float) -> tuple[np.ndarray, np.ndarray]:
    """X D X' and X S X' for the graph that joins all pairs of one class."""
    blocks = []
    for label in np.unique(classes):
        members = points[classes == label]
        count = -(-len(members) // _BLOCK)
        blocks += [members[first::count] for first in range(count)]  # dealt out, so each spans all recordings
    width = _width(np.concatenate([euclidean_distances(b[:64], b, squared=True).ravel() for b in blocks]), t)
    spread, joined = np.zeros((2, points.shape[1], points.shape[1]))
    for block in blocks:
        weights = np.exp(-euclidean_distances(block, squared=True) / width)
        spread += block.T * weights.sum(1) @ block
        joined += block.T @ weights @ block
    return spread, joined


def neighbour_graph(points: np.ndarray, neighbours: int, t: float) -> tuple[np.ndarray, np.ndarray]:
    """X D X' and X S X' for the graph that joins two points if either is among the other's nearest."""
    weights = kneighbors_graph(points, min(neighbours, len(points) - 1), mode="distance")
    weights.data = np.exp(-(weights.data**2) / _width(weights.data**2, t))
    weights = weights.maximum(weights.T)
    return points.T * np.asarray(weights.sum(1)).ravel() @ points, points.T @ (weights @ points)


def orthogonal_lpp(spread: np.ndarray, joined: np.ndarray, count: int) -> np.ndarray:
    """Orthonormal rows g, each with the least g X L X' g / g X D X' g among those orthogonal to the ones before."""
    variances, vectors = linalg.eigh(spread)
    ridge = 1e-9 * variances[-1] or 1.0
    whitening = vectors / np.sqrt(variances.clip(0) + ridge)
    ratios = whitening.T @ (spread - joined + ridge * np.eye(len(spread))) @ whitening
    directions = []
    for _ in range(min(count, len(spread))):
        # `whitening` spans what is still allowed, and in its coordinates the problem is an ordinary symmetric one.
        direction = whitening @ linalg.eigh(ratios, subset_by_index=(0, 0), check_finite=False)[1][:, 0]
        directions.append(direction / np.linalg.norm(direction) * np.sign(direction[np.abs(direction).argmax()]))
        complement = linalg.qr((whitening.T @ direction)[:, None], check_finite=False)[0][:, 1:]
        whitening, ratios = whitening @ complement, complement.T @ ratios @ complement
    return np.array(directions)
