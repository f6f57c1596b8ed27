"""`motelet export`."""

from pathlib import Path
from typing import Annotated

import typer

from motelet.cli.arguments import ModelPath
from motelet.cli.output import shown


def export(
    model_path: ModelPath,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write into.")],
    target: Annotated[str, typer.Option(help="c or micropython.")] = "c",
    name: Annotated[str, typer.Option(help="Names the files, and prefixes every name in C.")] = "model",
) -> None:
    """Write a model as files for firmware."""
    from motelet import exporting
    from trainer.model import IntegerModel

    for path in exporting.export(IntegerModel.open(model_path), target, name, output, source=model_path):
        print(shown(path))
