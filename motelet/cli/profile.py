"""`motelet profile`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from motelet.cli.arguments import AsJson, Cpu, ModelPath
from motelet.cli.data_options import reads_data
from motelet.cli.output import print_json, progress

if TYPE_CHECKING:
    from firmware_export.runners.cortex import Measurement

WINDOWS = 20


def print_measurement(found: "Measurement", worst: int) -> None:
    print(f"Emulated {found.cpu}, built by {found.compiler} -O2, on {len(found.labels)} windows:")
    seen = f"{found.mean_instructions:,} mean, {max(found.instructions):,} at most"
    print(f"  instructions  {seen} (estimated worst case with GCC: {worst:,})")
    print(f"  flash         {found.flash:,} bytes: {found.code:,} code, {found.tables:,} tables")
    print(
        f"  RAM           {found.ram:,} bytes: {found.input:,} input, {found.workspace:,} workspace, "
        f"{found.stack} stack"
    )


@reads_data
def profile(
    model_path: ModelPath,
    reading: dict[str, Any],
    data: Annotated[list[Path] | None, typer.Argument(metavar="[DATA]...", help="Default: generated noise.")] = None,
    cpu: Cpu = "cortex-m0",
    as_json: AsJson = False,
) -> None:
    """Measure a model's instructions, flash and RAM on an emulated core."""
    from firmware_export.runners.cortex import measure
    from motelet.sampling import some_windows
    from trainer.cost import model_cost
    from trainer.model import IntegerModel, self_test_windows

    model = IntegerModel.open(model_path)
    estimate = model_cost(model, cpu)
    with progress() as step:
        counts = some_windows(model, data, reading, WINDOWS) if data else self_test_windows(*model.shape)
        step(f"Running on an emulated {cpu}")
        found = measure(model, counts, cpu)
    if not as_json:
        print_measurement(found, estimate.worst_instructions)
        return
    totals = {"instructions": found.mean_instructions, "most_instructions": max(found.instructions)}
    parts = ("flash", "code", "tables", "ram", "input", "workspace", "stack", "cpu", "compiler")
    rest = {"worst_instructions": estimate.worst_instructions, "emulated": True, "estimate": estimate.summary()}
    print_json(totals | {part: getattr(found, part) for part in parts} | rest)
