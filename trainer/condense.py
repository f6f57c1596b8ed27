"""Fewer reference points for 1-NN."""

import numpy as np
from sklearn.cluster import KMeans


def _quotas(sizes: np.ndarray, limit: int) -> np.ndarray:
    """Equal for every class, except that a small class leaves to the others what it cannot use."""
    quotas = np.empty_like(sizes)
    for done, label in enumerate(np.argsort(sizes, kind="stable")):
        quotas[label] = np.clip(limit // (len(sizes) - done), 1, sizes[label])
        limit -= quotas[label]
    return quotas


def condense(points: np.ndarray, classes: np.ndarray, limit: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `limit` integer points, or one a class if that is more, and their classes: k-means within each class."""
    if len(points) <= limit:
        return points, classes
    labels = np.unique(classes)
    groups = [np.unique(points[classes == label], axis=0) for label in labels]
    quotas = _quotas(np.array([len(group) for group in groups]), limit)
    centres = [
        KMeans(quota, init="random", n_init=1, max_iter=10, random_state=seed).fit(group).cluster_centers_
        for group, quota in zip(groups, quotas, strict=True)
    ]
    return np.rint(np.concatenate(centres)).astype(points.dtype), np.repeat(labels, quotas)
