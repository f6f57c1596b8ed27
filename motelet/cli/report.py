"""`motelet report`."""

import gc
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from edge_runtime.errors import MoteletError
from motelet.cli.arguments import Cpu, DataPaths, ModelPath
from motelet.cli.data_options import reads_data
from motelet.cli.evaluate import labelled_windows
from motelet.cli.output import progress, say, shown
from motelet.extras import require

Output = Annotated[Path, typer.Option("--output", "-o", help="The page to write.")]


def _check_output(output: Path) -> None:
    """Only a page is ever replaced, whatever a file is called."""
    if output.is_dir():
        raise MoteletError(f"cannot write {output}: it is a folder; give a file's name")
    if output.is_file():
        with output.open("rb") as stream:
            start = stream.read(256)
        if start and not re.match(rb"\s*<(!doctype )?html", start, re.IGNORECASE):
            raise MoteletError(f"{output} exists and is not a web page; give another name, such as report.html")


@reads_data
def report(
    model_path: ModelPath,
    data: DataPaths,
    reading: dict[str, Any],
    output: Output = Path("report.html"),
    cpu: Cpu = "cortex-m0",
) -> None:
    """Show how a model does on labelled recordings, and why, in one HTML page."""
    require("report", "motelet report")
    _check_output(output)
    with progress() as step:
        step("Reading recordings")
        from trainer.cost import check_cpu
        from trainer.fingerprint import training_overlap
        from trainer.model import IntegerModel
        from trainer.recordings import read_recordings

        check_cpu(cpu)
        model = IntegerModel.open(model_path)
        recordings = read_recordings(data, **reading)
        windows = labelled_windows(model, recordings)
        step(f"Drawing the report on {len(windows):,} windows")
        from trainer.files import write_files
        from trainer.report.page import page, provenance

        gc.freeze()  # figures leave cycles, and each collection would walk all that numba and matplotlib imported
        overlap = training_overlap(model, model.counts(windows.X))
        html = page(model, model_path.name, recordings, windows, overlap, cpu)
    write_files({output: html})
    if overlap and overlap.windows:
        say(provenance(overlap, len(windows)))
    print(f"Wrote {shown(output)}: {len(html):,} bytes.")
