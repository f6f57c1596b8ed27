"""Reads any delimited table with one sample a row. There is no reader for a vendor: all of them come through here."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from edge_runtime.errors import MoteletError
from trainer.recordings import timing
from trainer.recordings.names import find_channel, plain_name, sensor_and_axis
from trainer.recordings.options import ReadOptions
from trainer.recordings.recording import (
    LARGEST_VALUE,
    NotARecording,
    Recording,
    Tags,
    as_samples,
    counted,
    listed,
    tag_key,
    tidy_tag,
)
from trainer.recordings.tables.captures import undresser
from trainer.recordings.tables.cells import BLANK, OVERFULL, read_cells
from trainer.recordings.tables.columns import Roles, assign_roles, climbs, column_title, rarely_changes, unnamed_column
from trainer.recordings.tables.layout import MISSING, PADDING, Layout, find_layout, is_number
from trainer.recordings.tables.table_times import TableTimes
from trainer.recordings.units import split_unit


def read_table(file: str, head: str, rest: Iterable[str], options: ReadOptions) -> Recording:
    """`head` and `rest` are the file's text in blocks of whole lines."""
    undress = undresser(head)
    head = undress(head)
    layout = _renamed(file, find_layout(file, head), options)
    roles = assign_roles(file, layout, options)
    clock = TableTimes(file, layout, roles, options)
    tagged = {"label": roles.label, "wearer": roles.wearer, "take": roles.take, "sensor": roles.sensor}
    seek_labels = roles.label is None and options.label_column is None
    tagged |= {f"text {column}": column for column in roles.texts if seek_labels}
    texts = {role: pl.col(str(column)).cast(pl.Categorical) for role, column in tagged.items() if column is not None}
    numbers = dict.fromkeys(roles.channels, pl.Float32) | clock.numbers
    frame = read_cells(file, chain([head], map(undress, rest)), layout, numbers, texts | clock.texts)

    blank = frame[BLANK].to_numpy()
    channels = _signals(file, frame, layout, roles, options)
    left_out = [f"{column_title(layout, column)}: {reason}" for column, reason in sorted(roles.left_out.items())]
    raw_times = clock.values(frame)
    slower = [
        column for column in channels if raw_times is not None and _is_slower(frame[str(column)], layout.cells(column))
    ]
    frame = frame.with_columns(_filled_in(frame[str(column)]) for column in slower)
    good = _good_rows(file, frame, layout, channels, raw_times, left_out)
    rows = slice(None) if good.all() else np.flatnonzero(good)
    tags = {role: _tags(frame[role])[rows] for role in texts}
    maybe_labels = {column: tags[f"text {column}"] for column in roles.texts if seek_labels}
    maybe_labels |= {
        column: _tags(frame[str(column)].cast(pl.Int32, strict=False)) for column in roles.codes if seek_labels
    }
    samples = frame.select(map(str, channels)).to_numpy(order="c")[rows]
    del frame
    if "sensor" in tags and len(sensors := tags["sensor"].counts()) > 1:
        raise MoteletError(
            f"{file}: {column_title(layout, roles.sensor or 0)} shows rows from several sensors ({listed(sensors)}). "
            "Save each sensor in a file or in columns of its own."
        )

    none = Tags.constant(None, len(samples))
    recording = Recording(
        file,
        as_samples(samples),
        tuple(layout.names[column] for column in channels),
        tuple(layout.units[column] for column in channels),
        tags.get("label", none),
        tags.get("wearer", none),
        starts=np.zeros(1, int),
        left_out=left_out,
        notes=[
            f"{column_title(layout, column)} is filled only in some rows, and was interpolated" for column in slower
        ],
    )
    if roles.label is not None and not recording.labels.values:
        recording.label_problem = f"{file}: {column_title(layout, roles.label)} is empty."
    for column, found in maybe_labels.items():
        if 1 < len(found.values) < len(found.runs()) < len(samples) / 10:
            recording.label_problem = (
                f"{file}: {column_title(layout, column)} ({listed(found.values, 4)}) may hold the labels. "
                "If so, name it with --label-column; if not, give --label-column none."
            )
    times = clock.seconds(None if raw_times is None else raw_times[rows], recording)
    take = tags.get("take", none)
    if len(recording.wearers.runs()) > max(len(samples) / 4, len(recording.wearers.values) + 1):
        order = np.argsort(recording.wearers.codes, kind="stable")  # several wearers' rows, as they arrived
        _keep(recording, order)
        times, take = None if times is None else times[order], take[order]
    breaks = np.zeros(len(samples) - 1, bool)
    for found in (recording.wearers, take):
        breaks[found.renamed(map(tag_key, found.values)).runs()[1:-1] - 1] = True
    if times is None:
        _split_by_lines(recording, breaks, np.flatnonzero(good), blank)
    else:
        _split_by_time(recording, breaks, times, good, layout.first_line + 1)
    clock.settle_rate(recording)
    return recording


def _renamed(file: str, layout: Layout, options: ReadOptions) -> Layout:
    if not options.columns:
        return layout
    if len(options.columns) != len(layout.names):
        raise MoteletError(
            f"{file}, line {layout.first_line + 1}: has {counted(len(layout.names), 'column')}, but --columns names "
            f"{len(options.columns)}. Name every one; a '-' leaves one out."
        )
    names, units = zip(*map(split_unit, options.columns), strict=True)
    return replace(layout, names=names, units=tuple(new or old for new, old in zip(units, layout.units, strict=True)))


def _signals(file: str, frame: pl.DataFrame, layout: Layout, roles: Roles, options: ReadOptions) -> list[int]:
    """The columns that are channels, now that their values can be seen. The rest go to `roles.left_out`."""
    wanted = {find_channel(name, "", layout.names, layout.units) for name in options.channels}
    lines = frame.height - frame[BLANK].sum()
    for column in roles.channels:
        cells = frame[str(column)]
        filled = len(cells) - cells.null_count()
        if column in wanted:
            continue
        if wanted and None not in wanted:
            roles.left_out[column] = "not among --channels"
        elif not filled and not any(map(is_number, layout.cells(column))):
            roles.left_out[column] = "it holds no numbers"
        elif sensor_and_axis(layout.names[column])[1] or options.columns:
            continue
        elif 2 * filled < lines:
            roles.left_out[column] = "mostly empty"
        elif climbs(values := cells.drop_nulls().to_numpy()):
            roles.left_out[column] = "it only counts up"
        elif len(roles.channels) > 1 and rarely_changes(values):
            if layout.has_header:
                roles.left_out[column] = "whole numbers that rarely change, so a code or a setting"
                roles.codes.append(column)
            elif not all(rarely_changes(frame[str(other)].drop_nulls().to_numpy()) for other in roles.channels):
                raise unnamed_column(file, layout, column, "rarely changes")
    channels = [column for column in roles.channels if column not in roles.left_out]
    if not channels:
        reasons = listed(f"{column_title(layout, column)}: {reason}" for column, reason in roles.left_out.items())
        raise NotARecording(f"{file}: no column holds a signal ({reasons or 'none is left'}). Choose with --channels.")
    headings = [(plain_name(layout.names[column]), layout.units[column]) for column in channels]
    if layout.has_header and len(set(headings)) < len(headings):
        twice = next(column for column, heading in zip(channels, headings, strict=True) if headings.count(heading) > 1)
        raise MoteletError(f"{file}: {column_title(layout, twice)} occurs twice. Name the columns with --columns.")
    return channels


def _is_slower(cells: pl.Series, sample: list[str]) -> bool:
    """Whether a column is often empty for a few rows, as when its sensor is slower than another in the file."""
    often = cells.null_count() > 0.3 * len(cells) and cells.is_null().rle_id()[-1] > max(20, len(cells) / 50)
    return often and all(is_number(cell) or cell.lower() in MISSING for cell in sample)


def _filled_in(cells: pl.Series) -> pl.Series:
    runs = cells.is_null().rle().struct.unnest()
    lengths, empty = runs["len"].to_numpy(), runs["value"].to_numpy()
    outage = np.repeat(empty & (lengths > timing.GAP_STEPS * (np.median(lengths[empty]) + 1)), lengths)
    return cells.interpolate().set(pl.Series(outage), None)


def _good_rows(
    file: str, frame: pl.DataFrame, layout: Layout, channels: list[int], times: np.ndarray | None, left_out: list[str]
) -> np.ndarray:
    """Marks the rows that are whole samples, and says in `left_out` what is wrong with the others."""
    faults = {"more cells than there are columns": frame[OVERFULL].to_numpy()}
    for column in channels:
        readable = (frame[str(column)].abs() < LARGEST_VALUE).fill_null(False)
        if not readable.all():
            faults[f"no number in {column_title(layout, column)}"] = ~readable.to_numpy()
    if times is not None:
        faults["no readable time"] = ~np.isfinite(times)
    good = ~frame[BLANK].to_numpy()
    filled = np.count_nonzero(good)
    found = []
    for reason, faulty in faults.items():
        if len(rows := np.flatnonzero(faulty & good)):
            lines = rows + layout.first_line + 1
            found.append((len(rows), lines[0], reason))
            left_out.append(_rows_left_out(lines, reason))
            good[rows] = False
    if not filled:
        raise NotARecording(f"{file}: has no rows under its header.")
    # One outage may be long, but faults all through a file mean that it is being misread.
    faulty = ~good & ~frame[BLANK].to_numpy()
    faulty_runs = np.count_nonzero(faulty[1:] > faulty[:-1])
    usable = np.count_nonzero(good) / filled
    if usable < 0.1 or (usable < 0.8 and faulty_runs > max(3, filled / 100)):
        _, line, reason = max(found)
        raise MoteletError(
            f"{file}, line {line}: {reason}; {filled - np.count_nonzero(good):,} of {filled:,} rows are unusable. "
            "Mend them, or choose other columns with --channels."
        )
    return good


def _rows_left_out(lines: np.ndarray, reason: str) -> str:
    more = f" and {len(lines) - 8:,} more" if len(lines) > 8 else ""
    return f"{counted(len(lines), 'row')} (line{'s' * (len(lines) > 1)} {listed(lines[:8])}{more}): {reason}"


def _unquoted(cell: str) -> str:
    """Quotes still enclose a cell after a space, or where a stray one made the reader ignore them."""
    enclosed = re.fullmatch(r'"((?:[^"]|"")*)"?', cell)
    return enclosed[1].replace('""', '"') if enclosed else cell


def _tags(cells: pl.Series) -> Tags:
    runs = cells.rle().struct.unnest()
    per_run = Tags.of(runs["value"].cast(pl.String).to_list())
    per_run = per_run.renamed(tidy_tag(_unquoted(str(value).strip(PADDING))) for value in per_run.values)
    if len(per_run.codes) == 1:
        return Tags.constant(per_run.at(0), len(cells))
    return Tags(per_run.values, np.repeat(per_run.codes, runs["len"].to_numpy()))


def _keep(recording: Recording, rows: np.ndarray | slice) -> None:
    recording.samples = recording.samples[rows]
    recording.labels, recording.wearers = recording.labels[rows], recording.wearers[rows]


def _split_by_time(
    recording: Recording, breaks: np.ndarray, times: np.ndarray, good: np.ndarray, first_line: int
) -> None:
    timeline = timing.build_timeline(times, breaks)
    if len(timeline.times) < len(times):
        repeated = np.delete(np.flatnonzero(good), timeline.rows) + first_line
        if 4 * len(repeated) > len(times):
            raise MoteletError(
                f"{recording.file}, line {repeated[0]}: {len(repeated):,} rows repeat an earlier row's time. "
                "If they are evenly spaced samples, give --time-column none and --rate."
            )
        recording.left_out.append(_rows_left_out(repeated, "the same time as an earlier row"))
    _keep(recording, timeline.rows)
    recording.times = timeline.times if timeline.rate_hz else None
    recording.rate_hz, recording.starts, recording.gaps = timeline.rate_hz, timeline.starts, timeline.gaps
    recording.notes += timeline.notes if timeline.rate_hz else ["its times stand still, so they give no rate"]
    # Dropouts leave pieces of any length; a logger that waits for each gesture leaves pieces that are alike.
    lengths = np.diff(recording.starts, append=recording.rows)
    recording.takes = not timeline.gaps or np.mean(np.abs(lengths / np.median(lengths) - 1) < 0.3) > 0.7


def _split_by_lines(recording: Recording, breaks: np.ndarray, lines: np.ndarray, blank: np.ndarray) -> None:
    """Without times, blank lines may part takes, and a run of unusable rows is a gap."""
    if blank.any():
        firsts = np.searchsorted(lines, timing.takes_between_blanks(blank))
        breaks[firsts[(firsts > 0) & (firsts < len(lines))] - 1] = True
        lines = np.cumsum(~blank)[lines]
    gaps = (np.diff(lines) > timing.GAP_STEPS) & ~breaks
    recording.gaps, recording.takes = int(gaps.sum()), True
    recording.starts = np.flatnonzero(np.append(True, breaks | gaps))
