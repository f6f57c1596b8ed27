"""Labels and wearers from the names of files and folders."""

import os
import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from edge_runtime.errors import MoteletError
from trainer.recordings.names import SENSOR_IN_NAME
from trainer.recordings.recording import Recording, Tags, listed, tag_key, tidy_tag
from trainer.recordings.sources import SUFFIXES
from trainer.recordings.tables.columns import WEARERS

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
    """Finds "walk" in "walk.3f2a", "walk_02", "walk (1)", "user3_walk_acc" or "walk-2024-01-31_10-15-00"."""
    name = _WEARER.sub("", SENSOR_IN_NAME.sub("", name.split(".")[0]))
    name = re.sub(r"\d{4}-?\d\d-?\d\d.*|\bwith(out)? g\b", "", name)
    name = re.sub(r"([ _-]+(take|trial|rep|sample|part))?[\d ()_-]*$", "", name[:255]).strip(" _-")
    name = re.sub(r"^\d+[ _-]+", "", name)
    return None if _SAYS_NOTHING.fullmatch(name) else name


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """{label} and {wearer} capture, * is any text within one name, # is a number, and / parts folders."""
    pieces = re.split(r"(\{\w*\}|\*+|#)", _EXTENSIONS.sub("", pattern.replace("\\", "/"), count=1))
    fields = [piece for piece in pieces[1::2] if piece[0] == "{"]
    if not fields or len(set(fields)) < len(fields) or not set(fields) <= {"{label}", "{wearer}"} or len(pieces) > 17:
        raise MoteletError(
            f"--pattern {pattern!r} needs {{label}}, {{wearer}} or both, once each, and at most six *, "
            "as in '{wearer}-{label}-*'."
        )
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [
        f"(?P<{piece[1:-1]}>[^/]+?)" if piece[0] == "{" else r"\d+" if piece == "#" else "[^/]*?"
        for piece in pieces[1::2]
    ]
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


def _find_labels(paths: list[list[str]]) -> tuple[Sequence[str | None], str]:
    """A label for each path and where they are from. Raises MoteletError if two levels could each be the labels."""
    levels = [[_label_in(path[-depth]) for path in paths] for depth in (1, 2, 3)]
    keys = [[tag_key(label or "") for label in level] for level in levels]
    varying = [depth for depth, level in enumerate(levels) if all(level) and len(set(keys[depth])) > 1]
    if all(levels[0]) and all(re.match(r"[^.]+\.(json\.)?[a-z0-9]{6,}(\.|$)", path[-1]) for path in paths):
        return levels[0], "file"  # Edge Impulse's label.id names are labels wherever they lie
    if not varying:
        for depth in (1, 2):  # classes that are numbers
            names = [path[-depth].split(".")[0] for path in paths]
            if all(map(str.isdecimal, names)) and 1 < len(set(names)) <= len(paths) / 2:
                return names, "file" if depth == 1 else "folder"
        nearest = [next(filter(None, labels), None) for labels in zip(*levels, strict=True)]
        return nearest, "file" if any(levels[0]) else "folder"

    chosen = varying[0]
    for outer in varying[1:]:
        pairs = set(zip(keys[chosen], keys[outer], strict=True))
        if len(pairs) > len(set(keys[chosen])):  # the same names occur in several folders
            inner_place = "/*" * chosen
            raise MoteletError(
                f"either the folders ({listed(sorted(set(keys[outer])), 3)}) or the names in them "
                f"({listed(sorted(set(keys[chosen])), 3)}) could be the labels. Say which, with "
                f"--pattern '{{label}}{'/*' * outer}' or --pattern '{{label}}{inner_place}'; {{wearer}} marks wearers."
            )
        if outer == 1 or len(pairs) > len(set(keys[outer])):
            chosen = outer
    if _has_two_factors(set(keys[chosen])):
        raise MoteletError(
            f"names such as {listed(sorted(set(map(str, levels[chosen]))), 3)} seem to hold more than a label. "
            f"Say which part it is, as in --pattern '{{wearer}}-{{label}}-*{'/*' * chosen}'; "
            "in a pattern * is any text and # a number."
        )
    return levels[chosen], "folder" if chosen else "file"


def _has_two_factors(names: set[str]) -> bool:
    """Whether two parts of these names vary independently, as in ann-walk, ann-run, bob-walk and bob-run."""
    parts = list(zip(*(re.split("[-_ ]+", name)[:6] for name in names), strict=False))
    for one, other in combinations(parts, 2):
        sizes, pairs = (len(set(one)), len(set(other))), len(set(zip(one, other, strict=True)))
        if pairs > max(sizes) + (min(sizes) == 2 == max(sizes)) and pairs >= 0.5 * sizes[0] * sizes[1]:
            return True
    return False


def labels_from_paths(recordings: Sequence[Recording]) -> None:
    """Labels each recording by its name or a folder's, whichever the whole set shows to be the label."""
    problem = "has no label column, and its name gives no label. Use --label-column, --pattern or --labels."
    try:
        labels, origin = _find_labels([["", "", *path_parts(recording.file)] for recording in recordings])
    except MoteletError as error:
        labels, problem = [None] * len(recordings), str(error)
    for recording, label in zip(recordings, labels, strict=True):
        if label:
            recording.labels = Tags.constant(tidy_tag(label), recording.rows)
            recording.notes.append(f"the label is from the {origin}'s name")
        else:
            recording.label_problem = f"{recording.file}: {problem}"
