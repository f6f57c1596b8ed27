"""A shapelet tree as an outline, which stays readable on a narrow page."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from trainer.explaining.signals import amount
from trainer.explaining.tables import forks_in
from trainer.report.canvas import FAINT, FONT, INK, MUTED, SMALL, WIDTH, Canvas, colour, dots, literal
from trainer.report.plots.shapelets import thumbnail
from trainer.report.study import Study

FORKS_A_FIGURE, _DEEPEST = 7, 4
_INDENT, _FORK_ROW, _LEAF_ROW = 0.15, 0.62, 0.21


class _Row(NamedTuple):
    child: int  # a fork, or -1 - class
    depth: int
    answer: str  # to the question above
    reach: np.ndarray  # which of the sampled windows come here
    opened: bool


class Outline:
    """The busiest forks from one down. `rest` holds those that it leads to and leaves closed."""

    def __init__(self, study: Study, root: int = 0) -> None:
        self.study, self.root, self.forks = study, root, forks_in(study.anatomy.decision)
        self._parents = {child: at for at, fork in enumerate(self.forks) for child in (fork.near, fork.far)}
        depths, self._opened = {root: 0}, set()
        while len(self._opened) < FORKS_A_FIGURE and (
            closed := [at for at in depths if at not in self._opened and depths[at] < _DEEPEST]
        ):
            at = max(closed, key=self.traffic)
            self._opened.add(at)
            depths |= {child: depths[at] + 1 for child in (self.forks[at].near, self.forks[at].far) if child >= 0}
        self.rest = [at for at in depths if at not in self._opened]

    def _threshold(self, at: int) -> float:
        return self.study.anatomy.features[at].real(np.array(self.forks[at].threshold)).item()

    def _near(self, at: int) -> np.ndarray:
        return self.study.values_of(self.study.anatomy.features[at]) <= self._threshold(at)

    def _reach(self, at: int) -> np.ndarray:
        reach = np.ones(len(self.study.sample), bool)
        while at:
            parent = self._parents[at]
            reach &= self._near(parent) == (self.forks[parent].near == at)
            at = parent
        return reach

    def traffic(self, at: int) -> int:
        return int(self._reach(at).sum())

    def _rows(self, child: int, depth: int, answer: str, reach: np.ndarray) -> Iterator[_Row]:
        yield _Row(child, depth, answer, reach, child in self._opened)
        if child in self._opened:
            near = self._near(child)
            yield from self._rows(self.forks[child].near, depth + 1, "yes", reach & near)
            yield from self._rows(self.forks[child].far, depth + 1, "no", reach & ~near)

    def _mix(self, axes: Axes, left: float, y: float, reach: np.ndarray) -> None:
        """A bar of the classes that come to a node."""
        labels, sizes = np.unique(self.study.sample_truth[reach], return_counts=True)
        edges = left + 0.6 * np.append(0, sizes.cumsum()) / max(sizes.sum(), 1)
        axes.hlines([y] * len(labels), edges[:-1], edges[1:], [colour(label) for label in labels], linewidth=5)
        axes.text(left + 0.65, y, f"{sizes.sum():,}", size=SMALL, color=MUTED, va="center")

    def _fork(self, axes: Axes, row: _Row, x: float, y: float) -> None:
        study, feature = self.study, self.study.anatomy.features[row.child]
        assert feature.shapelet
        nearest = np.where(row.reach | ~row.reach.any(), study.values_of(feature), np.inf).argmin()
        span = thumbnail(axes, (WIDTH - 1.25, y - 0.05, 1.18, 0.4), study, feature, study.sample[nearest])
        axes.text(WIDTH - 0.07, y + 0.46, literal(span, 24), size=SMALL - 0.5, color=MUTED, ha="right")
        room = int((WIDTH - 1.3 - x) / 0.062)
        question = f"within {amount(self._threshold(row.child), feature.unit)}?"
        lines = f"shapelet {row.child + 1}, {feature.shapelet.drawn_on.source}", question
        for line, text in enumerate(lines):
            axes.text(x, y + 0.14 * line, literal(text, room), size=FONT, color=INK, va="center")
        self._mix(axes, x, y + 0.3, row.reach)

    def figure(self) -> Figure:
        study, rows = self.study, list(self._rows(self.root, 0, "", self._reach(self.root)))
        tops = 0.12 + np.cumsum([0, *(_FORK_ROW if row.opened else _LEAF_ROW for row in rows)])
        canvas = Canvas(f"The tree, on from shapelet {self.root + 1}" if self.root else "The tree, from its root")
        axes, above = canvas.blank(tops[-1] - 0.05), {}
        for row, y in zip(rows, tops, strict=False):
            x, above[row.depth] = 0.08 + _INDENT * row.depth, y
            if row.depth:
                axes.plot([x - _INDENT, x - _INDENT, x], [above[row.depth - 1], y, y], color=FAINT, lw=1, zorder=1)
                axes.text(x + 0.07, y, row.answer, size=SMALL, color=MUTED, va="center")
            axes.plot(x, y, **(dots(-1 - row.child, 6) if row.child < 0 else {"marker": "o", "ms": 3, "color": MUTED}))
            x += 0.3 if row.depth else 0.1
            if row.opened:
                self._fork(axes, row, x, y)
                continue
            text = study.names[-1 - row.child] if row.child < 0 else f"on to shapelet {row.child + 1}"
            weight = "bold" if row.child < 0 else "normal"
            axes.text(
                x, y, literal(text, int((WIDTH - 1.2 - x) / 0.07)), size=FONT, color=INK, va="center", weight=weight
            )
            self._mix(axes, WIDTH - 1.05, y, row.reach)
        seen = np.unique(study.sample_truth[rows[0].reach]).tolist()
        canvas.legend([(study.names[label], {"color": colour(label), "linewidth": 5}) for label in seen])
        return canvas.figure
