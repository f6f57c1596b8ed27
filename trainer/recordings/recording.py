"""What every reader produces."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from edge_runtime.errors import MoteletError

Tag = str | int | float | bool
LARGEST_VALUE = 1e15  # loggers write the largest float for "no reading", and its square overflows
_NO_VALUE = {"", "nan", "na", "n/a", "#n/a", "null", "?", "-", "unlabelled", "unlabeled"}


class NotARecording(MoteletError):
    """A file holds something other than samples."""


@dataclass(frozen=True)
class Tags:
    """A label or a wearer for each row, as an index into `values`; -1 stands for none."""

    values: tuple[Tag, ...]
    codes: np.ndarray

    @classmethod
    def constant(cls, value: Tag | None, rows: int) -> "Tags":
        return cls(() if value is None else (value,), np.broadcast_to(np.int32(-1 if value is None else 0), rows))

    @classmethod
    def of(cls, items: Iterable[Tag | None]) -> "Tags":
        index: dict[Tag, int] = {}
        codes = [-1 if item is None else index.setdefault(item, len(index)) for item in items]
        return cls(tuple(index), np.array(codes, np.int32))

    def __getitem__(self, rows: Any) -> "Tags":
        return Tags(self.values, self.codes[rows])

    def at(self, row: int) -> Tag | None:
        return None if self.codes[row] < 0 else self.values[self.codes[row]]

    def renamed(self, names: Iterable[Tag | None]) -> "Tags":
        """Gives each value a new name, or none. Values that get the same name merge."""
        new = Tags.of(names)
        if np.array_equal(new.codes, np.arange(len(self.values))):
            return Tags(new.values, self.codes)
        return Tags(new.values, np.append(new.codes, np.int32(-1))[self.codes])

    def counts(self) -> dict[Tag, int]:
        """Rows by value, for the values that occur."""
        bounds = self.runs()
        totals = np.bincount(self.codes[bounds[:-1]] + 1, np.diff(bounds), len(self.values) + 1)[1:]
        return {value: int(total) for value, total in zip(self.values, totals, strict=True) if total}

    def runs(self) -> np.ndarray:
        """The first row of each run of one value, then the number of rows."""
        return np.concatenate([[0], np.flatnonzero(self.codes[1:] != self.codes[:-1]) + 1, [len(self.codes)]])


def tidy_tag(value: Tag) -> Tag | None:
    """A label or wearer without its outer spaces; None where the cell says that there is none."""
    if not isinstance(value, str):
        return None if value != value else value
    text = unicodedata.normalize("NFC", value).strip()
    return None if text.casefold() in _NO_VALUE else text


def tag_key(value: Tag) -> str:
    """Equal for two spellings of one label: "Walk" and "walk ", or 1, "01", "1.0" and "1.000e+00"."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
    if re.fullmatch(r"-?\d(\.\d+)?e\+0\d", text) and float(text).is_integer():  # as numpy saves a table
        return str(int(float(text)))
    whole = re.fullmatch(r"([-+]?[0-9]{1,18})([.,]0+)?", text)
    return str(int(whole[1])) if whole else text


@dataclass
class Recording:
    """The usable rows of one file, or of several sensors' files joined by time, as they were recorded."""

    file: str
    samples: np.ndarray  # (rows, channels): int16 for raw counts, otherwise float32
    channels: tuple[str, ...]  # "" where the file gives no names
    units: tuple[str, ...]  # "" where unknown
    labels: Tags
    wearers: Tags
    starts: np.ndarray  # the first row of each piece: a take, a case, or what lies between two gaps
    # Pieces of a "stream" are cut into windows. "windows" are examples already; so are "series", of unequal lengths.
    kind: Literal["stream", "windows", "series"] = "stream"
    takes: bool = False  # the pieces were recorded one by one, not split by dropouts or cut from something longer
    rate_hz: float | None = None
    times: np.ndarray | None = None  # seconds, rising within a piece
    clock: np.datetime64 | None = None  # the date and time at 0 s
    origin_s: float = 0  # what was taken off the file's times, such as seconds since 1970; lines up two files
    joined: tuple[str, ...] = ()  # the other sensors' files
    unit_scales: tuple[float, ...] = ()  # units in a value of 1, where the file gives them
    gaps: int = 0
    left_out: list[str] = field(default_factory=list)  # files, columns and rows, each with the reason
    notes: list[str] = field(default_factory=list)
    label_problem: str | None = None  # why there are no labels; an error only for work that needs them

    @property
    def rows(self) -> int:
        return len(self.samples)

    def pieces(self) -> list[slice]:
        return [slice(start, end) for start, end in pairwise([*self.starts.tolist(), self.rows])]

    def clock_at(self, seconds: float) -> np.datetime64:
        """NaT where the date is not known."""
        if self.clock is None or np.isnan(seconds):
            return np.datetime64("NaT", "us")
        return self.clock + np.timedelta64(round(seconds * 1e6), "us")

    def seconds(self) -> np.ndarray | None:
        """Each row's time, from the file or else from the rate."""
        if self.times is not None or self.rate_hz is None:
            return self.times
        return np.arange(self.rows) / self.rate_hz


def as_samples(values: np.ndarray) -> np.ndarray:
    """Whole numbers that fit int16 are a sensor's raw counts and stay so; anything else becomes float32."""
    for part in (values[:64], values):  # the first rows settle it for nearly every file of fractions
        if part.size and (part.min() < -32768 or part.max() > 32767 or (part != np.rint(part)).any()):
            return values.astype(np.float32, copy=False)
    return values.astype(np.int16, copy=False)


def listed(items: Iterable[object], most: int = 8) -> str:
    """Items for a message, cut short if they are many or long. A path keeps its end, where the file's name is."""
    texts = [text if len(text) <= 160 else f"{text[:40]}...{text[-100:]}" for text in map(str, items)]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
