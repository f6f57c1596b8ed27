"""Reconciles a recording with a model: its channels, in its units, at its rate, with no gaps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.input_spec import InputSpec
from trainer.recordings import limits
from trainer.recordings.limits import check_limit
from trainer.recordings.names import find_channel
from trainer.recordings.recording import Recording, Tag, Tags, counted, listed
from trainer.recordings.resampling import SAME_RATE, change_rate, evenly_spaced
from trainer.recordings.scales import channel_factors


@dataclass(frozen=True)
class Segment:
    """Evenly spaced samples of one wearer with no gap, as a model takes them."""

    samples: np.ndarray  # (time, channels)
    labels: Tags  # for each sample
    wearer: Tag | None
    take: int  # which piece of the recording this is
    start_s: float  # on the recording's own time; NaN where no rate is known
    step_s: float  # from sample to sample, as measured: within 1% of the model's
    clock: np.datetime64  # at the first sample; NaT where unknown


def segments(recording: Recording, spec: InputSpec, notes: list[str] | None = None) -> Iterator[Segment]:
    """The recording's gap-free pieces as the model of `spec` takes them. What was changed is added to `notes`.

    Raises MoteletError if a channel is missing or a unit cannot be reconciled.
    """
    notes = [] if notes is None else notes
    order = match_channels(recording, spec)
    samples = recording.samples if order == list(range(len(recording.channels))) else recording.samples[:, order]
    factors = channel_factors(recording, order, spec, notes)
    if (factors != 1).any():
        samples = samples * factors.astype(np.float32)
    rate = recording.rate_hz or spec.rate_hz
    if recording.rate_hz and spec.rate_hz:
        check_limit(
            recording.file,
            samples.size * spec.rate_hz / recording.rate_hz,
            limits.MAX_VALUES,
            "values at the model's rate",
        )
        if abs(recording.rate_hz / spec.rate_hz - 1) > SAME_RATE:
            notes.append(f"data at {recording.rate_hz:g} Hz was resampled to {spec.rate_hz:g} Hz")
    elif spec.rate_hz:
        notes.append(f"data of unknown rate was taken to be at {spec.rate_hz:g} Hz; give --rate if it is not")
    elif recording.rate_hz:
        notes.append(f"the model's rate is unknown, so data at {recording.rate_hz:g} Hz was used as it is")

    for take, rows in enumerate(recording.pieces()):
        values = recorded = samples[rows]
        labels = recording.labels[rows]
        times = None if recording.times is None else recording.times[rows]
        own_step = step = 1 / rate if rate else np.nan
        start = rows.start * step if recording.kind == "stream" else 0 * step
        if times is not None and rate:
            values, step = evenly_spaced(values, times, rate)
            start = float(times[0])
        if spec.rate_hz:
            values, step = change_rate(values, step, spec.rate_hz)
        if not len(values):
            continue
        if values is not recorded:
            runs = labels.runs()[:-1]
            run_starts = runs * own_step if times is None else times[runs] - start
            firsts = np.minimum(np.rint(run_starts / step).astype(int), len(values))
            labels = Tags(labels.values, np.repeat(labels.codes[runs], np.diff(firsts, append=len(values))))

        yield Segment(values, labels, recording.wearers.at(rows.start), take, start, step, recording.clock_at(start))


def match_channels(recording: Recording, spec: InputSpec) -> list[int]:
    """Where each of the model's channels is in the recording: by name, or by position if either side has no names."""
    names, width = recording.channels, len(spec.channels or spec.units or spec.unit_scales)
    numbered = all(re.fullmatch(r"(channel_\d+)?", name) for name in spec.channels)  # as a model calls unnamed ones
    if (numbered and not set(spec.channels or [""]) <= set(names) - {""}) or not any(names):
        if width not in (0, len(names)):
            raise MoteletError(
                f"{recording.file}: has {counted(len(names), 'channel')}, but the model takes {width}"
                f"{f' ({listed(spec.channels)})' * (not numbered)}. Choose them with --channels or --columns."
            )
        return list(range(len(names)))
    units = spec.units or ("",) * width
    found = [find_channel(name, unit, names, recording.units) for name, unit in zip(spec.channels, units, strict=True)]
    missing = [
        name for name, index in zip(spec.channels, found, strict=True) if index is None or found.count(index) > 1
    ]
    if missing:
        raise MoteletError(
            f"{recording.file}: has no channel {listed(missing)}. The channels needed are {listed(spec.channels, 20)}; "
            f"it has {listed(names, 20)}. If only the names differ, rename its columns with --columns."
        )
    return [index for index in found if index is not None]
