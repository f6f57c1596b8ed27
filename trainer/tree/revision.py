"""When a node of an incremental tree searches again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from trainer.information import BIT, NO_SPLIT
from trainer.integer.stages import Fork
from trainer.tree.growth import Choice
from trainer.tree.search import Search, Shapelet, Split


def safe_arrivals(lead: float, size: int) -> int:
    """The paper's InsNum_max: how many series can join `size` before a lead of that many bits may be gone.

    An arrival never lowers the rival's N * H, and raises the leader's by at most log2(N + 1) + log2(e).
    """
    at_first = lead / math.log2((size + 1) * math.e)
    return max(int(lead / math.log2((size + 1 + max(at_first, 0)) * math.e)), 0)


class Watch(NamedTuple):
    """What a fork keeps between updates."""

    searched: int  # its number of series at its last search
    safe: int  # up to this number of series, the rival cannot have drawn ahead by more than the tolerance
    rival: Shapelet | None

    def record(self) -> list:
        rival = self.rival
        return [self.searched, self.safe, rival and [rival.channel, rival.points.tolist(), rival.norm]]

    @classmethod
    def from_record(cls, record: list) -> "Watch":
        searched, safe, rival = record
        return cls(int(searched), int(safe), rival and Shapelet(rival[0], np.array(rival[1], np.int16), rival[2]))


@dataclass(frozen=True)
class Reviser:
    """Chooses each node's split, keeping the earlier fork's shapelet for as long as it stands."""

    search: Search
    forks: Sequence[Fork]
    watches: Sequence[Watch]
    tolerance: float
    growth: float
    chosen: dict[Split, Watch] = field(default_factory=dict)

    def __call__(self, rows: np.ndarray, earlier: int | None) -> Choice | None:
        if earlier is None or not self.watches:
            return self._search(rows, None)
        fork, watch = self.forks[earlier], self.watches[earlier]
        split = self.search.split(Shapelet(fork.channel, fork.shapelet, fork.norm), rows)
        if split.cost == NO_SPLIT or len(rows) > (1 + self.growth) * watch.searched:
            return self._search(rows, split)
        if watch.rival and len(rows) > watch.safe:
            rival = self.search.split(watch.rival, rows)
            if self._lead(split, rival) < 0:
                return self._search(rows, split, rival)
            watch = self._watch(watch.searched, split, rival)
        self.chosen[split] = watch
        return Choice(split, kept=True)

    def _lead(self, split: Split, rival: Split) -> float:
        return (rival.cost - split.cost) / BIT + self.tolerance * len(split.distances)

    def _watch(self, searched: int, split: Split, rival: Split | None = None) -> Watch:
        size = len(split.distances)
        if rival is None or rival.cost == NO_SPLIT:
            return Watch(searched, size, None)
        return Watch(searched, size + safe_arrivals(self._lead(split, rival), size), rival.shapelet)

    def _search(self, rows: np.ndarray, holder: Split | None, rival: Split | None = None) -> Choice | None:
        search = self.search
        if holder and search.candidates:  # the holder already stands for all the candidates that it beat
            search = replace(search, candidates=-(-search.candidates // 2))
        leaders = search.leaders(rows, places=2, also=[split for split in (holder, rival) if split])
        if not leaders:
            return None
        if holder and leaders[0].cost < holder.cost and self._lead(holder, leaders[0]) >= 0:
            leaders = [holder, leaders[0]]
        self.chosen[leaders[0]] = self._watch(len(rows), *leaders)
        return Choice(leaders[0], kept=leaders[0] is holder)
