"""Panels that several pictures share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from trainer.explaining import Feature
from trainer.explaining.signals import Signals
from trainer.report.canvas import CHANNEL_COLOURS, INK, MOST_IN_LEGEND, SMALL, Canvas, dots, literal, with_unit
from trainer.report.study import Study

MOST_STRIPS, _STRIP_DOTS = 14, 40
_MOST_POINTS, _MOST_NAMED = 600, 30


def time_label(signals: Signals) -> str:
    return "time [s]" if signals.rate_hz else "sample"


def feature_label(feature: Feature) -> str:
    return with_unit(feature.name, feature.unit)


def thinned(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A long curve as the lows and highs of its stretches, which look the same."""
    if len(values) <= _MOST_POINTS:
        return times, values
    starts = np.linspace(0, len(values), _MOST_POINTS // 2, endpoint=False).astype(int)
    return times[starts].repeat(2), np.column_stack(
        [f.reduceat(values, starts) for f in (np.minimum, np.maximum)]
    ).ravel()


def draw_channels(axes: Axes, signals: Signals, counts: np.ndarray, group: Sequence[int]) -> None:
    values, times = signals.channels(counts), signals.times(np.arange(counts.shape[1]))
    for channel, shade in zip(group, CHANNEL_COLOURS, strict=False):
        axes.plot(*thinned(times, values[channel]), color=shade, linewidth=0.9)
    axes.margins(x=0)


def channel_legend(canvas: Canvas, signals: Signals, group: Sequence[int]) -> None:
    if len(group) > 1:
        names = [signals.names[channel] for channel in group]
        canvas.legend([(name, {"color": shade}) for name, shade in zip(names, CHANNEL_COLOURS, strict=True)])


def group_label(signals: Signals, group: Sequence[int]) -> str:
    unit = signals.units[group[0]]
    return with_unit(signals.names[group[0]], unit) if len(group) == 1 else unit


def strips(canvas: Canvas, study: Study, values: np.ndarray, x: str, most: int = MOST_STRIPS) -> Axes:
    """A row of dots for each class, from one value for each sampled window. Of many classes, those at either end."""
    own = {label: values[study.sample_truth == label] for label in study.present.tolist()}
    labels = sorted(own, key=lambda label: np.median(own[label]))
    if len(labels) > most:
        x = f"{x} ({most} of {len(labels):,} classes)".lstrip()
        labels = labels[: most - most // 3] + labels[-(most // 3) :]
    axes = canvas.rows([study.names[label] for label in labels], 0.24 if len(labels) <= 5 else 0.165, x)
    jitter = np.random.default_rng(0).uniform(-0.27, 0.27, _STRIP_DOTS)
    for row, label in enumerate(labels):
        some = own[label][:_STRIP_DOTS]
        axes.plot(some, row + jitter[: len(some)], alpha=0.7, **dots(label))
    rows = np.arange(len(labels))
    axes.vlines([np.median(own[label]) for label in labels], rows - 0.38, rows + 0.38, INK, linewidth=1)
    return axes


def scatter(canvas: Canvas, study: Study, points: np.ndarray, x: str, y: str) -> Axes:
    """The sampled windows in a plane. A few classes get a legend, and more are named where they lie."""
    axes = canvas.panel(2.5, x, y)
    for label in study.present.tolist():
        axes.plot(*points[study.sample_truth == label].T, alpha=0.7, **dots(label, 3.4))
    if len(study.present) <= MOST_IN_LEGEND:
        canvas.legend([(study.names[label], dots(label, 5)) for label in study.present.tolist()])
    elif len(study.present) <= _MOST_NAMED:
        for label in study.present:
            across, up = np.median(points[study.sample_truth == label], axis=0)
            axes.text(across, up, literal(study.names[label], 14), size=SMALL, color=INK, ha="center", clip_on=True)
    return axes
