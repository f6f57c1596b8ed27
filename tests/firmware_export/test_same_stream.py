"""A stream's decisions, its events and what it learns are identical in every runtime.

Under MicroPython the harness locks the heap, so these also show that push, poll, reset and enrol allocate nothing.
"""

from functools import cache

import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from edge_runtime.events import ENDED, OVERRUN, UNKNOWN
from edge_runtime.timing import TIME_MASK
from firmware_export.runners import streams
from firmware_export.runners.streams import Order, Settings, replay_script, script_of
from motelet.verification import desktop_reports
from tests.support.models import hard_windows, small_model
from tests.support.runtimes import SANITIZED
from tests.support.streams import PLAYERS, WINDOW, activity_classifier, gesture_classifier, motion, spliced
from trainer.methods import METHODS
from trainer.replay import stream_counts

DAY = ("rest", 400), ("shake", 250), ("sway", 30), ("shake", 60), ("spin", 200), ("sway", 230), ("rest", 170)
EXTREMES = hard_windows((3, WINDOW))[2::2].transpose(0, 2, 1).reshape(-1, 3)
BOTH_LANGUAGES = "viper", "host C"


def order(kind, value=0):
    return script_of(np.array([[value, 0, 0]]), kind)


@cache
def case(name):
    """A model, and real and extreme samples for it."""
    if name == "gestures":
        model, samples = gesture_classifier().model_, spliced(["flick", "lift", "twist", "dip", "flick"])[0]
    else:
        model, samples = activity_classifier(name).model_, motion(*DAY, seed=9)
    return model, np.vstack([stream_counts(model, samples), EXTREMES])


def ended_labels(reports):
    return [report[7] for report in reports if report[1] & ENDED]


@pytest.mark.parametrize("runtime", PLAYERS)
@pytest.mark.parametrize("name", ["compact", "gestures"])
def test_events_are_the_desktops(name, runtime):
    model, samples = case(name)
    expected = desktop_reports(model, samples)
    assert PLAYERS[runtime](model, replay_script(samples)).reports == expected
    assert set(ended_labels(expected)) == {0, 1, 2}
    assert {report[2] for report in expected} == {UNKNOWN, 0, 1, 2}


@pytest.mark.parametrize("runtime", BOTH_LANGUAGES)
@pytest.mark.parametrize("method", [method for method in METHODS if method != "compact"])
def test_every_method_streams(method, runtime):
    model, samples = case(method)
    expected = desktop_reports(model, samples)
    assert PLAYERS[runtime](model, replay_script(samples)).reports == expected
    assert len(set(ended_labels(expected))) > 1
    assert UNKNOWN in [report[2] for report in expected]


@pytest.mark.parametrize("runtime", BOTH_LANGUAGES)
@pytest.mark.parametrize("name", ["compact", "gestures"])
def test_familiarity_and_skipping_can_be_switched_off(name, runtime):
    model, samples = case(name)
    options = {"accept_unfamiliar": True, "never_skip": True}
    reports = PLAYERS[runtime](model, replay_script(samples), Settings(**options)).reports
    assert reports == desktop_reports(model, samples, **options)
    assert UNKNOWN not in [report[2] for report in reports[:-1]]


@pytest.mark.parametrize("runtime", BOTH_LANGUAGES)
@pytest.mark.parametrize("changes", [{}, {"takes": True}, {"hop": 1}, {"hop": 40}], ids=str)
def test_a_model_with_no_calibration_or_an_odd_hop(changes, runtime):
    model = small_model().with_fields(**changes)
    samples = np.repeat([-20000, 0, 20000, 0], 300)[:, None] + np.random.default_rng(0).integers(-99, 99, (1200, 3))
    expected = desktop_reports(model, samples.astype(np.int16))
    assert PLAYERS[runtime](model, replay_script(samples)).reports == expected
    assert set(ended_labels(expected)) == {0, 1, 2}


@cache
def lessons(name):
    """A script that adds a class and adapts one, on a board that is turned, scaled and twice as fast."""
    if name == "gestures":
        model, samples = gesture_classifier().model_, spliced(["twist", "flick", "twist", "lift"])[0]
        taught = [(3, spliced(["twist"], seed)[0][: -2 * WINDOW][-WINDOW:]) for seed in (5, 6)]
    else:
        model = activity_classifier(zero=30.0).model_
        samples = 30 + motion(("spin", 200), ("stir", 200), ("shake", 150), ("rest", 150), seed=7)
        taught = [(label, 30 + motion((each, WINDOW), seed=3)) for label, each in [(3, "spin"), (2, "stir")] * 2]
        assert all(model.fields["offsets"])

    def board(values):
        return script_of(np.repeat(np.rint(values[:, [1, 0, 2]] * (1000, -1000, 1000)), 2, 0))

    parts = [board(taught[0][1]), order(Order.ENROL, 1), order(Order.FORGET)]
    for label, window in taught:
        parts += [order(Order.RESET), board(window), order(Order.ENROL, label)]
    parts += [board(samples), script_of(EXTREMES[:301]), order(Order.ENROL, 4), order(Order.RESET), board(samples[:60])]
    script, settings = np.vstack(parts), Settings("-y,x,z", 2, (0.001,) * 3)
    return model, script, settings, PLAYERS["cpython"](model, script, settings)


@pytest.mark.parametrize("runtime", list(PLAYERS)[1:])
@pytest.mark.parametrize("name", ["compact", "gestures"])
def test_learning_on_another_board_is_the_same_everywhere(name, runtime):
    model, script, settings, expected = lessons(name)
    assert PLAYERS[runtime](model, script, settings) == expected
    assert {1, 3} <= set(ended_labels(expected.reports))
    assert list(expected.learned[8:15]) == [0, 0, 0 if name == "gestures" else 2, 2, 1, 0, 0]


@pytest.mark.parametrize("runtime", BOTH_LANGUAGES)
def test_axes_scales_and_multiples_undo_the_boards_ways(runtime):
    model, samples = case("compact")
    counts = samples[: -len(EXTREMES)] // 2 * 2
    board = np.repeat(counts[:, [2, 0, 1]] // 2 * (1, -1, 1), 3, 0) + np.tile([-50, 0, 50], len(counts))[:, None]
    settings = Settings(" -Y, +z,x", 3, tuple(2 * scale for scale in model.fields["scales"]))
    reports = PLAYERS[runtime](model, replay_script(board), settings).reports
    assert [report[1:] for report in reports] == [report[1:] for report in desktop_reports(model, counts)]


@pytest.mark.parametrize("runtime", BOTH_LANGUAGES)
@pytest.mark.parametrize(
    "settings",
    [Settings("x,x,z"), Settings("x,y,z,x,y,z"), Settings(multiple=1025), Settings(scales=(1e-9, 0, 0))],
    ids=["an axis twice", "too many axes", "too fast", "another unit"],
)
def test_impossible_settings_are_refused(settings, runtime):
    with pytest.raises(MoteletError, match=r"refused its settings|not an axis map|1 to 1024 times|too far from"):
        PLAYERS[runtime](case("compact")[0], order(Order.POLL), settings)


def test_late_polls_catch_up_and_later_ones_report_an_overrun():
    model, samples = case("compact")
    script = replay_script(samples)
    script[100:140, 0] = script[500:800, 0] = Order.PUSH
    slack = f"-DMODEL_STREAM_SLACK={model.timing().size}"  # as much as Python keeps
    reports = streams.on_host(model, script, flags=[*SANITIZED, slack]).reports
    assert reports == PLAYERS["viper"](model, script).reports
    assert [report[0] for report in reports if report[1] & OVERRUN] in ([800], [801])
    before = [report[1:] for report in reports if report[0] < 500]
    assert before == [report[1:] for report in desktop_reports(model, samples) if report[0] < 500]


@pytest.mark.parametrize("runtime", ["32-bit", "host C"])
@pytest.mark.parametrize("name", ["compact", "gestures"])
def test_times_and_steps_wrap_without_a_trace(name, runtime, monkeypatch):
    """The stream is wound on to just before its clock and its count of steps wrap, as after months of running."""
    model, samples = case(name)
    start, honest = TIME_MASK - 500, streams._harness
    in_c = f"""stream.clock = stream.current.end = {start};
        stream.steps = stream.seen = MODEL_PERIOD - 3 * MODEL_CAPACITY;
        model_stream_use("""
    in_python = f"""stream.clock = stream.current.end = {start}
stream._steps = stream._seen = stream._period - 3 * stream._capacity
stream.use("""
    monkeypatch.setattr(
        streams,
        "_harness",
        lambda *arguments: honest(*arguments).replace("model_stream_use(", in_c).replace("stream.use(", in_python),
    )

    def events(reports, origin):
        return [(r[0], r[7], (r[8] - origin) & TIME_MASK, (r[9] - origin) & TIME_MASK) for r in reports if r[1] & ENDED]

    reports = PLAYERS[runtime](model, replay_script(samples)).reports
    assert events(reports, start) == events(desktop_reports(model, samples), 0)
    assert min(report[9] for report in reports if report[1] & ENDED) < start
