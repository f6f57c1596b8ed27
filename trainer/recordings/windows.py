"""Cuts recordings into the windows that a model takes."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_runtime.errors import MoteletError
from trainer.input_spec import InputSpec
from trainer.recordings import limits
from trainer.recordings.limits import check_limit
from trainer.recordings.recording import Recording, Tag, Tags, counted, listed, tag_key
from trainer.recordings.resampling import stretch
from trainer.recordings.segments import Segment, segments

TAKE_LENGTHS = (1 / 3, 1.5)  # in windows: a shorter take is a false start, and a longer one is cut like any recording


@dataclass(frozen=True)
class Windows:
    """Windows and where each came from. Every array has one entry a window, and `windows[indexes]` selects some."""

    X: np.ndarray  # (cases, channels, time): int16 for raw counts, otherwise float32
    y: np.ndarray  # objects, with None for "no label", only if some window has none
    wearers: np.ndarray | None
    spec: InputSpec
    file: np.ndarray
    recording: np.ndarray  # index into the recordings
    take: np.ndarray  # numbers the gap-free pieces through all the recordings
    start: np.ndarray  # the first sample's place in its take
    start_s: np.ndarray  # NaN where no rate is known
    end_s: np.ndarray
    clock: np.ndarray  # datetime64 at the start; NaT where unknown
    unlabelled: int = 0  # windows left out because most of their samples have no label
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, indexes: Any) -> "Windows":
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return replace(
            self, **{name: value[indexes] for name, value in values.items() if isinstance(value, np.ndarray)}
        )

    def spelled_as(self, labels: Sequence[Tag]) -> "Windows":
        """With each label in the spelling and type that it has among a model's `labels`, if it is there."""
        known = {tag_key(label): label for label in np.asarray(labels).tolist()}
        tags = Tags.of(self.y.tolist())
        return replace(self, y=_as_array(tags.renamed(known.get(tag_key(value), value) for value in tags.values)))


def default_hop(window: int) -> int:
    """Half a window, in steps of 8 samples where it is long enough: a stream can then average as samples arrive."""
    return round(window / 16) * 8 if window >= 32 else max(1, window // 2)


def model_windows(
    recordings: Sequence[Recording],
    spec: InputSpec,
    labelled_only: bool = False,
    convert: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> Windows:
    """Cuts recordings as the model that stores `spec` takes them, or raises MoteletError if they cannot be.

    `convert` is applied to samples (time, channels) before they are cut, which costs less than after.
    """
    if labelled_only:
        require_labels(recordings)
    window = spec.window
    if window is None:
        raise MoteletError("The model does not say how long its windows are.")
    hop = spec.hop or default_hop(window)
    notes: list[str] = []
    tally: Counter[str] = Counter()
    cuts: list[tuple[int, Segment, np.ndarray, np.ndarray]] = []
    parts = []
    longest = size = 0
    for index, recording in enumerate(recordings):
        for segment in segments(recording, spec, notes):
            longest = max(longest, len(segment.samples))
            samples, starts = _place(recording, segment, spec.takes, window, hop, tally)
            codes = _majority(
                segment.labels.codes, starts, window if samples is segment.samples else len(segment.samples)
            )
            if labelled_only:
                tally["unlabelled"] += int(np.count_nonzero(codes < 0))
                starts, codes = starts[codes >= 0], codes[codes >= 0]
            if len(starts):
                size += len(starts) * window * samples.shape[1]
                check_limit(
                    recording.file, size, limits.MAX_VALUES, "values in windows", "Give a longer --hop, or fewer files."
                )
                parts.append((convert(samples), starts))
                cuts.append((index, segment, starts, codes))
    if not cuts:
        cause = (
            "every window is mostly unlabelled"
            if tally["unlabelled"]
            else f"the longest stretch with no gap has {longest:,}"
        )
        raise MoteletError(
            f"{listed((each.file for each in recordings), 3)}: no window of {window} samples can be cut: {cause}."
        )
    notes += [message.format(count=f"{count:,}", window=window) for message, count in tally.items() if "{" in message]
    return _gather(recordings, cuts, _copy_windows(parts, window), spec, tally["unlabelled"], notes)


def require_labels(recordings: Sequence[Recording]) -> None:
    if not any(recording.labels.values for recording in recordings):
        problems = [recording.label_problem for recording in recordings if recording.label_problem]
        raise MoteletError(problems[0] if problems else f"{recordings[0].file}: holds no labels.")


def _place(
    recording: Recording, segment: Segment, takes: bool, window: int, hop: int, tally: Counter[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The samples to cut from, and where each window starts in them."""
    samples, length, once = segment.samples, len(segment.samples), np.zeros(1, int)
    if length == window:
        return samples, once
    if recording.kind == "series":
        tally["{count} series of other lengths were resampled to {window} samples"] += 1
        return stretch(samples, window), once
    if recording.kind == "windows":
        raise MoteletError(
            f"{recording.file}: its windows have the shape {(samples.shape[1], length)} (channels, time), "
            f"but {(samples.shape[1], window)} is needed."
        )
    if takes and TAKE_LENGTHS[0] * window <= length <= TAKE_LENGTHS[1] * window:
        tally["takes of other lengths, trimmed or padded at both ends to {window} samples: {count}"] += 1
        return samples[np.clip(np.arange(window) + (length - window) // 2, 0, length - 1)], once
    if length < window:
        tally["stretches left out as too short for a window of {window} samples: {count}"] += 1
    return samples, np.arange(0, length - window + 1, hop)


def _majority(codes: np.ndarray, starts: np.ndarray, window: int) -> np.ndarray:
    """The label that covers most of each window, or -1 where more than half of it has none."""
    result = codes[starts]
    changes = np.flatnonzero(codes[1:] != codes[:-1]) + 1
    if len(changes):
        mixed = np.searchsorted(changes, starts, "right") < np.searchsorted(changes, starts + window)
        for index in np.flatnonzero(mixed):
            inside = codes[starts[index] : starts[index] + window]
            counts = np.bincount(inside + 1)
            labelled = inside[inside >= 0]
            # Of two labels with equal shares the earlier wins, whatever they are called.
            result[index] = -1 if 2 * counts[0] > window else labelled[counts[labelled + 1].argmax()]
    return result


def _copy_windows(parts: list[tuple[np.ndarray, np.ndarray]], window: int) -> np.ndarray:
    """Interleaved in memory, as the samples are and as the engine takes them."""
    dtype, channels = np.result_type(*{samples.dtype for samples, _ in parts}), parts[0][0].shape[1]
    X = np.empty((sum(len(starts) for _, starts in parts), window * channels), dtype)
    filled = 0
    for samples, starts in parts:
        values = samples.reshape(-1)
        view = values[None] if len(samples) == window else sliding_window_view(values, X.shape[1])[::channels]
        for first in range(0, len(starts), 256):  # in batches, so that a day's windows are never held twice
            batch = starts[first : first + 256]
            X[filled : filled + len(batch)] = view[batch]
            filled += len(batch)
    return X.reshape(len(X), window, channels).transpose(0, 2, 1)


def _as_array(tags: Tags) -> np.ndarray:
    if (tags.codes < 0).any() or len(set(map(type, tags.values))) > 1:
        return np.array([*tags.values, None], object)[tags.codes]
    return np.array(tags.values)[tags.codes]


def _gather(
    recordings: Sequence[Recording],
    cuts: list[tuple[int, Segment, np.ndarray, np.ndarray]],
    X: np.ndarray,
    spec: InputSpec,
    unlabelled: int,
    notes: list[str],
) -> Windows:
    indexes, pieces, starts, codes = zip(*cuts, strict=True)
    take = np.repeat(np.arange(len(cuts)), [len(each) for each in starts])
    recording, start = np.array(indexes)[take], np.concatenate(starts)
    step = np.array([piece.step_s for piece in pieces])[take]
    start_s = np.array([piece.start_s for piece in pieces])[take] + start * step
    length = np.minimum([len(piece.samples) for piece in pieces], X.shape[2])[take]
    clock = np.array([piece.clock for piece in pieces], "datetime64[us]")[take]
    labels = Tags.of(
        None if code < 0 else piece.labels.values[code]
        for piece, found in zip(pieces, codes, strict=True)
        for code in found.tolist()
    )
    wearers = Tags.of(piece.wearer for piece in pieces)[take]
    return Windows(
        X,
        _as_array(labels),
        _as_array(wearers) if wearers.values else None,
        spec,
        np.array([each.file for each in recordings], object)[recording],
        recording,
        take,
        start,
        start_s,
        start_s + length * step,
        clock + np.rint(np.nan_to_num(start * step) * 1e6).astype("timedelta64[us]"),
        unlabelled,
        list(dict.fromkeys([*reading_notes(recordings), *notes])),
    )


def reading_notes(recordings: Sequence[Recording]) -> list[str]:
    """What the readers assumed or left out: each remark once, however many files it is true of."""
    files: dict[str, list[str]] = {}
    for recording in recordings:
        for note in (*recording.notes, *(f"left out {item}" for item in recording.left_out)):
            files.setdefault(note, []).append(recording.file)
    notes = [f"{names[0] if len(names) == 1 else counted(len(names), 'file')}: {note}" for note, names in files.items()]
    return (
        notes
        if len(notes) <= 10
        else [*notes[:9], f"and {len(notes) - 9:,} more remarks, which `motelet inspect` shows"]
    )
