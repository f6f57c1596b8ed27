"""Training as the command line does it: score on windows held out, and then refit on all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from trainer.estimator import IntegerClassifier
from trainer.holdout import Split, hold_out
from trainer.recordings import Windows
from trainer.scoring import Scores


@dataclass(frozen=True)
class HeldOut:
    split: Split
    scores: Scores
    classifier: IntegerClassifier  # fitted without the held-out windows


def fitted(classifier: IntegerClassifier, windows: Windows) -> IntegerClassifier:
    """A fresh copy of `classifier`, fitted to the windows."""
    known = windows.wearers is not None and None not in windows.wearers.tolist()
    fresh = clone(classifier).set_params(input_spec=windows.spec)
    return fresh.fit(windows.X, windows.y, groups=windows.wearers if known else None)


def score_held_out(
    classifier: IntegerClassifier,
    windows: Windows,
    seed: int = 0,
    say: Callable[[str], object] = str,
    learn: Callable[[Any, Windows], IntegerClassifier] = fitted,
) -> HeldOut | None:
    """None if there is too little data to hold any out."""
    split = hold_out(windows, seed)
    if split is None:
        return None
    say(f"Training on {len(split.train):,} windows, without {split.held_out}")
    trial = learn(classifier, windows[split.train])
    test = windows[split.test]
    return HeldOut(split, Scores.of(test.y, trial.predict(test.X)), trial)
