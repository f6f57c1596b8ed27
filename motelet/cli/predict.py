"""`motelet predict`."""

import csv
import sys
from typing import Any

from motelet.cli.arguments import DataPaths, ModelPath
from motelet.cli.data_options import reads_data
from motelet.cli.output import say


@reads_data
def predict(model_path: ModelPath, data: DataPaths, reading: dict[str, Any]) -> None:
    """Label each window of some recordings, as CSV on standard output."""
    from trainer.model import IntegerModel
    from trainer.recordings import model_windows, read_recordings

    model = IntegerModel.open(model_path)
    windows = model_windows(read_recordings(data, **reading), model.spec)
    say(*windows.notes)
    rows = zip(windows.file, windows.start_s, windows.end_s, model.predict(windows.X), strict=True)
    csv.writer(sys.stdout, lineterminator="\n").writerows([("file", "start_s", "end_s", "label"), *rows])
