"""OLPP's projection, breakpoints and words."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from trainer.explaining.graph import node_of, parts_of
from trainer.explaining.tables import breakpoints_of, spelled, stored_rows, table_of
from trainer.integer.graph import Node
from trainer.report.canvas import CHANNEL_COLOURS, FAINT, MUTED, SMALL, Canvas
from trainer.report.plots.features import clearest_plane
from trainer.report.plots.parts import channel_legend, scatter, strips, time_label
from trainer.report.plots.scores import MOST_CONFUSED
from trainer.report.study import Study

_WORDS_A_CLASS = 24
_RULE: dict[str, Any] = {"color": FAINT, "linewidth": 0.6, "zorder": 0}


def _symbolise(study: Study) -> Node:
    return node_of(study.anatomy.decision.inputs[0])


def projection(study: Study) -> Figure:
    """The two clearest directions, ruled by their breakpoints."""
    canvas, (features, points) = Canvas("The projection, cut into letters"), clearest_plane(study)
    axes = scatter(canvas, study, points, *(feature.name for feature in features))
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    across, up = (breakpoints_of(_symbolise(study))[feature.cell.at] for feature in features)
    axes.vlines(across, *axes.get_ylim(), **_RULE)
    axes.hlines(up, *axes.get_xlim(), **_RULE)
    return canvas.figure


def breakpoints(study: Study, dimension: int) -> Figure:
    """What a direction weighs in the window, above where the classes fall among its letters."""
    project, signals = node_of(_symbolise(study).inputs[0]), study.signals
    lanes = [signals.of(part) for part in parts_of(project.inputs[0])]
    weights = table_of(project, project.size)[dimension].reshape(len(lanes), -1)
    group = signals.group_of(lanes[np.sum(weights**2, axis=1).argmax()].channel)
    canvas = Canvas(f"Direction {dimension + 1} and its breakpoints")
    axes = canvas.panel(
        0.8, time_label(signals), "weight" if len(group) > 1 else f"weight of {signals.names[group[0]]}"
    )
    axes.axhline(0, **_RULE)
    for channel, shade in zip(group, CHANNEL_COLOURS, strict=False):
        axes.plot(signals.times(lanes[channel].samples()), weights[channel], color=shade, linewidth=0.9)
    channel_legend(canvas, signals, group)

    canvas.blank(0.14)
    axes = strips(canvas, study, study.values[:, dimension], f"direction {dimension + 1}", 8)
    (low, high), cuts = axes.set_xlim(axes.get_xlim()), breakpoints_of(_symbolise(study))[dimension]
    axes.vlines(cuts, *axes.get_ylim(), **_RULE)
    edges, written = np.clip([low, *cuts, high], low, high), -np.inf
    for letter, start, end in zip(spelled(np.arange(len(cuts) + 1)), edges, edges[1:], strict=False):
        if end > start and (start + end) / 2 - written > 0.04 * (high - low):
            written = (start + end) / 2
            axes.text(written, -0.65, letter, size=SMALL, color=MUTED, ha="center")
    return canvas.figure


def words(study: Study) -> Figure:
    """Some stored words of each class, one a line, with a shade for each letter."""
    classes, stored = stored_rows(study.anatomy.decision)
    labels = np.unique(classes)[:MOST_CONFUSED]
    canvas = Canvas("Stored words" + (f" of the first {len(labels)} classes" if classes.max() > labels[-1] else ""))
    axes = canvas.rows([study.names[label] for label in labels], min(0.55, 3 / len(labels)), "place in the word")
    last = max(int(stored.max()), 1)
    for row, label in enumerate(labels):
        own = stored[classes == label]
        some = own[:: -(-len(own) // _WORDS_A_CLASS)]
        extent = 0.5, stored.shape[1] + 0.5, row + 0.45, row - 0.45
        image = axes.imshow(
            some[np.lexsort(some.T[::-1])],
            "viridis",
            vmin=0,
            vmax=last,
            extent=extent,
            aspect="auto",
            interpolation="none",
        )
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.locator_params("x", integer=True)
    key = np.unique(np.linspace(0, last, 6).round().astype(int))
    swatches = [{"color": image.to_rgba(letter), "linewidth": 7} for letter in key]
    canvas.legend(list(zip(spelled(key), swatches, strict=True)))
    return canvas.figure
