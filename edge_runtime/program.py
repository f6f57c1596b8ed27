"""A model's stages, laid out flat so that running them allocates nothing."""

from array import array

from edge_runtime.heap import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def stage_module(name: str) -> "Any":
    return borrow("stages." + name)


def viper(name: str) -> "Any":
    """The viper build of some kernels, or None if the export brought none or this port cannot run it."""
    try:
        return borrow("viper_" + name)
    except (ImportError, SyntaxError, ValueError):
        return None


class Program:
    def __init__(self) -> None:
        self.work = array("h")
        self.args = array("H")
        self.starts = array("I")  # of each stage's arguments
        self.kernels: list = []  # the stages' names, until it is loaded
        self.tables: list = []  # None where a stage reads the window
        self.decision = 0  # where the last stage leaves class, distance and margin

    def run(self, window: array, first: int, end: int) -> None:
        """Run the stages from `first` up to `end`."""
        work = self.work
        args = self.args
        starts = self.starts
        kernels = self.kernels
        tables = self.tables
        for i in range(first, end):
            table = tables[i]
            kernels[i](work, args, starts[i], window if table is None else table)
