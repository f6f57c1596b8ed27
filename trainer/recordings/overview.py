"""What was understood of some recordings, as plain data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from trainer.recordings.recording import Recording, Tag


def clipped_samples(values: np.ndarray) -> int:
    """How many values pile up at a channel's extremes, as they do when a sensor's range is too small."""
    total = 0
    for extreme in (values.min(), values.max()):
        at_extreme = values == extreme
        count = int(np.count_nonzero(at_extreme))
        if 5 <= count < len(values):
            rest = values[~at_extreme]
            nearest = rest.min() if extreme < rest[0] else rest.max()
            total += count if count > 3 * np.count_nonzero(rest == nearest) else 0
    return total


def _describe(recording: Recording) -> dict[str, Any]:
    labels = recording.labels.counts()
    first_s = 0 if recording.times is None else recording.times[0]
    return {
        "file": recording.file,
        "joined": list(recording.joined),
        "rows": recording.rows,
        "rate_hz": recording.rate_hz,
        "seconds": recording.rate_hz and round(recording.rows / recording.rate_hz, 3),
        "start": None if recording.clock is None else str(recording.clock_at(first_s).astype("datetime64[ms]")),
        "channels": [name or f"channel {index + 1}" for index, name in enumerate(recording.channels)],
        "units": list(recording.units),
        "counts": recording.samples.dtype == np.int16,
        "clipped": [clipped_samples(np.ascontiguousarray(channel)) for channel in recording.samples.T],
        "kind": recording.kind,
        "pieces": len(recording.starts),
        "gaps": recording.gaps,
        "labels": list(labels),
        "unlabelled_rows": recording.rows - sum(labels.values()),
        "wearers": list(recording.wearers.counts()),
        "left_out": recording.left_out,
        "notes": recording.notes + [recording.label_problem] * bool(recording.label_problem),
    }


def overview(recordings: Sequence[Recording]) -> dict[str, Any]:
    """Each recording's facts, and the balance of the classes over all of them."""
    rows: Counter[Tag] = Counter()
    files: Counter[Tag] = Counter()
    seconds: dict[Tag, float] = {}
    for recording in recordings:
        for label, count in recording.labels.counts().items():
            rows[label] += count
            files[label] += 1
            seconds[label] = seconds.get(label, 0) + count / (recording.rate_hz or np.nan)
    timed = np.isfinite(sum(seconds.values()))
    amounts = seconds if timed else rows
    total = sum(amounts.values())
    classes = [
        {
            "label": label,
            "rows": rows[label],
            "seconds": round(seconds[label], 3) if timed else None,
            "share": amounts[label] / total,
            "recordings": files[label],
        }
        for label in sorted(rows)
    ]
    described = [_describe(recording) for recording in recordings]
    wearers = sorted({wearer for each in described for wearer in each["wearers"]})
    return {"recordings": described, "classes": classes, "wearers": wearers}
