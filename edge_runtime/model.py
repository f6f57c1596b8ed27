"""Loads a model file, refusing any that is damaged or impossible, and classifies windows."""

from array import array

from edge_runtime.errors import MoteletError
from edge_runtime.heap import borrow
from edge_runtime.program import Program, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BUFFERS = (array, memoryview)


class Model:
    """A classifier. `predict` takes `window` samples of `channels`, interleaved, in an array("h").

    A count of 1 in channel c stands for `scales[c]` of the training data's values, above `offsets[c]`.
    """

    def __init__(self, fields: dict, program: Program, source: "Any") -> None:
        self.fields = fields
        self.source = source  # a stream or a learner reads its own fields from there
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
    fields, program = borrow("loading").checked(source, name)
    native = viper("stages")  # compiling these takes the most heap, so nothing else is borrowed meanwhile
    borrow("linking").link(program, native, fields["cells"])
    return Model(fields, program, source)
