"""Labels from a separate file of time spans: a start, an end and a label in each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings.options import ReadOptions
from trainer.recordings.path_labels import path_parts
from trainer.recordings.recording import Recording, Tag, Tags, tag_key, tidy_tag
from trainer.recordings.tables.columns import LABELS, WEARERS, find_named
from trainer.recordings.tables.dates import find_date_format, parse_dates
from trainer.recordings.tables.layout import first_lines, is_number, split_cells
from trainer.recordings.timing import counts_from_1970, epoch_unit
from trainer.recordings.units import SECONDS, split_unit

_COLUMNS = {
    "start": ("(start|begin|from|onset)(time|stamp|timestamp)?", "(t|time)(start|begin)"),
    "end": ("(end|stop|to|finish|offset)(time|stamp|timestamp)?", "(t|time)(end|stop)"),
    "duration": ("duration",),
    "label": LABELS,
    "file": ("file", "recording", "path"),
    "wearer": WEARERS,
}


@dataclass(frozen=True)
class Span:
    file: str  # the file of spans
    line: int
    start_s: float
    end_s: float
    counted_from: str  # "recording" (its own time column), "1970" or "clock" (1970 in local time)
    label: Tag | None
    recording: str  # "" where the file does not say
    wearer: Tag | None


def _header(text: str) -> tuple[int, str, dict[str, int], list[str]] | None:
    """The header's line, separator, columns and units, if it is that of a file of spans."""
    for index, line in enumerate(first_lines(text)[:10]):
        for separator in ",;\t" if re.search("start|begin|from|onset", line[:2000], re.IGNORECASE) else "":
            names, units = zip(*map(split_unit, split_cells(line[:2000], separator) or [""]), strict=True)
            found = {
                role: column for role, forms in _COLUMNS.items() if (column := find_named(names, forms)) is not None
            }
            if {"start", "label"} <= found.keys() and found.keys() & {"end", "duration"}:
                return index, separator, found, list(units)
    return None


def looks_like_spans(text: str) -> bool:
    return _header(text) is not None


def read_spans(file: str, text: str, options: ReadOptions) -> list[Span]:
    """With no header the columns are start, end and label, as Audacity writes them."""
    separator = max("\t;,", key=lambda mark: mark in text[:200])
    top, separator, columns, units = _header(text) or (-1, separator, {"start": 0, "end": 1, "label": 2}, [""] * 3)
    rows = {number: split_cells(line, separator) for number, line in enumerate(text.split("\n"), 1) if number > top + 1}
    rows = {number: cells for number, cells in rows.items() if any(cells) and not cells[0].startswith("#")}
    if not rows:
        raise MoteletError(f"{file}: holds no spans. Expected the columns start, end and label.")

    def cells(role: str) -> list[str]:
        return [row[columns[role]] if columns.get(role, len(row)) < len(row) else "" for row in rows.values()]

    def seconds(role: str) -> tuple[np.ndarray, str]:
        texts, origin = cells(role), "recording"
        if form := find_date_format(texts, options.date_order):
            parsed = parse_dates(texts, options.date_order)
            if parsed and not parsed[1]:
                raise MoteletError(f"{file}: {texts[0]!r} could be day or month first. Give --date-order dmy or mdy.")
            values = parsed[0] / 1e6 - (form.offset_s or 0) if parsed else np.full(len(texts), np.nan)
            origin = "clock" if form.offset_s is None else "1970"
        else:
            plain = [text.replace(",", ".") if is_number(text) else "nan" for text in texts]
            values = np.array(
                [float(text) if re.fullmatch(r"-?[0-9]*\.?[0-9]*([eE][-+]?\d+)?", text) else np.nan for text in plain]
            )

            values = values * SECONDS.get(units[columns[role]], SECONDS[epoch_unit(values[0]) or "s"])
            origin = "1970" if counts_from_1970(values[0]) else origin
        for number, text, value in zip(rows, texts, values, strict=True):
            if not np.isfinite(value):
                raise MoteletError(
                    f"{file}, line {number}: the {role} {text[:40]!r} is neither seconds nor a date and time."
                )
        return values, origin

    starts, origin = seconds("start")
    ends = seconds("end")[0] if "end" in columns else starts + seconds("duration")[0]
    spans = [
        Span(file, number, start, end, origin, tidy_tag(label), recording, tidy_tag(wearer))
        for number, start, end, label, recording, wearer in zip(
            rows, starts, ends, cells("label"), cells("file"), cells("wearer"), strict=True
        )
    ]
    for span in spans:
        if span.end_s < span.start_s:
            raise MoteletError(f"{file}, line {span.line}: the span ends before it starts.")
    return spans


def _owners(span: Span, recordings: Sequence[Recording], paths: list[list[str]]) -> list[int]:
    """The recordings that a span is about: by its file column, its own file's name, its wearer, or its clock time."""
    everyone = range(len(recordings))
    if span.recording:
        tail = [part.casefold() for part in path_parts(span.recording.replace("\\", "/"))]
        tail = tail[-len(PurePath(span.recording.replace("\\", "/")).parts) :]
        return [index for index in everyone if tail in (paths[index][-len(tail) :], paths[index][-len(tail) - 1 : -1])]
    *folder, name = (part.casefold() for part in path_parts(span.file))
    stem = re.sub(r"[ ._-]*(labels?|spans?|annotations?|events?)[ ._-]*", "", name)
    candidates = (
        [index for index in everyone if paths[index][-1] == stem],
        [
            index
            for index in everyone
            if span.wearer and tag_key(span.wearer) in map(tag_key, recordings[index].wearers.values)
        ],
        [index for index in everyone if paths[index][:-1] == folder],
    )
    owners = next(filter(None, candidates), list(everyone))
    if len(owners) > 1 and span.counted_from == "recording":
        raise MoteletError(
            f"{span.file}, line {span.line}: could be about any of {len(owners)} recordings. Add a column 'file' that "
            "names the recording, or give dates and times."
        )
    return owners


def apply_spans(recordings: Sequence[Recording], spans: Sequence[Span]) -> None:
    """Labels the rows from each span's start up to its end. Other rows of those recordings have no label."""
    paths = [[part.casefold() for part in path_parts(each.file)] for each in recordings]
    owners: dict[tuple[object, ...], list[int]] = {}
    own: list[list[Span]] = [[] for _ in recordings]
    for span in spans:
        key = span.file, span.recording, span.wearer
        if key not in owners:
            owners[key] = _owners(span, recordings, paths)
        for index in owners[key]:
            own[index].append(span)
    used = {span for each, found in zip(recordings, own, strict=True) if found for span in _label(each, found)}
    # Spans about recordings that were not given are no fault, but spans that miss their own recording show one.
    missed = list(dict.fromkeys(span for found in own for span in found if span not in used))
    if not used or (len(missed) > len(used) and missed[0].counted_from == "recording"):
        span = (missed or spans)[0]
        raise MoteletError(
            f"{span.file}, line {span.line}: this span, like most, lies in no recording. Check the names of files and "
            "the time zone; times are seconds unless the header names a unit, as in 'start (ms)'."
        )
    if missed:
        recordings[0].left_out.append(
            f"{len(missed):,} of {missed[0].file}'s spans (line {missed[0].line} first): no samples"
        )


def _label(recording: Recording, spans: list[Span]) -> list[Span]:
    times = recording.seconds()
    if times is None or recording.kind != "stream":
        raise MoteletError(f"{recording.file}: has no times for the spans of {spans[0].file}. Give --rate.")
    origins = {"recording": 0.0, "1970": recording.origin_s if counts_from_1970(recording.origin_s) else None}
    origins["clock"] = None if recording.clock is None else float(recording.clock.astype("int64")) / 1e6
    order = np.argsort(times, kind="stable")
    times = times[order]
    labels = Tags.of(span.label for span in spans)
    owner = np.full(recording.rows, -1, np.int32)
    used = []
    for index, span in enumerate(spans):
        origin = origins[span.counted_from]
        if origin is None:
            raise MoteletError(
                f"{span.file}, line {span.line}: gives a date, but the date of {recording.file} is not known. "
                "Give seconds instead, or --date-order if the day and month are in doubt."
            )
        rows = order[slice(*np.searchsorted(times, np.array([span.start_s, span.end_s]) - origin - 1e-6))]
        for other in (spans[earlier] for earlier in np.unique(owner[rows]) if earlier >= 0):
            if tag_key(str(other.label)) != tag_key(str(span.label)):
                raise MoteletError(
                    f"{span.file}, line {span.line}: {span.label!r} overlaps {other.label!r} of line {other.line}. "
                    "A moment can have only one label."
                )
        owner[rows] = index
        used += [span] if len(rows) else []
    recording.labels, recording.label_problem = Tags(labels.values, np.append(labels.codes, np.int32(-1))[owner]), None
    wearers = {span.wearer for span in used}
    if len(wearers) == 1 and not recording.wearers.values:
        recording.wearers = Tags.constant(wearers.pop(), recording.rows)
    recording.notes.append(f"the labels are from the spans in {spans[0].file}")
    return used
