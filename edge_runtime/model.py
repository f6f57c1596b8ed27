"""Loads a model file, refusing any that is damaged or impossible, and classifies windows."""

from array import array
from io import BytesIO

from edge_runtime.errors import ModelError, MoteletError
from edge_runtime.heap import borrow
from edge_runtime.program import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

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


def load(source: "Any", name: str = "the model") -> Model:
    """Load a model from a path, or from bytes that messages will call `name`.

    Raises ModelError for a file that cannot be used, and MemoryError for one too large for the heap.
    """
    in_memory = isinstance(source, (bytes, bytearray))
    program = Program()
    try:
        with BytesIO(source) if in_memory else open(source, "rb") as stream:
            size = borrow("envelope").checked_size(stream)
            fields = borrow("reading").read(stream, size, program)
        borrow("field_checks").check_fields(fields)
        del fields["levels"]  # only the desktop uses them, through `listing`
        borrow("stage_checks").check_stages(program, fields)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ModelError("cannot load %s: %s" % (name if in_memory else source, cause))
    program.link(fields["cells"])
    return Model(fields, program)
