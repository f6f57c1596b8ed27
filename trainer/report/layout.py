"""The parts of a page, and the one HTML file that they become."""

import base64
import io
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import jinja2
from matplotlib.figure import Figure

from trainer.report.canvas import WIDTH
from trainer.text import printable

MOST_TABLE_ROWS = 400
_MOST_LETTERS = 400  # of any one text

# Text stays text, so that the browser's fonts draw any script; and the same data gives the same bytes.
SVG_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "motelet",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
}
_LONG_DECIMALS = re.compile(r"(\d\.\d)\d+ ?")
_IN_A_TAG = "(?=[^<>]*>)"  # users' text has its angle brackets escaped


def _shortened(svg: str) -> str:
    """Half the size: positions to a tenth of a point, each style said once, and no names for groups."""
    styles: dict[str, int] = {}
    svg = re.sub(r'<g id="[^"]*"', "<g", re.sub(r"\n *", "", svg[svg.index("<svg") :]))
    svg = re.sub(' d="[^"<>]*"' + _IN_A_TAG, lambda found: _LONG_DECIMALS.sub(r"\1 ", found[0]).replace("L ", ""), svg)
    svg = re.sub(r'(<use [^<>]*? x="-?\d+\.\d)\d*(" y="-?\d+\.\d)\d*', r"\1\2", svg)
    svg = re.sub(
        ' style="([^"<>]*)"' + _IN_A_TAG, lambda found: f' class="s{styles.setdefault(found[1], len(styles))}"', svg
    )
    return svg.replace(
        "</style>", "".join(f".s{number}{{{style}}}" for style, number in styles.items()) + "</style>", 1
    )


@dataclass(frozen=True)
class Image:
    address: str
    title: str
    size: tuple[int, int]

    @classmethod
    def of(cls, figure: Figure) -> "Image":
        text = io.StringIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        svg = _shortened(text.getvalue())
        width, height = figure.get_size_inches() * 100
        address = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
        return cls(address, str(figure.get_label()), (round(width), round(height)))


@dataclass(frozen=True)
class Card:
    image: Image
    caption: Sequence[str]  # paragraphs
    points: Sequence[str]
    wide: Image | None  # takes the image's place on a screen of three columns

    def columns(self) -> int:
        return round(self.wide.size[0] / self.image.size[0]) if self.wide else 1


def card(figure: Figure, *caption: str, points: Sequence[str] = (), wide: Figure | None = None) -> Card:
    return Card(Image.of(figure), caption, points, Image.of(wide) if wide else None)


def spanning(columns: int) -> float:
    """The width of a figure whose text comes out as large as its neighbours'."""
    return columns * (WIDTH + 0.2) - 0.2


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    text_columns: int = 1  # the rest hold numbers
    folded: bool = True


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    cards: Sequence[Card] = ()
    tables: Sequence[Table] = ()
    more: Mapping[str, Sequence[Card]] = field(default_factory=dict)  # folded away, under these titles


def _shown(value: object) -> str:
    text = printable(value)
    return text if len(text) <= _MOST_LETTERS else text[: _MOST_LETTERS - 1] + "…"


def render(**parts: Any) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("trainer.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"shown": _shown, "printable": printable}
    return environment.get_template("page.html.j2").render(**parts, most_rows=MOST_TABLE_ROWS).encode()
