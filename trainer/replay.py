"""Replays a recording as firmware would: the same windows, judged and smoothed by the device's own `Tracker`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_runtime.events import ENDED, STARTED, TIME_MASK, Timing, Tracker
from trainer.judging import observe
from trainer.model import IntegerModel


class Event(NamedTuple):
    label: int  # an index into the model's labels
    start: int  # in samples, as are the rest
    end: int
    announced: int  # when the firmware first says that it has begun


def _tracked(tracker: Tracker, found: np.ndarray) -> Iterator[tuple[int, int]]:
    """The news of each poll that decides, and of the reset at the end, each with its time."""
    timing, now = tracker.timing, 0
    for index, (label, distance, margin, rough, loud, swing) in enumerate(found.tolist()):
        now = timing.span + index * timing.hop
        tracker.clock = now & TIME_MASK
        if not tracker.unchanged(rough, swing):
            tracker.weigh(label, distance, margin, tracker.judge.plausible(label, rough, loud))
        yield tracker.track(), now
    yield tracker.finish(), now


def events(
    model: IntegerModel, counts: np.ndarray, accept_unfamiliar: bool = False, never_skip: bool = False
) -> list[Event]:
    """The events in int16 (time, channels) at the model's rate, with no gaps, followed by a reset."""
    timing = Timing(model.fields, model.lanes())
    if len(counts) < timing.span:
        return []
    window = model.shape[1]
    padded = np.pad(counts, ((0, window - timing.span), (0, 0)))  # the model never reads these last samples
    found = observe(model, sliding_window_view(padded, window, axis=0)[:: timing.hop])
    tracker = Tracker(model.fields, timing, accept_unfamiliar, never_skip)
    result, began = [], 0
    for news, now in _tracked(tracker, found):
        if news & ENDED:
            ended = tracker.ended
            start, end = (now - ((now - time) & TIME_MASK) for time in (ended.start, ended.end))
            result.append(Event(ended.label, start, end, now if timing.gestures else began))
        if news & STARTED:
            began = now
    return result
