"""A made-up wearer: motion as the mock sensors play it, a model of it, and what a classifier should then print."""

from functools import cache

import numpy as np

import motelet
from edge_runtime import load
from edge_runtime.stream import ENDED, STARTED, Stream
from motelet.boards.capture import Capture
from motelet.boards.recording_file import RecordingFile
from motelet.exporting import export
from trainer.input_spec import InputSpec

RATE = 50
LABELS = ("rest", 'say "hi" */ %d', "走 turn")
GRAVITY = np.array([0.6, 0, -0.8])
COUNT = np.repeat([1 / 2048, 1 / 16.4], 3)  # in g and deg/s
ORDER = [0, 1, 2, 5, 4, 3]  # the model has the gyroscope's axes backwards
TO_SI = np.repeat([9.80665, np.pi / 180], 3)
SKIPPED = 16  # samples that the examples take gravity from


def moving(kind, samples, rng):
    """In g and deg/s."""
    wave = np.sin(np.arange(samples) * rng.uniform(0.35, 0.45) + rng.uniform(0, 6)) * rng.uniform(0.8, 1.2)
    sizes = [(0, 0, 0, 0, 0, 0), (0.8, 0.3, 0, 0, 0, 150), (0.8, 0.3, 0, 150, 0, 0)][kind]
    return np.r_[GRAVITY, 0, 0, 0] + wave[:, None] * sizes + rng.normal(0, 1, (samples, 6)) * np.repeat([0.02, 2], 3)


@cache
def motion():
    """Four seconds of each class and of rest again, in the sensor's counts."""
    rng = np.random.default_rng(1)
    return np.rint(np.vstack([moving(kind, 4 * RATE, rng) for kind in (0, 1, 2, 0)]) / COUNT).astype(np.int16)


@cache
def model():
    """Trained in other units, and another order, than the sensor's. Only the gyroscope tells two classes apart."""
    rng, y = np.random.default_rng(0), np.arange(150) % 3
    X = np.array([(moving(kind, 32, rng) * TO_SI)[:, ORDER].T for kind in y])
    spec = InputSpec(("ax", "ay", "az", "gz", "gy", "gx"), ("m/s²",) * 3 + ("rad/s",) * 3, rate_hz=RATE, hop=16)
    return motelet.CompactClassifier(input_spec=spec, random_state=0).fit(X, np.array(LABELS)[y]).model_


def exported(target, parent):
    export(model(), target, "wrist", parent / "wrist")
    return parent / "wrist"


def desktop_events(of, samples, steps, rate=RATE):
    """The lines that the desktop's runtime gives for these samples."""
    stream, lines, labels = Stream(load(of.data), scales=list(steps)), [], of.fields["labels"]
    for sample in samples.tolist():
        stream.push(sample)
        news = stream.poll()
        if news & ENDED:
            lines.append(
                f"{stream.ended.start / rate:.2f} to {stream.ended.end / rate:.2f} s: {labels[stream.ended.label]}"
            )
        if news & STARTED:
            lines.append(f"{stream.current.start / rate:.2f} s on: {labels[stream.current.label]}")
    return lines


def assert_classified(printed):
    test, gravity, *events = printed.splitlines()
    assert test == "self-test passed"
    now, trained = (np.array(part.split(":")[1].split(), float) for part in gravity.split(";"))
    assert np.abs([now - GRAVITY, trained - GRAVITY]).max() < 0.05
    assert events == desktop_events(model(), motion()[SKIPPED:, ORDER], (COUNT * TO_SI)[ORDER])
    begun = [line.split(" s on: ") for line in events if " s on: " in line]
    assert [label for _, label in begun] == [*LABELS, "rest"]
    assert np.abs([float(start) for start, _ in begun] - np.array([0, 3.7, 7.7, 11.7])).max() < 0.7


def assert_logged(printed, folder, order=ORDER, factors=TO_SI):
    """`record` makes of it a file that holds the motion, to within a count."""
    capture, file = Capture(), RecordingFile(folder, "wave")
    capture.feed(printed, 0)
    file.save(capture, final=True)
    (recording,) = motelet.read_recordings(file.path)
    assert abs(recording.rate_hz - RATE) < 1e-6
    assert np.abs(recording.samples / (COUNT * factors)[order] - motion()[:, order]).max() < 0.6
    return recording
