"""Labels and wearers from the names of files and folders."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from edge_runtime.errors import MoteletError
from trainer.recordings.columns import WEARERS
from trainer.recordings.names import SENSOR_IN_NAME
from trainer.recordings.recording import Recording, Tags, listed, tag_key, tidy_tag
from trainer.recordings.sources import SUFFIXES

_WEARER = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(WEARERS)}|sub|p|s|u)[ _-]?\d+(?![a-z0-9])", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"(raw|sensor|imu|my)?[ _-]?(data(set)?|log|rec(ording)?|sample|take|trial|session|exp|export|file|capture|output"
    r"|train(ing)?|test(ing)?|val(idation)?|day|part|imu|raw)?s?",
    re.IGNORECASE,
)
_EXTENSIONS = re.compile(rf"({'|'.join(map(re.escape, (*SUFFIXES, '.zip')))})?(\.gz)?$", re.IGNORECASE)


def path_parts(file: str) -> list[str]:
    """The folders and the name of a file, without extensions."""
    return [_EXTENSIONS.sub("", part, count=1) for part in Path(os.path.normpath(Path(file).absolute())).parts]


def _label_in(name: str) -> str | None:
    """ "walk" from "walk.3f2a", "walk_02", "walk (1)", "user3_walk_acc" or "walk-2024-01-31_10-15-00"."""
    name = _WEARER.sub("", SENSOR_IN_NAME.sub("", name.split(".")[0]))
    name = re.sub(r"\d{4}-?\d\d-?\d\d.*", "", name)
    name = re.sub(r"([ _-]+(take|trial|rep|sample|part))?[\d ()_-]*$", "", name[:255]).strip(" _-")
    name = re.sub(r"^\d+[ _-]+", "", name)
    return None if _SAYS_NOTHING.fullmatch(name) else name


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """{label} and {wearer} capture, * is any text within one name, and / parts folders."""
    pieces = re.split(r"(\{\w*\}|\*+)", _EXTENSIONS.sub("", pattern.replace("\\", "/"), count=1))
    fields = [piece for piece in pieces[1::2] if piece[0] == "{"]
    if not fields or len(set(fields)) < len(fields) or not set(fields) <= {"{label}", "{wearer}"} or len(pieces) > 17:
        raise MoteletError(
            f"--pattern {pattern!r} needs {{label}}, {{wearer}} or both, once each, and at most six *, "
            "as in '{wearer}-{label}-*'."
        )
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [f"(?P<{piece[1:-1]}>[^/]+?)" if piece[0] == "{" else "[^/]*?" for piece in pieces[1::2]]
    return re.compile(f"(?:^|/){''.join(pieces)}$", re.IGNORECASE)


def apply_pattern(recordings: Sequence[Recording], pattern: str) -> None:
    expression = compile_pattern(pattern)
    for recording in recordings:
        found = expression.search("/".join(path_parts(recording.file)))
        if not found:
            raise MoteletError(f"{recording.file}: the end of this path does not fit --pattern {pattern!r}.")
        if "label" in found.groupdict():
            recording.labels = Tags.constant(tidy_tag(found["label"]), recording.rows)
            recording.label_problem = None
        if "wearer" in found.groupdict():
            recording.wearers = Tags.constant(tidy_tag(found["wearer"]), recording.rows)


def wearers_from_paths(recordings: Sequence[Recording]) -> None:
    """Takes names such as user03 or S7 for wearers, if every file or one of its two nearest folders has one."""
    found = [_WEARER.findall("/".join(path_parts(recording.file)[-3:])) for recording in recordings]
    if all(found) and len({names[-1] for names in found}) > 1 and not any(each.wearers.values for each in recordings):
        for recording, names in zip(recordings, found, strict=True):
            recording.wearers = Tags.constant(names[-1], recording.rows)


def labels_from_paths(recordings: Sequence[Recording]) -> None:
    """Labels each recording by its name or its folder, whichever the whole set shows to be the label."""
    paths = [["", "", *path_parts(recording.file)] for recording in recordings]
    names = [_label_in(path[-1]) for path in paths]
    folders = [
        _label_in(path[-2]) or (None if name else _label_in(path[-3])) for path, name in zip(paths, names, strict=True)
    ]
    if len({path[-2] for path in paths}) > 1 and all(path[-2].isdecimal() for path in paths) and not any(names):
        folders = [path[-2] for path in paths]
    folders_of: dict[str, set[str]] = defaultdict(set)
    for name, folder in zip(names, folders, strict=True):
        if name and folder:
            folders_of[tag_key(name)].add(tag_key(folder))
    several_folders = len({tag_key(folder) for folder in folders if folder}) > 1
    # Edge Impulse's label.id names are labels wherever they lie.
    by_name = all(names) and (not several_folders or not all(folders) or all("." in path[-1] for path in paths))
    problem = None
    if not by_name and len(folders_of) > 1 and any(len(found) > 1 for found in folders_of.values()):
        problem = (
            f"either the folders ({listed(sorted(set(filter(None, folders))), 3)}) or the files' names "
            f"({listed(sorted(folders_of), 3)}) could be the labels. Say which, with --pattern '{{label}}/*' or "
            "--pattern '{wearer}/{label}'."
        )
    for recording, name, folder in zip(recordings, names, folders, strict=True):
        use_folder = not by_name and (several_folders or not any(names))
        label = folder if use_folder and folder else name
        if problem or not label:
            recording.label_problem = f"{recording.file}: " + (
                problem
                or "has no label column, and its name gives no label. Use --label-column, --pattern or --labels."
            )
        else:
            recording.labels = Tags.constant(tidy_tag(label), recording.rows)
            recording.notes.append(f"the label is from the {'folder' if label == folder else 'file'}'s name")
