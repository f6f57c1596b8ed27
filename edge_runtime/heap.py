"""Keeps loading inside a small heap: each part of the loader is in memory only while it works."""

import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ON_BOARD = sys.implementation.name != "cpython"
_TIGHT = _ON_BOARD and gc.mem_free() < 512_000  # a collection is slow in a large heap, and not needed there


def tidy() -> None:
    """Collect now, so that what is kept next lands among what is kept already and leaves the free space whole."""
    if _TIGHT:
        gc.collect()


def forget(name: str) -> None:
    path = "edge_runtime." + name
    if _ON_BOARD and path in sys.modules:
        del sys.modules[path]
        parent, child = path.rsplit(".", 1)
        delattr(sys.modules[parent], child)


def _compiled_in_pieces(name: str, until: str) -> "Any":
    """Compiling takes many times the memory of the code that results, so this takes one definition at a time."""
    names: dict = {}
    piece = ""
    with open(__file__.rpartition("heap.")[0] + name.replace(".", "/") + ".py") as source:
        for line in source:
            if line == until:
                break
            if line == "# --\n":  # an export marks where it can be cut
                tidy()
                exec(piece, names)
                piece = ""
            piece += line
    tidy()
    exec(piece, names)
    return type("module", (), names)


def borrow(name: str, until: str = "") -> "Any":
    """One of the runtime's modules, which a board frees when the caller lets go of it.

    The caller needs nothing that follows the line `until`.
    """
    tidy()
    if _TIGHT:
        try:
            return _compiled_in_pieces(name, until)
        except (OSError, NameError):  # it is an .mpy file, or frozen
            pass
    path = "edge_runtime." + name
    __import__(path)
    module = sys.modules[path]
    forget(name)
    return module
