import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from trainer.bouts import DayTotal, daily_totals
from trainer.input_spec import InputSpec
from trainer.recordings import Recording, Tags, model_windows


def windows(rate_hz):
    """Two pieces of four minutes, the first across midnight, in windows of two minutes that start each minute."""
    times = np.concatenate([np.arange(240.0), 3600 + np.arange(240.0)]) if rate_hz else None
    tags = Tags.constant(None, 480), Tags.constant("ann", 480)
    recording = Recording("a.csv", np.zeros((480, 1), np.int16), ("x",), ("",), *tags, np.array([0, 240]))
    recording.rate_hz, recording.times, recording.clock = rate_hz, times, np.datetime64("2024-01-31T23:58")
    return model_windows([recording], InputSpec(window=120, hop=60))


def test_overlaps_count_once_and_a_gap_ends_a_bout():
    assert daily_totals(windows(1), np.array(["run", "sit", "sit", "sit", "run", "sit"])) == [
        DayTotal("ann", "2024-01-31", "run", 1, 1),
        DayTotal("ann", "2024-01-31", "sit", 1, 1),
        DayTotal("ann", "2024-02-01", "run", 1, 1),
        DayTotal("ann", "2024-02-01", "sit", 5, 2),
    ]


def test_minutes_need_a_rate():
    with pytest.raises(MoteletError, match="--rate"):
        daily_totals(windows(None), np.zeros(6))
