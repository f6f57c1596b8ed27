"""From the data's own values to int16 counts, and from counts to the 12-bit signals that a model starts with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trainer.integer import stages
from trainer.integer.graph import Node

_PEAK_COUNTS = 16000  # leaves a factor of two for stronger motion than any in training
_SPIKE = 4  # values this many times beyond nearly all others are strays, and may clip
_SAMPLE = 200_000  # values of a channel that its range is judged from


@dataclass(frozen=True)
class Range:
    zero: float
    peak: float  # the greatest distance from `zero`, strays apart


def _bounds(values: np.ndarray) -> tuple[float, float]:
    """The least and greatest value, strays apart."""
    sample = values[:: max(1, values.size // _SAMPLE)]
    tail = max(0.001, min(1.5 / sample.size, 0.05))
    low, high = np.quantile(sample.astype(float), [tail, 1 - tail])
    reach = (_SPIKE - 1) * (high - low) / 2 or np.inf
    return max(float(values.min()), low - reach), min(float(values.max()), high + reach)


def channel_ranges(X: np.ndarray, sensors: Sequence[Sequence[int]] = ()) -> list[Range]:
    """The range of each channel of (cases, channels, time). The axes of a sensor share one."""
    bounds = np.array([_bounds(X[:, channel]) for channel in range(X.shape[1])])
    ranges = [Range(low / 2 + high / 2, high / 2 - low / 2) for low, high in bounds]
    for axes in sensors:
        low, high = bounds[list(axes), 0].min(), bounds[list(axes), 1].max()
        # A vector's length needs its true zero, unless the readings lie to one side of it, as an analog sensor's do.
        zero = 0.0 if low <= 0 <= high else low / 2 + high / 2
        for axis in axes:
            ranges[axis] = Range(zero, max(high - zero, zero - low))
    return ranges


@dataclass(frozen=True)
class Scaling:
    """count = round((value - offset) / scale), by channel, saturating."""

    scales: tuple[float, ...]
    offsets: tuple[float, ...]

    @classmethod
    def fit(cls, X: np.ndarray, sensors: Sequence[Sequence[int]] = ()) -> "Scaling":
        """Whole numbers that fit int16 are taken as counts already."""
        if X.min() >= -32768 and X.max() <= 32767 and (X.dtype.kind in "iub" or not np.any(X % 1)):
            return cls((1.0,) * X.shape[1], (0.0,) * X.shape[1])
        scales, offsets = [], []
        for found in channel_ranges(X, sensors):
            # Firmware is simpler with no offset, so there is one only where it saves much of the range.
            offset = found.zero if abs(found.zero) > 4 * found.peak > 0 else 0.0
            scale = float((found.peak + abs(found.zero - offset)) / _PEAK_COUNTS)
            scales.append(scale if scale > 1e-300 else 1.0)
            offsets.append(float(offset))
        return cls(tuple(scales), tuple(offsets))

    def counts(self, X: np.ndarray) -> np.ndarray:
        """int16 of the same shape, stored interleaved so that the engine need not copy it."""
        out = np.empty((len(X), X.shape[2], X.shape[1]), np.int16).transpose(0, 2, 1)
        if X.dtype == np.int16 and set(self.scales) == {1} and not any(self.offsets):
            out[...] = X
            return out
        # As flat rows, since numpy is slow over a short last axis.
        rows = max(1, min(len(X), 30_000 // (X.shape[1] * X.shape[2])))
        scales, offsets = (np.tile(each, rows * X.shape[2]) for each in (self.scales, self.offsets))
        for at in range(0, len(X), rows):
            values = X[at : at + rows].transpose(0, 2, 1).astype(float, order="C")
            flat = values.reshape(-1)
            with np.errstate(over="ignore"):
                flat -= offsets[: len(flat)]
                flat /= scales[: len(flat)]
            out[at : at + rows] = values.round(out=values).clip(-32768, 32767, out=values).transpose(0, 2, 1)
        return out


def conditioned(counts: np.ndarray, group: int, sensors: Sequence[Sequence[int]] = ()) -> list[Node]:
    """A signal for each channel: means of `group` samples that fill 12 bits. Samples left at the end are unused."""
    steps = counts.shape[2] // group
    some = counts[:: max(1, len(counts) // 4000), :, : steps * group]
    means = some.reshape(len(some), -1, steps, group).mean(3, dtype=np.float32)
    return [
        stages.condition(counts.shape[1:], channel, group, round(found.zero), 1.1 * found.peak)
        for channel, found in enumerate(channel_ranges(means, sensors))
    ]
