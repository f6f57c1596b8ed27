"""A kilobyte at most that recognises training windows later, so that a report can say when its score flatters.

It holds the checksums of evenly spaced windows. Recordings come one after another, so any run of training windows
as long as that spacing is certain to be recognised.
"""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from edge_runtime.errors import ModelError
from trainer.integer.counts import Scaling
from trainer.model import IntegerModel

MOST_MARKS = 256
_ROUNDED_BITS = 4  # dropped from scaled values, whose last bit depends on whether they came as float32 or float64


def _marks(counts: np.ndarray, scaling: Scaling) -> np.ndarray:
    """A checksum for each window. A flat one could come from any recording, and gets 0."""
    shift = 0 if set(scaling.scales) == {1} else _ROUNDED_BITS
    windows = ((window >> shift).astype("<i2") for window in counts)
    return np.array([zlib.crc32(each.tobytes()) if (each != each[:, :1]).any() else 0 for each in windows], "<u4")


def _spacing(windows: int) -> int:
    return -(-windows // MOST_MARKS) | 1  # odd, so that it favours neither windows nor their mirror images


def fingerprint(counts: np.ndarray, scaling: Scaling) -> dict[str, Any]:
    return {"windows": len(counts), "marks": _marks(counts[:: _spacing(len(counts))], scaling).tobytes()}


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
        record = model.training["fingerprint"]
        stored, spacing = np.frombuffer(record["marks"], "<u4"), _spacing(record["windows"])
    except (ValueError, TypeError, LookupError) as error:
        raise ModelError("the model's training record is damaged; train it again") from error
    marks = _marks(counts, model.scaling)
    marks = marks[marks != 0]
    seen = max(int(np.isin(stored, marks).sum()) * spacing, int(np.isin(marks, stored).sum()))
    return Overlap(min(seen, len(counts)), seen > 0 and seen + spacing - 1 >= 0.9 * len(marks), spacing)
