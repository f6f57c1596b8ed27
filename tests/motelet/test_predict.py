import csv
import io

import numpy as np
import pytest

import motelet
from firmware_export.runners import streams
from tests.support.cli import run_cli
from tests.support.runtimes import MICROPYTHON
from tests.support.streams import RATE, activity_classifier, motion

SAMPLES = motion(("rest", 300), ("spin", 300), ("shake", 300), seed=9).round(4)


def save(path, samples=SAMPLES, times=None):
    times = 100 + np.arange(len(samples)) / RATE if times is None else times
    np.savetxt(path, np.column_stack([times, samples]), "%.4f", ",", header="time_s,acc_x,acc_y,acc_z", comments="")
    return path


@pytest.fixture
def model(tmp_path):
    activity_classifier().save(tmp_path / "model.msgpack")
    return tmp_path / "model.msgpack"


def rows(*arguments):
    outcome = run_cli("predict", *arguments)
    assert outcome.code == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


def test_every_window_has_a_label_a_confidence_and_a_familiarity(model, tmp_path):
    found = rows(model, save(tmp_path / "day.csv"))
    assert list(found[0])[:6] == ["file", "start_s", "end_s", "label", "confidence", "familiar"]
    assert {(row["label"], row["familiar"]) for row in found[:11]} == {("rest", "true")}
    assert min(float(row["confidence"]) for row in found[:11]) > 0.8
    assert {(row["confidence"], row["familiar"]) for row in found[13:23]} == {("0.0", "false")}
    assert found[15]["label"] in activity_classifier().classes_


def test_events_are_the_streams_in_the_files_own_time(model, tmp_path):
    found, expected = (
        rows(model, save(tmp_path / "day.csv"), "--events"),
        motelet.find_events(motelet.load(model), SAMPLES),
    )
    assert [row["label"] for row in found] == ["rest", "shake"]
    times = [[float(row[name]) for name in ("start_s", "end_s", "announced_s")] for row in found]
    np.testing.assert_allclose(times, [100 + np.divide(event[1:], RATE) for event in expected], atol=1e-3)
    taken = rows(model, tmp_path / "day.csv", "--events", "--accept-unfamiliar")
    assert [row["start_s"] for row in taken[1:]] == [row["end_s"] for row in taken[:-1]]


def test_no_event_spans_a_gap(model, tmp_path):
    times = np.arange(620) / RATE + np.repeat([0, 60, 120], [300, 300, 20])
    path = save(tmp_path / "gaps.csv", motion(("sway", 620)), times)
    found = [(row["label"], row["start_s"], row["take"]) for row in rows(model, path, "--events")]
    assert found == [("sway", "0.0", "1"), ("sway", "72.0", "2")]
    assert "shorter than 48 samples: 1" in run_cli("predict", model, path, "--events").err


def test_with_no_events_there_is_only_the_header(model, tmp_path):
    outcome = run_cli("predict", model, save(tmp_path / "odd.csv", motion(("spin", 200))), "--events")
    assert (outcome.code, outcome.out.count("\n")) == (0, 1)
    assert "start_s,end_s,label" in outcome.out


@pytest.mark.parametrize("options", [[], ["--events"], ["--summary"]])
def test_an_axis_map_undoes_a_turned_sensor(model, tmp_path, options):
    expected = rows(model, save(tmp_path / "day.csv"), *options)
    turned = save(tmp_path / "day.csv", SAMPLES[:, [2, 1, 0]] * (-1, 1, 1))
    assert rows(model, turned, *options) != expected == rows(model, turned, "--axes", "z,y,-x", *options)


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (SAMPLES, ["--axes", "x,y"], "not an axis map"),
        (SAMPLES, ["--events", "--summary"], "give one of them"),
        (SAMPLES, ["--accept-unfamiliar"], "goes with --events"),
        (SAMPLES[:30], ["--events"], "a stream needs 48 samples"),
    ],
)
def test_mistakes_get_one_message(model, tmp_path, samples, options, message):
    outcome = run_cli("predict", model, save(tmp_path / "day.csv", samples), *options)
    assert (outcome.code, outcome.out) == (1, "")
    assert message in outcome.err


def test_verify_notices_a_stream_that_differs(model, tmp_path, monkeypatch):
    honest = streams._harness
    monkeypatch.setattr(streams, "_harness", lambda *all: honest(*all).replace("= stream.confidence", "= 7"))
    outcome = run_cli("verify", model, save(tmp_path / "day.csv"), "--windows", 5, "--micropython", MICROPYTHON[0])
    assert outcome.code == 1
    assert outcome.out.count("identical on 5 windows, and a stream's") == outcome.out.count("of a stream's") == 3
