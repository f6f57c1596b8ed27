"""A shapelet tree as an outline, which stays readable on a narrow page."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from trainer.explaining.signals import amount
from trainer.explaining.tables import forks_in
from trainer.report.canvas import (
    FAINT,
    LETTER,
    MOST_IN_LEGEND,
    MUTED,
    SMALL,
    WIDTH,
    Canvas,
    Surface,
    colour,
    dots,
    literal,
)
from trainer.report.plots.shapelets import thumbnail
from trainer.report.study import Study

FORKS_A_FIGURE, _DEEPEST = 7, 4
_INDENT, _FORK_ROW, _LEAF_ROW, _BAR = 0.15, 0.62, 0.21, 0.6


class _Row(NamedTuple):
    child: int  # a fork, or -1 - class
    depth: int
    answer: str  # to the question above
    reach: np.ndarray  # which of the sampled windows come here


class Traffic:
    """Where a study's sample goes in a tree."""

    def __init__(self, study: Study) -> None:
        self.study, self.forks = study, forks_in(study.anatomy.decision)
        self._parents = {child: at for at, fork in enumerate(self.forks) for child in (fork.near, fork.far)}
        self._reaches = {0: np.ones(len(study.sample), bool)}

    def threshold(self, at: int) -> float:
        return self.study.anatomy.features[at].real(np.array(self.forks[at].threshold)).item()

    def near(self, at: int) -> np.ndarray:
        return self.study.values_of(self.study.anatomy.features[at]) <= self.threshold(at)

    def reach(self, at: int) -> np.ndarray:
        if at not in self._reaches:
            parent = self._parents[at]
            self._reaches[at] = self.reach(parent) & (self.near(parent) == (self.forks[parent].near == at))
        return self._reaches[at]

    def count(self, at: int) -> int:
        return int(self.reach(at).sum())


class Outline:
    """The busiest forks from one down. `rest` holds those that it leads to and leaves closed."""

    def __init__(self, traffic: Traffic, root: int = 0) -> None:
        self.traffic, self.study, self.root = traffic, traffic.study, root
        self._opened: set[int] = set()
        closed = {root: 0}  # each with its depth
        while len(self._opened) < FORKS_A_FIGURE and (shallow := [at for at in closed if closed[at] < _DEEPEST]):
            at = max(shallow, key=traffic.count)
            fork, depth = traffic.forks[at], closed.pop(at)
            self._opened.add(at)
            closed |= {child: depth + 1 for child in (fork.near, fork.far) if child >= 0}
        self.rest = list(closed)

    def _rows(self, child: int, depth: int, answer: str, reach: np.ndarray) -> Iterator[_Row]:
        yield _Row(child, depth, answer, reach)
        if child in self._opened:
            fork, near = self.traffic.forks[child], self.traffic.near(child)
            yield from self._rows(fork.near, depth + 1, "yes", reach & near)
            yield from self._rows(fork.far, depth + 1, "no", reach & ~near)

    def _mix(self, surface: Surface, left: float, y: float, reach: np.ndarray) -> None:
        """A bar of the classes that come to a node. Beyond the commonest it is grey."""
        sizes, start = np.bincount(self.study.sample_truth[reach]), left
        surface.line([left, left + _BAR * reach.any()], [y, y], color=FAINT, linewidth=5)
        for label in np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_IN_LEGEND)]:
            end = start + _BAR * sizes[label] / sizes.sum()
            surface.line([start, end], [y, y], color=colour(label), linewidth=5)
            start = end
        surface.text(left + _BAR + 0.05, y, f"{sizes.sum():,}", SMALL, MUTED)

    def _fork(self, surface: Surface, row: _Row, x: float, y: float) -> None:
        study, feature = self.study, self.study.anatomy.features[row.child]
        assert feature.shapelet
        nearest = np.where(row.reach | ~row.reach.any(), study.values_of(feature), np.inf).argmin()
        span = thumbnail(surface, (WIDTH - 1.25, y - 0.05, 1.18, 0.4), study, feature, study.sample[nearest])
        surface.text(WIDTH - 0.07, y + 0.44, literal(span, 24), SMALL - 0.5, MUTED, ha="right")
        question = f"within {amount(self.traffic.threshold(row.child), feature.unit)}?"
        for line, text in enumerate([f"shapelet {row.child + 1}, {feature.shapelet.drawn_on.source}", question]):
            surface.text(x, y + 0.14 * line, literal(text, (WIDTH - 1.3 - x) / LETTER))
        self._mix(surface, x, y + 0.3, row.reach)

    def _end(self, surface: Surface, row: _Row, x: float, y: float) -> None:
        if row.child < 0:
            name = literal(self.study.names[-1 - row.child], (WIDTH - 1.1 - x) / LETTER / 1.15)
            surface.text(x, y, name, weight="bold")
        else:
            surface.text(x, y, f"on to shapelet {row.child + 1}", color=MUTED)
        self._mix(surface, WIDTH - 1.05, y, row.reach)

    def figure(self) -> Figure:
        study, rows = self.study, list(self._rows(self.root, 0, "", self.traffic.reach(self.root)))
        tops = 0.12 + np.cumsum([0, *(_FORK_ROW if row.child in self._opened else _LEAF_ROW for row in rows)])
        canvas = Canvas(f"The tree, on from shapelet {self.root + 1}" if self.root else "The tree, from its root")
        surface, above = canvas.blank(tops[-1] - 0.05), {}
        for row, y in zip(rows, tops, strict=False):
            x, above[row.depth] = 0.08 + _INDENT * row.depth, y
            if row.depth:
                surface.line([x - _INDENT, x - _INDENT, x], [above[row.depth - 1], y, y], color=FAINT, lw=1, zorder=1)
                surface.text(x + 0.07, y, row.answer, SMALL, MUTED)
            surface.line([x], [y], **dots(-1 - row.child, 6) if row.child < 0 else dots(0) | {"color": MUTED})
            (self._fork if row.child in self._opened else self._end)(surface, row, x + (0.3 if row.depth else 0.1), y)
        seen = np.unique(study.sample_truth[rows[0].reach]).tolist()
        if len(seen) <= MOST_IN_LEGEND:
            canvas.legend([(study.names[label], {"color": colour(label), "linewidth": 5}) for label in seen])
        return canvas.figure
