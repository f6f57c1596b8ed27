"""Runs the MicroPython export under an interpreter."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from edge_runtime.listing import Listing
from firmware_export.micropython import micropython_files
from firmware_export.runners.process import results_in, run, scratch_folder, window_bytes


def trace(model: Listing, counts: np.ndarray, command: Sequence[str], viper: bool = False) -> np.ndarray:
    """`command` is an interpreter that takes a script's name."""
    script = files("firmware_export").joinpath("templates/harness/trace.py").read_bytes()
    inputs = micropython_files(model, "model", viper) | {"harness.py": script, "windows.bin": window_bytes(counts)}
    with scratch_folder(inputs) as folder:
        run([*command, "harness.py"], folder)
        return results_in(folder, len(counts))
