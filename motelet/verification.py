"""Runs a model in each runtime that is installed, and compares every stage's output with the desktop's."""

import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from edge_runtime.errors import MoteletError
from edge_runtime.listing import Listing
from firmware_export.runners import cortex, host, interpreter
from firmware_export.runners.process import MissingTool
from trainer.model import IntegerModel

Runtime = Callable[[Listing, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Verdict:
    runtime: str
    windows: int = 0
    mismatches: int = 0
    detail: str = ""  # where the first mismatch is, or why the runtime did not run

    def __str__(self) -> str:
        if not self.windows:
            return f"not run: {self.detail}"
        if self.mismatches:
            return f"DIFFERS on {self.mismatches} of {self.windows} windows, {self.detail}"
        return f"identical on {self.windows} windows"


def _micropython(model: Listing, counts: np.ndarray, program: str, viper: bool) -> np.ndarray:
    if not (found := shutil.which(program)):
        raise MissingTool(f"{program} is not on the PATH; conda-forge has it, and --micropython names another")
    return interpreter.trace(model, counts, [str(Path(found).absolute()), "-X", "heapsize=256M"], viper)


def runtimes(micropython: str | None = None) -> dict[str, Runtime]:
    if micropython and not shutil.which(micropython):
        raise MoteletError(f"there is no program {micropython} to run")
    micropython = micropython or "micropython"
    return {
        "CPython": partial(interpreter.trace, command=[sys.executable, "-S"]),
        "MicroPython, bytecode": partial(_micropython, program=micropython, viper=False),
        "MicroPython, viper": partial(_micropython, program=micropython, viper=True),
        "C on this computer": host.trace,
        **{f"C on an emulated {cpu}": partial(cortex.trace, cpu=cpu) for cpu in cortex.CPUS},
    }


def verify(model: IntegerModel, counts: np.ndarray, among: dict[str, Runtime]) -> Iterator[Verdict]:
    expected = np.column_stack([model.trace(counts), model.decide(counts)[:, 0]])
    owners = [f"stage {i} ({stage.name})" for i, stage in enumerate(model.stages) for _ in range(stage.out.size)]
    for name, run in among.items():
        try:
            wrong = run(model, counts) != expected
        except MissingTool as error:
            yield Verdict(name, detail=str(error))
            continue
        first = [f"first in window {row}, at {[*owners, 'the label'][cell]}" for row, cell in np.argwhere(wrong)[:1]]
        yield Verdict(name, len(counts), int(wrong.any(1).sum()), "".join(first))
