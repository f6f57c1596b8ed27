"""Replays samples as firmware would: the same windows, judged and smoothed by the device's own `Tracker`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from edge_runtime.errors import MoteletError
from edge_runtime.events import ENDED, STARTED, Tracker
from edge_runtime.timing import TIME_MASK
from trainer.judging import observe, with_axes
from trainer.model import IntegerModel
from trainer.recordings.recording import Recording, listed
from trainer.recordings.segments import Segment, segments
from trainer.recordings.windows import reading_notes

if TYPE_CHECKING:
    from trainer.estimator import IntegerClassifier


class Event(NamedTuple):
    label: Any
    start: int  # in samples, as are the rest
    end: int
    announced: int  # when the firmware first tells of it


def decisions(
    model: IntegerModel, counts: np.ndarray, accept_unfamiliar: bool = False, never_skip: bool = False
) -> Iterator[tuple[int, int, Tracker]]:
    """The time, the news and the tracker at each poll that decides, and at a reset after the last sample.

    `counts` is int16 (time, channels), at the model's rate and with no gaps.
    """
    timing, window = model.timing(), model.shape[1]
    tracker = Tracker(model.fields, timing, accept_unfamiliar, never_skip)
    if len(counts) >= timing.span:
        padded = np.pad(counts, ((0, window - timing.span), (0, 0)))  # the model never reads these last samples
        found = observe(model, sliding_window_view(padded, window, axis=0)[:: timing.hop])
        for index, (label, distance, margin, rough, loud, swing, likeness) in enumerate(found.tolist()):
            now = timing.span + index * timing.hop
            tracker.clock = now & TIME_MASK
            if not tracker.unchanged(rough, swing):
                tracker.weigh(label, tracker.judge.room(label, distance, rough, loud), margin, likeness)
            yield now, tracker.track(), tracker
    yield len(counts), tracker.finish(), tracker


def replay(model: IntegerModel, counts: np.ndarray, accept_unfamiliar: bool = False) -> list[Event]:
    events, began = [], 0
    for now, news, tracker in decisions(model, counts, accept_unfamiliar):
        if news & ENDED:
            ended = tracker.ended
            start, end = (now - ((now - time) & TIME_MASK) for time in (ended.start, ended.end))
            label = model.fields["labels"][ended.label]
            events.append(Event(label, start, end, now if tracker.timing.gestures else began))
        if news & STARTED:
            began = now
    return events


def stream_counts(model: IntegerModel, samples: np.ndarray, axes: str = "") -> np.ndarray:
    """Samples (time, channels) in the training data's values, as the counts that a stream works on."""
    return with_axes(model, model.scaling.counts(samples[:, :, None])[:, :, 0], axes)


def replay_recordings(
    model: IntegerModel,
    recordings: Sequence[Recording],
    notes: list[str],
    axes: str = "",
    accept_unfamiliar: bool = False,
) -> Iterator[tuple[Recording, Segment, Event]]:
    """Each gap-free piece is a stream of its own, as if the firmware reset at each gap. Remarks go into `notes`."""
    span, lengths = model.timing().span, []
    notes += reading_notes(recordings)
    for recording in recordings:
        for piece in segments(recording, model.spec, notes):
            lengths.append(len(piece.samples))
            for event in replay(model, stream_counts(model, piece.samples, axes), accept_unfamiliar):
                yield recording, piece, event
    if max(lengths, default=0) < span:
        raise MoteletError(
            f"{listed((each.file for each in recordings), 3)}: a stream needs {span} samples to decide, "
            f"and the longest stretch with no gap has {max(lengths, default=0):,}."
        )
    if short := sum(length < span for length in lengths):
        notes.append(f"stretches with no events because they are shorter than {span} samples: {short:,}")


def find_events(
    classifier: "IntegerClassifier", samples: ArrayLike, axes: str = "", accept_unfamiliar: bool = False
) -> list[Event]:
    """The events that a device's stream finds in samples (time, channels), at the model's rate and with no gaps.

    Samples are in the training data's values; `axes` says which of their axes are the model's, as in "y,-x,z".
    """
    from sklearn.utils.validation import check_array, check_is_fitted  # slow to import, and `predict` does without

    check_is_fitted(classifier, "model_")
    model, values = classifier.model_, check_array(samples, ensure_2d=False, ensure_min_samples=0)
    values = values[:, None] if values.ndim == 1 else values
    if values.shape[1] != model.shape[0]:
        raise MoteletError(f"samples must have the shape (time, {model.shape[0]}), not {values.shape}")
    return replay(model, stream_counts(model, values, axes), accept_unfamiliar)
