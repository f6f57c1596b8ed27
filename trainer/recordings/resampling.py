"""Brings samples to an even spacing and to another rate. Counts stay int16."""

from fractions import Fraction

import numpy as np

from trainer.recordings.timing import local_steps, usual_step

_PART = 2**16  # rows at a time, to spare memory
SAME_RATE = 0.01  # rates closer than this are one rate: sensors' clocks differ by as much from board to board


def _like(values: np.ndarray, original: np.ndarray) -> np.ndarray:
    if original.dtype == np.int16:
        return np.clip(np.rint(values), -32768, 32767).astype(np.int16)
    return values.astype(np.float32, copy=False)


def interpolate(samples: np.ndarray, times: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    result = np.empty((len(wanted), samples.shape[1]), samples.dtype)
    for channel in range(samples.shape[1]):
        result[:, channel] = _like(np.interp(wanted, times, samples[:, channel]), samples)
    return result


def average_down(samples: np.ndarray, multiple: int) -> np.ndarray:
    """As the device does it: the mean of each whole group of `multiple` samples, rounded down for counts."""
    end = len(samples) // multiple * multiple
    counts = samples.dtype == np.int16
    sums = np.zeros((end // multiple, samples.shape[1]), np.int64 if counts else np.float32)
    for offset in range(min(multiple, end)):
        sums += samples[offset:end:multiple]
    return (sums // multiple).astype(np.int16) if counts else sums / np.float32(multiple)


def evenly_spaced(samples: np.ndarray, times: np.ndarray, rate_hz: float) -> tuple[np.ndarray, float]:
    """The samples at even steps from the first, and that step in seconds. Samples that are even already are kept."""
    if len(times) < 2:
        return samples, 1 / rate_hz
    step = (times[-1] - times[0]) / (len(times) - 1)
    extremes = []
    for first in range(0, len(times), _PART):
        part = times[first : first + _PART]
        error = part - np.arange(first, first + len(part)) * step
        extremes += [error.min(), error.max()]
    if np.ptp(extremes) < 0.6 * step:  # no more than rounded time stamps give; one lost sample gives a whole step
        return samples, float(step)
    steps = np.diff(times)
    local = local_steps(steps)  # where the rate changes, keep the highest, so that what follows can filter it
    step = float(np.quantile(local, 0.1)) if len(local) else usual_step(steps)
    if len(times) < 200 or abs(step * rate_hz - 1) < 2 * SAME_RATE:  # else this piece has a rate of its own
        step = 1 / rate_hz
    count = int((times[-1] - times[0]) / step + 1.25)
    return interpolate(samples, times, times[0] + np.arange(count) * step), step


def change_rate(samples: np.ndarray, step_s: float, rate_hz: float) -> tuple[np.ndarray, float]:
    """The samples at `rate_hz`, without aliasing, and their true step in seconds."""
    ratio = 1 / (step_s * rate_hz)
    multiple = round(ratio)
    if multiple and abs(ratio / multiple - 1) <= SAME_RATE:
        return (samples if multiple == 1 else average_down(samples, multiple)), step_s * multiple
    fraction = Fraction(max(ratio, 1 / ratio)).limit_denominator(50)
    up, down = fraction.as_integer_ratio()[:: -1 if ratio > 1 else 1]
    return _filtered(samples, up, down), step_s * down / up


def stretch(samples: np.ndarray, length: int) -> np.ndarray:
    """The same series in `length` samples."""
    if len(samples) >= 2 * length:
        samples = _filtered(samples, 1, len(samples) // length)
    return interpolate(samples, np.arange(len(samples)), np.linspace(0, len(samples) - 1, length))


def _filtered(samples: np.ndarray, up: int, down: int) -> np.ndarray:
    from scipy.signal import resample_poly

    # Without its mean, gravity does not leak through the filter as ripple.
    mean = samples.mean(axis=0, dtype=np.float64).astype(np.float32)
    return _like(resample_poly(samples - mean, up, down, axis=0, padtype="edge") + mean, samples)
