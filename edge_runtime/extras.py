"""The fields that only a stream and a learner use. Loading passes over them, so they are read and checked here."""

from array import array
from io import BytesIO

from edge_runtime.errors import ModelError
from edge_runtime.heap import borrow, tidy
from edge_runtime.model import Model
from edge_runtime.timing import WAYS, outline_cut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

FOR_STREAMS = ("sensors", "gravity", "limits", "confidence", "centres", "shapes")
WIDEST = 256  # of what a lens reads, of what it writes, and of the model's point


def _within(values: "Any", least: int, most: int) -> bool:
    return all(type(value) is int and least <= value <= most for value in values)


def _point_size(model: Model) -> int:
    """Of the point that the last stage reads, if that is `nearest` with one row a class, in order; otherwise 0."""
    program, classes = model.program, len(model.labels)
    last, table = program.args[program.starts[-1] :], program.tables[-1]
    if len(last) != 5 or last[4] != classes or len(table) != classes * (last[3] + 1):  # only `nearest` is like this
        return 0
    in_order = all(table[label * (last[3] + 1)] == label for label in range(classes))
    return last[3] if in_order and last[3] <= WIDEST else 0


def _possible_learning(block: bytes, model: Model) -> bool:
    source, inputs, dimensions, shift = array("h", block[:8])
    classes = len(model.labels)
    return (
        _within((inputs, dimensions, _point_size(model)), 1, WIDEST)
        and 0 <= source <= len(model.program.work) - inputs
        and 0 <= shift < 30
        and len(block) == 8 + dimensions * (2 * classes + inputs)
        and _within(array("h", block[8 : 8 + 2 * classes * dimensions]), -2047, 2047)
    )


def _possible_shapes(table: array, model: Model) -> bool:
    program = model.program
    sizes = [program.args[at + 1] for at, reads in zip(program.starts, program.tables) if reads is None]
    row = 1 + WAYS * len(sizes) * outline_cut(sizes[0])[0] if sizes and model.fields["takes"] else 0
    return 0 < len(table) == row * len(model.labels) and _within(table, -1024, 1024)


def _possible_table(name: str, table: array, model: Model) -> bool:
    rows = len(model.labels) + 1
    if name == "shapes":
        return _possible_shapes(table, model)
    if name == "centres":
        size = _point_size(model)
        return 0 < len(table) == size * rows and _within(table[:size], 0, 255) and _within(table, -2047, 2047)
    if name == "limits":
        return len(table) == 5 * rows and _within(table, 0, 2047)
    percents = [table[at] for at in range(1, len(table), 2)]
    return 0 < len(table) == 2 * len(percents) <= 64 and _within(table, 0, 2047) and _within(percents, 1, 100)


def _possible(name: str, value: "Any", model: Model) -> bool:
    if name in ("sensors", "gravity"):
        if not isinstance(value, list):
            return False
        if name == "gravity":
            return _within(value, -32768, 32767) and len(value) == 3
        return _within(value, 0, len(model.channels) - 1) and len(value) % 3 == 0 and len(set(value)) == len(value)
    if not isinstance(value, bytes):
        return False
    if name == "learning":
        return len(value) > 8 and _possible_learning(value, model)
    return len(value) % 2 == 0 and _possible_table(name, array("h", value), model)


def _read(stream: "BinaryIO", model: Model, names: tuple) -> dict:
    reader = borrow("unpack").Reader(stream, borrow("envelope").checked_size(stream))
    found, has_centres = {}, False
    for _ in range(reader.length("m")):
        key = reader.value()
        has_centres = has_centres or key == "centres"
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
    if "learning" in found and not has_centres:
        raise ValueError("it has the field 'learning' without 'centres'")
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
