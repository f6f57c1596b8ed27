"""Each method in plain floating point, slow and obvious, to show what integer arithmetic costs.

A twin makes the fitted model's choices (shapelets, centres, settings) and computes all that follows without rounding.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist

from trainer.kfcm import centres_of
from trainer.olpp.projection import Principal
from trainer.olpp.symbols import breakpoints_of, nearest_by_width, spell
from trainer.olpp.tuning import Settings, directions
from trainer.signals import UNIT
from trainer.tree import forks_of


def signals(classifier: Any, X: np.ndarray) -> dict[int, np.ndarray]:
    """By channel, the averaged signal in the model's cells, neither rounded nor clamped."""
    model, found = classifier.model_, {}
    for stage in model.stages:
        if stage.name == "condition":
            channel, _, group, zero, gain, shift = stage.params
            counts = (X[:, channel] - model.scaling.offsets[channel]) / model.scaling.scales[channel]
            means = counts[:, : stage.out.size * group].reshape(len(X), -1, group).mean(2)
            found[channel] = (means - (zero - 32768)) * group * gain / 2**shift
    return dict(sorted(found.items()))


def z_normalised(values: np.ndarray) -> np.ndarray:
    """To length 1 along the last axis; zeros if flat."""
    centred = values - values.mean(-1, keepdims=True)
    return centred / np.linalg.norm(centred, axis=-1, keepdims=True).clip(1e-9)


def shapelet_distances(series: np.ndarray, shapelets: np.ndarray, norm: float) -> np.ndarray:
    """(series, shapelets). Stretches are z-normalised to `norm`, unless it is 0."""
    stretches = sliding_window_view(series, shapelets.shape[1], axis=1)
    least = [cdist(z_normalised(one) * norm if norm else one, shapelets).min(0) for one in stretches]
    return np.reshape(least, (len(series), len(shapelets)))


def nsds(classifier: Any, X: np.ndarray, classes: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    shapelets = classifier.shapelets_
    votes = np.zeros((len(X_test), classes.max() + 1))
    heads = [stage for stage in classifier.model_.stages if stage.name == "nearest"]
    shift = next(stage.params[1] for stage in classifier.model_.stages if stage.name == "shapelets")
    for (channel, series), head in zip(signals(classifier, np.concatenate([X, X_test])).items(), heads, strict=True):
        space = np.hstack(
            [shapelet_distances(series, z_normalised(group), 1) * group.shape[1] ** 0.5 for group in shapelets[channel]]
        )
        k_distance, owners = space[: len(X)], classes
        if head.params[0] < len(X):  # condensed rows are among the model's choices
            rows = np.frombuffer(head.table, "<i2").reshape(head.params[0], -1)
            k_distance, owners = (rows[:, 1:] + 0.5) * 2**shift / UNIT, rows[:, 0]
        squares = cdist(space[len(X) :], k_distance, "sqeuclidean")
        by_class = np.column_stack([squares[:, owners == label].min(1) for label in range(votes.shape[1])])
        nearest, rival = np.sort(by_class)[:, :2].T
        votes[np.arange(len(votes)), by_class.argmin(1)] += 1e6 + np.log2(rival - nearest + 1e-9)
    return votes.argmax(1)


def olpp(classifier: Any, X: np.ndarray, classes: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    settings = Settings(**classifier.settings_)
    points, queries = (np.hstack(list(signals(classifier, part).values())) for part in (X, X_test))
    weights = directions(Principal.of(points), classes, settings).T
    cuts = np.sort(breakpoints_of(points @ weights, classes, settings.letters))
    return classes[nearest_by_width(spell(queries @ weights, cuts), spell(points @ weights, cuts), cuts)[:, -1]]


def kfcm_memberships(classifier: Any, X: np.ndarray) -> np.ndarray:
    centres, owners = centres_of(classifier.model_)
    series = z_normalised(np.stack(list(signals(classifier, X).values()), 1)) / centres.shape[1] ** 0.5
    reach = round(classifier.max_shift * (series.shape[2] - 1))
    shifted = sliding_window_view(np.pad(series, ((0, 0), (0, 0), (reach, reach))), series.shape[2], axis=2)
    distances = np.array([1 - np.tensordot(one, centres, ((0, 2), (1, 2))).max(0) for one in shifted]).clip(1e-12)
    weights = (distances.min(1, keepdims=True) / distances) ** (2 / (classifier.m - 1))
    return weights / weights.sum(1, keepdims=True) @ np.eye(owners.max() + 1)[owners]


def kfcm(classifier: Any, _X: np.ndarray, _classes: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    return kfcm_memberships(classifier, X_test).argmax(1)


def tree(classifier: Any, _X: np.ndarray, _classes: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    series, places = signals(classifier, X_test), np.zeros(len(X_test), int)
    for index, fork in enumerate(forks_of(classifier.model_)):
        here = np.flatnonzero(places == index)
        distances = shapelet_distances(series[fork.channel][here], fork.shapelet[None], fork.norm)[:, 0]
        octave, step = divmod(fork.threshold + 1, 64)  # the least square that lies beyond the threshold
        places[here] = np.where(distances**2 + 1 < 2**octave * (1 + step / 64), fork.near, fork.far)
    return -1 - places


TWINS: dict[str, Callable] = {"nsds": nsds, "olpp": olpp, "kfcm": kfcm, "tree": tree, "incremental-tree": tree}


def twin_predictions(classifier: Any, X: np.ndarray, y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    """For a classifier that was fitted to X and y, which are (cases, channels, time)."""
    classes = (y[:, None] == classifier.classes_).argmax(1)
    return classifier.classes_[TWINS[classifier.method](classifier, X, classes, X_test)]
