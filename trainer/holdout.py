"""Chooses the windows on which a model is scored, so that none of their samples was trained on."""

from dataclasses import dataclass

import numpy as np

from trainer.recordings import Windows
from trainer.recordings.recording import listed

_SHARE = 0.25


@dataclass(frozen=True)
class Split:
    train: np.ndarray  # indexes of windows
    test: np.ndarray
    kind: str  # "wearers", "recordings", "takes" or "stretches of time"
    held_out: str  # for the user: "2 of 8 wearers (3, 7)"
    flatters: bool  # the test windows were recorded in the same sittings as the training ones


def hold_out(windows: Windows, seed: int = 0) -> Split | None:
    """Holds out about a quarter of the wearers, recordings, takes or time: the first that leaves every class in
    training. None if there is too little data for any.
    """
    classes = np.unique(windows.y, return_inverse=True)[1]
    candidates = {"wearers": windows.wearers, "recordings": windows.recording, "takes": windows.take}
    for kind, groups in candidates.items():
        if groups is None or (groups.dtype == object and None in groups):
            continue
        names, members = np.unique(groups, return_inverse=True)
        chosen = _choose_groups(members, classes, np.random.default_rng(seed))
        test = np.isin(members, chosen)
        # Any unseen wearer is worth a score; other groups must test every class, or the score would hide some.
        if len(chosen) and (kind == "wearers" or _tests_enough(classes, test)):
            which = f" ({listed(names[np.sort(chosen)])})" if kind == "wearers" else ""
            held_out = f"{len(chosen):,} of {len(names):,} {kind}{which}"
            return Split(np.flatnonzero(~test), np.flatnonzero(test), kind, held_out, flatters=kind == "takes")
    return _last_stretches(windows, classes)


def _tests_enough(classes: np.ndarray, test: np.ndarray) -> bool:
    """Whether the classes that are tested make up nearly all of the data."""
    return bool(np.isin(classes, classes[test]).mean() > 0.9)


def _choose_groups(groups: np.ndarray, classes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Takes groups in random order while that brings their classes nearer to the share, and leaves some of each."""
    pairs, counts = np.unique(np.stack([groups, classes]), axis=1, return_counts=True)
    bounds = np.searchsorted(pairs[0], np.arange(groups.max() + 2))
    totals = np.bincount(classes)
    held = np.zeros_like(totals)
    chosen = []
    for group in random.permutation(groups.max() + 1):
        own, added = pairs[1, bounds[group] : bounds[group + 1]], counts[bounds[group] : bounds[group + 1]]
        nearer = (held[own] + added / 2).sum() <= _SHARE * totals[own].sum()
        if (held[own] + added < totals[own]).all() and (nearer or not held[own].all()):
            held[own] += added
            chosen.append(group)
    return np.array(chosen, int)


def _last_stretches(windows: Windows, classes: np.ndarray) -> Split | None:
    """Tests on the last quarter of each class, and trains on what lies at least a window away from all of that."""
    length = windows.X.shape[2]
    place = windows.take * (windows.start.max() + 4 * length) + windows.start
    test = np.zeros(len(windows), bool)

    def apart(tested: np.ndarray) -> np.ndarray:
        edges = np.concatenate([[-np.inf], np.sort(place[tested]), [np.inf]])
        after = np.searchsorted(edges, place)
        return np.minimum(edges[after] - place, place - edges[after - 1]) >= 2 * length

    for label in range(classes.max() + 1):
        own = np.flatnonzero(classes == label)
        trial = test.copy()
        trial[own[-max(1, round(_SHARE * len(own))) :]] = True
        if len(np.unique(classes[apart(trial)])) > classes.max():
            test = trial
    if not test.any():
        return None
    train = np.flatnonzero(apart(test))
    return Split(train, np.flatnonzero(test), "stretches of time", "the last quarter of each class's time", True)
