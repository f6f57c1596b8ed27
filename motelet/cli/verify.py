"""`motelet verify`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from motelet.cli.arguments import AsJson, DataPaths, ModelPath
from motelet.cli.data_options import reads_data
from motelet.cli.output import print_json, print_table, progress


@reads_data
def verify(
    model_path: ModelPath,
    data: DataPaths,
    reading: dict[str, Any],
    windows: Annotated[int, typer.Option(min=1, help="How many windows to take, evenly spaced.")] = 50,
    micropython: Annotated[str | None, typer.Option(help="The MicroPython program, if not on the PATH.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check that every installed runtime gives the desktop's answers, by stage and as a stream. Exits 1 if not."""
    from motelet import verification
    from motelet.sampling import some_windows
    from trainer.model import IntegerModel

    model = IntegerModel.open(model_path)
    verdicts: list[verification.Verdict] = []
    with progress() as step:
        counts = some_windows(model, data, reading, windows)
        for name, runtime in verification.runtimes(micropython).items():
            step(f"Checking {name}")
            verdicts += verification.verify(model, counts, {name: runtime})
    identical = not any(verdict.differs for verdict in verdicts)
    if as_json:
        print_json({"identical": identical, "runtimes": [asdict(verdict) for verdict in verdicts]})
    else:
        print_table(["runtime", "result"], [[verdict.runtime, verdict] for verdict in verdicts], text_columns=2)
    if not identical:
        raise typer.Exit(1)
