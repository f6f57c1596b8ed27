"""Recovers the graph that a model's stages were laid out from, so that any part of it can be run alone."""

from itertools import groupby
from typing import NamedTuple

from edge_runtime.listing import Listing, Span
from edge_runtime.program import stage_module
from trainer.integer.graph import Join, Node, Slice, Value, join, part


class Cell(NamedTuple):
    node: Node
    at: int


def parts_of(value: Value) -> list[Slice]:
    parts = value.parts if isinstance(value, Join) else (value,)
    return [each if isinstance(each, Slice) else Slice(each, 0, each.size) for each in parts]


def cells_of(value: Value) -> list[Cell]:
    return [Cell(each.node, each.start + at) for each in parts_of(value) for at in range(each.size)]


def node_of(value: Value) -> Node:
    """The stage that wrote the first of these cells."""
    return parts_of(value)[0].node


def _joined(cells: list[Cell]) -> Value:
    runs = groupby(enumerate(cells), lambda item: (id(item[1].node), item[1].at - item[0]))
    return join(part(*run[0][1], len(run)) for run in (list(items) for _, items in runs))


def graph_of(model: Listing) -> Node:
    """The stage that decides, with all that it reads. Copies leave no trace."""
    workspace: dict[int, Cell] = {}

    def held(span: Span) -> list[Cell]:
        return [workspace[cell] for cell in range(span.at, span.at + span.size)]

    for stage in model.stages:
        if stage.name == "copy":
            written = held(stage.inputs[0])
        else:
            spans = list(stage.inputs)
            scratch = spans.pop().size if getattr(stage_module(stage.name), "SCRATCH", False) else 0
            inputs = tuple(_joined(held(span)) for span in spans)
            node = Node(stage.name, stage.out.size, inputs, stage.params, bytes(stage.table), scratch)
            written = cells_of(node)
        workspace.update(enumerate(written, stage.out.at))
    return node
