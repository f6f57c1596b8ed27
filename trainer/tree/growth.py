"""Grows a tree, or grows one again and keeps what still stands."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge_runtime.listing import Listing
from edge_runtime.stages.tree import ROW
from trainer.integer.stages import Fork
from trainer.tree.search import Split

MOST_FORKS = 8192  # already beyond any microcontroller's flash


class Choice(NamedTuple):
    split: Split
    kept: bool  # it has the earlier fork's shapelet, so the subtree below may stand


# Given a node's series and the index of the earlier fork in its place, if any. None makes a leaf.
Chooser = Callable[[np.ndarray, int | None], Choice | None]


class _Place(NamedTuple):
    parent: int
    side: str
    depth: int
    rows: np.ndarray | None  # None if the same series as before lie here
    earlier: int | None = None  # the earlier tree's child here
    shaken: bool = False  # a threshold above has moved earlier series


@dataclass(frozen=True)
class Growth:
    classes: np.ndarray
    min_split: int
    max_depth: int | None
    earlier: Sequence[Fork] = ()
    known: int = 0  # series that the earlier tree was grown on

    def forks(self, choose: Chooser) -> tuple[list[Fork], list[Choice | int]]:
        """Breadth first. With each fork comes its choice, or the index of the earlier fork that it copies."""
        forks: list[Fork] = []
        origins: list[Choice | int] = []
        waiting = deque([_Place(-1, "", 0, np.arange(len(self.classes)), 0 if self.earlier else None)])
        while waiting:
            place = waiting.popleft()
            rows, child = place.rows, len(forks)
            earlier = place.earlier if place.earlier is not None and place.earlier >= 0 else None
            if rows is None and earlier is not None:
                fork = self.earlier[earlier]
                forks.append(fork)
                origins.append(earlier)
                waiting += (_Place(child, side, 0, None, getattr(fork, side)) for side in ("near", "far"))
            elif rows is None:
                child = place.earlier or 0
            elif len(forks) < MOST_FORKS and self._may_split(rows, place.depth) and (choice := choose(rows, earlier)):
                split, shapelet = choice.split, choice.split.shapelet
                farthest = int(split.distances.max())
                forks.append(Fork(shapelet.channel, shapelet.points, shapelet.norm, split.threshold, farthest, 0, 0))
                origins.append(choice)
                before = self.earlier[earlier] if earlier is not None and choice.kept else None
                waiting += self._sides(child, place, rows, split, before)
            else:
                child = -1 - int(np.bincount(self.classes[rows]).argmax())
            if place.parent >= 0:
                forks[place.parent] = forks[place.parent]._replace(**{place.side: child})  # type: ignore[arg-type]
        return forks or [Fork(0, np.zeros(1, np.int16), 0, 0, 0, child, child)], origins

    def _may_split(self, rows: np.ndarray, depth: int) -> bool:
        return len(rows) >= self.min_split and depth != self.max_depth and np.ptp(self.classes[rows]) > 0

    def _sides(self, index: int, place: _Place, rows: np.ndarray, split: Split, before: Fork | None) -> list[_Place]:
        sides = {"near": rows[split.near], "far": rows[~split.near]}
        if before is None:
            return [_Place(index, side, place.depth + 1, part) for side, part in sides.items()]
        moved = (split.distances <= before.threshold) != split.near
        shaken = place.shaken or bool(moved[rows < self.known].any())
        touched = {side: part if shaken or part[-1] >= self.known else None for side, part in sides.items()}
        return [_Place(index, side, place.depth + 1, touched[side], getattr(before, side), shaken) for side in sides]


def forks_of(model: Listing) -> list[Fork]:
    """A saved tree's nodes, the root first, with channels numbered as in the window."""
    stage = model.stages[-1]
    used = sorted(other.params[0] for other in model.stages if other.name == "condition")
    table = np.frombuffer(stage.table, "<i2")
    rows = table[: ROW * stage.params[1]].reshape(-1, ROW).tolist()
    return [
        Fork(used[channel], table[(upper << 15) + lower :][:length].copy(), norm, *rest)
        for channel, length, norm, upper, lower, *rest in rows
    ]
