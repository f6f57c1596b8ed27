"""Works out from a table's first lines how it is written: separator, numbers, header and what lies above it."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_high

from trainer.recordings import limits
from trainer.recordings.limits import check_limit
from trainer.recordings.recording import NotARecording
from trainer.recordings.units import known_unit, split_unit, unit_named

_NUMBER = re.compile(
    r"[-+\u2212]?(?:\d+(?:[.,]\d*)?|[.,]\d+|\d{1,3}(?:[., '\u00a0\u202f]\d{3})+(?:[.,]\d+)?)(?:[eE][-+]?\d+)?"
)
_NAMED_VALUE = re.compile(r"([A-Za-z][\w ()/^]*?) *[:=] *(\S+)")  # "ax:0.5", as Arduino's serial plotter takes it
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ".,"}
PADDING = " \t;\u00a0\0"  # around a cell; some loggers end each row with a semicolon
MISSING = {"nan", "na", "n/a", "null", "none", "inf", "-inf", "ovf", "?", "-"}
_SAMPLE_ROWS = 200
_MOST_BREAKS = 4  # in one cell


@dataclass(frozen=True)
class Layout:
    separator: str  # " " stands for any run of spaces and tabs
    decimal_comma: bool
    names: tuple[str, ...]  # "" where a column has none
    units: tuple[str, ...]
    first_line: int  # of the data, from 0
    above: str  # the text above the header
    sample: list[list[str]]  # the first rows of data
    named_values: bool = False

    @property
    def has_header(self) -> bool:
        return any(self.names)

    def cells(self, column: int) -> list[str]:
        """The sample's filled cells in a column."""
        return [row[column] for row in self.sample if column < len(row) and row[column]]

    def odd_cell(self, column: int) -> str:
        """A cell of a column to quote in a message: one that is no number, if there is one."""
        return repr(min(self.cells(column), key=is_number, default="")[:40])


def is_number(cell: str) -> bool:
    return len(cell) < 64 and _NUMBER.fullmatch(cell) is not None


def split_cells(line: str, separator: str) -> list[str]:
    line = line.replace("\t", " ").strip() if separator == " " else line
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a cell of absurd length
        return []
    return [cell.strip(PADDING) for cell in cells]


def _values(cells: list[str]) -> list[str]:
    return [named[2] if (named := _NAMED_VALUE.fullmatch(cell[:200])) else cell for cell in cells]


def _numbers_in(cells: list[str]) -> int:
    return sum(map(is_number, cells[:64]))


def _filled_width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def first_lines(text: str) -> list[str]:
    """A row that quoted line breaks spread over several lines is put on the last, so lines keep their numbers."""
    most = limits.MAX_LINES_ABOVE_DATA + _SAMPLE_ROWS
    lines = text.split("\n", most)[:most]
    unpaired = [index for index, line in enumerate(lines) if line.count('"') % 2]
    for first, last in zip(unpaired[::2], unpaired[1::2], strict=False):
        if last - first <= _MOST_BREAKS:
            lines[first : last + 1] = [""] * (last - first) + [" ".join(lines[first : last + 1])]
    return lines


def find_separator(lines: list[str]) -> str:
    """The separator that finds the most numbers in the last of these lines, which lie below any preamble."""
    probe = [line[:2000] for line in lines if line.strip(PADDING + ",")][-15:]

    def score(separator: str) -> tuple[bool, bool, int, int]:
        rows = [_values(split_cells(line, separator)) for line in probe] or [[]]
        numbers, width = median_high(map(_numbers_in, rows)), median_high(min(len(row), 64) for row in rows)
        all_numbers = numbers == width > 1 and not (
            separator == " " and "\t" in "".join(probe)
        )  # tabs keep empty cells
        return all_numbers, numbers > 0 and width > 1 and separator != " ", numbers, numbers - width

    return max(",\t;| ", key=score)


def find_layout(file: str, text: str) -> Layout:
    lines = first_lines(text)
    separator = find_separator(lines)
    last = [split_cells(line, separator) for line in [line for line in lines if line.strip(PADDING + ",")][-15:]] or [
        []
    ]
    check_limit(file, median_high(map(len, last)), limits.MAX_COLUMNS, "columns", "Each row should be one sample.")
    named_values = median_high(_numbers_in(_values(row)) - _numbers_in(row) for row in last) > 1
    read = _values if named_values else list
    numbers = median_high(_numbers_in(read(row)) for row in last)
    if not numbers:
        raise NotARecording(
            f"{file}: found no rows of numbers. Expected one sample a row, in columns parted by commas, semicolons, "
            f"tabs or spaces, under at most {limits.MAX_LINES_ABOVE_DATA:,} lines of heading."
        )

    rows: list[list[str]] = []
    run: list[int] = []  # the data begins with three rows in a row that look like the last ones
    width = median_high(map(len, last))
    for index, line in enumerate(lines):
        rows.append(split_cells(line, separator))
        if len(run) < 3 and any(rows[-1]):
            alike = 2 * _numbers_in(read(rows[-1])) > numbers - 1 and 2 * len(rows[-1]) > width
            run = [*run, index] if alike and _numbers_in(read(rows[-1])) else []
        if len(run) == 3 and index > run[0] + _SAMPLE_ROWS:
            break
    if not run:
        run = [next(index for index, row in enumerate(rows) if _numbers_in(read(row)) >= numbers)]
    data = [row for row in rows[run[0] :] if any(row)]
    width = Counter(map(_filled_width, data)).most_common(1)[0][0]
    names, units, top, first_line = _header(rows, run[0], width)
    if named_values and not any(names):
        typical = next(row for row in data if _filled_width(row) == width)[:width]
        headings = [named[1] if (named := _NAMED_VALUE.fullmatch(cell[:200])) else "" for cell in typical]
        names, units = map(list, zip(*map(split_unit, headings), strict=True))
    sample = [read(row) for row in data if _filled_width(row) <= len(names)]
    decimal_comma = _has_decimal_commas([cell for row in sample for cell in row[:64]])
    above = "\n".join(lines[:top])
    return Layout(separator, decimal_comma, tuple(names), tuple(units), first_line, above, sample, named_values)


def _header(rows: list[list[str]], data: int, width: int) -> tuple[list[str], list[str], int, int]:
    """The names and units above row `data`, the header's first line, and the first line after it."""
    if width > 2 and rows[data][:width] in ([*map(str, range(width))], ["", *map(str, range(width - 1))]):
        return [""] * width, [""] * width, data, data + 1  # pandas numbers the columns that have no names

    def is_heading(row: list[str]) -> bool:
        filled = [cell for cell in row if any(map(str.isalnum, cell))]
        wide_enough = _filled_width(row) >= width and 2 * len(filled) > width
        named = [
            cell
            for cell in filled
            if re.search(r"[^\W\d]", cell) and not is_number(cell) and cell.lower() not in MISSING
        ]
        return wide_enough and 2 * len(named) > len(filled) and not _is_units(row)

    line = next((index for index in reversed(range(data)) if is_heading(rows[index])), None)
    if line is None:
        return [""] * width, [""] * width, data, data
    headings = rows[line][: _filled_width(rows[line])]
    headings[0] = headings[0].lstrip("#%/ ")
    top = line
    if line and len(set(headings)) < len(headings) and sum(map(bool, rows[line - 1])) > 1:
        top, group = line - 1, ""  # sensors on one line, over their axes on the next
        for index, over in enumerate((rows[top] + [""] * len(headings))[: len(headings)]):
            group = over or group
            name, unit = split_unit(group)
            headings[index] = f"{name} {headings[index]}".strip() + (f" ({unit})" if unit else "")
    names, units = map(list, zip(*map(split_unit, headings), strict=True))
    below = next((index for index in range(line + 1, data) if any(rows[index])), None)
    if below is not None and _is_units(rows[below]):
        line = below
        for index, cell in enumerate(rows[line][: len(units)]):
            units[index] = unit_named(cell.strip("()[]")) or units[index]
    return names, units, top, line + 1


def _is_units(row: list[str]) -> bool:
    filled = [cell for cell in row if cell not in ("", "-")]
    units = sum(bool(known_unit(cell)) or cell[0] + cell[-1] in ("()", "[]") for cell in filled)
    return 2 * units > len(filled) or (2 * units == len(filled) > 2)


def _has_decimal_commas(cells: list[str]) -> bool:
    """Whether commas are the decimal mark. Cells such as 1,234 could be either, so the others decide."""
    marked = [(max(".,", key=cell.rfind), cell) for cell in cells if ("," in cell or "." in cell) and is_number(cell)]
    votes = Counter(mark for mark, cell in marked if not _GROUPED[mark].fullmatch(cell))
    if votes:
        return votes[","] > votes["."]
    # Only 1,234 and its like: beside 987 that is a thousands mark, and with no such number a decimal one.
    commas = sum(mark == "," for mark, _ in marked)
    hundreds = sum(bool(re.fullmatch(r"-?[1-9]\d\d", cell)) for cell in cells)
    return bool(marked) and (2 * commas > len(marked)) != (20 * hundreds > len(marked))
