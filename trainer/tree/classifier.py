"""SDTC: a decision tree that asks, at each node, how near the window comes to one shapelet."""

from collections.abc import Sequence

import numpy as np

from edge_runtime.arithmetic import LONGEST
from edge_runtime.errors import MoteletError
from trainer.estimator import Examples, IntegerClassifier
from trainer.input_spec import InputSpec
from trainer.integer import stages
from trainer.integer.counts import conditioned
from trainer.integer.graph import Node
from trainer.parameters import check_choice, check_number
from trainer.signals import group_for, signals_of
from trainer.tree.growth import Choice, Growth
from trainer.tree.search import TIE_RULES, Search

_KINDS = {"both": (True, True, False), "normalised": (True,), "raw": (False,)}  # in the proportions tried


class ShapeletTreeClassifier(IntegerClassifier):
    """A shapelet decision tree (Wang and Wang's SDTC). A device measures only the shapelets on a window's path.

    Each node compares about `candidates` random shapelets, more with many channels, or all of them if that is None.
    Their lengths run from `min_length` to `max_length`, as shares of the window, which is first averaged down to at
    most `max_steps`. Of shapelets with equal gain, the one whose two sides lie "clearest" apart wins, or with
    `ties="shortest"` the shortest, as in the paper. `early_abandon` and `entropy_pruning` change only the time that
    training takes.

    >>> from motelet import ShapeletTreeClassifier
    >>> X = [[0, 9, 0, 0, 0, 0], [0, 0, 0, 8, 0, 0], [0, 0, 0, 9, 9, 9], [0, 8, 8, 8, 8, 8]]
    >>> tree = ShapeletTreeClassifier(random_state=0).fit(X, ["tap", "tap", "lift", "lift"])
    >>> tree.predict([[0, 0, 9, 0, 0, 0]]).tolist()
    ['tap']
    """

    method = "tree"

    def __init__(
        self,
        candidates: int | None = 384,
        min_length: float = 0.1,
        max_length: float = 0.8,
        distance: str = "both",
        ties: str = "clearest",
        max_depth: int | None = None,
        min_split: int = 2,
        max_steps: int = 128,
        early_abandon: bool = True,
        entropy_pruning: bool = True,
        random_state: int | None = None,
        input_spec: InputSpec | None = None,
    ) -> None:
        self.candidates = candidates
        self.min_length = min_length
        self.max_length = max_length
        self.distance = distance
        self.ties = ties
        self.max_depth = max_depth
        self.min_split = min_split
        self.max_steps = max_steps
        self.early_abandon = early_abandon
        self.entropy_pruning = entropy_pruning
        self.random_state = random_state
        self.input_spec = input_spec

    def _check_parameters(self) -> None:
        check_number(self, "candidates", 1, optional=True)
        check_number(self, "max_depth", 1, optional=True)
        check_number(self, "min_split", 2)
        check_number(self, "max_steps", 1, LONGEST)
        check_choice(self, "distance", _KINDS)
        check_choice(self, "ties", TIE_RULES)
        for name in ("min_length", "max_length"):
            check_number(self, name, 0, 1, whole=False)
        if self.min_length > self.max_length:
            raise MoteletError(f"min_length, {self.min_length}, is greater than max_length, {self.max_length}")

    def _learn(self, examples: Examples, rng: np.random.Generator) -> Node:
        self._check_parameters()
        channels = conditioned(examples.counts, group_for(examples.counts, self.max_steps))
        return self._grow(channels, examples, rng)

    def _search(self, channels: Sequence[Node], examples: Examples, rng: np.random.Generator) -> Search:
        steps = channels[0].size
        shortest, longest = (min(max(round(share * steps), 3), steps) for share in (self.min_length, self.max_length))
        return Search(
            signals_of(channels, examples.counts),
            examples.classes,
            range(shortest, longest + 1),
            _KINDS[self.distance],
            TIE_RULES[self.ties],
            self.candidates,
            self.early_abandon,
            self.entropy_pruning,
            rng,
        )

    def _grow(self, channels: Sequence[Node], examples: Examples, rng: np.random.Generator) -> Node:
        search = self._search(channels, examples, rng)

        def choose(rows: np.ndarray, _earlier: int | None) -> Choice | None:
            leaders = search.leaders(rows)
            return Choice(leaders[0], kept=False) if leaders else None

        return stages.tree(channels, Growth(examples.classes, self.min_split, self.max_depth).forks(choose)[0])
