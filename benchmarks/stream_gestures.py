"""Splice held-out gestures into rest and other motion, and count how many a stream fires exactly once."""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from trainer.methods import METHODS, classifier_class
from trainer.recordings import Windows, read_recordings, training_windows
from trainer.replay import find_events
from trainer.training_run import fitted

FOLDS, SPLICES = 3, 5  # each gesture is held out once, and spliced in this many times
GAP_WINDOWS = (1.5, 4)
FADE = 0.1  # of a window: the background bends this long to meet a gesture, as a hand cannot jump
REST_NOISE = 0.005  # of each channel's deviation in the takes
HOUR_S = 3600


def _stretch_of(pieces: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """`length` samples of (cases, channels, time) end to end, from a random place."""
    count = length // pieces.shape[2] + 2
    joined = np.hstack(list(pieces[(rng.integers(len(pieces)) + np.arange(count)) % len(pieces)]))
    start = rng.integers(pieces.shape[2])
    return joined[:, start : start + length]


def _rest(takes: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """A sensor lying still, tilted as it is on average in some take. Channels 0 to 2 are the accelerometer."""
    pose = np.zeros(takes.shape[1])
    pose[:3] = takes[rng.integers(len(takes)), :3].mean(1)
    pose *= np.median(np.linalg.norm(takes[:, :3], axis=1)) / np.linalg.norm(pose)
    return pose[:, None] + rng.normal(size=(len(pose), length)) * REST_NOISE * takes.std((0, 2))[:, None]


def _spliced(gestures: np.ndarray, gaps: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The samples (time, channels), and where each gesture starts."""
    fade = np.linspace(0, 1, max(1, round(FADE * gestures.shape[2])))
    parts = [gaps[0]]
    for gesture, gap in zip(gestures, gaps[1:], strict=True):
        parts[-1][:, -len(fade) :] += fade * (gesture[:, :1] - parts[-1][:, -1:])
        gap[:, : len(fade)] += fade[::-1] * (gesture[:, -1:] - gap[:, :1])
        parts += [gesture, gap]
    return np.hstack(parts).T, np.cumsum([part.shape[1] for part in parts])[:-1:2]


def daily_motion(path: Path, windows: Windows) -> np.ndarray:
    """A wearable set in m/s² and rad/s, at the gestures' rate and in m/s² and deg/s."""
    data = np.load(path)
    X = data["X"][::8] * (data["scale"] * np.repeat([1, 180 / np.pi], 3))[:, None]
    return resample_poly(X, round(windows.spec.rate_hz or 0), round(float(data["rate_hz"])), axis=2, padtype="line")


def measure(windows: Windows, other: str, with_other: bool, daily: np.ndarray | None, method: str) -> dict[str, dict]:
    """By background: gestures, those that fired once with the right label, and events that were no gesture."""
    rng, size = np.random.default_rng(0), windows.X.shape[2]
    fold_of = np.empty(len(windows), int)
    for label in np.unique(windows.y):
        own = rng.permutation(np.flatnonzero(windows.y == label))
        fold_of[own] = np.arange(len(own)) % FOLDS
    tallies: dict[str, Counter] = {}
    for fold in range(FOLDS):
        held, is_other = fold_of == fold, windows.y == other
        classifier = fitted(classifier_class(method)(random_state=0), windows[~held & (with_other | ~is_other)])
        backgrounds = {"rest": None, "other takes": windows.X[held & is_other]}
        for name, pieces in (backgrounds | ({} if daily is None else {"daily motion": daily})).items():
            cases = rng.permutation(np.repeat(np.flatnonzero(held & ~is_other), SPLICES))
            lengths = (rng.uniform(*GAP_WINDOWS, len(cases) + 1) * size).astype(int)
            gaps = [_rest(windows.X, n, rng) if pieces is None else _stretch_of(pieces, n, rng) for n in lengths]
            samples, starts = _spliced(windows.X[cases], gaps)
            events = find_events(classifier, samples)
            tally = tallies.setdefault(name, Counter())
            tally.update(gestures=len(cases), false=len(events), samples=lengths.sum())
            for start, label in zip(starts, windows.y[cases], strict=True):
                near = [event for event in events if abs(event.start - start) < 0.75 * size]
                once = [event.label for event in near] == [label]
                tally.update(once=once, false=-len(near), delay=once and near[0].announced - start - size)
    rate = windows.spec.rate_hz or 1
    return {
        name: {
            "fired_once": tally["once"] / tally["gestures"],
            "false_an_hour": tally["false"] / tally["samples"] * rate * HOUR_S,
            "delay_s": tally["delay"] / max(tally["once"], 1) / rate,
        }
        for name, tally in tallies.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="takes of one gesture each, from an accelerometer and a gyroscope")
    parser.add_argument("--other", default="unknown", help="the label of takes that are no gesture")
    parser.add_argument("--daily", type=Path, help="an .npz set of six channels, as a third background")
    parser.add_argument("--method", choices=METHODS, default="compact")
    args = parser.parse_args()
    windows = training_windows(read_recordings(args.data))
    windows = replace(windows, X=windows.X.astype(float))
    daily = args.daily and daily_motion(args.daily, windows)
    print("trained_on_other_takes,background,fired_once,false_an_hour,delay_s")
    for with_other in (True, False):
        for name, figures in measure(windows, args.other, with_other, daily, args.method).items():
            print(with_other, name, *(f"{round(value, 3):g}" for value in figures.values()), sep=",", flush=True)


if __name__ == "__main__":
    main()
