"""Which C function runs a stage, and the loop counts that its instructions grow with."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from edge_runtime.listing import Stage
from edge_runtime.stages.tree import ROW


class Form(NamedTuple):
    name: str  # the stage's name, then whatever picks its C function
    terms: tuple[int, ...]
    table: int | None = None  # bytes in C, where that is not a fixed share of those in the model file


def _bits(stage: Stage) -> int:
    values = np.frombuffer(stage.table, "<i2")
    return 8 if values.min() >= -128 and values.max() <= 127 else 16


def _condition(stage: Stage) -> Form:
    _, channels, group, *_ = stage.params
    # The longer a step's offsets, the more instructions Thumb takes to reach them.
    reach = "far" if channels * group >= 128 else "near" if channels * (group - 1) >= 32 else "close"
    if group > 8:
        return Form(f"condition many {reach}", (1, stage.out.size, stage.out.size * group))
    return Form(f"condition {group} {reach}", (1, stage.out.size))


def _distance(stage: Stage) -> Form:
    length, dilation, centred, _ = stage.params
    return Form(f"distance {length} {centred}", (1, stage.inputs[0].size - (length - 1) * dilation))


def _shapelets(stage: Stage) -> Form:
    length = stage.inputs[1].size
    positions = stage.inputs[0].size - length + 1
    pairs = positions * stage.out.size
    return Form("shapelets", (positions, positions * length, pairs, pairs * length))


def _project(stage: Stage) -> Form:
    rows, width = stage.out.size, stage.inputs[0].size
    bits = _bits(stage)
    passes = -(-rows // 2) if bits == 8 else rows
    return Form(f"project {bits}", (1, rows, passes, passes * width, passes * (width % 2)), 2 * passes * width)


def _nearest(stage: Stage) -> Form:
    rows, width = stage.params[0], stage.inputs[0].size
    terms = 1, rows, rows * width, rows * (width % 2)
    return Form(f"nearest {_bits(stage) if width <= 32 else 'long'}", terms)


def _lookup(stage: Stage) -> Form:
    rows, bits = stage.params
    return Form(f"lookup {bits}", (1, rows, rows * stage.inputs[0].size))


def _correlate(stage: Stage) -> Form:
    (steps, reach), width, centres = stage.params, stage.inputs[0].size, stage.out.size // 2
    shifts = centres * (2 * reach + 1)
    products = (shifts * steps - centres * reach * (reach + 1)) * (width // steps)
    return Form("correlate", (1, width, centres, centres * width, shifts, shifts * (width // steps), products))


def _tree(stage: Stage) -> Form:
    """Each term is the most that any path has of it."""
    steps, nodes = stage.params
    rows = np.frombuffer(stage.table, "<i2")[: nodes * ROW].reshape(nodes, ROW).tolist()
    most = np.zeros((nodes + 1, 5), int)  # the last row stands for every leaf
    for node, (_, length, norm, *_, near, far) in reversed(list(enumerate(rows))):
        positions, normalised = steps - length + 1, norm > 0
        own = 1, positions, positions * length, normalised * positions, normalised * positions * length
        most[node] = np.maximum(most[max(near, -1)], most[max(far, -1)]) + own
    return Form("tree", (1, *most[0].tolist()))


def _by_output(stage: Stage) -> Form:
    return Form(stage.name, (1, stage.out.size))


def _by_input(stage: Stage) -> Form:
    return Form(stage.name, (1, stage.inputs[0].size))


def _by_lagged_input(stage: Stage) -> Form:
    return Form(stage.name, (1, stage.inputs[0].size - stage.params[0]))


_FORMS: dict[str, Callable[[Stage], Form]] = {
    **dict.fromkeys(("halve", "along", "normalise", "ramp"), _by_output),
    **dict.fromkeys(("mean", "minimum", "maximum", "spread", "correlation", "magnitude"), _by_input),
    **dict.fromkeys(("above", "above_level", "crossings"), _by_input),
    **dict.fromkeys(("step", "rising"), _by_lagged_input),
    "copy": lambda stage: Form("copy one" if stage.out.size == 1 else "copy many", (1, stage.out.size)),
    "filter": lambda stage: Form(f"filter {np.frombuffer(stage.table, '<i2').tolist()}", (1, stage.out.size)),
    "vote": lambda stage: Form("vote", (1, stage.inputs[0].size, stage.inputs[0].size ** 2)),
    "condition": _condition,
    "distance": _distance,
    "shapelets": _shapelets,
    "project": _project,
    "nearest": _nearest,
    "symbolise": lambda stage: Form("symbolise", (1, stage.inputs[0].size, stage.out.size)),
    "lookup": _lookup,
    "correlate": _correlate,
    "membership": lambda stage: Form("membership", (1, stage.inputs[0].size, stage.inputs[1].size)),
    "tree": _tree,
}


def form_of(stage: Stage) -> Form:
    return _FORMS[stage.name](stage)
