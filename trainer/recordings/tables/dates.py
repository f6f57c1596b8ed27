"""Dates and times of day, in the spellings that loggers and spreadsheets use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from trainer.recordings.tables.layout import PADDING

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,:]\d+)?(?: ?[AaPp][Mm])?"
_ZONE = r" ?(?:Z|UTC|GMT|(?:UTC|GMT)?(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)"
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9} \d{1,2},? \d{4}"
_STAMP = re.compile(rf"(?P<date>{_DATE})?(?P<between>T|,? +|_)?(?:(?P<clock>{_CLOCK})(?P<zone>{_ZONE})?)?")
_NAMED_MONTHS = ("%d %B %y", "%d %B %Y", "%d-%B-%y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y")
DAY_S = 86400


def stamp_parts(cell: str) -> tuple[bool, bool]:
    """Whether a cell holds a date, and whether it holds a time of day."""
    found = _STAMP.fullmatch(cell)
    return (bool(found["date"]), bool(found["clock"])) if found else (False, False)


@dataclass(frozen=True)
class DateFormat:
    """How one column spells its times."""

    readings: tuple[str, ...]  # strptime formats; two where day and month could be either way round
    dated: bool
    offset_s: int | None  # of the first row's clock from UTC, where the rows give one
    tidy: bool  # already as strptime wants it

    def parse(self, text: pl.Expr, reading: str) -> pl.Expr:
        """Microseconds since 1970 on the first row's clock."""
        text = text.str.strip_chars(PADDING + '"')
        if not self.tidy:
            text = text.str.replace(r"(:\d\d:\d\d)[,:](\d)|(:\d\d),(\d)", "${1}${3}.${2}${4}")
            text = text.str.replace(r" ?(UTC|GMT)([+-])", "${2}").str.replace(r" ?(Z|UTC|GMT)$", "+00:00")
        if not self.dated:
            text = pl.lit("1970-01-01 ") + text.str.replace(r"^(\d+:\d\d\.)", "00:${1}")
        parsed = text.str.to_datetime(reading, time_unit="us", strict=False, cache=False)
        return parsed.dt.epoch("us") + (self.offset_s or 0) * 10**6


def find_date_format(cells: Sequence[str], date_order: str | None) -> DateFormat | None:
    """The format of the commonest kind of cell among these."""
    matches = [found for cell in cells if (found := _STAMP.fullmatch(cell)) and found["clock"]]
    if not matches:
        return None
    found = matches[len(matches) // 2]
    clock, zone, date = found["clock"], found["zone"] or "", found["date"]
    half_day = re.search(" ?(?=[AaPp])", clock)
    time = "%I:%M" if half_day else "%H:%M"
    if len(re.findall(":", clock)) > 1:
        time += ":%S%.f"
    elif re.search("[.,]", clock):
        time = "%H:%M:%S%.f"  # a spreadsheet's minutes and seconds
    time += (half_day[0] + "%p" if half_day else "") + ("%#z" if zone else "")
    first = next((match for match in matches if match["zone"]), found)
    offset = int(f"{first['sign'] or '+'}1") * (int(first["hours"] or 0) * 3600 + int(first["minutes"] or 0) * 60)
    tidy = not re.search(r",|:.*:.*:", clock) and not re.search("[ZUG]", zone)
    days = _date_readings(date, date_order) if date else ("%Y-%m-%d",)
    readings = tuple(day + ((found["between"] or "") if date else " ") + time for day in days)
    return DateFormat(readings, bool(date), offset if zone else None, tidy) if readings else None


@lru_cache(maxsize=64)
def _date_readings(date: str, date_order: str | None) -> tuple[str, ...]:
    if numeric := re.fullmatch(r"(\d+)(\D)\d+\D(\d+)", date):
        year = "%Y" if len(numeric[3]) == 4 else "%y"
        orders = {"dmy": ("%d", "%m", year), "mdy": ("%m", "%d", year)}
        fields = (
            [("%Y", "%m", "%d")] if len(numeric[1]) == 4 else [orders[date_order]] if date_order else [*orders.values()]
        )
        if numeric[2] == "." and not date_order:
            fields = fields[:1]  # nobody who writes dots puts the month first
        candidates = tuple(numeric[2].join(order) for order in fields)
    else:
        candidates = _NAMED_MONTHS
    fitting = tuple(form for form in candidates if pl.Series([date]).str.to_date(form, strict=False)[0] is not None)
    return fitting if numeric else fitting[:1]


def choose_reading(readings: Sequence[pl.Series]) -> tuple[np.ndarray, bool]:
    """The reading that fits most rows, or else spans least time, as microseconds; and whether that settled it."""
    ranks = [(reading.null_count(), (reading.max() or 0) - (reading.min() or 0)) for reading in readings]  # type: ignore[operator]
    best = readings[ranks.index(min(ranks))]
    settled = all(rank != min(ranks) or reading.equals(best) for rank, reading in zip(ranks, readings, strict=True))
    return best.cast(pl.Float64).to_numpy(), settled


def parse_dates(cells: Sequence[str], date_order: str | None) -> tuple[np.ndarray, bool] | None:
    """A few dates with times as microseconds since 1970 (NaN where unreadable), and whether their order is sure."""
    form = find_date_format(cells, date_order)
    if form is None or not form.dated:
        return None
    frame = pl.DataFrame({"text": list(cells)})
    return choose_reading([frame.select(form.parse(pl.col("text"), reading)).to_series() for reading in form.readings])


def as_clock(microseconds: float) -> np.datetime64:
    return np.datetime64(round(microseconds), "us")
