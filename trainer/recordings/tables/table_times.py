"""Where a table's time comes from: a column of numbers, dates as text, or the lines above its header."""

import re
from typing import Any

import numpy as np
import polars as pl

from edge_runtime.errors import MoteletError
from trainer.recordings import timing
from trainer.recordings.names import words
from trainer.recordings.options import ReadOptions, check_rate
from trainer.recordings.recording import Recording
from trainer.recordings.tables import dates
from trainer.recordings.tables.columns import Roles, column_title
from trainer.recordings.tables.layout import PADDING, Layout
from trainer.recordings.units import SECONDS, known_unit

_STATED_RATES = (
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|\brate|\bodr|\bfs|measurement frequency)"
    r"(?:[ _(\[]*hz)?[\s\"),;:=\]]*(\d+(?:[.,]\d+)?)\b(?! ?[km]hz)",
    r"\bat (\d+(?:\.\d+)?) ?hz",
)
_FASTEST_HZ = 10_000
_UNSURE_DATE = "the date could be day or month first, so clock times are not given; --date-order dmy or mdy settles it"


class TableTimes:
    """Says which columns to read for the time (`numbers` and `texts`), then makes seconds of them."""

    def __init__(self, file: str, layout: Layout, roles: Roles, options: ReadOptions) -> None:
        self.file, self.layout, self.column, self.options = file, layout, roles.time, options
        stated = re.search(r"date format ([dM])", layout.above)
        self.date_order = options.date_order or (stated and {"d": "dmy", "M": "mdy"}[stated[1]])
        whole_rows = [row for row in layout.sample if len(row) > max(roles.stamp, default=0)]
        self.stamps = [" ".join(row[column] for column in roles.stamp) for row in whole_rows] if roles.stamp else []
        self.format = dates.find_date_format(self.stamps, self.date_order) if self.column is None else None
        self.sure = True
        self.numbers: dict[int, Any] = {} if self.column is None else {self.column: pl.Float64}
        self.texts: dict[str, pl.Expr] = {}
        if self.format:
            parts = [pl.col(str(column)) for column in roles.stamp]
            text = (
                parts[0]
                if len(parts) == 1
                else pl.concat_str([part.str.strip_chars(PADDING) for part in parts], separator=" ")
            )
            self.texts = {reading: self.format.parse(text, reading) for reading in self.format.readings}
        elif self.column is None and options.time_column != "none" and options.rate is None:
            for column in (*roles.stamp[:1], *roles.unread_times):
                raise MoteletError(
                    f"{file}, line {layout.first_line + 1}: the times in {column_title(layout, column)}, such as "
                    f"{layout.odd_cell(column)}, are not understood. Write them as seconds or as "
                    "2024-01-31 13:45:00.250, or give --rate to do without them."
                )

    def values(self, frame: pl.DataFrame) -> np.ndarray | None:
        """Each line's time in the column's own unit; NaN where it has none."""
        if self.format:
            values, self.sure = dates.choose_reading([frame[reading] for reading in self.texts])
            return values
        if self.column is None:
            return None
        values = frame[str(self.column)].to_numpy(writable=True)
        values[(values > 1e20) | (values < -1e20)] = np.nan  # no clock reads that, even in nanoseconds
        return values

    def seconds(self, values: np.ndarray | None, recording: Recording) -> np.ndarray | None:
        """The usable rows' times in seconds. Sets the recording's clock where it is known."""
        if values is None:
            self._clock_from_text(self._stated_start(), 0, recording)
            return None
        if self.format:
            seconds = values - values[0]
            seconds /= 1e6
            recording.origin_s = values[0] / 1e6 - (self.format.offset_s or 0)
            if not self.format.dated:
                return seconds + dates.DAY_S * np.append(0, np.cumsum(np.diff(seconds) < -dates.DAY_S / 2))
            recording.clock = dates.as_clock(values[0]) if self.sure else None
            recording.notes += [] if self.sure else [_UNSURE_DATE]
            return seconds
        unit_s = self._unit_s(values, recording)
        if unit_s is None:
            return None
        seconds, epoch = timing.to_seconds(values, unit_s)
        if epoch is not None:
            recording.clock, recording.origin_s = dates.as_clock(epoch), epoch / 1e6
        self._clock_from_text(self.stamps[:1], seconds[0], recording)  # local time, where epochs are UTC
        return seconds

    def settle_rate(self, recording: Recording) -> None:
        """Takes the rate from the lines above the header where no times give it."""
        check_rate(f"{self.file}, from its times (see --time-unit)", recording.rate_hz)
        if recording.rate_hz is None and self.options.rate is None and (rate := self._stated_rate()):
            recording.rate_hz = rate
            recording.notes.append(f"the rate of {rate:g} Hz is from the lines above the header")

    def _stated_rate(self) -> float | None:
        found = next(filter(None, (re.search(form, self.layout.above, re.IGNORECASE) for form in _STATED_RATES)), None)
        rate = (float(found[1].replace(",", ".")) or None) if found else None
        check_rate(f"{self.file}, above the header", rate)
        return rate

    def _unit_s(self, values: np.ndarray, recording: Recording) -> float | None:
        """The seconds in one unit of the time column; None if it is no time after all."""
        assert self.column is not None
        title, step = column_title(self.layout, self.column), timing.mean_step(values)
        where = f"{self.file}, line {self.layout.first_line + 1}: {title}"
        in_name = map(known_unit, words(self.layout.names[self.column]))
        named = [unit for unit in (self.options.time_unit, self.layout.units[self.column], *in_name) if unit in SECONDS]
        if named:
            if not self.options.time_unit and 0 < step * SECONDS[named[0]] < 1 / _FASTEST_HZ:
                raise MoteletError(
                    f"{where} says {named[0]}, which would be over {_FASTEST_HZ:,} samples a second. "
                    "Give the true unit with --time-unit."
                )
            return SECONDS[named[0]]
        rate = self.options.rate or self._stated_rate()
        if rate and step and not (abs(step - 1) < 0.05 and rate < 400):  # steps of 1 only count rows
            fitting = [size for size in SECONDS.values() if 0.4 < size * step * rate < 2.5 and size <= 1]
            if fitting:
                return fitting[0]
            if not timing.epoch_unit(values[0]):
                recording.notes.append(f"{title} is in no usual unit, and was read as ticks of a clock at {rate:g} Hz")
                return 1 / (rate * step)
        unit = timing.guess_time_unit(where, values)
        if unit is None:
            recording.left_out.append(f"{title}: it counts rows or stands still; if it is a time, give --time-unit")
        elif unit != "s":
            recording.notes.append(f"{title} names no unit and was read as {unit}; --time-unit changes that")
        return SECONDS[unit] if unit else None

    def _stated_start(self) -> list[str]:
        found = [re.search(rf"start {part}\W+([\d/.:-]+)", self.layout.above, re.I) for part in ("date", "time")]
        return [f"{found[0][1]} {found[1][1]}"] if found[0] and found[1] else []

    def _clock_from_text(self, stamps: list[str], at_s: float, recording: Recording) -> None:
        parsed = (dates.parse_dates(stamps, self.date_order or order) for order in ("dmy", "mdy"))
        clocks = {dates.as_clock(found[0][0] - at_s * 1e6) for found in parsed if found and np.isfinite(found[0][0])}
        if recording.clock is not None:  # an epoch is the finer time; the text only shows the time zone
            ahead_s = min(
                (float((clock - recording.clock) / np.timedelta64(1, "s")) for clock in clocks), key=abs, default=0
            )
            recording.clock += np.timedelta64(round(ahead_s / 900) * 900 if abs(ahead_s) < dates.DAY_S else 0, "s")
        elif len(clocks) == 1:
            recording.clock = clocks.pop()
        elif clocks:
            recording.notes.append(_UNSURE_DATE)
