"""Varies training windows as another wearer would."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from trainer.integer.counts import channel_ranges
from trainer.integer.engine import compiled, interleave
from trainer.sensors import Sensor

TURN_DEGREES = 10  # typical, about each axis
TURN_TAIL = 0.6  # most straps sit nearly alike and a few far off, so a turn's size is log-normal
STRENGTH = 0.07
TEMPO = 0.1
SHIFT = 0.05  # of the window
WARP, WARP_KNOTS = 0.015, 4  # typical, as a share of the window, at so many points along it


@compiled
def _vary(
    windows: np.ndarray, cases: np.ndarray, sensors: np.ndarray, zeros: np.ndarray, turns: np.ndarray, ways: np.ndarray
) -> np.ndarray:
    _, samples, channels = windows.shape
    out = np.empty((len(cases), samples, channels), np.int16)
    last, middle = samples - 1, (samples - 1) / 2
    mean, now = np.empty(channels), np.empty(channels)
    for i in range(len(cases)):
        window, turn = windows[cases[i]], turns[i]
        strength, tempo, shift = ways[i]
        for c in range(channels):
            mean[c] = window[:, c].sum() / samples
        for t in range(samples):
            at = abs((t - middle) * tempo + middle + shift)  # time reflects at the window's ends
            at = max(2 * last - at, 0) if at > last else at
            k = int(at)
            w = at - k
            for c in range(channels):
                # A cubic, since a straight line between samples would dull the sharp motion that features measure.
                p, q = float(window[max(k - 1, 0), c]), float(window[k, c])
                r, s = float(window[min(k + 1, last), c]), float(window[min(k + 2, last), c])
                value = q + 0.5 * w * (r - p + w * (2 * p - 5 * q + 4 * r - s + w * (3 * (q - r) + s - p)))
                now[c] = mean[c] + (value - mean[c]) * strength - zeros[c]
            for sensor in range(len(sensors)):
                x, y, z = now[sensors[sensor, 0]], now[sensors[sensor, 1]], now[sensors[sensor, 2]]
                for axis in range(3):
                    now[sensors[sensor, axis]] = turn[axis, 0] * x + turn[axis, 1] * y + turn[axis, 2] * z
            for c in range(channels):
                out[i, t, c] = min(max(np.rint(now[c] + zeros[c]), -32768), 32767)
    return out


def vary(counts: np.ndarray, cases: np.ndarray, sensors: Sequence[Sensor], rng: np.random.Generator) -> np.ndarray:
    """The given cases, each turned a little, stronger or weaker, and faster or slower."""
    n = len(cases)
    sizes = np.radians(TURN_DEGREES) * rng.lognormal(0, TURN_TAIL, (n, 1))
    turns = Rotation.from_rotvec(rng.normal(size=(n, 3)) * sizes).as_matrix()
    shifts = rng.uniform(-SHIFT, SHIFT, n) * counts.shape[2]
    ways = np.column_stack([rng.lognormal(0, STRENGTH, n), rng.lognormal(0, TEMPO, n), shifts])
    zeros = np.array([found.zero for found in channel_ranges(counts[:: max(1, len(counts) // 1000)], sensors)])
    axes = np.array(sensors, np.int64).reshape(-1, 3)
    return _vary(interleave(counts), cases, axes, zeros, np.ascontiguousarray(turns), ways).transpose(0, 2, 1)


def warp(counts: np.ndarray, cases: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The given cases, each running a little early here and late there. For series that cannot be turned."""
    samples = counts.shape[2]
    time, knots = np.arange(samples), np.linspace(0, samples - 1, WARP_KNOTS)
    tents = np.array([np.interp(time, knots, peak) for peak in np.eye(WARP_KNOTS)])
    at = np.rint(time + rng.normal(0, WARP * samples, (len(cases), WARP_KNOTS)) @ tents).clip(0, samples - 1)
    return np.take_along_axis(counts[cases], at.astype(int)[:, None], 2)
