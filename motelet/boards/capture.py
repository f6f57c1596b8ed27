"""Finds the samples among all that a board prints.

A line's shape is the text between its numbers. The commonest shape is the samples', so boot messages, cut rows and
joined rows fall away whatever the board's format is.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings.names import sensor_and_axis
from trainer.recordings.options import ReadOptions
from trainer.recordings.tables.columns import assign_roles, climbs
from trainer.recordings.tables.layout import find_layout
from trainer.recordings.units import known_unit, split_unit

LEAST_ROWS = 3
_LONGEST_LINE = 2000
_SAMPLE_ROWS = 100
_NUMBER = re.compile(r"(?<![\w.^])([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?![\d.])", re.ASCII)
_ESCAPES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|\x1b\].*?(?:\x07|\x1b\\)")  # colours; CircuitPython's status bar
_NAME = re.compile(r"([A-Za-z][\w()/^]*)[:=]$")
_SEPARATOR = re.compile(r"[,;|\t]")

Shape = tuple[str, ...]


@dataclass
class Rows:
    cells: list[str] = field(default_factory=list)  # each row's numbers, as printed, parted by commas
    arrivals: array = field(default_factory=lambda: array("d"))  # seconds

    def __len__(self) -> int:
        return len(self.cells)


@dataclass(frozen=True)
class Columns:
    shape: Shape
    names: tuple[str, ...]
    named: bool  # by the board or the user
    timed: bool  # one of them is the board's clock


@lru_cache(maxsize=256)
def _is_prose(text: str) -> bool:
    """Text between numbers may be separators, a name before : or =, a unit or a cell of its own."""
    if text.endswith((":", "=")) or text.startswith(",") or text.endswith(","):
        return False
    return sum(map(str.isalpha, text)) > 1 and not known_unit(text)


def _default_names(count: int) -> list[str]:
    if count % 3:
        return [f"value_{index + 1}" for index in range(count)]
    return [f"{axis}{sensor + 1 if sensor else ''}" for sensor in range(count // 3) for axis in "xyz"]


class Capture:
    """`names` are the user's, for every number in a row."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self.names = tuple(names)
        self.lines = 0
        self.last_message = ""
        self._rows: defaultdict[Shape, Rows] = defaultdict(Rows)
        self._shape: Shape = ()
        self._headings: Counter[str] = Counter()
        self._rest = b""

    @property
    def rows(self) -> Rows:
        """Those of the commonest shape, once there are enough to tell."""
        rows = self._rows[self._shape]
        return rows if len(rows) >= LEAST_ROWS else Rows()

    @property
    def skipped(self) -> int:
        """Lines that were neither samples nor free of numbers, as a header is."""
        return self.lines - len(self.rows) - self._headings.total()

    @property
    def garbled(self) -> bool:
        """Whether the last that arrived was not text, as happens at the wrong baud rate."""
        text = self._rest.decode(errors="replace") + self.last_message
        return 4 * sum(char == "\ufffd" or not char.isprintable() for char in text) > len(text)

    def feed(self, data: bytes, now: float) -> None:
        """A line counts once its end has come."""
        *lines, rest = re.split(rb"[\r\n]", self._rest + data)
        self._rest = rest[: _LONGEST_LINE + 1]
        for line in lines:
            if text := _ESCAPES.sub("", line.decode(errors="replace")).strip():
                self._take(text, now)

    def _take(self, line: str, now: float) -> None:
        self.lines += 1
        parts = _NUMBER.split(line)
        shape = tuple("".join(part.split()) for part in parts[::2])
        if len(parts) == 1 or len(line) >= _LONGEST_LINE or any(map(_is_prose, shape)):
            self.last_message = line
            self._headings.update([line] if len(parts) == 1 else [])
        elif self.lines > 1:  # the port may have opened in the middle of the first line's first number
            rows = self._rows[shape]
            rows.cells.append(",".join(parts[1::2]))
            rows.arrivals.append(now)
            if len(rows) > len(self._rows[self._shape]):
                self._shape = shape

    def columns(self) -> Columns:
        sample = self.rows.cells[:_SAMPLE_ROWS]
        width = len(self._shape) - 1
        if self.names and len(self.names) != width:
            raise MoteletError(f"--columns gives {len(self.names)} names, but the board's rows hold {width} numbers.")
        if names := self.names or self._header(width) or self._names_in_rows():
            layout = find_layout("the board", "\n".join([",".join(names), *sample]))
            return Columns(self._shape, names, True, assign_roles("the board", layout, ReadOptions()).time is not None)
        first = np.array([float(row.partition(",")[0]) for row in sample])
        if width == 1 or not climbs(first):
            return Columns(self._shape, tuple(_default_names(width)), False, False)
        timed = bool(np.median(np.diff(first)) != 1)
        return Columns(self._shape, ("time" if timed else "sample", *_default_names(width - 1)), False, timed)

    def _header(self, width: int) -> tuple[str, ...]:
        """The commonest line of words that could name the columns; of equals, the latest."""
        for line in sorted(self._headings, key=self._headings.__getitem__)[::-1]:
            parted = _SEPARATOR.search(line)
            cells = line.lstrip("# ").rstrip(",;")
            names = tuple(name.strip(' "') for name in (_SEPARATOR.split(cells) if parted else cells.split()))
            if len(names) == width and all(name and name.isprintable() and "\ufffd" not in name for name in names):
                plain = [split_unit(name)[0] for name in names]
                if any(sensor_and_axis(name)[1] for name in plain) or (parted and " " not in cells):
                    return names
        return ()

    def _names_in_rows(self) -> tuple[str, ...]:
        """From rows such as "ax:1 ay:2 az:3"."""
        names = tuple(found[1] for text in self._shape[:-1] if (found := _NAME.search(text)))
        return names if len(set(names)) == len(self._shape) - 1 else ()
