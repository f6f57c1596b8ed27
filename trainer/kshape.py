"""k-Shape (Paparrizos and Gravano): clustering by shape-based distance, which forgives a shift in time.

Series here are float (cases, channels, time). All channels share one shift.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from edge_runtime.errors import MoteletError
from trainer.estimator import as_windows
from trainer.parameters import check_number

_CHUNK = 1 << 19  # correlations held at once
_POWER_STEPS = 8  # a centre starts from the last round's, so few are needed


def unit_shapes(series: np.ndarray) -> np.ndarray:
    """Each channel z-normalised, and the whole scaled to length 1. A flat channel is zeros."""
    centred = series - series.mean(2, keepdims=True)
    centred[np.ptp(series, axis=2) == 0] = 0
    lengths = np.linalg.norm(centred, axis=2, keepdims=True) * series.shape[1] ** 0.5
    return centred / np.where(lengths > 0, lengths, 1)


class Shapes:
    """Unit shapes, ready to be correlated at every shift of up to `reach` steps."""

    def __init__(self, units: np.ndarray, reach: int) -> None:
        self.units, self.reach = units, reach
        self._size = fft.next_fast_len(units.shape[2] + reach, real=True)
        # The padding in front puts the shifts from -reach to reach first in the circular correlation.
        self._spectra = fft.rfft(np.pad(units, ((0, 0), (0, 0), (reach, 0))), self._size)
        padded = np.pad(units, ((0, 0), (0, 0), (reach, reach)))
        self._shifted = np.lib.stride_tricks.sliding_window_view(padded, units.shape[2], axis=2)

    def distances(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each series' distance to each centre, from 0 to 2, and where it is least: both (cases, centres)."""
        conjugates = fft.rfft(centres.astype(self.units.dtype), self._size).conj()
        distances = np.empty((len(self.units), len(centres)))
        offsets = np.empty(distances.shape, int)
        rows = max(1, _CHUNK // conjugates.size)
        for at in range(0, len(distances), rows):
            products = self._spectra[at : at + rows, None] * conjugates
            summed = products[:, :, 0] if products.shape[2] == 1 else products.sum(2)
            correlations = fft.irfft(summed, self._size)[..., : 2 * self.reach + 1]
            best = offsets[at : at + rows] = correlations.argmax(2)
            distances[at : at + rows] = 1 - np.take_along_axis(correlations, best[..., None], 2)[..., 0]
        return distances.clip(0), offsets

    def aligned(self, rows: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Those series, each moved by the offset that `distances` gave for some centre."""
        return self._shifted[rows, :, offsets]


def extract_shape(aligned: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """The leading eigenvector of the centred members' scatter matrix, with the sign that resembles them."""
    members = (aligned - aligned.mean(2, keepdims=True)).reshape(len(aligned), -1)
    total = members.sum(0)
    shape = previous.ravel() if (members @ previous.ravel()).any() else members[np.abs(members).sum(1).argmax()]
    for _ in range(_POWER_STEPS):
        shape = members @ shape @ members
        shape /= np.sqrt(shape @ shape) or 1
    return (shape if shape @ total >= 0 else -shape).reshape(previous.shape)


class Clustering(NamedTuple):
    centres: np.ndarray
    labels: np.ndarray
    inertia: float  # the sum of squared distances to the centres
    rounds: int


def _assign(distances: np.ndarray) -> np.ndarray:
    """To the nearest centre, except that an empty cluster takes the worst-fitting series that another can spare."""
    labels = distances.argmin(1)
    sizes = np.bincount(labels, minlength=distances.shape[1])
    for empty in np.flatnonzero(sizes == 0):
        worst = np.where(sizes[labels] > 1, distances.min(1), -1).argmax()
        sizes[labels[worst]] -= 1
        labels[worst] = empty
    return labels


def add_centre(shapes: Shapes, centres: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As greedy k-means++ does: of a few series drawn by their distance from `centres`, the one that helps most."""
    gaps = shapes.distances(centres)[0].min(1) + 1e-9 if len(centres) else np.full(len(shapes.units), 2.0)
    trials = shapes.units[rng.choice(len(gaps), 4, p=gaps / gaps.sum())]
    remaining = np.minimum(shapes.distances(trials)[0], gaps[:, None]).sum(0)
    return np.concatenate([centres, trials[remaining.argmin()][None]])


def k_shape(shapes: Shapes, centres: np.ndarray, most_rounds: int) -> Clustering:
    """Refine `centres` until no series changes cluster and the fit stops improving."""
    rows = np.arange(len(shapes.units))
    distances, offsets = shapes.distances(centres)
    labels = _assign(distances)
    best = None
    for done in range(1, most_rounds + 1):
        aligned = shapes.aligned(rows, offsets[rows, labels])
        centres = np.array([extract_shape(aligned[labels == k], centre) for k, centre in enumerate(centres)])
        distances, offsets = shapes.distances(centres)
        labels = _assign(distances)
        found = Clustering(centres, labels, float(np.sum(distances[rows, labels] ** 2)), done)
        if best and found.inertia >= best.inertia * (1 - 1e-3):
            return found if found.inertia < best.inertia else best
        best = found
    return found


class KShape(ClusterMixin, BaseEstimator):
    """Clusters series of (cases, time) or (cases, channels, time) by shape. No cluster is ever empty.

    After `fit`: `labels_`, `cluster_centers_` (clusters, channels, time; unit variance), `inertia_` (the sum of
    squared shape-based distances) and `n_iter_`.

    >>> from motelet import KShape
    >>> bumps = [[0, 5, 0, 0, 0, 0], [0, 0, 0, 2, 0, 0], [0, -1, 0, 0, 0, 0], [0, 0, 0, -3, 0, 0]]
    >>> labels = KShape(2, random_state=0).fit_predict(bumps)
    >>> bool(labels[0] == labels[1] != labels[2] == labels[3])
    True
    """

    def __init__(
        self, n_clusters: int = 3, n_init: int = 3, max_iter: int = 100, random_state: int | None = None
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        for name in ("n_clusters", "n_init", "max_iter"):
            check_number(self, name, 1)
        shapes = self._shapes(validate_data(self, X, allow_nd=True, dtype=float))
        if len(shapes.units) < self.n_clusters:
            raise MoteletError(f"n_samples={len(shapes.units)} is too few for {self.n_clusters} clusters")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(1 << 31))
        runs = []
        for _ in range(self.n_init):
            centres = shapes.units[:0]
            while len(centres) < self.n_clusters:
                centres = add_centre(shapes, centres, rng)
            runs.append(k_shape(shapes, centres, self.max_iter))
        centres, self.labels_, self.inertia_, self.n_iter_ = min(runs, key=lambda run: run.inertia)
        self.cluster_centers_ = centres.astype(float) * centres[0].size ** 0.5
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The nearest centre to each series."""
        check_is_fitted(self)
        shapes = self._shapes(validate_data(self, X, reset=False, allow_nd=True, dtype=float))
        centres = self.cluster_centers_
        if shapes.units.shape[1:] != centres.shape[1:]:
            raise MoteletError(
                f"the clusters have (channels, time) = {centres.shape[1:]}, not {shapes.units.shape[1:]}"
            )
        return shapes.distances(centres / centres[0].size ** 0.5)[0].argmin(1)

    @staticmethod
    def _shapes(X: np.ndarray) -> Shapes:
        series = as_windows(X)
        return Shapes(unit_shapes(series).astype(np.float32), series.shape[2] - 1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
