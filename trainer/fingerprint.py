"""About a kilobyte that recognises training data later, so that a report can say when its score flatters.

It holds checksums of the middle halves of evenly spaced windows. Recordings come one after another, so any run of
training windows as long as that spacing holds one; and it lies whole in some window even if they are cut elsewhere.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edge_runtime.errors import ModelError
from trainer.integer.counts import Scaling
from trainer.model import IntegerModel

MOST_MARKS, MARK_BYTES = 256, 5
_ROUNDED_BITS = 4  # dropped from scaled values, whose last bit depends on whether they came as float32 or float64
_LEAST_CHANGES = 8  # a stiller stretch could come from any recording
_BASE, _CHANNEL_BASE = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F  # odd, so they have inverses modulo 2**64
_VALUES_A_BATCH = 1 << 18


def _powers(base: int, count: int) -> np.ndarray:
    return np.full(count, base, np.uint64).cumprod()


def _checksums(counts: np.ndarray, scaling: Scaling) -> np.ndarray:
    """(cases, positions): a polynomial hash of each stretch of half a window, or 0 for one that is too still."""
    _, channels, samples = counts.shape
    length = max(samples // 2, min(samples, 2 * _LEAST_CHANGES))
    coarse = counts if set(scaling.scales) == {1} else counts >> _ROUNDED_BITS
    values = (coarse.astype(np.uint64) * _powers(_CHANNEL_BASE, channels)[:, None]).sum(1)

    def sums(terms: np.ndarray, count: int) -> np.ndarray:
        running = np.pad(terms.cumsum(1), ((0, 0), (1, 0)))
        return running[:, count:] - running[:, : running.shape[1] - count]

    hashes = sums(values * _powers(_BASE, samples), length) * _powers(pow(_BASE, -1, 1 << 64), samples - length + 1)
    lively = sums(np.diff(values) != 0, length - 1) >= min(_LEAST_CHANGES, length // 2)
    return (hashes >> 64 - 8 * MARK_BYTES) * lively


def _middles(checksums: np.ndarray) -> np.ndarray:
    return checksums[:, checksums.shape[1] // 2]


def _spacing(windows: int) -> int:
    return -(-windows // MOST_MARKS) | 1  # odd, so that it favours neither windows nor their mirror images


def fingerprint(counts: np.ndarray, scaling: Scaling) -> dict[str, Any]:
    marks = _middles(_checksums(counts[:: _spacing(len(counts))], scaling)).tolist()
    return {"windows": len(counts), "marks": b"".join(mark.to_bytes(MARK_BYTES, "little") for mark in marks if mark)}


@dataclass(frozen=True)
class Overlap:
    windows: int  # about how many of those given were trained on
    whole: bool  # all of them were, as far as the fingerprint can tell
    spacing: int  # a shorter run of training windows may go unnoticed


def training_overlap(model: IntegerModel, counts: np.ndarray) -> Overlap | None:
    """None if the model has no fingerprint, as an exported copy has not."""
    if "fingerprint" not in model.training:
        return None
    try:
        data, spacing = model.training["fingerprint"]["marks"], _spacing(model.training["fingerprint"]["windows"])
        marks = [int.from_bytes(data[at : at + MARK_BYTES], "little") for at in range(0, len(data), MARK_BYTES)]
    except (ValueError, TypeError, LookupError) as error:
        raise ModelError("the model's training record is damaged; train it again") from error
    found: set[int] = set()
    stored, holders, lively = np.array(marks, np.uint64), 0, 0
    batch = max(1, _VALUES_A_BATCH // counts[0].size)
    for at in range(0, len(counts), batch):
        checksums = _checksums(counts[at : at + batch], model.scaling)
        known = np.isin(checksums, stored)
        found.update(checksums[known].tolist())
        holders += int(known.any(1).sum())
        lively += int(np.count_nonzero(_middles(checksums)))
    seen = max(len(found) * spacing, holders)
    return Overlap(min(seen, len(counts)), seen > 0 and seen + spacing - 1 >= 0.9 * lively, spacing)
