"""The search at one node for the shapelet and threshold with the most information gain."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from trainer.information import NO_SPLIT, n_log_n
from trainer.signals import norm_for, stretches
from trainer.tree.gain import best_of, fit_threshold, measure

_GROUP = 32  # sampled candidates that share a channel and length, and so the work of normalising each series
_EXHAUSTIVE_GROUP = 256
_MOST_SERIES = 1000  # that sampled candidates are compared on; the threshold is then fitted to all
_ALIKE = 0.9  # two shapelets that part more than this share of the series in the same way are not rivals


@dataclass(frozen=True, eq=False)
class Shapelet:
    channel: int
    points: np.ndarray
    norm: int  # 0 compares raw values


@dataclass(frozen=True, eq=False)
class Split:
    """A shapelet with its best threshold for some series."""

    shapelet: Shapelet
    distances: np.ndarray
    cost: int
    clarity: float
    threshold: int

    @property
    def near(self) -> np.ndarray:
        return self.distances <= self.threshold

    def is_like(self, other: "Split") -> bool:
        return not 1 - _ALIKE <= np.count_nonzero(self.near == other.near) / len(self.distances) <= _ALIKE


# Least is best. On few series many shapelets have the same gain, and a short one is often a fluke.
TIE_RULES: dict[str, Callable[[Split], tuple]] = {
    "clearest": lambda split: (split.cost, -split.clarity, len(split.shapelet.points)),
    "shortest": lambda split: (split.cost, len(split.shapelet.points), -split.clarity),
}


def _split(shapelet: Shapelet, distances: np.ndarray, classes: np.ndarray) -> Split:
    return Split(shapelet, distances, *fit_threshold(distances, classes, n_log_n(len(classes))))


@dataclass(frozen=True)
class Search:
    signals: np.ndarray  # (channels, cases, steps)
    classes: np.ndarray
    lengths: range
    kinds: tuple[bool, ...]  # whether to z-normalise, in the proportions to try
    rank: Callable[[Split], tuple]
    candidates: int | None  # None is exhaustive
    early_abandon: bool
    entropy_pruning: bool
    rng: np.random.Generator

    def split(self, shapelet: Shapelet, rows: np.ndarray) -> Split:
        series = self.signals[shapelet.channel, rows]
        distances = measure(series, shapelet.points[None].copy(), shapelet.norm, self.early_abandon)[0]
        return _split(shapelet, distances, self.classes[rows])

    def leaders(self, rows: np.ndarray, places: int = 1, also: Sequence[Split] = ()) -> list[Split]:
        """The best split of those series, among new candidates and `also`, and for a second place its rival."""
        # Mixing the classes lets a bound bite early.
        sample = self.rng.permutation(rows)[: self.candidates and _MOST_SERIES]
        classes = np.unique(self.classes[sample], return_inverse=True)[1]
        table = n_log_n(len(classes))
        leaders: list[Split] = []
        for channel, length, normalised, chosen in self._groups(len(sample)):
            series = self.signals[channel, sample]
            norm = norm_for(length) * normalised
            shapes = stretches(series, chosen, length, norm)
            bar = leaders[-1].cost if len(leaders) == places else NO_SPLIT
            cutoff = bar if self.entropy_pruning else NO_SPLIT
            k, distances = best_of(series, classes, shapes, norm, cutoff, self.early_abandon, table)
            if k >= 0 and (found := _split(Shapelet(channel, shapes[k], norm), distances, classes)).cost <= bar:
                leaders = self._leading([*leaders, found], places)
        return self._leading([*also, *(self.split(leader.shapelet, rows) for leader in leaders)], places)

    def _leading(self, splits: Sequence[Split], places: int) -> list[Split]:
        """The best that parts the series at all and then, if there is a second place, the best one unlike it."""
        ranked = sorted((split for split in splits if split.cost != NO_SPLIT), key=self.rank)
        return (ranked[:1] + [other for other in ranked[1:] if places > 1 and not other.is_like(ranked[0])])[:places]

    def _groups(self, cases: int) -> Iterator[tuple[int, int, bool, np.ndarray]]:
        """Channel, length, kind, and which of all the series' stretches of that length."""
        channels, _, steps = self.signals.shape
        counts = {length: cases * (steps - length + 1) for length in self.lengths}
        kinds = sorted(set(self.kinds))
        wanted = None if self.candidates is None else round(self.candidates * channels**0.5)
        if wanted is None or sum(counts.values()) * channels * len(kinds) <= wanted:
            for length, count in counts.items():
                parts = np.array_split(np.arange(count), -(-count // _EXHAUSTIVE_GROUP))
                yield from (
                    (channel, length, kind, part) for channel in range(channels) for kind in kinds for part in parts
                )
            return
        groups = -(-wanted // _GROUP)
        shares = (np.arange(groups) + self.rng.random()) / groups  # spreads lengths evenly on a logarithmic scale
        lengths = (self.lengths.start * (self.lengths.stop / self.lengths.start) ** shares).astype(int).tolist()
        dealt = self.rng.permutation(channels)[self.rng.permutation(groups) % channels].tolist()
        draws = self.rng.random((groups, min(wanted, _GROUP)))
        for group, length in enumerate(lengths):
            yield dealt[group], length, self.kinds[group % len(self.kinds)], (draws[group] * counts[length]).astype(int)
