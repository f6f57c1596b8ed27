"""A model file taken apart, for the desktop's tools. No export holds this module."""

from collections import namedtuple
from io import BytesIO

from edge_runtime.extras import FOR_STREAMS, read_extras
from edge_runtime.model import load
from edge_runtime.program import stage_module
from edge_runtime.timing import Timing, in_step
from edge_runtime.unpack import Reader

Span = namedtuple("Span", ("at", "size"))
Stage = namedtuple("Stage", ("name", "out", "inputs", "params", "table"))  # the table is little-endian int16 bytes


def kernel_functions(module: object) -> list:
    """The functions that a module defines for numba and viper to compile: all but the loader's checks."""
    names = module.__dict__
    own = [name for name, value in names.items() if getattr(value, "__globals__", None) is names]
    return [names[name] for name in own if name not in ("possible", "classes") and not name.startswith("_")]


def from_record(record: list) -> Stage:
    """A stage from its form in the model file."""
    name, args, table = record
    count = stage_module(name).SPANS
    spans = tuple(Span(args[2 * i], args[2 * i + 1]) for i in range(count))
    return Stage(name, spans[0], spans[1:], tuple(args[2 * count :]), table)


def to_record(stage: Stage) -> list:
    args = [number for span in (stage.out,) + stage.inputs for number in span]
    return [stage.name, args + list(stage.params), stage.table]


class Listing:
    """Every field and stage of a model file that passed the runtime's checks. `name` is for messages."""

    def __init__(self, data: bytes, name: str = "the model") -> None:
        read_extras(load(data, name), FOR_STREAMS + ("learning",), name)
        self.data = data
        self.fields: dict = Reader(BytesIO(data), len(data)).value()
        self.stages = [from_record(record) for record in self.fields["stages"]]

    def lanes(self) -> list:
        """The size and parameters of each `condition` stage."""
        return [(stage.out.size,) + stage.params for stage in self.stages if stage.name == "condition"]

    def streams(self) -> bool:
        """Whether it can run as a stream, as every model that a classifier fits can."""
        return in_step(self.lanes())

    def timing(self) -> Timing:
        return Timing(self.fields, self.lanes())
