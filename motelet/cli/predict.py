"""`motelet predict`."""

import csv
import io
import re
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edge_runtime.errors import MoteletError
from motelet.cli.arguments import DataPaths, ModelPath
from motelet.cli.data_options import reads_data
from motelet.cli.output import say

if TYPE_CHECKING:
    import numpy as np

    from trainer.model import IntegerModel
    from trainer.recordings import Windows
    from trainer.recordings.recording import Recording

Events = Annotated[bool, typer.Option("--events", help="Print events instead, exactly as the firmware's stream would.")]
AcceptUnfamiliar = Annotated[
    bool, typer.Option("--accept-unfamiliar", help="With --events: take the nearest class, never unknown.")
]
Axes = Annotated[
    str, typer.Option(metavar="MAP", help="Which of the data's axes are the model's x, y and z, such as y,-x,z.")
]
Summary = Annotated[bool, typer.Option("--summary", help="Print minutes and bouts by class and day instead.")]


@lru_cache(maxsize=None, typed=True)
def _stays_text(value: object) -> str:
    """A spreadsheet would run a cell that starts like a formula; after an apostrophe it shows it."""
    cell = "" if value is None else str(value)
    return "'" + cell if re.match(r"\s*[-+=@]|[\t\r]", cell) and not re.fullmatch(r"[-+]?\d+(\.\d+)?", cell) else cell


def print_csv(columns: Mapping[str, Sequence[Any]], users_text: Sequence[str]) -> None:
    """None is an empty cell. `users_text` names the columns that hold labels and names."""
    cells = [map(_stays_text, column) if name in users_text else column for name, column in columns.items()]
    # The writer quotes only the line end that it uses, and a lone carriage return also ends a row for most readers.
    has_return = any("\r" in str(cell) for name in users_text for cell in set(columns[name]))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL if has_return else csv.QUOTE_MINIMAL)
    writer.writerow(columns)
    writer.writerows(zip(*cells, strict=True))
    sys.stdout.write(text.getvalue())


def _seconds(times: "np.ndarray") -> list[Any]:
    return ["" if time != time else time for time in times.round(4).tolist()]


def _clock(times: "np.ndarray") -> list[str]:
    import numpy as np

    texts, known = np.full(len(times), "", object), ~np.isnat(times)
    texts[known] = np.datetime_as_string(times[known] + np.timedelta64(500, "us"), "ms")
    return texts.tolist()


def window_columns(windows: "Windows") -> dict[str, Sequence[Any]]:
    """Where and when each window is, and whose."""
    first_take = windows.take[windows.recording.searchsorted(windows.recording)]
    return {
        "file": windows.file.tolist(),
        "start_s": _seconds(windows.start_s),
        "end_s": _seconds(windows.end_s),
        "wearer": [None] * len(windows) if windows.wearers is None else windows.wearers.tolist(),
        "clock": _clock(windows.clock),
        "take": (windows.take - first_take + 1).tolist(),
        "sample": windows.start.tolist(),
    }


def _print_events(model: "IntegerModel", recordings: Sequence["Recording"], axes: str, accept_unfamiliar: bool) -> None:
    import numpy as np

    from trainer.replay import replay_recordings

    notes: list[str] = []
    found = list(replay_recordings(model, recordings, notes, axes, accept_unfamiliar))
    say(*dict.fromkeys(notes))

    def seconds(time: str) -> list[Any]:
        return _seconds(np.array([piece.start_s + getattr(event, time) * piece.step_s for _, piece, event in found]))

    starts = np.array([piece.clock for _, piece, _ in found], "datetime64[us]")
    later = np.nan_to_num([1e6 * piece.step_s * event.start for _, piece, event in found]).astype("timedelta64[us]")
    columns = {
        "file": [recording.file for recording, _, _ in found],
        "start_s": seconds("start"),
        "end_s": seconds("end"),
        "label": [event.label for _, _, event in found],
        "announced_s": seconds("announced"),
        "wearer": [piece.wearer for _, piece, _ in found],
        "clock": _clock(starts + later),
        "take": [piece.take + 1 for _, piece, _ in found],
        "sample": [event.start for _, _, event in found],
        "end_sample": [event.end for _, _, event in found],
    }
    print_csv(columns, ("file", "label", "wearer"))


def _print_windows(model: "IntegerModel", recordings: Sequence["Recording"], axes: str, summary: bool) -> None:
    from trainer.bouts import daily_totals
    from trainer.judging import judge_windows
    from trainer.recordings import model_windows
    from trainer.replay import stream_counts

    windows = model_windows(recordings, model.spec, convert=lambda samples: stream_counts(model, samples, axes))
    say(*windows.notes)
    judged = judge_windows(model, windows.X)
    if summary:
        totals = daily_totals(windows, judged.labels)
        columns = {name: [getattr(total, name) for total in totals] for name in vars(totals[0])}
        print_csv(columns | {"minutes": [f"{total.minutes:.2f}" for total in totals]}, ("wearer", "day", "label"))
        return
    where = window_columns(windows)
    leading = {name: where[name] for name in ("file", "start_s", "end_s")} | {
        "label": judged.labels.tolist(),
        "confidence": judged.confidence.tolist(),
        "familiar": ["true" if familiar else "false" for familiar in judged.familiar.tolist()],
    }
    print_csv(leading | where, ("file", "label", "wearer"))


@reads_data
def predict(
    model_path: ModelPath,
    data: DataPaths,
    reading: dict[str, Any],
    events: Events = False,
    accept_unfamiliar: AcceptUnfamiliar = False,
    axes: Axes = "",
    summary: Summary = False,
) -> None:
    """Label each window of some recordings, or find their events, as CSV on standard output."""
    if events and summary:
        raise MoteletError("--events and --summary print different tables; give one of them")
    if accept_unfamiliar and not events:
        raise MoteletError("--accept-unfamiliar goes with --events; without it every window gets its nearest class")
    from edge_runtime.axes import axis_map
    from trainer.model import IntegerModel
    from trainer.recordings import read_recordings

    model = IntegerModel.open(model_path)
    axis_map(axes, model.fields)  # a mistake shows before the files are read
    recordings = read_recordings(data, **reading)
    if events:
        _print_events(model, recordings, axes, accept_unfamiliar)
    else:
        _print_windows(model, recordings, axes, summary)
