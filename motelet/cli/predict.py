"""`motelet predict`."""

import csv
import io
import re
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

from motelet.cli.arguments import DataPaths, ModelPath
from motelet.cli.data_options import reads_data
from motelet.cli.output import say

if TYPE_CHECKING:
    from trainer.recordings import Windows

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


def window_columns(windows: "Windows") -> dict[str, Sequence[Any]]:
    """Where and when each window is, and whose."""
    import numpy as np

    first_take = windows.take[np.searchsorted(windows.recording, windows.recording)]
    start_s, end_s = (
        np.where(np.isnan(each), "", each.round(4).astype(object)) for each in (windows.start_s, windows.end_s)
    )
    clock = np.datetime_as_string(windows.clock + np.timedelta64(500, "us"), "ms")
    return {
        "file": windows.file.tolist(),
        "start_s": start_s.tolist(),
        "end_s": end_s.tolist(),
        "wearer": [None] * len(windows) if windows.wearers is None else windows.wearers.tolist(),
        "clock": np.where(clock == "NaT", "", clock).tolist(),
        "take": (windows.take - first_take + 1).tolist(),
        "sample": windows.start.tolist(),
    }


@reads_data
def predict(model_path: ModelPath, data: DataPaths, reading: dict[str, Any], summary: Summary = False) -> None:
    """Label each window of some recordings, as CSV on standard output."""
    from trainer.bouts import daily_totals
    from trainer.model import IntegerModel
    from trainer.recordings import model_windows, read_recordings

    model = IntegerModel.open(model_path)
    windows = model_windows(read_recordings(data, **reading), model.spec)
    say(*windows.notes)
    labels = model.predict(windows.X)
    if summary:
        totals = daily_totals(windows, labels)
        columns = {name: [getattr(total, name) for total in totals] for name in vars(totals[0])}
        print_csv(columns | {"minutes": [f"{total.minutes:.2f}" for total in totals]}, ("wearer", "day", "label"))
    else:
        where = window_columns(windows)
        leading = {name: where[name] for name in ("file", "start_s", "end_s")}
        print_csv(leading | {"label": labels.tolist()} | where, ("file", "label", "wearer"))
