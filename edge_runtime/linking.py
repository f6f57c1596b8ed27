"""Gives each checked stage its viper kernel or, failing that, its bytecode."""

from array import array

from edge_runtime.heap import tidy
from edge_runtime.program import Program, stage_module


def link(program: Program, native: object, cells: int) -> None:
    kernels = program.kernels
    for name in set(kernels):
        kernel = getattr(native, name, None) or stage_module(name).run
        for i in range(len(kernels)):
            if kernels[i] == name:
                kernels[i] = kernel
    tidy()
    program.work = array("h", bytes(2 * cells))
    program.decision = program.args[program.starts[-1]]
