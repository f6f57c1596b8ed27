"""The CSV file that a capture goes into, which is whole and readable from the first rows on."""

import csv
import io
import itertools
import os
import re
from pathlib import Path

import numpy as np

from edge_runtime.errors import MoteletError
from firmware_export.templating import identifiers
from motelet.boards.capture import Capture, Columns, Rows
from trainer.files import write_files
from trainer.recordings.recording import tidy_tag
from trainer.recordings.tables.columns import LABELS, WEARERS, find_named

_PAUSE = 0.25  # seconds
_BACKLOG_HZ = 10_000  # rows that come faster were stored up, so their arrival says nothing of the rate
_FORMULA = re.compile(r"[=+@]|-(?!\d+$)")


def _checked(option: str, text: str) -> str:
    if tidy_tag(text) is None or not text.isprintable() or _FORMULA.match(text.strip()) or len(text) > 100:
        raise MoteletError(
            f"{option} cannot be {text!r}. Give up to 100 printable characters that do not mean 'no value' "
            "and do not start like a spreadsheet's formula."
        )
    return text.strip()


def _csv_line(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(cells)
    return line.getvalue()


def even_times(arrivals: np.ndarray, rate: float | None = None) -> np.ndarray:
    """When rows were sampled, from when they arrived in bursts. A delay that is never made up was a pause."""
    index = np.arange(len(arrivals))
    apart = max(1, len(arrivals) // 4)
    period = 1 / rate if rate else float(np.median(arrivals[apart:] - arrivals[:-apart])) / apart
    lasting_delay = np.minimum.accumulate((arrivals - index * period)[::-1])[::-1]
    jumps = np.diff(lasting_delay, prepend=lasting_delay[0])
    pauses = np.where(jumps > max(_PAUSE, 3 * period), jumps, 0)
    longest = max(np.split(arrivals, np.flatnonzero(pauses)), key=len)
    if not rate and len(longest) > 3:
        at, times = index[: len(longest)], longest - longest[0]
        for _ in range(3):  # rows are only ever late, so the latest are left out
            delays = times - at * period
            prompt = np.argsort(delays)[: len(at) * 3 // 4]
            period = np.polyfit(at[prompt], times[prompt], 1)[0]
    return index * period + pauses.cumsum()


class RecordingFile:
    """The label and wearer go into columns, so the file can be renamed. `rate` is for a board that sends no times."""

    def __init__(self, folder: Path, label: str, wearer: str | None = None, rate: float | None = None) -> None:
        self.folder = folder
        self.rate = rate
        self.path: Path | None = None
        self._tags = {"label": _checked("--label", label)}
        if wearer is not None:
            self._tags["wearer"] = _checked("--wearer", wearer)
        self._layout: tuple[Columns, bool] | None = None
        self._saved = 0

    def prepare(self) -> None:
        """Fails now, rather than after the wearer's effort."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MoteletError(f"cannot record into {self.folder}: {error.strerror}") from error
        if not os.access(self.folder, os.W_OK):
            raise MoteletError(f"cannot record into {self.folder}: no permission to write there")

    def save(self, capture: Capture, final: bool = False) -> None:
        """Append the new rows. The file is written afresh if the columns change, and at the end to even its times."""
        rows = capture.rows
        if not rows:
            return
        columns = capture.columns()
        paced = len(rows) < _BACKLOG_HZ * (rows.arrivals[-1] - rows.arrivals[0])
        add_times = not columns.timed and bool(self.rate or paced)
        try:
            self.path = self.path or self._claim_name()
            if (columns, add_times) != self._layout or (final and add_times):
                header = [*self._tags, *(["time (s)"] * add_times), *self._kept(columns).values()]
                text = f"{_csv_line(header)}\n{self._lines(rows, columns, 0, add_times, final)}"
                write_files({self.path: text.encode()})
            else:
                with self.path.open("ab") as stream:
                    stream.write(self._lines(rows, columns, self._saved, add_times, False).encode())
        except OSError as error:
            raise MoteletError(f"cannot write {self.path or self.folder}: {error.strerror}") from error
        self._layout, self._saved = (columns, add_times), len(rows)

    def _claim_name(self) -> Path:
        words = "_".join(identifiers([text])[0] for text in self._tags.values()).lower()
        numbers = [int(found[1]) for path in self.folder.iterdir() if (found := re.match(r"(\d{3,6})_", path.name))]
        for number in itertools.count(max(numbers, default=0) + 1):
            path = self.folder / f"{number:03}_{words}.csv"
            try:
                path.touch(exist_ok=False)
                break
            except FileExistsError:  # another recorder took it
                continue
        return path

    @staticmethod
    def _kept(columns: Columns) -> dict[int, str]:
        """The board's own label or wearer would compete with the user's."""
        names = enumerate(columns.names)
        return {at: name for at, name in names if name != "-" and find_named((name,), LABELS + WEARERS) is None}

    def _lines(self, rows: Rows, columns: Columns, first: int, add_times: bool, even: bool) -> str:
        cells, kept = rows.cells[first:], self._kept(columns)
        if len(kept) < len(columns.names):
            cells = [",".join(cell for at, cell in enumerate(row.split(",")) if at in kept) for row in cells]
        if add_times:
            times = np.array(rows.arrivals[first:]) - rows.arrivals[0]
            times = even_times(times, self.rate) if even else times
            cells = [f"{time:.6f},{row}" for time, row in zip(times, cells, strict=True)]
        tags = _csv_line(list(self._tags.values()))
        return "".join(f"{tags},{row}\n" for row in cells)
