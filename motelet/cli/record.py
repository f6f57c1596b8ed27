"""`motelet record`."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Annotated

import typer

from motelet.cli.output import progress, say, shown

_PLAIN_EVERY = 5  # seconds between counts, where each takes a line


@contextmanager
def _stop_signals() -> Iterator[Event]:
    """Ctrl-C only raises a flag, so that it can never cut a write short."""
    stop = Event()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _now_and_then(show: Callable[[str], object]) -> Callable[[str], None]:
    due = time.monotonic() + 1

    def sometimes(status: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due += _PLAIN_EVERY
            show(status)

    return sometimes


def record(
    port: Annotated[str, typer.Option(help="The board's serial port, such as /dev/ttyACM0 or COM3.")],
    label: Annotated[str, typer.Option(help="What the wearer does throughout.")],
    wearer: Annotated[str | None, typer.Option(help="Who wears it, so that train can hold people out.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to add a file to.")] = Path("recordings"),
    seconds: Annotated[float | None, typer.Option(min=0.1, help="Stop this long after the first sample.")] = None,
    baud: Annotated[int, typer.Option(min=50, max=100_000_000)] = 115_200,
    columns: Annotated[
        str | None, typer.Option(help="A name for each number in a row, if the board prints none. - leaves one out.")
    ] = None,
    rate: Annotated[
        float | None, typer.Option(help="Samples a second, if the board prints no times. Default: measured.")
    ] = None,
) -> None:
    """Save the samples that a board prints as a file that train reads. Ctrl-C stops."""
    from motelet.extras import require

    require("board", "motelet record")
    from motelet.boards import recorder
    from motelet.boards.capture import Capture
    from motelet.boards.ports import open_port
    from motelet.boards.recording_file import RecordingFile
    from trainer.recordings.options import ReadOptions

    capture = Capture(ReadOptions(rate=rate, columns=columns or ()).columns)
    file = RecordingFile(output, label, wearer, rate)
    with _stop_signals() as stop, open_port(port, baud) as connection, progress() as show:
        file.prepare()
        show(f"Listening on {port}")
        ending = recorder.record(
            connection, capture, file, stop, show if sys.stderr.isatty() else _now_and_then(show), seconds
        )
    rows, found = capture.rows, capture.columns()
    say(f"{ending}. Saved {len(rows):,} samples, which came at {recorder.arrival_rate(rows):.1f} a second.")
    if capture.skipped > 1:  # the first line is never trusted
        say(f"Left out {capture.skipped:,} lines that were messages or broken rows.")
    if not found.named:
        say(f"The board named no columns, so they are {','.join(found.names)}; --columns names them.")
    print(shown(file.path))
