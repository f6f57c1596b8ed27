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

WIDTH = 3.7
INK, MUTED, FAINT, ACCENT, WRONG = "#1f2933", "#66727f", "#c9d0d8", "#1f6fb2", "#d1382c"
FONT, SMALL = 8.0, 7.0
CHANNEL_COLOURS = ("#1f6fb2", "#e08a00", "#12936f")
_COLOURS = (*CHANNEL_COLOURS, "#c2569b", "#7a5cc2", "#8c5a3c", "#4fb3e0", "#a3a820", "#5c6670", "#f08a7a")
_MARKERS = "os^Dv"
_LETTER = 0.068  # a generous width for one at FONT
_LINE = 0.17
_MOST_IN_LEGEND = 12


def printable(text: object) -> str:
    """Users' text with line breaks and other control characters made visible."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def literal(text: object, most: int = 48) -> str:
    """Text as matplotlib will draw it letter for letter, with its middle cut out if it is wider than `most`."""
    shown = printable(text)
    if (width := _width(shown)) > most:
        kept = (most - 1) * len(shown) // width
        shown = shown[: kept - kept // 2] + "…" + shown[len(shown) - kept // 2 :]
    return shown.replace("$", r"\$")


def wrapped(text: str, width: int, lines: int = 2) -> str:
    shown = printable(text)
    parts = textwrap.wrap(shown, width * len(shown) // max(_width(shown), 1) or 1) or [""]
    return "\n".join(literal(part, width) for part in [*parts[: lines - 1], " ".join(parts[lines - 1 :])] if part)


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


class Canvas:
    def __init__(self, title: str) -> None:
        self.figure = Picture((WIDTH, 1), facecolor="white", layout="none")
        self.figure.set_label(printable(title))
        self._placed: list[tuple[Axes, float, float, float, float]] = []
        self._height = 0.04
        heading = wrapped(title, 46, 3)
        self._title = self.figure.text(0.015, 1, heading, va="top", size=8.8, weight="bold", color=INK)
        self._height += _LINE * (heading.count("\n") + 1) + 0.06

    def _place(self, height: float, spans: Sequence[tuple[float, float]], above: float, below: float) -> list[Axes]:
        added = [self.figure.add_axes((0, 0, 1, 1)) for _ in spans]
        top = self._height + above
        self._placed += [(axes, left, right, top, height) for axes, (left, right) in zip(added, spans, strict=True)]
        self._height = total = top + height + below
        self.figure.set_size_inches(WIDTH, total)
        self._title.set_y(1 - 0.04 / total)
        for axes, left, right, top, height in self._placed:
            axes.set_position((left / WIDTH, 1 - (top + height) / total, (right - left) / WIDTH, height / total))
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
        x, y = wrapped(x, 50 // count), wrapped(y, int(height / _LETTER) + 4)
        left = left or 0.5 + (0.13 * (y.count("\n") + 1) if y else 0)
        edges = np.linspace(left, WIDTH - 0.06, count + 1)
        below = below or 0.24 + (0.14 * (x.count("\n") + 1) if x else 0)
        added = self._place(height, [(edges[i], edges[i + 1] - 0.1) for i in range(count)], above, below)
        for axes in added:
            axes.spines[["top", "right"]].set_visible(False)
            axes.spines[["left", "bottom"]].set(color=FAINT, linewidth=0.8)
            axes.tick_params(labelsize=FONT, labelcolor=INK, color=FAINT, length=2.5, pad=2)
            for axis, bins in ((axes.xaxis, 5 // count + 1), (axes.yaxis, 4 if height > 1.2 else 3)):
                axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10]))
                axis.set_major_formatter(lambda value, _: f"{value + 0:.5g}".replace("-", "\N{MINUS SIGN}"))
            axes.set_xlabel(x, size=FONT, color=MUTED, labelpad=2)
        added[0].set_ylabel(y, size=FONT, color=MUTED, labelpad=2)
        return added

    def panel(self, height: float, x: str = "", y: str = "", **margins: float) -> Axes:
        return self.panels(1, height, x, y, **margins)[0]

    def rows(self, names: Sequence[object], pitch: float, x: str = "", **margins: float) -> Axes:
        """Axes with a named row at each whole number, from the top down."""
        left = self.margin_for(names)
        axes = self.panel(pitch * len(names), x, left=left, **margins)
        axes.set_yticks(range(len(names)), [literal(name, 20) for name in names])
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        return axes

    @staticmethod
    def margin_for(names: Sequence[object]) -> float:
        return max(0.16 + _LETTER * max(_width(literal(name, 20)) for name in names), 0.55)

    def blank(self, height: float) -> Axes:
        """A surface to draw on freely, in inches from its top left corner."""
        (axes,) = self._place(height, [(0, WIDTH)], 0, 0)
        axes.set(xlim=(0, WIDTH), ylim=(height, 0), autoscale_on=False)
        axes.set_axis_off()
        return axes

    def legend(self, entries: Sequence[tuple[object, dict[str, Any]]]) -> None:
        """Each entry is a name and the style of a line. Drawn here, for matplotlib's would hide a name like `_x`."""
        x, line, placed = 0.12, 0, []
        for name, style in entries[:_MOST_IN_LEGEND]:
            text = literal(name, 40)
            width = 0.3 + _LETTER * _width(text)
            x, line = (0.12, line + 1) if x + width > WIDTH and placed else (x, line)
            placed.append((x, (line + 0.55) * _LINE, text, style))
            x += width
        axes = self.blank((line + 1.3) * _LINE)
        for x, y, text, style in placed:
            across = [x + 0.09] if style.get("linestyle") == "" else [x, x + 0.13]
            axes.add_line(Line2D(across, [y] * len(across), **{"solid_capstyle": "butt"} | style))
            axes.text(x + 0.18, y, text, size=FONT, color=INK, va="center")


def sketch(axes: Axes, box: tuple[float, float, float, float], curves: Sequence[tuple[Any, Any, dict]]) -> None:
    """Curves of x, y and style on a blank surface, fitted together into (left, top, width, height)."""
    left, top, width, height = box
    across, up = (np.concatenate([curve[axis] for curve in curves]) for axis in (0, 1))
    for x, y, style in curves:
        heights = (up.max() - y) / np.ptp(up) if np.ptp(up) else np.full(len(y), 0.5)
        axes.add_line(
            Line2D(left + width * (x - across.min()) / (np.ptp(across) or 1), top + height * heights, **style)
        )
