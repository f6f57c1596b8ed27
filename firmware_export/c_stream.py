"""What the templates of a C header's stream and learner need. Their rules and constants are the Python runtime's."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from edge_runtime import axes, events, learning
from edge_runtime.familiar import Judge
from edge_runtime.listing import Listing, Span
from edge_runtime.stream import MOST_MULTIPLE
from edge_runtime.timing import TIME_MASK, WAYS, outline_cut

_SLACK_SHARE = 8  # of a window


@dataclass(frozen=True)
class Lens:
    """The model's `learning` field, taken apart."""

    point: Span
    source: Span
    shift: int
    weights: list[int]
    factory: list[list[int]]  # each class's prototype
    magic: str = hex(int.from_bytes(learning.MAGIC, "little"))

    @classmethod
    def of(cls, model: Listing) -> "Lens":
        block, last, classes = model.fields["learning"], model.stages[-1], len(model.fields["labels"])
        at, size, dimensions, shift = np.frombuffer(block, "<i2", 4).tolist()
        centres = np.frombuffer(block, "<i2", classes * dimensions, 8).reshape(classes, -1)
        factory = np.hstack([np.frombuffer(last.table, "<i2").reshape(classes, -1)[:, 1:] >> 1, centres])
        weights = np.frombuffer(block, np.int8, offset=8 + centres.nbytes)
        return cls(last.inputs[0], Span(at, size), shift, weights.tolist(), factory.tolist())

    @property
    def width(self) -> int:
        return len(self.factory[0])

    @property
    def block_size(self) -> int:
        return 12 + (len(self.factory) + learning.NEW_LABELS) * (3 + 2 * self.width)


def _rows(values: Sequence[int], width: int) -> str:
    """The inside of a matrix's initialiser."""
    rows = (", ".join(map(str, values[at : at + width])) for at in range(0, len(values), width))
    return "\n".join(
        textwrap.fill(f"{{ {row} }},", 118, initial_indent=" " * 8, subsequent_indent=" " * 10) for row in rows
    )


def stream_code(model: Listing, name: str, statements: Sequence[str], render: Callable[..., str]) -> tuple[str, str]:
    """The public and the private part; both empty for a model that cannot stream. `statements` run its stages."""
    if not model.streams():
        return "", ""
    fields, timing = model.fields, model.timing()
    lanes = iter(range(len(model.stages)))
    steps = [repr(float(unit * scale)) for unit, scale in zip(fields["unit_scales"], fields["scales"], strict=True)]
    values: dict[str, Any] = {
        "model": fields,
        "timing": timing,
        "judge": Judge(fields),
        "lanes": model.lanes(),
        "cut": outline_cut(timing.size),
        "point": model.stages[-1].inputs[0],
        "lens": Lens.of(model) if "learning" in fields else None,
        "slack": max(2, timing.size // _SLACK_SHARE),
        "steps": steps if len(set(steps)) > 1 else steps[:1],
        "zeros": [axes.zero_count(fields, channel) for channel in range(len(steps))],
        "decision": model.stages[-1].out.at,
        "statements": [
            f"{name}_stream_unroll(cells + {stage.out.at}, stream->ring[{next(lanes)}], first);"
            if stage.name == "condition"
            else statement
            for stage, statement in zip(model.stages, statements, strict=True)
        ],
    }
    values |= {"rules": events, "board": axes, "learning": learning, "rows": _rows}
    values |= {"most_multiple": MOST_MULTIPLE, "time_mask": TIME_MASK, "ways": WAYS}
    return render("c/stream/api.j2", **values), render("c/stream/stream.j2", **values)
