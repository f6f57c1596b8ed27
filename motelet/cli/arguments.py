"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")]
DataPaths = Annotated[list[Path], typer.Argument(metavar="DATA...", help="Files or folders of recordings.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Cpu = Annotated[str, typer.Option(help="cortex-m0 or cortex-m4.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same data and seed give the same file.")]
