"""Reads a model file's fields, and its stages one at a time, so that the heap never holds them all unpacked."""

from array import array

from edge_runtime.heap import borrow, tidy
from edge_runtime.program import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO


def _read_stages(reader: "Any", program: Program) -> None:
    names: dict = {}  # one copy of each
    no_table = array("h")
    count = reader.length("a")
    if count > reader.left:
        raise ValueError("its list of stages runs past the end")
    program.starts = array("I", bytes(4 * count))
    program.kernels = [None] * count
    program.tables = [None] * count
    for index in range(count):
        tidy()
        stage = reader.value()
        if not isinstance(stage, list) or [type(part) for part in stage] != [str, list, bytes]:
            raise ValueError("stage %d is malformed" % index)
        name, args, data = stage
        if len(data) % 2 or not all(type(arg) is int and 0 <= arg <= 0xFFFF for arg in args):
            raise ValueError("stage %d (%r) has impossible sizes or indexes" % (index, name))
        program.starts[index] = len(program.args)
        program.args.extend(array("H", args))
        program.kernels[index] = names.setdefault(name, name)
        if name != "condition":
            program.tables[index] = array("h", data) if data else no_table


def read(stream: "BinaryIO", size: int, program: Program) -> dict:
    """The fields. The stages go into `program`, not yet checked."""
    version = borrow("envelope").VERSION
    reader = borrow("unpack").Reader(stream, size)
    fields: dict = {}
    for _ in range(reader.length("m")):
        tidy()
        key = reader.value()
        if not isinstance(key, str) or key in fields:
            raise ValueError("it has a malformed or repeated field")
        fields[key] = None
        if key == "stages":
            _read_stages(reader, program)
        elif key in ("training", "crc32"):
            reader.take(reader.length("b"), False)
        elif key in "sensors gravity limits confidence centres shapes learning".split():  # noqa: SIM905  `extras` reads them
            del fields[key]
            reader.value() if key in ("sensors", "gravity") else reader.take(reader.length("b"), False)
        else:
            fields[key] = reader.value()
        found = fields.get("motelet")
        if found != version:
            raise ValueError("it has format version %r, and this runtime reads %d; upgrade motelet" % (found, version))
    if reader.left:
        raise ValueError("it has bytes after its end")
    return fields
