"""Records a board's serial output."""

import time
from collections.abc import Callable
from threading import Event

import serial

from edge_runtime.errors import MoteletError
from motelet.boards.capture import Capture, Rows
from motelet.boards.recording_file import RecordingFile

MOST_LINES = 5_000_000  # they are all in memory
PATIENCE = 10  # seconds that a timed recording waits for its first samples
_SAVE_EVERY = 0.25  # seconds


def arrival_rate(rows: Rows, last: int | None = None) -> float:
    """Rows a second, over all or only the `last` few; 0 if they came all at once."""
    count = min(len(rows), last or len(rows)) - 1
    seconds = rows.arrivals[-1] - rows.arrivals[-1 - count]
    return count / seconds if seconds else 0


def _status(capture: Capture) -> str:
    if rows := capture.rows:
        return f"{len(rows):,} samples, {arrival_rate(rows, 200):.1f} a second. Ctrl-C stops."
    return f"Waiting for samples. {_what_came(capture)}"


def _what_came(capture: Capture) -> str:
    if capture.garbled:
        return "What arrives is not text; check --baud."
    if capture.last_message:
        return f"The board said {capture.last_message[:100]!r}."
    return "Is a logger running on the board?"


def record(
    port: serial.Serial,
    capture: Capture,
    file: RecordingFile,
    stop: Event,
    show: Callable[[str], object],
    seconds: float | None = None,
) -> str:
    """Until `stop` is set, `seconds` have passed since the first sample, or the port fails. Gives the reason."""
    opened = saved = time.monotonic()
    ending = ""
    while not ending:
        if stop.is_set():
            ending = "Stopped"  # after one more read, for what has arrived meanwhile
        try:
            data = port.read(port.in_waiting or 1)
        except OSError:
            data, ending = b"", f"Lost {port.name}"
        now = time.monotonic()
        capture.feed(data, now)
        rows = capture.rows
        if seconds and now >= (rows.arrivals[0] + seconds if rows else opened + PATIENCE):
            ending = "Done"
        if capture.lines >= MOST_LINES:
            ending = f"Reached the limit of {MOST_LINES:,} lines"
        if now - saved >= _SAVE_EVERY:
            saved = now
            file.save(capture)
            show(_status(capture))
    if not capture.rows:
        raise MoteletError(f"no rows of numbers came from {port.name}, so nothing was saved. {_what_came(capture)}")
    file.save(capture, final=True)
    return ending
