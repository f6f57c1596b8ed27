import subprocess
import sys

import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from trainer.recordings import model_windows, read_recordings, training_windows


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (50, 128, 64)),
        ({"window": "2s", "hop": "500ms"}, (50, 100, 25)),
        ({"window": "100"}, (50, 100, 48)),
        ({"window": 10}, (50, 10, 5)),
        ({"model_rate": 104}, (104, 256, 128)),
    ],
)
def test_window_hop_and_rate(log, options, expected):
    spec = training_windows(read_recordings(log("walk.csv")), **options).spec
    assert (spec.rate_hz, spec.window, spec.hop) == expected


@pytest.mark.parametrize(
    ("window", "cause"), [("2.5", "give a time"), ("1", "must be from 2"), ("60s", "longest .* 500")]
)
def test_bad_windows(log, window, cause):
    with pytest.raises(MoteletError, match=cause):
        training_windows(read_recordings(log("walk.csv")), window)


def test_an_unknown_rate_stays_unknown(save, motion):
    recordings = read_recordings(save("walk.csv", "x,y,z", motion(np.arange(500) / 50)))
    windows = training_windows(recordings)
    assert windows.spec.rate_hz is None
    assert np.isnan(windows.start_s).all()
    with pytest.raises(MoteletError, match="--rate"):
        training_windows(recordings, "2s")


def test_mixed_rates_meet_at_the_commonest(log):
    windows = training_windows(read_recordings([log("walk.csv", seconds=20), log("run.csv", rate=200)]))
    assert (windows.spec.rate_hz, np.bincount(windows.recording).tolist()) == (50, [14, 6])


def test_no_window_spans_a_gap_or_two_wearers(save, motion):
    times = np.arange(300) / 10 + 5 * (np.arange(300) >= 100)
    path = save("walk.csv", "time,subject,x,y,z", 1.7e9 + times, [1] * 200 + [2] * 100, motion(times))
    windows = training_windows(read_recordings(path), "4s", "3s")
    np.testing.assert_allclose(windows.start_s, [0, 3, 6, 15, 18, 21, 25, 28, 31], atol=1e-5)
    np.testing.assert_allclose(windows.end_s - windows.start_s, 4, atol=1e-5)
    np.testing.assert_allclose(windows.X[4].T, motion(times[130:170]), atol=1e-6)
    assert windows.wearers.tolist() == [1] * 6 + [2] * 3
    assert windows.clock[3] == np.datetime64("2023-11-14T22:13:35")


def test_a_window_takes_its_commonest_label_unless_mostly_unlabelled(save, motion):
    labels = [*"aaaaaabbbb", *"bbbbbaaaaa", *"bbb--aa---", *"------aaaa"]
    recordings = read_recordings(save("a.csv", "label,x,y,z", labels, motion(np.arange(40) / 50)))
    windows = training_windows(recordings, 10, 10)
    assert (windows.y.tolist(), windows.unlabelled) == (["a", "b", "b"], 1)
    assert model_windows(recordings, windows.spec).y.tolist() == ["a", "b", "b", None]
    assert windows.spelled_as(["A", "c"]).y.tolist() == ["A", "b", "b"]


def test_short_takes_are_one_example_each_and_long_rest_is_cut(log, tmp_path):
    for index, seconds in enumerate([1.0, 0.9, 1.0, 1.1, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]):
        log(f"flick.{index}.csv", seconds=seconds)
    log("rest.0.csv", seconds=5)
    windows = training_windows(read_recordings(tmp_path))
    assert (windows.spec.takes, windows.spec.window) == (True, 50)
    assert np.bincount(windows.recording).tolist() == [1] * 11 + [9]
    np.testing.assert_array_equal(model_windows(read_recordings(tmp_path), windows.spec).X, windows.X)


def test_short_gestures_marked_in_a_long_recording_get_a_short_window(save, motion):
    times = np.arange(3000) / 50
    labels = np.where(np.arange(3000) % 300 < 50, "tap", "")
    windows = training_windows(read_recordings(save("a.csv", "t,label,x,y,z", times, labels, motion(times))))
    assert windows.spec.window <= 50
    assert len(np.unique(np.rint(windows.start_s / 6))) == 10


def test_reading_imports_nothing_heavy():
    code = "import sys, trainer.holdout; sys.exit(bool({'numba', 'sklearn', 'scipy', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
