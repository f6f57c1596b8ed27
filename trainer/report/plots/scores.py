"""How often the model is right."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from trainer.explaining.signals import numbered
from trainer.report.canvas import ACCENT, FONT, INK, WIDTH, WRONG, Canvas, colour
from trainer.report.study import Study

MOST_ROWS, MOST_CONFUSED = 30, 20


def bars(canvas: Canvas, names: Sequence[object], sizes: Sequence[float], texts: Sequence[str], colours: list) -> None:
    """Named bars, each followed by its text. A size of 1 is the longest that fits."""
    axes = canvas.rows(names, 0.2, below=0.08)
    axes.barh(range(len(names)), sizes, 0.72, color=colours)
    room = 0.06 * max(map(len, texts))
    width = WIDTH - 0.2 - canvas.margin_for(names)
    axes.set(xlim=(0, width / (width - room)), xticks=[])
    axes.spines["bottom"].set_visible(False)
    for row, (size, text) in enumerate(zip(sizes, texts, strict=True)):
        axes.text(size + 0.02, row, text, size=FONT, color=INK, va="center")


def _shares(title: str, rows: list[tuple]) -> Figure:
    if len(rows) > MOST_ROWS:
        title = f"{title}: the worst {MOST_ROWS} of {len(rows):,}"
        rows = sorted(rows, key=lambda row: row[2])[:MOST_ROWS]
    canvas = Canvas(title)
    names, windows, shares, colours = zip(*rows, strict=True)
    percents = [100 if share == 1 else min(round(100 * share), 99) for share in shares]
    texts = [f"{percent}% of {count:,}" for percent, count in zip(percents, windows, strict=True)]
    bars(canvas, names, shares, texts, list(colours))
    return canvas.figure


def accuracy_by_class(study: Study) -> Figure:
    rows = [row for row in study.scores.by_class() if row["windows"]]
    named = [(study.names[row["label"]], row["windows"], row["recall"], colour(row["label"])) for row in rows]
    return _shares("Accuracy by class", named)


def accuracy_by_wearer(study: Study) -> Figure:
    return _shares("Accuracy by wearer", [(numbered("wearer", name), *rest, ACCENT) for name, *rest in study.by_wearer])


def columns_for(study: Study) -> int:
    """Of the page, that the confusion matrix deserves."""
    return 2 if len(study.scores.labels) > 12 else 1


def confusion(study: Study, width: float = WIDTH) -> Figure:
    """Shaded by the share of the true class, with small shares of mistakes still visible."""
    counts, title = study.scores.confusion, "Confusion matrix"
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    involved = counts.sum(0) + counts.sum(1) - 2 * counts.diagonal()
    kept = np.sort(np.argsort(-involved, kind="stable")[: round(MOST_CONFUSED * width / WIDTH)])
    if len(kept) < len(counts):
        title += f": the {len(kept)} most confused of {len(counts):,} classes"
    counts, shares = counts[np.ix_(kept, kept)], shares[np.ix_(kept, kept)]
    names = [study.names[study.scores.labels[i]] for i in kept]

    canvas = Canvas(title, width)
    cell = (width - 0.16 - canvas.margin_for(names)) / len(names)
    pitch = min(cell, max(3 / len(names), 0.2), 0.42)
    axes = canvas.grid(names, names, pitch, "rows: true class; columns: answer")
    hues = np.where(np.eye(len(names), dtype=bool)[:, :, None], to_rgb(ACCENT), to_rgb(WRONG))
    depth = np.where(counts, 0.08 + 0.92 * shares**0.7, 0)[:, :, None]
    axes.imshow(depth * hues + (1 - depth) * 0.975, aspect="auto", interpolation="none")
    for row, column in np.argwhere(counts):
        text = str(counts[row, column])
        if (size := min(FONT, 100 * cell / len(text), 60 * pitch)) >= 5:
            shade = "white" if depth[row, column] > 0.6 else INK
            axes.text(column, row, text, size=size, color=shade, ha="center", va="center")
    return canvas.figure
