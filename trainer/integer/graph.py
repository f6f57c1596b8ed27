"""A model under construction: stages joined by the values that they read.

Values are compared by content, so a stage that two features both describe is computed once.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

DECISION = 3  # cells: class, distance, margin


@dataclass(frozen=True)
class Node:
    """The `size` cells that one stage writes. `trainer.integer.stages` makes these."""

    stage: str
    size: int
    inputs: tuple["Value", ...] = ()
    params: tuple[int, ...] = ()
    table: bytes = field(default=b"", repr=False)
    scratch: int = 0  # cells that the stage needs only while it runs
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", int(self.size))
        object.__setattr__(self, "params", tuple(int(param) for param in self.params))
        object.__setattr__(self, "_hash", hash((self.stage, self.size, self.inputs, self.params, self.table)))

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True)
class Slice:
    """Some of a stage's cells, at no cost."""

    node: Node
    start: int
    size: int


@dataclass(frozen=True)
class Join:
    """Values side by side. Free, except that a slice, or a stage that another join holds, is copied."""

    parts: tuple[Node | Slice, ...]

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)


Value = Node | Slice | Join


def part(value: Node | Slice, start: int, size: int) -> Node | Slice:
    if start < 0 or size < 1 or start + size > value.size:
        raise ValueError(f"{size} cells from {start} do not fit in {value.size}")
    if size == value.size:
        return value
    if isinstance(value, Slice):
        return Slice(value.node, int(value.start + start), int(size))
    return Slice(value, int(start), int(size))


def join(values: Iterable[Value]) -> Value:
    parts = tuple(item for value in values for item in (value.parts if isinstance(value, Join) else (value,)))
    return parts[0] if len(parts) == 1 else Join(parts)


def pack_table(values: ArrayLike) -> bytes:
    """Whole numbers as the little-endian int16 that a model stores."""
    numbers = np.asarray(values)
    packed = numbers.astype("<i2")
    if not np.array_equal(packed, numbers):
        raise ValueError("a table holds whole numbers that fit int16")
    return packed.tobytes()
