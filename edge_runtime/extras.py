"""The fields that only a stream and a learner use. Loading passes over them, so they are read and checked here."""

from array import array
from io import BytesIO

from edge_runtime.errors import ModelError
from edge_runtime.heap import borrow, tidy
from edge_runtime.model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

FOR_STREAMS = ("sensors", "gravity", "limits", "confidence")
WIDEST = 256  # of what a lens reads, of what it writes, and of the model's point


def _within(values: "Any", least: int, most: int) -> bool:
    return all(type(value) is int and least <= value <= most for value in values)


def _possible_learning(block: bytes, model: Model) -> bool:
    program, classes = model.program, len(model.labels)
    source, inputs, dimensions, shift = array("h", block[:8])
    last, table = program.args[program.starts[-1] :], program.tables[-1]
    if len(last) != 5 or last[4] != classes or len(table) != classes * (last[3] + 1):  # only `nearest` is like this
        return False
    return (
        all(table[label * (last[3] + 1)] == label for label in range(classes))
        and _within((inputs, dimensions, last[3]), 1, WIDEST)
        and 0 <= source <= len(program.work) - inputs
        and 0 <= shift < 30
        and len(block) == 8 + dimensions * (2 * classes + inputs)
        and _within(array("h", block[8 : 8 + 2 * classes * dimensions]), -2047, 2047)
    )


def _possible(name: str, value: "Any", model: Model) -> bool:
    if not isinstance(value, list if name in ("sensors", "gravity") else bytes):
        return False
    if name == "sensors":
        return _within(value, 0, len(model.channels) - 1) and len(value) % 3 == 0 and len(set(value)) == len(value)
    if name == "gravity":
        return _within(value, -32768, 32767) and len(value) == 3
    if name == "limits":
        return len(value) == 10 * (len(model.labels) + 1) and _within(array("h", value), 0, 2047)
    if name == "confidence":
        steps = array("h", value) if len(value) in range(4, 129, 4) else [-1]
        return _within(steps, 0, 2047) and all(steps[at] <= 100 for at in range(1, len(steps), 2))
    return len(value) > 8 and _possible_learning(value, model)


def _read(stream: "BinaryIO", model: Model, names: tuple) -> dict:
    reader = borrow("unpack").Reader(stream, borrow("envelope").checked_size(stream))
    found = {}
    for _ in range(reader.length("m")):
        key = reader.value()
        if key == "stages":
            for _ in range(reader.length("a")):
                tidy()
                reader.value()
        elif key in ("training", "learning") and key not in names:
            reader.take(reader.length("b"), False)
        else:
            value = reader.value()
            if key == "id" and value != model.fields["id"]:
                raise ValueError("it has changed since it was loaded")
            if key in names:
                if key in found or not _possible(key, value, model):
                    raise ValueError("its field %r is impossible" % key)
                found[key] = value
    return found


def read_extras(model: Model, names: tuple = FOR_STREAMS, name: str = "the model") -> dict:
    """Those of the fields `names` that the model's file has."""
    source = model.source
    in_memory = isinstance(source, (bytes, bytearray))
    try:
        with BytesIO(source) if in_memory else open(source, "rb") as stream:
            return _read(stream, model, names)
    except (OSError, ValueError) as error:
        raise ModelError("cannot load %s: %s" % (name if in_memory else source, error))
