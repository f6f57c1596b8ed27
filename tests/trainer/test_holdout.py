import itertools

import numpy as np
import pytest

from trainer.holdout import hold_out
from trainer.recordings import Recording, Tags, training_windows

NUMBERS = itertools.count()


def recording(labels, wearer=None, rows=400, takes=1):
    """Each sample's value is unique, so that a sample on both sides of a split shows."""
    values = np.array([[next(NUMBERS)] for _ in range(rows * len(labels))], np.float32)
    tags = Tags.of(np.repeat(labels, rows).tolist())
    starts = np.arange(takes) * (len(values) // takes)
    return Recording("a.csv", values, ("x",), ("",), tags, Tags.constant(wearer, len(values)), starts)


@pytest.mark.parametrize(
    ("recordings", "kind", "flatters"),
    [
        ([recording([*"ab"], wearer) for wearer in range(8)], "wearers", False),
        ([recording([label], label) for label in "aaaabbbb"], "recordings", False),  # each class is one wearer's
        ([recording([label], takes=4) for label in "ab"], "takes", True),
        ([recording([*"abc"])], "stretches of time", True),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_first_grouping_that_keeps_every_class_is_held_out(recordings, kind, flatters, seed):
    windows = training_windows(recordings, 20, 5)
    split = hold_out(windows, seed)
    assert (split.kind, split.flatters) == (kind, flatters)
    assert set(windows.y[split.train]) == set(windows.y[split.test]) == set(windows.y)
    assert len(split.test) / len(windows) == pytest.approx(0.25, abs=0.03)
    assert not set(windows.X[split.train].ravel()) & set(windows.X[split.test].ravel())
    np.testing.assert_array_equal(split.test, hold_out(windows, seed).test)


def test_the_only_wearer_of_a_class_is_never_held_out():
    windows = training_windows([recording([*"abc"], 0), recording([*"ab"], 1)], 20)
    assert {wearer for seed in range(5) for wearer in windows.wearers[hold_out(windows, seed).test]} == {1}


def test_too_little_data_gives_no_split():
    assert hold_out(training_windows([recording([label], rows=30) for label in "ab"], 20)) is None
