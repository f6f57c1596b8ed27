"""Joins sensors that were saved in separate files into one recording, by time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings.names import SENSOR_IN_NAME, SENSORS, pick_channels, sensor_and_axis, without_sensor
from trainer.recordings.recording import Recording
from trainer.recordings.resampling import SAME_RATE, interpolate


def join_sensors(recordings: Sequence[Recording], wanted: Sequence[str]) -> list[Recording]:
    """Files whose paths differ only in a sensor's name (and rate) are one recording."""
    groups: dict[object, dict[str, Recording]] = defaultdict(dict)
    for index, recording in enumerate(recordings):
        path = PurePath(recording.file)
        found = [*SENSOR_IN_NAME.finditer(path.name)] or [*filter(None, [SENSOR_IN_NAME.fullmatch(path.parent.name)])]
        sensor = str(found[-1].lastgroup) if found and recording.kind == "stream" else ""
        key = without_sensor(recording.file)
        groups[key if sensor and sensor not in groups.get(key, ()) else index][sensor] = recording

    joined = []
    for group in groups.values():
        members = [
            _with_sensor_names(group[sensor], sensor, len(group) > 1) for sensor in ("", *SENSORS) if sensor in group
        ]
        names = [name for member in members for name in member.channels]
        if len(set(names)) < len(names):  # the same channels twice: these are two recordings after all
            joined += members
            continue
        used = [each for each in members if any(pick_channels(name, each.channels, each.units) for name in wanted)]
        members = used or members
        joined.append(members[0] if len(members) == 1 else _join(members))
    return joined


def _with_sensor_names(recording: Recording, sensor: str, several: bool) -> Recording:
    """Columns called just X, Y and Z take the sensor's name from the file's."""
    names = recording.channels
    if several and not any(names):
        names = ("x", "y", "z") if len(names) == 3 else tuple(f"{sensor}_{index + 1}" for index in range(len(names)))
    parts = [sensor_and_axis(name) for name in names]
    if sensor and all(not own for own, axis in parts if axis):
        names = tuple(f"{sensor}_{axis}" if axis else name for name, (_, axis) in zip(names, parts, strict=True))
    return replace(recording, channels=names)


def _join(members: list[Recording]) -> Recording:
    """Keeps the fastest sensor's rows for as long as all were recording, and interpolates the others to them."""
    fastest = max(member.rate_hz or 0 for member in members)
    base = next(member for member in members if (member.rate_hz or 0) >= fastest * (1 - SAME_RATE))
    covered = np.ones(base.rows, bool)
    breaks = np.zeros(base.rows - 1, bool)
    breaks[base.starts[1:] - 1] = True
    columns = []
    tags = {"labels": base.labels, "wearers": base.wearers}
    for member in members:
        if member is base or (member.rows == base.rows and _same_times(member, base)):
            rows = np.arange(base.rows)
            columns.append(member.samples)
        else:
            values, rows, piece = _at_times_of(base, member)
            columns.append(values)
            covered &= piece >= 0
            breaks |= np.diff(piece) != 0
        tags = {role: found if found.values else getattr(member, role)[rows] for role, found in tags.items()}

    kept = np.flatnonzero(covered)
    others = ", ".join(PurePath(member.file).name for member in members[1:])
    if len(kept) < 2:
        raise MoteletError(f"{members[0].file}: shares no stretch of time with {others}. Choose one with --channels.")
    cut = np.diff(np.append(0, np.cumsum(breaks))[kept]) > 0
    unshared = ["the rows from when not every sensor was recording"] if len(kept) < base.rows else []
    return replace(
        base,
        file=members[0].file,
        joined=tuple(member.file for member in members[1:]),
        samples=np.hstack([values[kept] for values in columns]),
        channels=tuple(name for member in members for name in member.channels),
        units=tuple(unit for member in members for unit in member.units),
        labels=tags["labels"][kept],
        wearers=tags["wearers"][kept],
        starts=np.flatnonzero(np.append(True, cut)),
        times=None if base.times is None else base.times[kept],
        gaps=max(member.gaps for member in members),
        left_out=[*dict.fromkeys(item for member in members for item in member.left_out), *unshared],
        notes=[*dict.fromkeys(note for member in members for note in member.notes), "its sensors' files were joined"],
    )


def _same_times(one: Recording, other: Recording) -> bool:
    if one.times is None or other.times is None:
        return one.times is other.times and one.rate_hz == other.rate_hz
    return one.origin_s == other.origin_s and np.array_equal(one.times, other.times)


def _at_times_of(base: Recording, member: Recording) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The member's values at the base's times, its row at each, and its piece there (-1 outside any)."""
    if base.times is None or member.times is None:
        raise MoteletError(
            f"{member.file}: has {member.rows:,} rows and {PurePath(base.file).name} has {base.rows:,}, and without "
            "times in both they cannot be joined. Choose one sensor with --channels."
        )
    ahead_s = member.origin_s - base.origin_s
    if member.clock is not None and base.clock is not None:
        ahead_s = float((member.clock - base.clock) / np.timedelta64(1, "s"))
    times = member.times + ahead_s
    pieces = sorted(member.pieces(), key=lambda rows: times[rows.start])
    order = np.concatenate([np.arange(rows.start, rows.stop) for rows in pieces])
    times = times[order]
    if (np.diff(times) < 0).any():
        raise MoteletError(
            f"{member.file}: its times start again, so it cannot be joined with {PurePath(base.file).name}. "
            "Save each take in files of its own, or choose one sensor with --channels."
        )
    piece = np.repeat(np.arange(len(pieces)), [rows.stop - rows.start for rows in pieces])
    before, after = np.searchsorted(times, base.times + 1e-6, "right") - 1, np.searchsorted(times, base.times - 1e-6)
    inside = (before >= 0) & (after < len(times))
    before, after = np.clip(before, 0, None), np.clip(after, None, len(times) - 1)
    inside &= piece[before] == piece[after]
    return interpolate(member.samples[order], times, base.times), order[before], np.where(inside, piece[before], -1)
