"""Turns a column of times into seconds, a rate and gaps; and blank lines into takes."""

from dataclasses import dataclass

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings.units import SECONDS

_LIKELY_HZ = (1.5, 900)  # narrower than the factor between two units of time, so at most one unit fits
_EPOCH_S = (6e8, 4.2e9)  # 1989 to 2103
_SPREADSHEET_DAYS = (33_000, 73_000)  # much the same years, counted from 1900
_SPREADSHEET_1970 = 25569
_STRETCH = 64  # rows
GAP_STEPS = 4.5  # up to three lost samples are bridged


@dataclass(frozen=True)
class Timeline:
    rows: np.ndarray | slice  # the rows to keep, in order
    times: np.ndarray
    rate_hz: float | None
    starts: np.ndarray
    gaps: int
    notes: list[str]


def _some(values: np.ndarray) -> np.ndarray:
    """Enough of a long array for a median: stretches from all along it."""
    if len(values) <= 200_000:
        return values
    return np.concatenate([values[start : start + 2000] for start in range(0, len(values), len(values) // 100)])


def mean_step(values: np.ndarray) -> float:
    """The usual step from row to row, whatever the gaps, and though several rows may share a time."""
    steps = np.diff(values[:200_000])
    steps = steps[np.isfinite(steps)]
    moving = np.abs(steps[steps != 0])
    if not len(moving):
        return 0.0
    usual = moving <= 3 * np.quantile(moving, 0.97, method="lower")
    return float(moving[usual].sum() / (len(steps) - np.count_nonzero(~usual)))


def counts_from_1970(seconds: float) -> bool:
    return _EPOCH_S[0] < seconds < _EPOCH_S[1]


def epoch_unit(value: float) -> str | None:
    """The unit in which a time would count from 1970."""
    return next((unit for unit in ("s", "ms", "us", "ns") if counts_from_1970(value * SECONDS[unit])), None)


def guess_time_unit(where: str, values: np.ndarray) -> str | None:
    """The unit in which these times give a rate that a motion sensor could have; None if they only count rows."""
    step, middle = mean_step(values), float(values[len(values) // 2])
    fitting = [
        unit for unit in ("s", "ms", "us", "ns") if _LIKELY_HZ[0] * step < 1 / SECONDS[unit] < _LIKELY_HZ[1] * step
    ]

    if _SPREADSHEET_DAYS[0] < middle < _SPREADSHEET_DAYS[1] and 0 < step < 1e-5:
        return "days"
    if fitting or epoch_unit(middle):
        return fitting[0] if fitting else epoch_unit(middle)
    if 0 < step < 1e-2:
        return "s"
    if step == 0 or abs(step - 1) < 0.05:
        return None
    raise MoteletError(
        f"{where} advances by {step:g} a row, which does not show its unit. Give --time-unit s, ms, us or ns."
    )


def to_seconds(values: np.ndarray, unit_s: float) -> tuple[np.ndarray, float | None]:
    """Seconds; and, if the values count from 1970, the microsecond from which those seconds now run."""
    since_1970 = (values[0] - (_SPREADSHEET_1970 if unit_s == SECONDS["days"] else 0)) * unit_s
    if counts_from_1970(since_1970):
        return (values - values[0]) * unit_s, since_1970 * 1e6
    return (values if unit_s == 1 else values / (1 / unit_s)), None


def round_rate(rate_hz: float) -> float:
    """The rate that the sensor was set to, as far as a measured one shows it."""
    whole = round(rate_hz)
    return float(whole) if abs(rate_hz - whole) < 0.002 * rate_hz else float(f"{rate_hz:.4g}")


def local_steps(steps: np.ndarray) -> np.ndarray:
    """The usual step of each short stretch if they show more than one rate, and otherwise nothing."""
    local = np.sort(steps[: len(steps) // _STRETCH * _STRETCH].reshape(-1, _STRETCH))[:, _STRETCH // 2]
    return local if len(local) > 3 and np.quantile(local, 0.9) > 1.7 * np.quantile(local, 0.1) else local[:0]


def usual_step(steps: np.ndarray) -> float:
    """The mean of the steps that lose no sample, or of all where they scatter too widely to tell."""
    steps = _some(steps)
    if len(local := local_steps(steps)):  # the rate changes: take the one that lasts longest
        longest = np.quantile(local, 0.5, weights=local, method="inverted_cdf")
        return float(steps[np.abs(steps / longest - 1) < 0.3].mean())
    middle = np.median(steps)
    near = np.abs(steps - middle) < 0.6 * middle
    return float(steps[near].mean() if near.mean() > 0.7 and np.mean(steps < 0.4 * middle) < 0.02 else steps.mean())


def build_timeline(times: np.ndarray, breaks: np.ndarray) -> Timeline:
    """Puts rows in order and finds their rate and gaps. `breaks` marks each step that starts a new piece anyway."""
    rows: np.ndarray | slice = slice(None)
    notes = []
    steps = np.subtract(times[1:], times[:-1], out=np.empty(len(times) - 1, np.float32))  # half a day's memory
    if np.count_nonzero(steps < 0) > 4 * np.count_nonzero(steps > 0):
        rows, times, breaks = np.arange(len(times))[::-1], times[::-1], breaks[::-1]
        steps = np.diff(times)
        notes.append("the rows run from newest to oldest, and were turned round")
    forward = _some(steps)[_some(steps) > 0]
    if not len(forward):
        return Timeline(rows, times, None, np.flatnonzero(np.append(True, breaks)), 0, notes)

    period = mean_step(times)
    if np.mean(np.abs(_some(steps)) < 0.2 * period) > 0.3:
        times = _spread(times, breaks, period)
        steps = np.diff(times)
        forward = _some(steps)[_some(steps) > 0]
        notes.append("rows share their times, as a coarse clock or radio packets make them, and were spaced evenly")
    # Scattered times widen what counts as an ordinary step, but never past a third of a second.
    longest = max(GAP_STEPS * np.median(forward), min(2 * np.quantile(forward, 0.97, method="lower"), 0.33))
    jumps = np.flatnonzero((steps > longest) | (steps < -longest))
    jumps = jumps[~breaks[jumps]]
    gaps, breaks = int(np.count_nonzero(steps[jumps] > 0)), breaks.copy()
    breaks[jumps] = True
    if ((steps <= 0) & ~breaks).any():
        piece = np.append(0, np.cumsum(breaks))
        order = np.lexsort((times, piece))
        order = order[np.append(True, (np.diff(times[order]) > 0) | (np.diff(piece[order]) > 0))]
        if (np.diff(order) < 0).any():
            notes.append("some rows were out of order, and were sorted by time")
        rows, times, breaks = np.arange(len(times))[rows][order], times[order], np.diff(piece[order]) > 0
        steps = np.diff(times)
    within = _some(steps)[~_some(breaks)]
    rate = round_rate(1 / usual_step(within)) if len(within) else None
    starts = np.flatnonzero(np.append(True, breaks))
    return Timeline(rows, times, rate, starts, gaps, notes)


def _spread(times: np.ndarray, breaks: np.ndarray, period: float) -> np.ndarray:
    """Spaces each burst of rows evenly up to the next burst, or at the usual rate where none follows soon."""
    firsts = np.flatnonzero(np.append(True, (np.abs(np.diff(times)) >= 0.2 * period) | breaks))
    sizes = np.diff(firsts, append=len(times))
    spans = np.diff(times[firsts], append=np.inf)
    tick = np.median(spans[:-1]) if len(spans) > 1 else period
    followed = (spans > 0) & (spans < max(1.9 * tick, GAP_STEPS * period))
    steps = spans / sizes
    steps[~followed] = np.median(steps[followed]) if followed.any() else period
    starts = times[firsts]
    if len(firsts) > 2 and followed[0] and sizes[0] < sizes[1]:  # logging began part of the way through a tick
        steps[0] = spans[0] / sizes[1]
        starts[0] = starts[1] - sizes[0] * steps[0]
    return np.repeat(starts, sizes) + (np.arange(len(times)) - np.repeat(firsts, sizes)) * np.repeat(steps, sizes)


def takes_between_blanks(blank: np.ndarray) -> np.ndarray:
    """The lines at which a new take starts: those after blank lines, unless these look stray."""
    filled = np.flatnonzero(~blank)
    spacing = np.diff(filled)
    if not len(spacing):
        return filled[:0]
    cuts = np.flatnonzero(spacing > np.median(spacing)) + 1  # in a double-spaced file, one blank line means nothing
    lengths = np.diff(cuts, prepend=0, append=len(filled))
    usual = np.median(np.repeat(lengths, lengths))
    closed = len(lengths) == 2 and blank[-1] and abs(lengths[0] - lengths[1]) <= 0.1 * usual
    alike = (lengths > usual / 2) & (lengths < usual * 2)
    if usual < 8 or not (closed or (alike.sum() >= 3 and lengths[alike].sum() > 0.7 * len(filled))):
        return filled[:0]
    # Where takes have one length, two neighbours that add up to it are one take with a stray blank line inside.
    stray = (lengths[:-1] + lengths[1:] == usual) & (2 * usual * np.count_nonzero(lengths == usual) > len(filled))
    return filled[cuts[~stray]]
