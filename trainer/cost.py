"""What a model costs on a core, with no compiler: from costs.json, which `benchmarks.calibrate` measures."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from edge_runtime.errors import MoteletError
from edge_runtime.listing import Listing, Span, Stage
from trainer.cost_forms import form_of
from trainer.integer.graph import Node, Value
from trainer.integer.layout import lay_out

CPUS = ("cortex-m0", "cortex-m4")

# Stages are calibrated one at a time. These cover the function that calls them all, and its caller.
_FRAME_INSTRUCTIONS = 24
_FRAME_CODE = 56
_FRAME_STACK, _MOST_FRAME_STACK = 8, 52  # it keeps more in registers the more stages it calls
_NEAR_CELLS = 128  # a cell beyond these takes a longer instruction to address
_FAR_CELL_BYTES = 2


@dataclass(frozen=True)
class StageCost:
    worst_instructions: float  # on any input
    mean_instructions: float  # on ordinary motion; only a rough guide for stages that abandon early
    call: float  # bytes of code for each use
    table: int
    functions: dict[str, int]  # bytes of code by name, paid once however many stages use them
    stack: int


@dataclass(frozen=True)
class Cost:
    """The whole path from raw samples to label, as `arm-none-eabi-gcc -O2` builds it. Sizes are in bytes."""

    cpu: str
    worst_instructions: int
    mean_instructions: int
    code: int
    tables: int
    input: int
    workspace: int
    stack: int

    @property
    def flash(self) -> int:
        return self.code + self.tables

    @property
    def ram(self) -> int:
        return self.input + self.workspace + self.stack

    def summary(self) -> dict[str, Any]:
        return asdict(self) | {"flash": self.flash, "ram": self.ram}

    def lines(self) -> list[str]:
        return [
            f"{self.cpu}, estimated for arm-none-eabi-gcc -O2:",
            f"  instructions  {self.mean_instructions:,} mean, {self.worst_instructions:,} at worst",
            f"  flash         {self.flash:,} bytes: {self.code:,} code, {self.tables:,} tables",
            f"  RAM           {self.ram:,} bytes: {self.input:,} input, {self.workspace:,} workspace, "
            f"{self.stack} stack",
        ]


def check_cpu(cpu: str) -> None:
    if cpu not in CPUS:
        raise MoteletError(f"there is no cost model for {cpu!r}; choose from {', '.join(CPUS)}")


@cache
def _calibration(cpu: str) -> dict[str, Any]:
    check_cpu(cpu)
    return json.loads(files("trainer").joinpath("costs.json").read_text())[cpu]


def stage_cost(stage: Stage, cpu: str) -> StageCost:
    form = form_of(stage)
    if form.name not in _calibration(cpu):
        raise MoteletError(f"the cost model has not been calibrated for the stage {form.name!r}")
    measured = _calibration(cpu)[form.name]
    worst, mean = (sum(a * b for a, b in zip(measured[key], form.terms, strict=True)) for key in ("worst", "mean"))
    table = math.ceil((form.table or measured["table_share"] * len(stage.table)) / 4) * 4
    return StageCost(worst, mean, measured["call"], table, measured["functions"], measured["stack"])


def node_cost(node: Node, cpu: str) -> StageCost:
    """One stage of a graph, without the stages that it reads."""
    sizes = [value.size for value in node.inputs] + [node.scratch] * bool(node.scratch)
    spans = tuple(Span(0, size) for size in sizes)
    return stage_cost(Stage(node.stage, Span(0, node.size), spans, node.params, node.table), cpu)


def _total(stages: Sequence[Stage], cells: int, shape: tuple[int, int], cpu: str) -> Cost:
    costs = [stage_cost(stage, cpu) for stage in stages]
    functions = {name: size for cost in costs for name, size in cost.functions.items()}
    far = sum(span.at >= _NEAR_CELLS for stage in stages for span in (stage.out, *stage.inputs))
    return Cost(
        cpu,
        worst_instructions=math.ceil(sum(cost.worst_instructions for cost in costs) + far + _FRAME_INSTRUCTIONS),
        mean_instructions=round(sum(cost.mean_instructions for cost in costs)),
        code=math.ceil(sum(functions.values()) + sum(cost.call for cost in costs) + far * _FAR_CELL_BYTES)
        + _FRAME_CODE,
        tables=sum(cost.table for cost in costs),
        input=2 * shape[0] * shape[1],
        workspace=4 * math.ceil(cells / 2),
        stack=max(cost.stack for cost in costs) + min(_FRAME_STACK + len(stages) // 2 * 4, _MOST_FRAME_STACK),
    )


def graph_cost(decision: Value, shape: tuple[int, int], cpu: str) -> Cost:
    """For a model still under construction, whose windows are (channels, time) = `shape`."""
    layout = lay_out(decision)
    return _total(layout.stages, layout.cells, shape, cpu)


def model_cost(model: Listing, cpu: str) -> Cost:
    return _total(model.stages, model.fields["cells"], (len(model.fields["channels"]), model.fields["window"]), cpu)
