"""The parts of a page, and the one HTML file that they become."""

import base64
import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import jinja2
from matplotlib.figure import Figure

from trainer.report.canvas import printable

MOST_TABLE_ROWS = 400
_MOST_LETTERS = 400  # of any one text

# Text stays text, so that the browser's fonts draw any script; and the same data gives the same bytes.
SVG_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "motelet",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
}
_LONG_DECIMALS = re.compile(r"(\d\.\d\d)\d+")
_POSITIONS = re.compile(r' (?:d|x|y)="[^"<>]*"(?=[^<>]*>)')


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
        svg = text.getvalue()
        svg = _POSITIONS.sub(lambda found: _LONG_DECIMALS.sub(r"\1", found[0]).replace(" \n", ""), svg)
        svg = re.sub(r"\n +", "", svg[svg.index("<svg") :])
        width, height = figure.get_size_inches() * 100
        address = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
        return cls(address, str(figure.get_label()), (round(width), round(height)))


@dataclass(frozen=True)
class Card:
    image: Image
    caption: Sequence[str]  # paragraphs
    points: Sequence[str]


def card(figure: Figure, *caption: str, points: Sequence[str] = ()) -> Card:
    return Card(Image.of(figure), caption, points)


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
    more: dict[str, Sequence[Card]] = field(default_factory=dict)  # folded away, under these titles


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
