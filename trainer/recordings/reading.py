"""Reads whatever the user points at."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any

from edge_runtime.errors import MoteletError
from trainer.recordings import limits, path_labels
from trainer.recordings.formats import archives
from trainer.recordings.formats.arrays import read_npz
from trainer.recordings.formats.edge_impulse import read_edge_impulse
from trainer.recordings.joining import join_sensors
from trainer.recordings.names import pick_channels, sensor_and_axis
from trainer.recordings.options import ReadOptions
from trainer.recordings.recording import NotARecording, Recording, Tag, listed, tag_key
from trainer.recordings.sources import Source, find_sources
from trainer.recordings.spans import Span, apply_spans, looks_like_spans, read_spans
from trainer.recordings.tables.table import read_table
from trainer.recordings.units import known_unit

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def read_recordings(paths: Paths, **options: Any) -> list[Recording]:
    """Reads files, folders and zip archives of recordings. `options` are the fields of `ReadOptions`.

    Raises MoteletError, naming the file and the cause, for anything that cannot be read without guessing.
    """
    chosen = ReadOptions(**options)
    given = [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
    if not given:
        raise MoteletError("No recordings were given.")
    recordings, spans, passed_over = _read_all(given, chosen)
    for recording in recordings:
        _apply_rate(recording, chosen.rate)
    recordings = join_sensors(recordings, chosen.channels)
    for recording in recordings:
        _apply_channels(recording, chosen.channels)
        _apply_units(recording, chosen.units)
    if chosen.pattern:
        path_labels.apply_pattern(recordings, chosen.pattern)
    if spans:
        apply_spans(recordings, spans)
    path_labels.wearers_from_paths(recordings)
    if not any(each.labels.values or each.label_problem or each.kind != "stream" for each in recordings):
        path_labels.labels_from_paths(recordings)
    for attribute in ("labels", "wearers"):
        _unify(recordings, attribute)
    recordings[0].left_out += passed_over
    return recordings


def _read_all(paths: Sequence[Path], options: ReadOptions) -> tuple[list[Recording], list[Span], list[str]]:
    """The recordings, the labelled spans, and the files passed over."""
    recordings: list[Recording] = []
    spans: list[Span] = []
    named_spans = Path(options.labels) if options.labels else None
    if named_spans:
        spans = read_spans(str(named_spans), Source(named_spans).text(limits.MAX_SPAN_BYTES), options)
    with ExitStack() as open_archives:
        sources, passed_over = find_sources(paths, open_archives)
        for source in sources:
            if named_spans and source.path.samefile(named_spans):
                continue
            try:
                found = _read(source, options)
            except NotARecording as error:
                # Notes and settings lie beside recordings, but a CSV file with no samples is a recording gone wrong.
                if source.named or source.suffix not in (".txt", ".json", ".log", ".dat") or len(sources) == 1:
                    raise
                passed_over.append(f"file {error}")
                continue
            if isinstance(found, Recording):
                recordings.append(found)
            elif named_spans:
                passed_over.append(f"file {source.name}: spans other than those of --labels")
            else:
                spans += found
    if not recordings:
        cause = "only labelled time spans. Give the recordings too" if spans else "no file of samples"
        raise MoteletError(f"{listed(paths)}: holds {cause}.")
    return recordings, spans, passed_over


def _read(source: Source, options: ReadOptions) -> Recording | list[Span]:
    file = source.name
    if source.suffix == ".npz":
        return read_npz(source)
    if source.suffix == ".json":
        return read_edge_impulse(file, source.text(limits.MAX_JSON_BYTES))
    if source.suffix in (".ts", ".arff"):
        read = archives.read_ts if source.suffix == ".ts" else archives.read_arff
        return read(file, source.text(limits.MAX_DOCUMENT_BYTES))
    blocks = source.blocks()
    head = next(blocks)
    if not options.columns and archives.looks_like_ucr(file, head):
        return archives.read_ucr(file, source.text(limits.MAX_DOCUMENT_BYTES))

    if looks_like_spans(head):
        return read_spans(file, source.text(limits.MAX_SPAN_BYTES), options)
    return read_table(file, head, blocks, options)


def _apply_rate(recording: Recording, rate: float | None) -> None:
    if recording.rate_hz is None:
        recording.rate_hz = rate
    elif rate and abs(recording.rate_hz / rate - 1) > 0.02:
        recording.notes.append(f"the file's own rate of {recording.rate_hz:g} Hz is used, not --rate {rate:g}")


def _apply_channels(recording: Recording, wanted: Sequence[str]) -> None:
    if not wanted:
        return
    names, units = recording.channels, recording.units
    numbered = names if any(names) else tuple(str(index + 1) for index in range(len(names)))
    keep = []
    for name in wanted:
        found = pick_channels(name, numbered, units)
        if not found:
            raise MoteletError(f"{recording.file}: --channels names {name!r}, but it has {listed(numbered, 20)}.")
        keep += found
    keep = list(dict.fromkeys(keep))
    recording.left_out += [
        f"column {name!r}: not among --channels" for index, name in enumerate(numbered) if index not in keep
    ]
    recording.samples = recording.samples[:, keep]
    for attribute in ("channels", "units", "unit_scales"):
        if values := getattr(recording, attribute):
            setattr(recording, attribute, tuple(values[index] for index in keep))


def _apply_units(recording: Recording, given: Sequence[str]) -> None:
    """Gives units to channels that name none: "g" to every accelerometer axis, "flex=mV" to a channel or a sensor."""
    units = list(recording.units)
    for item in given:
        target, _, text = item.rpartition("=")
        unit = known_unit(text)
        if unit is None:
            raise MoteletError(f"--units: {text!r} is not known. Use g, mg, m/s2, rad/s, deg/s, uT, gauss or counts.")
        sensor, axis = sensor_and_axis(target) if target else (sensor_and_axis("x", unit)[0], "")
        for index, name in enumerate(recording.channels):
            own = sensor_and_axis(name)
            fits = own[0].endswith(sensor) and axis in ("", own[1])
            if not units[index] and (fits or (not target and (unit == "counts" or not own[0]))):
                units[index] = unit
    recording.units = tuple(units)


def _unify(recordings: Sequence[Recording], attribute: str) -> None:
    """Gives each label (or wearer) its commonest spelling everywhere, and makes them integers if they all are."""
    spellings: dict[str, Counter[Tag]] = defaultdict(Counter)
    for recording in recordings:
        for value, rows in getattr(recording, attribute).counts().items():
            spellings[tag_key(value)][value] += rows
    best: dict[str, Tag] = {key: found.most_common(1)[0][0] for key, found in spellings.items()}
    typed = any(recording.file.lower().endswith(".npz") for recording in recordings)  # text in an array stays text
    if not typed and all(re.fullmatch(r"-?[0-9]{1,18}", key) for key in best):
        best = {key: int(key) for key in best}
    elif len(set(map(type, best.values()))) > 1:
        best = {key: str(value) for key, value in best.items()}
    for recording in recordings:
        tags = getattr(recording, attribute)
        for value in tags.values:
            if "\ufffd" in str(value) and tag_key(value) in best:
                raise MoteletError(f"{recording.file}: {value!r} has bytes that are not text. Save the file as UTF-8.")
        setattr(recording, attribute, tags.renamed(best.get(tag_key(value)) for value in tags.values))
    for key, found in spellings.items():
        if len(found) > 1 and isinstance(best[key], str):
            recordings[0].notes.append(f"the {attribute} {listed(map(repr, found))} are taken as one, {best[key]!r}")
