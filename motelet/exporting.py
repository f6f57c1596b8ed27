"""Exports: the trainer's cost estimates and the exporter's files, written safely."""

import os
from collections.abc import Callable
from pathlib import Path

from edge_runtime.errors import MoteletError
from edge_runtime.listing import Listing
from firmware_export.c_header import c_header
from firmware_export.micropython import micropython_files
from trainer.cost import CPUS, model_cost
from trainer.files import write_files


def cost_lines(model: Listing) -> list[str]:
    return [line for cpu in CPUS for line in model_cost(model, cpu).lines()]


def _c_files(model: Listing, name: str) -> dict[str, bytes]:
    return {f"{name}.h": c_header(model, name, cost_lines(model)).encode()}


TARGETS: dict[str, Callable[[Listing, str], dict[str, bytes]]] = {"c": _c_files, "micropython": micropython_files}


def export(model: Listing, target: str, name: str, folder: Path, source: Path | None = None) -> list[Path]:
    """Write the target's files into `folder`. `source` is the model's own file, which is never replaced."""
    if target not in TARGETS:
        raise MoteletError(f"there is no target {target!r}; choose from {', '.join(TARGETS)}")
    files = {folder / relative: data for relative, data in TARGETS[target](model, name).items()}
    # The board's copy lacks the training record, but runs the same, so the original can serve in its place.
    write_files({path: data for path, data in files.items() if not (source and _same_file(path, source))})
    return list(files)


def _same_file(path: Path, other: Path) -> bool:
    return os.path.realpath(path) == os.path.realpath(other)
