"""`motelet demo`."""

from array import array
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge_runtime import MoteletError, load
from motelet.cli.output import progress, shown
from motelet.cli.profile import WINDOWS, print_measurement
from motelet.cli.train import print_held_out

if TYPE_CHECKING:
    import numpy as np

    from trainer.model import IntegerModel


def _run_export(model: "IntegerModel", counts: "np.ndarray") -> list[int]:
    """Labels from the exported C on an emulated core or, without the emulator, from the Python runtime."""
    from firmware_export.runners.cortex import measure
    from firmware_export.runners.process import MissingTool, window_bytes
    from trainer.cost import model_cost

    estimate = model_cost(model, "cortex-m0")
    try:
        found = measure(model, counts, "cortex-m0")
    except MissingTool as error:
        print(*estimate.lines(), f"Running the Python runtime instead of the C; {error}.", sep="\n")
        runtime = load(model.data)
        return [runtime.predict(array("h", window_bytes(window))) for window in counts]
    print_measurement(found, estimate.worst_instructions)
    return found.labels


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write into.")] = Path("motelet-demo"),
) -> None:
    """Train on bundled smartwatch recordings, export, and run the C on an emulated Cortex-M0."""
    print("Seven shoulder exercises, recorded on the smartwatches of ten people (Burns et al., 2018).\n")
    with progress() as step:
        step("Reading recordings; a first run also compiles the kernels")
        from motelet.demo import RECORDINGS
        from motelet.exporting import export
        from motelet.sampling import spread_over
        from trainer.methods import classifier_class
        from trainer.recordings import read_recordings, training_windows
        from trainer.training_run import score_held_out

        windows = training_windows(read_recordings(RECORDINGS))
        held_out = score_held_out(classifier_class("compact")(random_state=0), windows, say=step)
    assert held_out
    print_held_out(held_out)

    model = held_out.classifier.model_
    model.save(output / "model.msgpack")
    for target in ("c", "micropython"):
        export(model, target, "model", output / target)
    print(f"\nWrote model.msgpack ({len(model.data):,} bytes), c/ and micropython/ in {shown(output)}\n")

    counts = model.counts(spread_over(windows.X[held_out.split.test], WINDOWS))
    if _run_export(model, counts) != model.decide(counts)[:, 0].tolist():
        raise MoteletError("the export and the desktop disagree; please report this")
    print(f"Its labels equal the desktop's on all {len(counts)} held-out windows tried.")
