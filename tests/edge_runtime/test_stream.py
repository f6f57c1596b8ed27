from array import array

import numpy as np
import pytest

from edge_runtime import MoteletError, load
from edge_runtime.axes import axis_map
from edge_runtime.learning import NEW_LABELS, Learner
from edge_runtime.stream import DECIDED, ENDED, OVERRUN, STARTED, UNKNOWN, Stream
from firmware_export.runners.process import window_bytes
from tests.support.models import every_stage, hard_windows, small_model
from tests.support.runtimes import MICROPYTHON, run_beside_export
from tests.support.streams import HOP, WINDOW, activity_classifier, motion, windows_of
from trainer.replay import stream_counts

REST, SHAKE, SWAY, NEW = range(4)


@pytest.fixture
def model():
    return load(activity_classifier().model_.data)


def samples_of(*bouts, seed=9):
    return stream_counts(activity_classifier().model_, motion(*bouts, seed=seed)).tolist()


def feed(stream, samples):
    return [stream.push(sample) or stream.poll() for sample in samples]


def device_windows(name, count, seed=9):
    return [
        array("h", window_bytes(each)) for each in activity_classifier().model_.counts(windows_of(name, count, seed))
    ]


def test_a_decision_comes_each_hop_and_is_the_one_that_predict_makes(model):
    stream, samples = Stream(model, never_skip=True), samples_of(("shake", 70), ("sway", 75))
    other = load(model.source)
    for count, sample in enumerate(samples, 1):
        stream.push(sample)
        assert bool(stream.poll() & DECIDED) == (count >= WINDOW and count % HOP == 0)
        if count >= WINDOW and count % HOP == 0:
            other.predict(array("h", np.ravel(samples[count - WINDOW : count])))
            assert model.program.work == other.program.work


def test_a_reset_ends_the_event_and_no_window_spans_it(model):
    stream = Stream(model)
    assert any(news & STARTED for news in feed(stream, samples_of(("shake", 201))))
    assert stream.reset() == ENDED
    assert (stream.ended.label, stream.ended.start, stream.ended.end) == (SHAKE, 0, 192)
    assert (stream.label, stream.current.label, stream.reset()) == (UNKNOWN, UNKNOWN, 0)
    after = samples_of(("sway", 150))
    assert feed(stream, after) == feed(Stream(load(model.source)), after)
    assert (stream.current.label, stream.current.start) == (SWAY, 0)


def test_stillness_skips_the_model_and_motion_wakes_it(model, monkeypatch):
    stream, runs, honest = Stream(model), [], Stream._run
    monkeypatch.setattr(Stream, "_run", lambda self, first: runs.append(self.clock) or honest(self, first))
    feed(stream, samples_of(("rest", 17 * HOP), ("shake", 2 * HOP)))
    assert [clock // HOP for clock in runs] == [2, 10, 18, 19]
    assert stream.label == SHAKE


def test_a_window_overwritten_while_it_is_read_is_never_decided_on(model):
    stream, samples = Stream(model), samples_of(("shake", 4 * WINDOW))
    feed(stream, samples[: WINDOW - 1])
    honest = stream._unroll

    def interrupted(*arguments):
        stream._unroll = honest
        for sample in samples[WINDOW : 3 * WINDOW]:
            stream.push(sample)
        honest(*arguments)

    stream._unroll = interrupted
    assert feed(stream, samples[WINDOW - 1 : WINDOW]) == [OVERRUN]
    assert (stream.poll(), stream.label) == (OVERRUN | DECIDED, SHAKE)


def test_mistakes_are_refused(model):
    with pytest.raises(MoteletError, match="one reading for each"):
        Stream(model).push([1, 2])
    for multiple in (0, 1.5, 2.0):
        with pytest.raises(MoteletError, match="1 to 1024 times"):
            Stream(model, multiple=multiple)
    for scales in (0.001, [0.001], [-1, 1, 1], [float("nan")] * 3):
        with pytest.raises(MoteletError, match="scale"):
            Stream(model, scales=scales)
    with pytest.raises(MoteletError, match="same loaded model"):
        Stream(model).use(Learner(load(model.source)))
    with pytest.raises(MoteletError, match="cannot run as a stream"):
        Stream(load(every_stage().data))
    with pytest.raises(MoteletError, match="cannot learn"):
        Learner(load(activity_classifier("tree").model_.data))
    with pytest.raises(MoteletError, match="takes no axis map"):
        Stream(load(small_model().data), axes="y,x,z")


def test_an_axis_map_is_for_all_sensors_or_for_each():
    fields = {"channels": [""] * 7, "sensors": [0, 2, 4, 1, 3, 5]}
    assert axis_map("y,-x,z", fields) == [(2, 1), (3, 1), (0, -1), (1, -1), (4, 1), (5, 1), (6, 1)]
    assert axis_map("x,y,z, -Z,y,+x", fields) == [(0, 1), (5, -1), (2, 1), (3, 1), (4, 1), (1, 1), (6, 1)]
    for text in ("x,y", "x,y,y", "x,y,z,", "--x,y,z", "xyz", "x,y,w", ",,", "x,y,z," * 2 + "x,y,z"):
        with pytest.raises(MoteletError, match="not an axis map"):
            axis_map(text, fields)


def test_three_windows_add_a_class_and_the_factorys_are_kept(model):
    stream, learner = Stream(model), Learner(model)
    stream.use(learner)
    feed(stream, samples_of(("spin", 150)))
    assert stream.label == UNKNOWN
    for window in device_windows("spin", 3, seed=20):
        model.predict(window)
        learner.enrol(NEW)
    for name, label in (("spin", NEW), ("sway", SWAY), ("shake", SHAKE), ("rest", REST)):
        feed(stream, samples_of((name, 200)))
        assert stream.current.label == label
    feed(stream, hard_windows((3, 2 * WINDOW))[-5].T.tolist())
    assert stream.label == UNKNOWN
    assert model.predict(device_windows("spin", 1)[0]) < NEW


def test_three_windows_adapt_a_class_and_forgetting_undoes_it(model):
    learner, windows = Learner(model), device_windows("stir", 10)
    factory, before = learner.save(), [model.predict(window) for window in windows]
    label = SHAKE if before[0] == SWAY else SWAY
    for window in device_windows("stir", 3, seed=20):
        model.predict(window)
        learner.enrol(label)
    assert label not in before
    assert [learner.predict(window) for window in windows] == [label] * 10
    assert learner.predict(device_windows("shake", 1)[0]) == SHAKE
    learner.forget()
    assert (learner.save(), [learner.predict(window) for window in windows]) == (factory, before)


def test_capacity_is_fixed_and_classes_are_added_in_order(model):
    learner = Learner(model)
    size = len(learner.save())
    model.predict(device_windows("spin", 1)[0])
    for label in range(NEW, NEW + NEW_LABELS):
        for wrong in (-1, label + 1):
            with pytest.raises(MoteletError, match="cannot enrol"):
                learner.enrol(wrong)
        for _ in range(300):
            learner.enrol(label)
    with pytest.raises(MoteletError, match="room for 4 new classes"):
        learner.enrol(learner.labels)
    assert (learner.labels, len(learner.save())) == (NEW + NEW_LABELS, size)


def test_what_one_model_learned_is_refused_by_another(model):
    other = load(activity_classifier(zero=30.0).model_.data)
    with pytest.raises(MoteletError, match="belongs to another model"):
        Learner(other).restore(Learner(model).save())


def test_a_stream_and_a_learner_start_in_a_small_heap_and_survive_a_restart():
    script = """
from edge_runtime import load
model = load("model.msgpack")
from edge_runtime.learning import Learner
from edge_runtime.stream import Stream
stream, learner = Stream(model), Learner(model)
for i in range(model.window):
    stream.push((i * 99, -9000, 5))
stream.poll()
learner.enrol(3)
restarted = Learner(model)
restarted.restore(learner.save())
stream.use(restarted)
for i in range(model.window):
    stream.push((i * 99, -9000, 5))
while stream.poll():
    pass
print(stream.label, restarted.labels)
"""
    command = [*MICROPYTHON, "-X", "heapsize=80K"]  # words here are twice as wide as a board's
    assert run_beside_export(activity_classifier().model_, script, command) == "3 4\n"
