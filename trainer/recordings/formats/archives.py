"""The text formats of the UCR and UEA archives, in which each line is a whole series: .tsv, .ts and ARFF."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings.formats.cases import from_cases
from trainer.recordings.limits import MAX_COLUMNS, MAX_WINDOW, check_limit
from trainer.recordings.recording import Recording
from trainer.recordings.tables.layout import PADDING, find_separator, first_lines, is_number, split_cells


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip(PADDING + ",") and not line.lstrip().startswith(("#", "%", "```")):
            yield number, line.strip()


def _series(file: str, line: int, channels: list[list[str]]) -> np.ndarray:
    """(time, channels); a channel that is shorter than another ends in NaN."""
    check_limit(f"{file}, line {line}", len(channels), MAX_COLUMNS, "channels", "Is the file damaged?")
    check_limit(f"{file}, line {line}", max(map(len, channels)), MAX_WINDOW, "samples in a series", "Save it as CSV.")
    series = np.full((max(map(len, channels)), len(channels)), np.nan)
    for index, cells in enumerate(channels):
        try:
            series[: len(cells), index] = ["nan" if cell.strip() in ("?", "", "NA") else cell for cell in cells]
        except ValueError as error:
            raise MoteletError(f"{file}, line {line}: a value is not a number ({str(error)[:80]}).") from None
    return series


def looks_like_ucr(file: str, text: str) -> bool:
    """Whether each line is a class and then a series, rather than one sample of several channels."""
    lines = [line for _, line in _lines("\n".join(first_lines(text)))]
    separator = find_separator(lines)
    rows = [split_cells(line[:1000], separator) for line in lines[-40:]]
    if len(rows) < 1 or ((named := re.search(r"_(TRAIN|TEST)\b", PurePath(file).name)) is None and len(rows[-1]) <= 24):
        return False
    width = Counter(map(len, rows)).most_common(1)[0][0]
    heads = [split_cells(line[:1000], separator) for line in lines[:10]]
    if any(2 * len(row) > width and sum(map(is_number, row)) < 2 for row in heads):
        return False  # a header
    return bool(named) or (2 * len({row[0] for row in rows if row}) <= len(rows) and _runs_along_rows(rows))


def _runs_along_rows(rows: list[list[str]]) -> bool:
    """In a table of samples, a value is much nearer to the one below it than to the one beside it."""
    cells = [[cell.replace(",", ".") for cell in row[1:24]] for row in rows if len(row) > 24]
    values = np.array(
        [row for row in cells if all(re.fullmatch(r"-?\d{1,9}\.?\d*(e-\d+)?", cell, re.I) for cell in row)], float
    )
    return len(values) < 2 or np.abs(np.diff(values, axis=1)).mean() < 1.3 * np.abs(np.diff(values, axis=0)).mean()


def read_ucr(file: str, text: str) -> Recording:
    separator = find_separator(first_lines(text))
    cases: list[np.ndarray] = []
    labels, numbers = [], []
    for number, line in _lines(text):
        label, *cells = split_cells(line, separator) or [""]
        if not cases and not any(map(is_number, cells)):
            continue  # a title
        cases.append(_series(file, number, [[cell.replace(",", ".").replace("\u2212", "-") for cell in cells]]))
        labels.append(label)
        numbers.append(number)
    if len(cases) > 2 and len({len(case) for case in cases[:-1]}) == 1 and len(cases[-1]) < len(cases[0]):
        raise MoteletError(
            f"{file}, line {numbers[-1]}: has {len(cases[-1])} values, and every other line {len(cases[0])}. "
            "The file is cut short; copy it again."
        )
    return from_cases(file, cases, labels, numbers)


def _header_and_data(file: str, text: str) -> tuple[list[str], list[tuple[int, str]]]:
    lines = list(_lines(text))
    for index, (_, line) in enumerate(lines):
        if line.lower() == "@data":
            return [line for _, line in lines[:index]], lines[index + 1 :]
    raise MoteletError(f"{file}: has no @data line, so it is cut short or in another format.")


def read_ts(file: str, text: str) -> Recording:
    header, data = _header_and_data(file, text)
    settings = {parts[0].lower(): parts[1:] for parts in map(str.split, header)}

    def setting(name: str) -> str:
        return "".join(settings.get(name, [])[:1]).lower()

    if setting("@timestamps") == "true" or setting("@targetlabel") == "true":
        raise MoteletError(f"{file}: .ts files with time stamps or regression targets are not read. Save it as CSV.")
    classes = {name.casefold() for name in settings.get("@classlabel", [])[1:]}
    cases, labels = [], []
    for number, line in data:
        channels = line.split(":")
        label = channels.pop().strip() if setting("@classlabel") != "false" else None
        if not channels or (label is not None and classes and label.casefold() not in classes):
            raise MoteletError(
                f"{file}, line {number}: does not end in a class that @classLabel lists. Is it cut short?"
            )
        cases.append(_series(file, number, [channel.split(",") for channel in channels]))
        labels.append(label)
        if setting("@equallength") == "true" and len(cases[-1]) != len(cases[0]):
            raise MoteletError(
                f"{file}, line {number}: has {len(cases[-1])} samples and the first series {len(cases[0])}, "
                "though @equalLength is true."
            )
    return from_cases(file, cases, labels, [number for number, _ in data], setting("@equallength") == "false")


def read_arff(file: str, text: str) -> Recording:
    """Reads both of the archives' forms: an attribute a sample, or a relational attribute with a line a channel."""
    header, data = _header_and_data(file, text)
    attributes = [line for line in header if line.lower().startswith("@attribute")]
    relational = any(line.lower().endswith("relational") for line in attributes)
    labelled = bool(attributes) and (
        attributes[-1].endswith("}") or bool(re.search("class|target", attributes[-1], re.I))
    )
    length = len(attributes) - labelled - relational
    cases, labels = [], []
    for number, line in data:
        if relational:
            inner, _, rest = line[1:].partition(line[0])
            channels, label = [channel.split(",") for channel in inner.split("\\n")], rest.strip(", '\"")
        else:
            cells = line.split(",", length if labelled else -1)
            channels, label = [cells[: len(cells) - labelled]], cells[-1].strip(" '\"")
        if any(len(channel) != length for channel in channels) or (labelled and not label):
            raise MoteletError(
                f"{file}, line {number}: does not hold the {length} values{' and the class' * labelled} that the "
                "header declares. Is the file cut short?"
            )
        cases.append(_series(file, number, channels))
        labels.append(label if labelled else None)
    return from_cases(file, cases, labels, [number for number, _ in data])
