"""Reads Edge Impulse's data acquisition JSON."""

import json

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings import limits
from trainer.recordings.limits import check_limit
from trainer.recordings.options import check_rate
from trainer.recordings.recording import LARGEST_VALUE, NotARecording, Recording, Tags, as_samples, counted, listed
from trainer.recordings.timing import GAP_STEPS, round_rate
from trainer.recordings.units import unit_named


def read_edge_impulse(file: str, text: str) -> Recording:
    try:
        document = json.loads(text)
    except RecursionError:
        raise MoteletError(f"{file}: the JSON is nested far deeper than a recording's four levels.") from None
    except ValueError as error:
        raise MoteletError(f"{file}: not valid JSON: {error}. Export it again.") from None
    payload = document.get("payload", document) if isinstance(document, dict) else None
    missing = [
        key for key in ("interval_ms", "sensors", "values") if not isinstance(payload, dict) or key not in payload
    ]
    if payload is None or missing:
        kind = NotARecording if len(missing) == 3 else MoteletError
        raise kind(f"{file}: not Edge Impulse's acquisition format: it has no payload with {listed(missing)}.")
    try:
        names = tuple(sensor["name"].strip() for sensor in payload["sensors"])
        units = tuple(unit_named(sensor.get("units") or "") for sensor in payload["sensors"])
        rate = 1000 / float(payload["interval_ms"])
    except (TypeError, KeyError, AttributeError, ValueError, ArithmeticError):
        raise MoteletError(f"{file}: each of sensors needs a name, and interval_ms a number above 0.") from None
    check_rate(f"{file}, from interval_ms", rate)
    check_limit(file, len(names), limits.MAX_COLUMNS, "sensors")
    try:
        values = np.array(payload["values"], float).reshape(len(payload["values"]), len(names))
    except (TypeError, ValueError, OverflowError):
        raise MoteletError(
            f"{file}: each row of values must hold {counted(len(names), 'number')}, one a sensor."
        ) from None
    good = (np.abs(values) < LARGEST_VALUE).all(axis=1)
    rows, bad = np.flatnonzero(good), np.flatnonzero(~good)
    if not len(rows) or not names:
        raise MoteletError(f"{file}: values holds no samples.")
    gaps = np.diff(rows) > GAP_STEPS
    none = Tags.constant(None, len(rows))
    return Recording(
        file,
        as_samples(values[rows]),
        names,
        units,
        none,
        none,
        np.flatnonzero(np.append(True, gaps)),
        takes=True,
        rate_hz=round_rate(rate),
        times=rows / rate if len(bad) else None,
        gaps=int(gaps.sum()),
        left_out=[f"{counted(len(bad), 'row')} of values ({listed(bad + 1)}): not numbers"] if len(bad) else [],
    )
