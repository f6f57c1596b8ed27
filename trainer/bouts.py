"""How long each class lasted, and how often it began, by wearer and day."""

from dataclasses import dataclass

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings import Windows
from trainer.recordings.recording import Tag
from trainer.recordings.tables.dates import DAY_S


@dataclass
class DayTotal:
    wearer: Tag | None
    day: str  # a date; or, with no clock, a file's name and which 24 hours of it
    label: Tag
    minutes: float = 0
    bouts: int = 0  # unbroken runs of the label, each counted on the day it began


def daily_totals(windows: Windows, labels: np.ndarray) -> list[DayTotal]:
    """A window's label counts until the next window starts, so overlaps count once and gaps not at all."""
    if np.isnan(windows.start_s).any():
        file = windows.file[np.isnan(windows.start_s)][0]
        raise MoteletError(f"{file}: minutes cannot be counted without the sample rate. Give it with --rate.")
    follows = np.append(False, windows.take[1:] == windows.take[:-1])
    until = np.where(np.append(follows[1:], False), np.roll(windows.start_s, -1), windows.end_s)
    begins = ~follows | (labels != np.roll(labels, 1))
    first_s = windows.start_s[np.searchsorted(windows.recording, windows.recording)]
    day_numbers = np.maximum(0, windows.start_s - first_s) // DAY_S + 1
    dates = np.datetime_as_string(windows.clock, "D")
    wearers = np.full(len(windows), None) if windows.wearers is None else windows.wearers

    totals: dict[tuple[Tag | None, str, Tag], DayTotal] = {}
    columns = wearers, dates, windows.file, day_numbers, labels, (until - windows.start_s) / 60, begins
    for wearer, date, file, number, label, minutes, begun in zip(*(each.tolist() for each in columns), strict=True):
        key = wearer, f"{file}, day {number:.0f}" if date == "NaT" else date, label
        total = totals.setdefault(key, DayTotal(*key))
        total.minutes += minutes
        total.bouts += begun
    return sorted(totals.values(), key=lambda total: (total.wearer is None, total.wearer, total.day, total.label))
