"""KFCM's centres and memberships."""

import numpy as np
from matplotlib.figure import Figure

from trainer.explaining.graph import node_of
from trainer.explaining.tables import centre_classes, table_of
from trainer.report.canvas import CHANNEL_COLOURS, MUTED, SMALL, WIDTH, Canvas, colour
from trainer.report.plots.parts import channel_legend, strips
from trainer.report.plots.scores import MOST_CONFUSED
from trainer.report.study import Study

_MOST_CENTRES, _ROW = 8, 0.8
_WINDOWS_A_CLASS = 40


def centres(study: Study, label: int, group: list[int]) -> Figure:
    """A class's centres on some channels, each with its share of that class's windows."""
    classes, correlate = centre_classes(study.anatomy.decision), node_of(study.anatomy.decision.inputs[0])
    shapes = table_of(correlate, len(classes)).reshape(len(classes), -1, correlate.params[0])[classes == label]
    nearest = study.values[study.sample_truth == label][:, classes == label].argmin(1)
    on = f", {study.signals.names[group[0]]}" if len(group) == 1 < shapes.shape[1] else ""
    some = f": {_MOST_CENTRES} of {len(shapes)}" if len(shapes) > _MOST_CENTRES else ""
    canvas = Canvas(f"Centres of {study.names[label]}{on}{some}")
    shapes = shapes[:_MOST_CENTRES, group]
    columns = min(len(shapes), 2)
    surface = canvas.blank(_ROW * -(-len(shapes) // columns))
    shades = CHANNEL_COLOURS if len(group) > 1 else [colour(label)]
    for i, shape in enumerate(shapes):
        left, top = i % columns * WIDTH / columns + 0.06, i // columns * _ROW
        share = f": nearest to {np.mean(nearest == i):.0%}" if len(nearest) else ""
        surface.text(left, top + 0.08, f"{i + 1}{share}", SMALL, MUTED)
        curves = [(np.arange(len(y)), y, {"color": c, "linewidth": 1}) for y, c in zip(shape, shades, strict=True)]
        surface.sketch((left, top + 0.17, WIDTH / columns - 0.2, _ROW - 0.24), curves)
    channel_legend(canvas, study.signals, group)
    return canvas.figure


def _shares(study: Study) -> np.ndarray:
    """(sample, the model's classes), as the device finds them."""
    last = len(study.model.stages) - 1
    shares = study.model.cells_after(study.counts[study.sample], {last: study.model.stages[last].inputs[-1]})
    return shares / np.maximum(shares.sum(1, keepdims=True), 1)


def memberships(study: Study) -> Figure:
    """A thin line for each of some windows, shaded by its membership of each class."""
    shares, labels = _shares(study), study.present[:MOST_CONFUSED]
    held = np.sort(np.argsort(-shares[np.isin(study.sample_truth, labels)].sum(0))[:MOST_CONFUSED])
    canvas = Canvas(
        "Memberships" + (f" of the first {len(labels)} classes" if len(labels) < len(study.present) else "")
    )
    rows, columns = ([study.names[label] for label in some] for some in (labels, held))
    axes = canvas.grid(rows, columns, min(0.5, 2.8 / len(labels)), "rows: true class; columns: centres' class")
    for row, label in enumerate(labels):
        own = shares[study.sample_truth == label][:_WINDOWS_A_CLASS][:, held]
        extent = -0.5, len(held) - 0.5, row + 0.46, row - 0.46
        order = np.argsort(-own[:, own.mean(0).argmax()])
        axes.imshow(own[order], "Blues", vmin=0, vmax=1, extent=extent, aspect="auto", interpolation="none")
    axes.set_ylim(len(labels) - 0.5, -0.5)
    return canvas.figure


def own_membership(study: Study) -> Figure:
    shares = np.pad(_shares(study), ((0, 0), (0, len(study.names))))
    canvas = Canvas("Membership of the true class")
    strips(canvas, study, 100 * shares[np.arange(len(shares)), study.sample_truth], "%")
    return canvas.figure
