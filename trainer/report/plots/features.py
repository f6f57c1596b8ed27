"""How the classes lie along features, and in the planes of two."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from trainer.explaining import Feature, readings
from trainer.explaining.graph import cells_of
from trainer.explaining.tables import stored_rows
from trainer.report.canvas import FONT, INK, Canvas, colour, dots, literal
from trainer.report.plots.parts import (
    channel_legend,
    draw_channels,
    feature_label,
    group_label,
    scatter,
    strips,
    time_label,
)
from trainer.report.separation import best_plane, pair_plane
from trainer.report.study import Study

_PAIR_DOTS, _RINGS = 100, 12  # of each class
_SIDES: tuple[dict[str, Any], ...] = (
    {"color": "#7a5cc2", "alpha": 0.65},
    {"color": "#b5a400", "alpha": 0.65, "marker": "s"},
)
_RING: dict[str, Any] = {"markersize": 5, "markeredgecolor": INK, "markeredgewidth": 0.9, "alpha": 1}


def feature_by_class(study: Study, feature: Feature) -> Figure:
    canvas = Canvas(feature.name[:1].upper() + feature.name[1:])
    strips(canvas, study, study.values_of(feature), feature.unit)
    return canvas.figure


def clearest_plane(study: Study) -> tuple[list[Feature], np.ndarray]:
    """The two features that part the classes best, and the sample's values of them."""
    values = np.column_stack([study.values_of(feature) for feature in study.telling[:24]])
    both = list(best_plane(values, study.sample_truth))
    return [study.telling[i] for i in both], values[:, both]


def feature_space(study: Study) -> Figure:
    canvas, (features, points) = Canvas("Windows by the two clearest features"), clearest_plane(study)
    scatter(canvas, study, points, *map(feature_label, features))
    return canvas.figure


def prototypes(study: Study) -> Figure:
    """The space in which the nearest prototype is sought, along its two clearest directions."""
    decision = study.anatomy.decision
    directions = [study.anatomy.describe(cell) for cell in cells_of(decision.inputs[0])]
    points, rows = readings(directions, study.counts[study.sample]), zip(*stored_rows(decision), strict=True)
    both = list(best_plane(points, study.sample_truth))
    canvas = Canvas("Windows and the prototype of each class")
    axes = scatter(canvas, study, points[:, both], *(directions[i].name for i in both))
    for label, row in rows:
        axes.plot(*row[both], marker="*", markersize=11, color=colour(label), markeredgecolor=INK, markeredgewidth=0.7)
    return canvas.figure


def pair(study: Study, first: int, second: int) -> Figure:
    """A typical window of each of two classes, above the plane of the two features that part them best."""
    labels, signals = (first, second), study.signals
    features = [each.feature for each in pair_plane(study, first, second)]
    canvas = Canvas(f"{study.names[first]} and {study.names[second]}")

    group = signals.group_of(features[0].signal.channel if features[0].signal else study.model.used_channels[0])
    panels = canvas.panels(2, 0.75, time_label(signals), group_label(signals, group), above=0.16)
    panels[1].sharey(panels[0])
    panels[1].tick_params(labelleft=False)
    for axes, label in zip(panels, labels, strict=True):
        draw_channels(axes, signals, study.counts[study.typical(label)], group)
        axes.set_title(literal(study.names[label], 20), size=FONT, color=INK, pad=3, y=1)
    panels[0].autoscale(axis="y")
    channel_legend(canvas, signals, group)

    axes = canvas.panel(1.9, *map(feature_label, features), above=0.1)
    entries = [(study.names[label], dots(0, 3.6) | style) for label, style in zip(labels, _SIDES, strict=True)]
    for label, other, (_, style) in zip(labels, labels[::-1], entries, strict=True):
        axes.plot(*(study.values_of(each)[study.sample_truth == label][:_PAIR_DOTS] for each in features), **style)
        missed = np.flatnonzero((study.truth == label) & (study.chosen == other))
        if len(missed):
            points = readings(features, study.counts[missed[:: -(-len(missed) // _RINGS)]])
            axes.plot(*points.T, **style | _RING)
    canvas.legend([*entries, ("a mistake", dots(0) | _RING | {"color": "white"})])
    return canvas.figure
