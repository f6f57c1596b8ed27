"""Figures as narrow as a phone, built from the top down. Sizes are in inches.

Margins are worked out here because matplotlib's own layout draws each figure twice.
"""

import io
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, ScaledTranslation

from trainer.text import printable

WIDTH = 3.7  # of one column of the page
INK, MUTED, FAINT, ACCENT, WRONG = "#1f2933", "#66727f", "#c9d0d8", "#1f6fb2", "#d1382c"
FONT, SMALL = 8.0, 7.0
CHANNEL_COLOURS = ("#1f6fb2", "#e08a00", "#12936f")
_COLOURS: tuple[str, ...] = (*CHANNEL_COLOURS, "#c2569b", "#7a5cc2", "#8c5a3c", "#4fb3e0")
_COLOURS += ("#a3a820", "#14365c", "#f08a7a", "#a3172f", "#6fd0a8", "#c9a3ea", "#f2c53d")
_MARKERS = "os^Dv"
LETTER = 0.064  # the width of an ordinary one at FONT
_LINE = 0.17
MOST_IN_LEGEND = len(_COLOURS)


def _letters(text: str) -> float:
    """About how many ordinary letters the text is as wide as."""
    wide = sum(unicodedata.east_asian_width(char) in "WF" or char in "mwMW%@…" for char in text)
    return (
        1.08 * len(text)
        + 0.65 * wide
        + 0.15 * sum(map(str.isupper, text))
        - 0.5 * sum(c in "fijlrt .,:;()[]" for c in text)
    )


def literal(text: object, most: float = 48) -> str:
    """Text as matplotlib will draw it letter for letter, with its middle cut out if it is wider than `most`."""
    shown = printable(text)
    if (width := _letters(shown)) > most:
        kept = int(max(most - 1.7, 1) * len(shown) / width)
        shown = shown[: kept - kept // 2] + "…" + shown[len(shown) - kept // 2 :]
    return shown.replace("$", r"\$")


def wrapped(text: str, most: float, lines: int = 2) -> str:
    parts = [shown := printable(text)]
    for length in range(min(len(shown), int(1.3 * most)), 3, -1):
        parts = textwrap.wrap(shown, length)
        if all(_letters(part) <= most for part in parts):
            break
    return "\n".join(literal(part, most) for part in [*parts[: lines - 1], " ".join(parts[lines - 1 :])] if part)


def with_unit(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if unit else name


def colour(label: int) -> str:
    return _COLOURS[label % len(_COLOURS)]


def dots(label: int, size: float = 3) -> dict[str, Any]:
    """The style of a class's points."""
    marker = _MARKERS[label // len(_COLOURS) % len(_MARKERS)]
    return {"color": colour(label), "marker": marker, "markersize": size, "markeredgewidth": 0, "linestyle": ""}


class Picture(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=140)
        return image.getvalue()


class Surface:
    """A part of a figure to draw on freely, in inches from its top left corner. Far cheaper than axes."""

    def __init__(self, figure: Figure, top: float) -> None:
        self.figure = figure
        corner = ScaledTranslation(0, 1, figure.transFigure)  # type: ignore[arg-type]
        self._inches = Affine2D().translate(0, top).scale(1, -1) + figure.dpi_scale_trans + corner

    def line(self, x: Any, y: Any, **style: Any) -> None:
        self.figure.add_artist(Line2D(x, y, transform=self._inches, solid_capstyle="butt", **style))

    def text(self, x: float, y: float, text: str, size: float = FONT, color: str = INK, **style: Any) -> None:
        """`y` is its middle."""
        self.figure.text(x, y + size / 200, text, transform=self._inches, size=size, color=color, **style)

    def sketch(self, box: tuple[float, float, float, float], curves: Sequence[tuple[Any, Any, dict]]) -> None:
        """Curves of x, y and style, fitted together into (left, top, width, height)."""
        left, top, width, height = box
        across, up = (np.concatenate([curve[axis] for curve in curves]) for axis in (0, 1))
        for x, y, style in curves:
            drops = (up.max() - y) / np.ptp(up) if np.ptp(up) else np.full(len(y), 0.5)
            self.line(left + width * (x - across.min()) / (np.ptp(across) or 1), top + height * drops, **style)


class Canvas:
    def __init__(self, title: str, width: float = WIDTH) -> None:
        self.width = width
        self.figure = Picture((self.width, 1), facecolor="white")
        self.figure.set_layout_engine("none")
        self.figure.set_label(printable(title))
        self._placed: list[tuple[Axes, float, float, float, float]] = []
        self._height = 0.04
        heading = wrapped(title, 12 * width, 3)
        self._title = self.figure.text(0.055 / width, 1, heading, va="top", size=8.8, weight="bold", color=INK)
        self._height += _LINE * (heading.count("\n") + 1) + 0.06

    def _place(self, height: float, spans: Sequence[tuple[float, float]], above: float, below: float) -> list[Axes]:
        added = [self.figure.add_axes((0, 0, 1, 1)) for _ in spans]
        top = self._height + above
        self._placed += [(axes, left, right, top, height) for axes, (left, right) in zip(added, spans, strict=True)]
        self._height = total = top + height + below
        self.figure.set_size_inches(self.width, total)
        self._title.set_y(1 - 0.04 / total)
        for axes, left, right, top, height in self._placed:
            axes.set_position(
                (left / self.width, 1 - (top + height) / total, (right - left) / self.width, height / total)
            )
        return added

    def panels(
        self,
        count: int,
        height: float,
        x: str = "",
        y: str = "",
        left: float = 0,
        above: float = 0.04,
        below: float = 0,
    ) -> list[Axes]:
        """Axes side by side, labelled `x` and `y`."""
        y = wrapped(y, height / LETTER + 4)
        left = left or 0.5 + (0.13 * (y.count("\n") + 1) if y else 0)
        edges = np.linspace(left, self.width - 0.06, count + 1)
        x = wrapped(x, (edges[1] - edges[0] + 0.1) / LETTER)
        below = below or 0.24 + (0.14 * (x.count("\n") + 1) if x else 0)
        added = self._place(height, [(edges[i], edges[i + 1] - 0.1) for i in range(count)], above, below)
        for axes in added:
            axes.spines[["top", "right"]].set_visible(False)
            axes.spines[["left", "bottom"]].set(color=FAINT, linewidth=0.8)
            axes.tick_params(labelsize=FONT, labelcolor=INK, color=FAINT, length=2.5, pad=2)
            for axis, bins in (
                (axes.xaxis, int(1.5 * (edges[1] - edges[0])) + 2),
                (axes.yaxis, 4 if height > 1.2 else 3),
            ):
                axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10]))
                axis.set_major_formatter(lambda value, _: f"{value + 0:.5g}".replace("-", "\N{MINUS SIGN}"))
            axes.set_xlabel(x, size=FONT, color=MUTED, labelpad=2)
        added[0].set_ylabel(y, size=FONT, color=MUTED, labelpad=2)
        return added

    def panel(self, height: float, x: str = "", y: str = "", **margins: Any) -> Axes:
        return self.panels(1, height, x, y, **margins)[0]

    def rows(self, names: Sequence[object], pitch: float, x: str = "", **margins: Any) -> Axes:
        """Axes with a named row at each whole number, from the top down."""
        left = self.margin_for(names)
        axes = self.panel(pitch * len(names), x, left=left, **margins)
        axes.set_yticks(range(len(names)), [literal(name, 20) for name in names])
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        return axes

    @staticmethod
    def margin_for(names: Sequence[object]) -> float:
        return max(0.14 + LETTER * max(_letters(literal(name, 20)) for name in names), 0.55)

    def grid(self, rows: Sequence[object], columns: Sequence[object], pitch: float, remark: str) -> Axes:
        """Axes with named rows, at most `pitch` high, and named columns."""
        cell = (self.width - 0.16 - self.margin_for(rows)) / len(columns)
        names = [literal(name, 20) for name in columns]
        longest = LETTER * max(map(_letters, names))
        upright = longest + 0.05 > cell
        axes = self.rows(rows, min(pitch, 1.5 * cell), above=0.18, below=0.1 + (longest if upright else 0.14))
        axes.set_xticks(range(len(names)), names, rotation=90 * upright)
        axes.tick_params(length=0, labelsize=FONT if min(pitch, cell) > 0.13 else SMALL)
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.set_title(remark, size=FONT, color=MUTED, loc="right", pad=4, y=1)
        return axes

    def blank(self, height: float) -> Surface:
        surface = Surface(self.figure, self._height)
        self._place(height, [], 0, 0)
        return surface

    def legend(self, entries: Sequence[tuple[object, dict[str, Any]]]) -> None:
        """Each entry is a name and the style of a line. Drawn here, for matplotlib's would hide a name like `_x`."""
        x, line = 0.12, 0
        placed: list[tuple[float, float, str, dict[str, Any]]] = []
        for name, style in entries[:MOST_IN_LEGEND]:
            text = literal(name, 40)
            width = 0.3 + LETTER * _letters(text)
            x, line = (0.12, line + 1) if x + width > self.width and placed else (x, line)
            placed.append((x, (line + 0.55) * _LINE, text, style))
            x += width
        surface = self.blank((line + 1.3) * _LINE)
        for x, y, text, style in placed:
            across = [x + 0.09] if style.get("linestyle") == "" else [x, x + 0.13]
            surface.line(across, [y] * len(across), **style)
            surface.text(x + 0.18, y, text)
