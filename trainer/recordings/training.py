"""Chooses the channels, rate and window of a new model from its recordings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.input_spec import InputSpec
from trainer.recordings import limits
from trainer.recordings.names import find_channel
from trainer.recordings.options import check_rate
from trainer.recordings.recording import Recording, counted, listed
from trainer.recordings.resampling import SAME_RATE
from trainer.recordings.scales import channel_factors, measure_levels, sample_blocks
from trainer.recordings.segments import match_channels, segments
from trainer.recordings.windows import TAKE_LENGTHS, Windows, default_hop, model_windows, require_labels

_WINDOW_S = 2.5
_WINDOW_WITHOUT_RATE = 128
_LONGEST_TAKE = 1.7  # in default windows: a little over four seconds


def training_windows(
    recordings: Sequence[Recording],
    window: str | int | None = None,
    hop: str | int | None = None,
    model_rate: float | None = None,
) -> Windows:
    """Cuts labelled windows to train on. `window` and `hop` are "2.5s", "500ms" or a number of samples.

    By default a window is about 2.5 s and the hop half of it, and short takes become one example each.
    """
    require_labels(recordings)
    notes = [
        f"left out {each.label_problem or f'{each.file}: it has no labels'}"
        for each in recordings
        if not each.labels.values
    ]
    labelled = [each for each in recordings if each.labels.values]
    if len({each.samples.dtype for each in labelled}) > 1:  # whole numbers by chance are not counts
        labelled = [replace(each, samples=each.samples.astype(np.float32, copy=False)) for each in labelled]
    spec = replace(_channels(labelled, notes), rate_hz=_rate(labelled, model_rate))
    length, takes = _window(
        labelled, spec, None if window is None else sample_count("--window", window, spec.rate_hz, 2)
    )
    step = default_hop(length) if hop is None else sample_count("--hop", hop, spec.rate_hz, 1)
    spec = replace(spec, window=length, hop=step, takes=takes, levels=_levels(labelled, spec))
    # Classes differ in how hard they move, so among training files only gravity can show another unit.
    by_gravity = replace(spec, levels=tuple((gravity, 0.0) for gravity, _ in spec.levels))
    windows = model_windows(labelled, by_gravity, labelled_only=True)

    if takes and any(each.kind == "stream" for each in labelled):
        notes.append(f"each short take is one example of {length} samples")
    if spec.rate_hz is None and any(each.kind == "stream" for each in labelled):
        notes.append("the sample rate is unknown, and the model will say so; give it with --rate")
    if lost := {label for each in labelled for label in each.labels.values} - set(windows.y.tolist()):
        notes.append(
            f"no window is mostly {listed(sorted(map(str, lost)))}, so the model lacks it; try a shorter --window"
        )
    original = np.flatnonzero([bool(each.labels.values) for each in recordings])
    return replace(windows, spec=spec, recording=original[windows.recording], notes=windows.notes + notes)


def sample_count(option: str, length: str | int, rate_hz: float | None, least: int) -> int:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d*)?|\.\d+) ?(s|ms)|(\d{1,9})", str(length).strip().lower().replace(",", "."))
    if not found:
        raise MoteletError(f"{option} is {length!r}; give a time such as 2.5s or 500ms, or a whole number of samples.")
    if found[3]:
        count = int(found[3])
    elif rate_hz is None:
        raise MoteletError(f"{option} {length} needs the sample rate. Give --rate, or a number of samples.")
    else:
        count = round(float(found[1]) * rate_hz / (1000 if found[2] == "ms" else 1))
    if not least <= count <= limits.MAX_WINDOW:
        raise MoteletError(
            f"{option} {length} is {counted(count, 'sample')}; it must be from {least} to {limits.MAX_WINDOW:,}. "
            "For seconds, write a unit, as in 2s."
        )
    return count


def _channels(recordings: Sequence[Recording], notes: list[str]) -> InputSpec:
    """The channels that most recordings have, with the first unit that any of them names."""
    usual = Counter(len(each.channels) for each in recordings).most_common(1)[0][0]
    first = max(recordings, key=lambda each: (len(each.channels) == usual, any(each.channels)))
    units = list(first.units)
    for names, own_units in dict.fromkeys((each.channels, each.units) for each in recordings if any(each.channels)):
        for name, unit in zip(names, own_units, strict=True):
            index = find_channel(name, unit, first.channels, first.units)
            if index is None:
                notes.append(f"left out the channel {name!r}, which most recordings lack")
            else:
                units[index] = units[index] or unit
    return InputSpec(
        first.channels if any(first.channels) else (), tuple(units), first.unit_scales or (1.0,) * len(units)
    )


def _levels(recordings: Sequence[Recording], spec: InputSpec) -> tuple[tuple[float, float], ...]:
    blocks = []
    for each in [each for each in recordings if any(each.units)] or recordings:
        order = match_channels(each, spec)
        to_units = channel_factors(each, order, spec, []) * spec.unit_scales
        blocks.append(sample_blocks(each.samples)[:, :, order] * to_units)
    return measure_levels(blocks, spec)


def _rate(recordings: Sequence[Recording], model_rate: float | None) -> float | None:
    """The rate asked for, or else the one at which the most time was recorded."""
    check_rate("--model-rate", model_rate)
    unknown = [each for each in recordings if each.rate_hz is None]
    if unknown and (model_rate or len(unknown) < len(recordings)):
        reason = "it cannot be brought to --model-rate" if model_rate else "it cannot be matched with the other files"
        raise MoteletError(f"{unknown[0].file}: its sample rate is unknown, so {reason}. Give it with --rate.")
    if unknown or model_rate:
        return model_rate and float(model_rate)
    seconds: dict[float, float] = {}
    for each in recordings:
        rate = each.rate_hz or 0
        seconds[rate] = seconds.get(rate, 0) + each.rows / rate
    near = {
        rate: sum(time for other, time in seconds.items() if abs(other / rate - 1) <= SAME_RATE) for rate in seconds
    }
    return max(seconds, key=lambda rate: (near[rate], seconds[rate]))


def _window(recordings: Sequence[Recording], spec: InputSpec, asked: int | None) -> tuple[int, bool]:
    """The window's length, and whether each example is a whole take."""
    fixed = next((each for each in recordings if each.kind == "windows"), None)
    if fixed and not any(each.kind == "series" for each in recordings):
        length = len(next(segments(fixed, spec), fixed).samples)
        if asked not in (None, length):
            raise MoteletError(f"{fixed.file}: is already cut into windows of {length} samples, so leave out --window.")
        return length, fixed.takes

    pieces, runs = [], []  # (label, samples at the model's rate, whether it could be a take) and (label, samples)
    for each in recordings:
        stretch = spec.rate_hz / each.rate_hz if spec.rate_hz and each.rate_hz else 1
        bounds = np.union1d(each.labels.runs(), each.starts)
        labelled = each.labels.codes[bounds[:-1]] >= 0
        runs.append(np.diff(bounds)[labelled] * stretch)
        for rows in each.pieces():
            values = each.labels[rows].counts()
            if values:
                pieces.append((next(iter(values)), (rows.stop - rows.start) * stretch, each.takes and len(values) == 1))
    if all(each.kind != "stream" for each in recordings):
        return asked or max(2, round(float(np.median([length for _, length, _ in pieces])))), True

    usual = _rounded(_WINDOW_S * spec.rate_hz) if spec.rate_hz else _WINDOW_WITHOUT_RATE
    longest = min(asked * TAKE_LENGTHS[1], max(asked, usual * _LONGEST_TAKE)) if asked else usual * _LONGEST_TAKE
    short = [(label, length) for label, length, whole in pieces if whole and 4 <= length <= longest]
    in_long = {label for label, length, whole in pieces if not whole or length > longest}
    only_short = [label for label, _ in short if label not in in_long]
    # With --window, takes that are clearly longer than it are cut like any recording.
    if 2 * len(short) > len(pieces) or (len(only_short) > 2 and all(whole for _, _, whole in pieces)):
        length = round(float(np.quantile([length for _, length in short], 0.9, method="higher")))
        if not asked or length <= 1.1 * asked:
            return asked or length, True
    # Gestures marked in a long recording would be outvoted in a window much longer than they are.
    lengths = np.concatenate(runs)
    typical = np.quantile(lengths, 0.5, weights=lengths, method="inverted_cdf")
    return asked or (usual if typical >= usual else min(usual, _rounded(min(typical, lengths.max() - 8)))), False


def _rounded(samples: float) -> int:
    """A length near this one that averages down evenly."""
    return min(round(samples / 16) * 16, limits.MAX_WINDOW) if samples >= 24 else max(8, round(samples))
