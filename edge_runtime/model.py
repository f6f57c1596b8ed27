"""Loads a model file, refusing any that is damaged or impossible, and classifies windows."""

from array import array
from io import BytesIO

from edge_runtime.envelope import VERSION, checked_size
from edge_runtime.errors import ModelError, MoteletError
from edge_runtime.program import Program
from edge_runtime.unpack import Reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

MOST_CLASSES = 2000
MOST_CHANNELS = 256
LONGEST_WINDOW = 65535
_BUFFERS = (array, memoryview)


class Model:
    """A classifier. `predict` takes `window` samples of `channels`, interleaved, in an array("h").

    A count of 1 in channel c stands for `scales[c]` of the training data's values, above `offsets[c]`.
    """

    def __init__(self, fields: dict, program: Program) -> None:
        self.fields = fields
        self.labels: list = fields["labels"]
        self.channels: list = fields["channels"]
        self.window: int = fields["window"]
        self.hop: int = fields["hop"]
        self.rate_hz: float | None = fields["rate_hz"]
        self.scales: list = fields["scales"]
        self.offsets: list = fields["offsets"]
        self.program = program

    def predict(self, window: array) -> int:
        """The index in `labels` of the nearest class. Allocates nothing."""
        program = self.program
        if len(window) != self.window * len(self.channels):
            expected = self.window, len(self.channels), len(window)
            raise MoteletError("the model takes %d samples of %d channels, but the window has %d values" % expected)
        try:
            # Viper would misread other element types. MicroPython refuses to compare them, without allocating.
            _ = program.work == window
            suitable = isinstance(window, _BUFFERS)
        except NotImplementedError:
            suitable = False
        if not suitable:
            raise MoteletError('the window must be an array("h")')
        program.run(window, 0, len(program.kernels))
        return program.work[program.decision]


def _require(fields: dict, name: str, kinds: "Any", least: float = 0, most: float = 0, each: "Any" = None) -> None:
    """The field has one of the types `kinds`, and a value (for a list, a length) in the range."""
    value = fields.get(name, fields)
    valid = isinstance(value, kinds)
    if valid and each:
        valid = least <= len(value) <= most and all(isinstance(item, each) for item in value)
    elif valid and most and value is not None:
        valid = least <= value <= most
    if not valid:
        raise ValueError("its field %r is missing or impossible" % name)


def _check_fields(fields: dict) -> None:
    _require(fields, "method", str)
    _require(fields, "id", int, 0, (1 << 30) - 1)
    _require(fields, "labels", list, 2, MOST_CLASSES, (str, int, float, bool))
    _require(fields, "channels", list, 1, MOST_CHANNELS, str)
    count = len(fields["channels"])
    _require(fields, "units", list, count, count, str)
    for name in ("unit_scales", "scales", "offsets"):
        _require(fields, name, list, count, count, (int, float))
        if not all(value - value == 0 and (value > 0 or name == "offsets") for value in fields[name]):
            raise ValueError("its field %r is impossible" % name)
    given = 2 * count if fields.get("levels") else 0
    _require(fields, "levels", list, given, given, (int, float))
    _require(fields, "rate_hz", (int, float, type(None)), 1e-9, 1e9)
    _require(fields, "window", int, 1, LONGEST_WINDOW)
    _require(fields, "hop", int, 1, 1 << 24)
    _require(fields, "takes", bool)
    _require(fields, "cells", int, 3, 0xFFFF)
    _require(fields, "self_test", list, 12, 12, int)


def _read_stages(reader: Reader, fields: dict) -> Program:
    """One stage at a time, so that the heap never holds them all unpacked."""
    _check_fields(fields)
    count = reader.length("a")
    if count > reader.left:
        raise ValueError("its list of stages runs past the end")
    program = Program(count, fields["cells"], fields["window"], len(fields["channels"]), len(fields["labels"]))
    for index in range(count):
        stage = reader.value()
        if not isinstance(stage, list) or [type(part) for part in stage] != [str, list, bytes]:
            raise ValueError("stage %d is malformed" % index)
        program.put(index, *stage)
    if program.decision < 0:
        raise ValueError("its last stage makes no decision")
    return program


def _read(stream: "BinaryIO") -> Model:
    reader = Reader(stream, checked_size(stream))
    fields: dict = {}
    program = None
    for _ in range(reader.length("m")):
        key = reader.value()
        if not isinstance(key, str) or key in fields or (key == "stages" and program):
            raise ValueError("it has a malformed or repeated field")
        if key == "stages":
            program = _read_stages(reader, fields)
        elif key in ("training", "crc32"):
            reader.take(reader.length("b"), False)
        else:
            fields[key] = reader.value()
        if fields.get("motelet") != VERSION:
            found = fields.get("motelet"), VERSION
            raise ValueError("it has format version %r, and this motelet reads version %d; upgrade motelet" % found)
    if program is None or reader.left:
        raise ValueError("it has no stages, or bytes after its end")
    return Model(fields, program)


def load(source: "Any", name: str = "the model") -> Model:
    """Load a model from a path, or from bytes that messages will call `name`.

    Raises ModelError for a file that cannot be used, and MemoryError for one too large for the heap.
    """
    in_memory = isinstance(source, (bytes, bytearray))
    try:
        with BytesIO(source) if in_memory else open(source, "rb") as stream:
            return _read(stream)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ModelError("cannot load %s: %s" % (name if in_memory else source, cause))
