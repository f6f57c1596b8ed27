from datetime import datetime, timedelta

import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from trainer.recordings import read_recordings

TIMES = np.arange(300) / 50
START = datetime(2024, 3, 15, 23, 59, 57)
EPOCH = (START - datetime(1970, 1, 1)).total_seconds()


@pytest.fixture
def read(save, motion):
    def read(times, name="time", **options):
        return read_recordings(save("a.csv", f"{name},x,y,z", times, motion(np.arange(len(times)) / 50)), **options)[0]

    return read


@pytest.mark.parametrize("factor", [1, 1e3, 1e6, 1e9])
@pytest.mark.parametrize("origin", [0, 1500, EPOCH])
def test_the_unit_of_time_shows_in_its_steps(read, factor, origin):
    recording = read((TIMES + origin) * factor)
    assert (recording.rate_hz, recording.gaps) == (50, 0)
    assert recording.clock == (np.datetime64(START) if origin == EPOCH else None)


def test_a_named_unit_wins_and_an_unclear_one_is_refused(read):
    assert read(np.arange(300) * 1000, "time_ms").rate_hz == 1
    assert read(np.arange(300) * 1000, time_unit="us").rate_hz == 1000
    assert read(np.arange(300)).rate_hz is None  # only a count of rows
    with pytest.raises(MoteletError, match=r"line 2: column 'time' advances by 1000 .* --time-unit"):
        read(np.arange(300) * 1000)
    with pytest.raises(MoteletError, match="says ms"):
        read(TIMES, "time (ms)")


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%S.%f",
        "%Y-%m-%d %H:%M:%S.%fZ",
        "%Y-%m-%dT%H:%M:%S.%f+05:30",
        "%Y-%m-%d %H:%M:%S.%f -0800",
        "%Y-%m-%d %H:%M:%S:%f",
        "%Y/%m/%d %H:%M:%S.%f",
        "%d/%m/%Y %H:%M:%S.%f",
        "%m/%d/%y %I:%M:%S.%f %p",
        '"%d.%m.%Y %H:%M:%S,%f"',
        "%d-%b-%Y %H:%M:%S.%f",
        '"%B %d, %Y %H:%M:%S.%f"',
        "%Y-%m-%d,%H:%M:%S.%f",
        "%Y-%m-%d %H:%M:%S",
    ],
)
def test_dates(read, spelling):
    stamps = [(START + timedelta(seconds=time)).strftime(spelling) for time in TIMES]
    recording = read(stamps, "date,time" if ",%H" in spelling else "timestamp")
    assert (recording.rate_hz, recording.clock) == (50, np.datetime64(START))
    np.testing.assert_allclose(recording.times, TIMES, atol=1e-6)


def test_times_of_day_pass_midnight(read):
    recording = read([(START + timedelta(seconds=time)).strftime("%H:%M:%S.%f") for time in TIMES])
    np.testing.assert_allclose(recording.times, TIMES, atol=1e-6)


def test_a_date_that_reads_both_ways_gives_no_clock_until_settled(read):
    stamps = [f"01/02/2024 10:00:{time:06.3f}" for time in TIMES]
    unsure = read(stamps)
    assert (unsure.rate_hz, unsure.clock) == (50, None)
    assert "--date-order" in unsure.notes[0]
    assert read(stamps, date_order="dmy").clock == np.datetime64("2024-02-01T10:00")
    assert read(stamps, date_order="mdy").clock == np.datetime64("2024-01-02T10:00")


def test_the_rate_and_start_above_the_header(save, motion):
    above = "--- date format M/d/yyyy at 40 Hz ---,,\nStart Time 11:27:00,,\nStart Date 6/4/2018,,\n-----,,\n"
    (recording,) = read_recordings(
        save("a.csv", above + "Accelerometer X,Accelerometer Y,Accelerometer Z", motion(TIMES))
    )
    assert (recording.rate_hz, recording.clock) == (40, np.datetime64("2018-06-04T11:27"))


def test_the_rate_survives_jitter_rounding_lost_samples_and_gaps(read):
    random = np.random.default_rng(0)
    exact = np.arange(3000) / 104
    assert read(np.floor(exact * 1000)).rate_hz == 104
    assert read(exact + random.uniform(-0.004, 0.004, 3000)).rate_hz == 104
    lossy = read(np.delete(exact + 60 * (exact > 10), np.arange(5, 3000, 20)))
    assert (lossy.rate_hz, lossy.gaps) == (104, 1)


def test_rows_that_arrive_in_packets_are_spaced_evenly(read):
    recording = read(np.arange(300) // 10 * 0.2 + np.arange(300) % 10 * 1e-4)
    assert (recording.rate_hz, recording.gaps) == (50, 0)
    np.testing.assert_allclose(recording.times, TIMES, atol=2e-3)


def test_a_known_rate_gives_meaning_to_ticks(read):
    recording = read(np.delete(np.arange(300), range(100, 150)) * 100 + 5000, "SampleTimeFine", rate=100)
    assert (recording.rate_hz, recording.gaps) == (100, 1)


def test_of_two_rates_in_a_file_the_longer_lasting_is_its_rate(read):
    assert read(np.append(np.arange(600) / 50, 12 + np.arange(600) / 20)).rate_hz == 20


def test_time_that_starts_again_starts_a_take(read):
    assert read(np.tile(TIMES[:100], 3)).starts.tolist() == [0, 100, 200]


@pytest.mark.parametrize(
    ("lengths", "starts"),
    [
        ([50, 50, 50], [0, 50, 100]),
        ([50, 20, 30, 50, 50], [0, 50, 100, 150]),  # one blank line is stray
        ([40, 55, 48, 60], [0, 40, 95, 143]),
        ([3, 200], [0]),
        ([30, 200, 70], [0]),
    ],
)
def test_blank_lines_part_takes_unless_they_look_stray(save, motion, lengths, starts):
    takes = ["".join(f"{x},{y},{z}\n" for x, y, z in motion(TIMES[:length])) for length in lengths]
    assert read_recordings(save("a.csv", "x,y,z\n" + "\n".join(takes)))[0].starts.tolist() == starts
