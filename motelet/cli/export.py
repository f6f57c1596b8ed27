"""`motelet export`."""

from pathlib import Path
from typing import Annotated

import typer

from edge_runtime.errors import MoteletError
from motelet.cli.output import say, shown


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write into.")],
    model_path: Annotated[Path | None, typer.Argument(metavar="MODEL", help="A model file.")] = None,
    target: Annotated[str, typer.Option(help="c, arduino, cmake, micropython or circuitpython.")] = "c",
    name: Annotated[str, typer.Option(help="Names the files, and prefixes every name in C.")] = "model",
    arch: Annotated[
        str | None,
        typer.Option(help="Compile MicroPython's runtime to .mpy: armv6m, armv7emsp, xtensawin, rv32imc, bytecode..."),
    ] = None,
    logger: Annotated[bool, typer.Option("--logger", help="With no model: write a logger for motelet record.")] = False,
    rate: Annotated[
        float | None, typer.Option(help="The examples' samples a second, if no model says. Default: 50.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that you wrote or edited.")] = False,
) -> None:
    """Write a model as files for firmware."""
    from motelet import exporting
    from trainer.model import IntegerModel

    if logger == (model_path is not None) or (logger and arch):
        raise MoteletError("give a MODEL to export, or else --logger and a --target to get a logger alone")
    if rate is not None and not 1 <= rate <= 1000:
        raise MoteletError(f"--rate is {rate:g}; the examples' sensor takes 1 to 1000 samples a second")
    if model_path is None:
        paths = exporting.export_logger(target, output, rate, force, say)
    else:
        model = IntegerModel.open(model_path)
        paths = exporting.export(model, target, name, output, model_path, arch=arch, rate_hz=rate, force=force, say=say)
    for path in paths:
        print(shown(path))
