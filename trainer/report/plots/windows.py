"""One window, with what the model made of it."""

import numpy as np
from matplotlib.figure import Figure

from trainer.explaining import Explanation
from trainer.explaining.signals import Signals
from trainer.report.canvas import Canvas
from trainer.report.plots.parts import channel_legend, draw_channels, group_label, time_label
from trainer.report.study import Study

_MOST_GROUPS = 2


def window(signals: Signals, counts: np.ndarray, explanation: Explanation, title: str) -> Figure:
    """The sensors that the decision rested on most."""
    channels = [reason.source.signal.channel for reason in explanation.reasons if reason.source.signal]
    groups = list(dict.fromkeys(tuple(signals.group_of(channel)) for channel in [*channels, *range(len(counts))]))
    groups = sorted(groups[:_MOST_GROUPS])
    canvas = Canvas(title)
    for group in groups:
        x = time_label(signals) if group == groups[-1] else ""
        draw_channels(
            canvas.panel(1.2 if len(groups) == 1 else 0.8, x, group_label(signals, group)), signals, counts, group
        )
        channel_legend(canvas, signals, group)
    return canvas.figure


def mistake(study: Study, case: int, explanation: Explanation) -> Figure:
    title = f"{study.names[study.truth[case]]}, taken for {study.names[study.chosen[case]]}"
    return window(study.signals, study.counts[case], explanation, title)
