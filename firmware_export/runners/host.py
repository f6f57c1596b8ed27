"""Runs the C export on this computer."""

import shutil
import sys
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from edge_runtime.listing import Listing
from firmware_export.c_header import c_header
from firmware_export.runners.process import MissingTool, results_in, run, scratch_folder, window_bytes
from firmware_export.templating import environment

ZIG = [sys.executable, "-m", "ziglang", "cc"]
GET_EMULATOR = 'install the emulator extra: pip install ".[emulator]" in a clone of motelet'


def trace_cells(model: Listing) -> int:
    return sum(stage.out.size for stage in model.stages) + 1


def trace_sources(model: Listing) -> dict[str, str]:
    return {
        "model.h": c_header(model, "model"),
        "traced.h": c_header(model, "traced", trace=True),
        "main.c": environment.get_template("harness/trace.c.j2").render(cells=trace_cells(model)),
    }


def compiler() -> list[str]:
    if found := shutil.which("cc") or shutil.which("gcc") or shutil.which("clang"):
        return [found]
    if find_spec("ziglang"):
        return ZIG
    raise MissingTool(f"there is no C compiler; install one, or {GET_EMULATOR}")


def trace(model: Listing, counts: np.ndarray, flags: Sequence[str] = ("-O2",)) -> np.ndarray:
    with scratch_folder({**trace_sources(model), "windows.bin": window_bytes(counts)}) as folder:
        run([*compiler(), "-std=c99", *flags, "main.c", "-o", "main.exe"], folder)
        run([str(folder / "main.exe"), "windows.bin", "results.bin"], folder)
        return results_in(folder, len(counts))
