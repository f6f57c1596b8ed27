import csv

import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from trainer.recordings import read_recordings, sources, training_windows

TIMES = np.arange(500) / 50


@pytest.mark.parametrize(
    "names",
    [
        ("run.3f2a.csv", "walk.77b0.csv"),
        ("run_01.csv", "walk (2).csv"),
        ("run-2024-01-31_10-15-00.csv", "walk_take3.txt"),
        ("run/1.csv", "walk/1.csv"),
        ("run/morning.csv", "walk/with the dog.csv"),
        ("run/Raw Data.csv", "walk/Raw Data.csv"),
        ("run/2024-01-31_10-15-00/Accelerometer.csv", "walk/2024-01-31_11-00-00/Accelerometer.csv"),
        ("test/run.csv", "train/walk.csv"),
        ("run/Acceleration with g 2024-01-31 10-15-00/Raw Data.csv", "walk/My Experiment/Raw Data.csv"),
    ],
)
def test_labels_from_paths(log, tmp_path, names):
    for name in names:
        log(name)
    assert [each.labels.values for each in read_recordings(tmp_path)] == [("run",), ("walk",)]


@pytest.mark.parametrize("form", ["user{n}/{label}.csv", "{label}/user{n}.csv", "user{n}_{label}.csv"])
def test_numbered_wearers_are_recognised(log, tmp_path, form):
    expected = {(label, f"user{n}") for label in ("run", "walk") for n in (1, 2)}
    for label, wearer in expected:
        log(form.format(n=wearer[-1], label=label))
    assert {(each.labels.at(0), each.wearers.at(0)) for each in read_recordings(tmp_path)} == expected


@pytest.mark.parametrize("mark", "/_")
def test_when_either_part_of_a_path_could_be_the_label_a_pattern_is_needed(log, tmp_path, mark):
    for name in ("ann/run_1.csv", "ann/walk_1.csv", "bob/run_1.csv", "bob/walk_2.csv"):
        log(name.replace("/", mark))
    with pytest.raises(MoteletError, match=r"ann.*run.*--pattern"):
        training_windows(read_recordings(tmp_path))
    last = read_recordings(tmp_path, pattern="{wearer}" + mark + "{label}_#.csv")[-1]
    assert (last.wearers.at(0), last.labels.at(0)) == ("bob", "walk")
    with pytest.raises(MoteletError, match="does not fit"):
        read_recordings(tmp_path, pattern="{wearer}--{label}")


def test_case_and_spaces_make_no_new_class_and_blanks_no_class(save, motion):
    labels = ["Walk"] * 100 + [" walk "] * 200 + [""] * 150 + ["NaN"] * 50
    (recording,) = read_recordings(save("a.csv", "t,Activity,x,y,z", TIMES, labels, motion(TIMES)))
    assert recording.labels.counts() == {"walk": 300}
    assert "'Walk', 'walk' are taken as one" in recording.notes[0]


def test_whole_number_labels_are_integers(save, motion):
    path = save("a.csv", "t,class,x,y,z", TIMES, ["0"] * 200 + ["7.0"] * 300, motion(TIMES))
    assert read_recordings(path)[0].labels.counts() == {0: 200, 7: 300}


@pytest.mark.parametrize("labels", [("gehen", "laufen"), (3, 4)])
def test_a_column_that_may_hold_the_labels_is_not_passed_over_for_the_name(save, motion, labels):
    path = save("monday.csv", "t,Tätigkeit,x,y,z", TIMES, np.repeat(labels, 250), motion(TIMES))
    with pytest.raises(MoteletError, match=r"'Tätigkeit'.*--label-column"):
        training_windows(read_recordings(path))
    assert read_recordings(path, label_column="tätigkeit")[0].labels.values == labels


@pytest.mark.parametrize(
    "spans",
    [
        "start,end,label\n1,3,walk\n3,4.5,run\n",
        "Activity;Start (ms);Duration (ms)\nwalk;1000;2000\nrun;3000;1500\n",
        "1.0\t3.0\twalk\n3.0\t4.5\trun\n",
        "start,end,label\n1700000001,1700000003,walk\n1700000003,1700000004.5,run\n",
        "from,to,label\n2023-11-14 22:13:21,2023-11-14 22:13:23,walk\n2023-11-14 22:13:23,2023-11-14 22:13:24.5,run\n",
        "from,to,label\n2023-11-14T23:13:21+01:00,2023-11-14T23:13:23+01:00,walk\n"
        "2023-11-14T23:13:23+01:00,2023-11-14T23:13:24.5+01:00,run\n",
    ],
)
def test_spans(save, motion, spans):
    path = save("a.csv", "time,x,y,z", TIMES * 1000 + 1.7e12, motion(TIMES))
    (recording,) = read_recordings(path, labels=save("spans.txt", spans))
    assert recording.labels.counts() == {"walk": 100, "run": 75}
    assert [recording.labels.at(row) for row in (49, 50, 150, 225)] == [None, "walk", "run", None]


def test_spans_in_a_folder_are_found_and_matched_to_their_recordings(log, save, tmp_path):
    log("a.csv"), log("b.csv")
    save("labels.csv", "file,subject,start,end,label\nb.csv,bob,0,2,run\na,ann,0,4,walk\nabsent.csv,cy,0,1,run\n")
    found = [(each.labels.counts(), each.wearers.values) for each in read_recordings(tmp_path)]
    assert found == [({"walk": 200}, ("ann",)), ({"run": 100}, ("bob",))]
    save("labels.csv", "start,end,label\n0,2,run\n")
    with pytest.raises(MoteletError, match="any of 2 recordings"):
        read_recordings(tmp_path)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0,2,a\n1,3,b", "line 3: 'b' overlaps 'a' of line 2"),
        ("3,2,a", "line 2: the span ends before"),
        ("1000,3000,a", "line 2: .* lies in no recording"),
        ("0,soon,a", "line 2: the end 'soon'"),
    ],
)
def test_bad_spans(log, save, rows, cause):
    with pytest.raises(MoteletError, match=cause):
        read_recordings(log("a.csv"), labels=save("spans.csv", f"start,end,label\n{rows}\n"))


def test_whole_numbers_that_numpy_saved_are_integers(save, motion):
    labels = [f"{label:.18e}" for label in np.repeat([1, 12], 250)]
    (recording,) = read_recordings(save("a.csv", "time_s,x,y,z,label", TIMES, motion(TIMES), labels))
    assert recording.labels.values == (1, 12)


@pytest.mark.parametrize("odd", ['say "a"', '"a" said', "two\nlines", "a,b;c", 'drop 5"'])
@pytest.mark.parametrize("block", [2**21, 3000])
def test_quoted_labels_come_back_as_written(odd, block, motion, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_BLOCK", block)
    with (tmp_path / "a.csv").open("w", newline="") as file:
        rows = zip(TIMES, *motion(TIMES).T, np.repeat([odd, "walk", odd], [200, 100, 200]), strict=True)
        csv.writer(file).writerows([["time\n(s)", "x", "y", "z", "label"], *rows])
    (recording,) = read_recordings(tmp_path / "a.csv")
    assert recording.labels.counts() == {odd: 400, "walk": 100}
    assert (recording.rate_hz, recording.left_out) == (50, [])
