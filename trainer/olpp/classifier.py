"""OLPP_SC as a classifier, in the order of the paper's steps."""

from typing import Any

import numpy as np

from edge_runtime.arithmetic import LIMIT
from edge_runtime.stages.lookup import WIDEST
from trainer.condense import condense
from trainer.estimator import Examples, IntegerClassifier
from trainer.input_spec import InputSpec
from trainer.integer import stages
from trainer.integer.counts import conditioned
from trainer.integer.engine import evaluate
from trainer.integer.graph import Node, Value, join
from trainer.olpp.projection import Principal
from trainer.olpp.symbols import breakpoints_of, spell
from trainer.olpp.tuning import Grid, directions
from trainer.parameters import check_choice, check_number
from trainer.signals import group_for

_MOST_CELLS = 384  # of all channels together; each costs a byte of flash in every dimension


def _project(vector: Value, points: np.ndarray, weights: np.ndarray) -> Node:
    """With a byte to a weight, and one scale for all dimensions so that distances keep their meaning."""
    whole = np.rint(weights * 127 / np.abs(weights).max())
    projected = points @ whole.T
    reach = max(np.abs(projected).max(), np.ptp(projected, axis=0).max(), LIMIT)  # gaps too must fit a cell
    return stages.project(vector, whole, int(np.ceil(np.log2(reach / LIMIT))))


class OLPPClassifier(IntegerClassifier):
    """1-NN over words that spell an orthogonal locality preserving projection (Wu and Weng's OLPP_SC).

    `dimensions` and `letters` are the paper's w and a. `graph` is "supervised", or "knn" with `neighbours`. `t` is
    the width of the graph's weights, in median squared edges. Each one left as None is chosen by cross-validation on
    the training data, across wearers if `groups` names them; `settings_` has the outcome. More than `max_words` cases
    are condensed to that many. A window is first averaged down to at most `max_steps`: by default 128, shared among
    the channels, but 16 each at least.

    >>> from motelet import OLPPClassifier
    >>> X = [[0, 9, 0, 1], [1, 8, 0, 0], [0, 1, 9, 9], [1, 0, 8, 9]]
    >>> model = OLPPClassifier(dimensions=1, letters=2).fit(X, ["tap", "tap", "lift", "lift"])
    >>> model.predict([[0, 7, 1, 1]]).tolist(), model.transform(X).shape
    (['tap'], (4, 1))
    """

    method = "olpp"

    def __init__(
        self,
        dimensions: int | None = None,
        letters: int | None = None,
        pca_ratio: float | None = None,
        graph: str = "supervised",
        neighbours: int | None = None,
        t: float | None = None,
        max_words: int = 1000,
        max_steps: int | None = None,
        random_state: int | None = None,
        input_spec: InputSpec | None = None,
    ) -> None:
        self.dimensions = dimensions
        self.letters = letters
        self.pca_ratio = pca_ratio
        self.graph = graph
        self.neighbours = neighbours
        self.t = t
        self.max_words = max_words
        self.max_steps = max_steps
        self.random_state = random_state
        self.input_spec = input_spec

    def _grid(self) -> Grid:
        check_number(self, "dimensions", 1, WIDEST, optional=True)
        check_number(self, "letters", 2, 32, optional=True)
        check_number(self, "pca_ratio", 0.01, 1, whole=False, optional=True)
        check_number(self, "neighbours", 1, optional=True)
        check_number(self, "t", 0.01, whole=False, optional=True)
        check_number(self, "max_words", 2, stages.MOST_ROWS)
        check_number(self, "max_steps", 1, _MOST_CELLS, optional=True)
        check_choice(self, "graph", ("supervised", "knn"))

        def either(given: Any, *choices: Any) -> tuple:
            return choices if given is None else (given,)

        return Grid(
            either(self.pca_ratio, 0.99, 0.999, 0.95, 1.0, 0.9),
            either(self.t, 0.25, 8.0),
            either(self.neighbours, 3, 9) if self.graph == "knn" else (None,),
            either(self.letters, 16, 8),
            either(self.dimensions, 32, 24, 16, 12, 8, 6, 4),
        )

    def _learn(self, examples: Examples, rng: np.random.Generator) -> Node:
        grid, counts, classes = self._grid(), examples.counts, examples.classes
        most_steps = self.max_steps or max(128 // counts.shape[1], 16)
        vector = join(conditioned(counts, group_for(counts, most_steps, _MOST_CELLS), examples.sensors))
        points = evaluate(vector, counts).astype(float)
        settings = grid.best(points, classes, examples.wearers, rng)
        projection = _project(vector, points, directions(Principal.of(points), classes, settings))
        self._settings = settings._replace(dimensions=projection.size)._asdict()

        projected = evaluate(projection, counts)
        breakpoints = np.floor(np.sort(breakpoints_of(projected, classes, settings.letters))).clip(max=LIMIT)
        projected, classes = condense(projected, classes, self.max_words, int(rng.integers(1 << 31)))
        rows, uses = np.unique(np.column_stack([classes, spell(projected, breakpoints)]), axis=0, return_counts=True)
        rows = rows[np.argsort(-uses, kind="stable")]  # a word that classes share goes to the one that uses it most
        return stages.lookup(stages.symbolise(projection, breakpoints), rows[:, 1:], rows[:, 0])

    def _remember(self) -> dict[str, Any]:
        return {"settings": {name: np.asarray(value).item() for name, value in self._settings.items()}}

    @property
    def settings_(self) -> dict[str, Any]:
        """The parameters that were used, whether given or chosen."""
        return self.model_.training["settings"]
