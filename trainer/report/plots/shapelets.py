"""Shapelets, drawn where they match real windows."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from trainer.explaining import Feature
from trainer.explaining.signals import amount
from trainer.report.canvas import FAINT, MUTED, SMALL, WIDTH, Canvas, Surface, colour, literal, with_unit
from trainer.report.plots.parts import strips, thinned, time_label
from trainer.report.study import Study

_COLUMNS, _ROW = 3, 0.92


def shapelet(study: Study, feature: Feature, label: int) -> Figure:
    """On its best match in a class, above its distance from the windows of every class."""
    assert feature.shapelet
    signal, signals, window = feature.shapelet.drawn_on, study.signals, study.counts[study.best_match(feature, label)]
    match, times = feature.shapelet.match(window), signals.times(signal.samples())
    canvas = Canvas(f"Shapelet {feature.shapelet.number}, on a window of {study.names[label]}")
    axes = canvas.panel(1.15, time_label(signals), with_unit(signal.source, signal.unit))
    if signal.plain and signal.stride > 1:
        recorded = signals.channels(window)[signal.channel]
        axes.plot(*thinned(signals.times(np.arange(len(recorded))), recorded), color=FAINT, linewidth=0.7)
    axes.plot(times, match.signal, color=MUTED, linewidth=0.9)
    marker = "o" if len(match.steps) <= 16 else ""
    axes.plot(times[match.steps], match.points, color=colour(label), linewidth=2.4, alpha=0.9, marker=marker, ms=4)
    axes.margins(x=0.01)
    strips(canvas, study, study.values_of(feature), with_unit("distance", feature.unit), 8)
    return canvas.figure


def thumbnail(
    surface: Surface, box: tuple[float, float, float, float], study: Study, feature: Feature, window: int
) -> str:
    """A shapelet on a window, with no axes. Returns the range that is drawn."""
    assert feature.shapelet
    match = feature.shapelet.match(study.counts[window])
    curves = [
        (np.arange(len(match.signal)), match.signal, {"color": MUTED, "linewidth": 0.6}),
        (match.steps, match.points, {"color": colour(study.truth[window]), "linewidth": 1.6}),
    ]
    surface.sketch(box, curves)
    drawn = np.concatenate([match.signal, match.points])
    return f"{drawn.min():.3g} to {amount(drawn.max(), feature.shapelet.drawn_on.unit)}"


def sheet(study: Study, shapelets: Sequence[tuple[Feature, int]], title: str) -> Figure:
    """Small pictures of many, each with its number, signal, class and range."""
    canvas, width = Canvas(title), WIDTH / _COLUMNS
    surface = canvas.blank(_ROW * -(-len(shapelets) // _COLUMNS))
    for i, (feature, label) in enumerate(shapelets):
        assert feature.shapelet
        left, top = i % _COLUMNS * width + 0.06, i // _COLUMNS * _ROW
        span = thumbnail(
            surface, (left, top + 0.16, width - 0.14, 0.42), study, feature, study.best_match(feature, label)
        )
        name = literal(f"{feature.shapelet.number}: {study.names[label]}", 20)
        surface.text(left, top + 0.08, name, SMALL)
        for line, text in enumerate((feature.shapelet.drawn_on.source, span)):
            surface.text(left, top + 0.67 + 0.11 * line, literal(text, 22), SMALL - 0.5, MUTED)
    return canvas.figure
