"""A model's stages, checked and laid out flat so that running them allocates nothing."""

import sys
from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NO_TABLE = array("h")
_kernels: dict = {}


def stage_module(name: str, package: str = "stages") -> "Any":
    path = "edge_runtime." + package + "." + name
    __import__(path)
    return sys.modules[path]


def _kernel(name: str) -> "Any":
    """The viper build where an export brought one and this port can run it, else the bytecode."""
    if name not in _kernels:
        try:
            _kernels[name] = stage_module(name, "viper").run
        except (ImportError, SyntaxError, ValueError):
            _kernels[name] = stage_module(name).run
    return _kernels[name]


def _spans_fit(args: list, spans: int, scratch: bool, cells: int) -> bool:
    """Every span lies in the workspace, and none that is written overlaps another."""
    for i in range(0, 2 * spans, 2):
        if args[i + 1] == 0 or args[i] + args[i + 1] > cells:
            return False
        for j in (0, 2 * spans - 2) if scratch else (0,):
            if i != j and args[i] < args[j] + args[j + 1] and args[j] < args[i] + args[i + 1]:
                return False
    return True


class Program:
    """Stages over a workspace of `cells` cells, for windows of `steps` samples of `channels` channels."""

    def __init__(self, count: int, cells: int, steps: int, channels: int, classes: int) -> None:
        self.work = array("h", bytes(2 * cells))
        self.args = array("H")
        self.starts = array("I", bytes(4 * count))
        self.kernels: list = [None] * count
        self.tables: list = [None] * count  # None where a stage reads the window
        self.decision = -1  # where the last stage leaves class, distance and margin
        self._shape = steps, channels, classes
        self._decided: set = set()  # cells that hold a valid class

    def put(self, index: int, name: str, args: list, data: bytes) -> None:
        """Check a stage and store it. Stages must be put in order."""
        try:
            module = stage_module(name) if name.replace("_", "").isalpha() and name[0] != "_" else None
        except (ImportError, OSError):
            module = None
        if module is None:
            raise ValueError("this runtime has no stage named %r" % name)
        table = array("h", data) if data else _NO_TABLE
        try:
            possible = isinstance(data, bytes) and len(data) % 2 == 0 and self._possible(name, module, args, table)
        except (ValueError, TypeError, IndexError, AttributeError):  # too few arguments, or of the wrong type
            possible = False
        if not possible:
            raise ValueError("stage %d (%s) has impossible sizes or indexes" % (index, name))
        self.starts[index] = len(self.args)
        self.args.extend(array("H", args))
        self.kernels[index] = _kernel(name)
        self.tables[index] = None if name == "condition" else table

    def _possible(self, name: str, module: "Any", args: list, table: array) -> bool:
        steps, channels, classes = self._shape
        spans = module.SPANS
        scratch = hasattr(module, "SCRATCH")
        if not all(type(arg) is int and 0 <= arg <= 0xFFFF for arg in args):
            return False
        sizes = [args[2 * i + 1] for i in range(spans)]
        params = args[2 * spans :]
        if not (_spans_fit(args, spans, scratch, len(self.work)) and module.possible(sizes, params, table)):
            return False
        if name == "condition" and (params[1] != channels or params[2] * sizes[0] > steps):
            return False
        if name == "vote" and not all(at in self._decided for at in range(args[2], args[2] + args[3], 3)):
            return False
        for j in (0, 2 * spans - 2) if scratch else (0,):
            self._decided = {at for at in self._decided if not args[j] <= at < args[j] + args[j + 1]}
        self.decision = -1
        if name == "vote" or hasattr(module, "classes"):
            self.decision = args[0]
            self._decided.add(args[0])
            return name == "vote" or all(0 <= label < classes for label in module.classes(sizes, params, table))
        return True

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
