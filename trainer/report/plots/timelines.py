"""A recording's labels against the events that firmware would report."""

from dataclasses import dataclass

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from trainer.explaining.signals import Signals, numbered
from trainer.model import IntegerModel
from trainer.recordings import Segment
from trainer.recordings.recording import tag_key
from trainer.replay import replay, stream_counts
from trainer.report.canvas import ACCENT, CHANNEL_COLOURS, WIDTH, WRONG, Canvas
from trainer.report.plots.parts import channel_legend, group_label

_COLUMNS_AN_INCH, _MOST_LANES = 70, 20
_LABELLED, _UNJUDGED = "#c3d9ee", "#8a95a1"
_FAINTEST = 0.45  # of a column that something only touches, so that a gesture shows in an hour
_UNITS = ((3 * 3600, 3600, "h"), (300, 60, "min"), (0, 1, "s"))  # from this many seconds, of this size


@dataclass(frozen=True)
class Timeline:
    """One entry a sample. Classes are indexes into `names`, or -1 for none."""

    names: list
    seconds: np.ndarray  # or samples, where no rate is known
    counts: np.ndarray  # (time, channels)
    truth: np.ndarray
    reported: np.ndarray
    events: int = 0

    @classmethod
    def of(cls, model: IntegerModel, pieces: list[Segment]) -> "Timeline":
        """Each piece is a stream of its own. One whose clock starts again follows the last."""
        names = {tag_key(label): label for label in model.fields["labels"]}
        names |= {tag_key(v): v for piece in pieces for v in piece.labels.values if tag_key(v) not in names}
        index = {key: i for i, key in enumerate(names)}
        columns, events, end = [], 0, -np.inf
        for piece in pieces:
            counts, reported = stream_counts(model, piece.samples), np.full(len(piece.samples), -1, np.int16)
            for event in replay(model, counts):
                reported[max(event.start, 0) : event.end] = index[tag_key(event.label)]
                events += 1
            truth = np.array([*(index[tag_key(label)] for label in piece.labels.values), -1], np.int16)
            step = np.nan_to_num(piece.step_s, nan=1)
            seconds = max(np.nan_to_num(piece.start_s), end) + step * np.arange(len(counts))
            end = seconds[-1] + step
            columns.append((seconds, counts, truth[piece.labels.codes], reported))
        seconds, counts, truth, reported = map(np.concatenate, zip(*columns, strict=True))
        return cls(list(names.values()), seconds, counts, truth, reported, events)

    def between(self, start: float, end: float) -> "Timeline":
        kept = slice(*self.seconds.searchsorted([start, end]))
        return Timeline(self.names, self.seconds[kept], self.counts[kept], self.truth[kept], self.reported[kept])

    def agreement(self) -> float:
        """The share of labelled time in which an event of that class is under way."""
        labelled = self.truth >= 0
        return float(np.sum(labelled & (self.reported == self.truth)) / (labelled.sum() or 1))


def _cover(line: Timeline, columns: np.ndarray, classes: np.ndarray, where: np.ndarray) -> np.ndarray:
    """(names, columns): the share of each column's samples that are `where` and of each class."""
    width, kept = columns[-1] + 1, where & (classes >= 0)
    found = np.bincount(classes[kept].astype(int) * width + columns[kept], minlength=len(line.names) * width)
    return found.reshape(-1, width) / np.maximum(np.bincount(columns), 1)


def _painted(under: np.ndarray, covers: list[np.ndarray], shades: list[str]) -> np.ndarray:
    whole = np.sum(covers, axis=0)[:, :, None]
    mixed = np.stack(covers, -1) @ [to_rgb(shade) for shade in shades] / np.maximum(whole, 1e-9)
    opacity = np.where(whole > 0, _FAINTEST + (1 - _FAINTEST) * whole, 0)
    return opacity * mixed + (1 - opacity) * under


def timeline(model: IntegerModel, line: Timeline, title: str, inches: float = WIDTH) -> Figure:
    """A lane for each class: pale where it is the label, and marked where it is the event."""
    signals, length = Signals(model), max(float(np.ptp(line.seconds)), 1e-9)
    size, unit = next(each[1:] for each in _UNITS if length >= each[0]) if signals.rate_hz else (1, "samples")
    width = min(int(_COLUMNS_AN_INCH * inches), len(line.seconds))
    columns = np.minimum((line.seconds - line.seconds[0]) / length * width, width - 1).astype(int)
    labelled, right = line.truth >= 0, line.reported == line.truth
    truth = _cover(line, columns, line.truth, labelled)
    reported = [_cover(line, columns, line.reported, where) for where in (right, labelled & ~right, ~labelled)]
    busy = (truth + sum(reported)).sum(1)
    lanes = np.sort(np.argsort(-busy, kind="stable")[: np.clip(np.count_nonzero(busy), 1, _MOST_LANES)])
    names = [numbered("class", line.names[lane]) for lane in lanes]

    canvas, span = Canvas(title, inches), (line.seconds[0] / size, line.seconds[-1] / size)
    group = signals.group_of(model.used_channels[0])
    axes = canvas.panel(0.6, y=group_label(signals, group), left=canvas.margin_for(names), below=0.02)
    used, starts = np.unique(columns, return_index=True)
    envelope = np.full((2, line.counts.shape[1], width), np.nan)
    envelope[:, :, used] = [signals.channels(f.reduceat(line.counts, starts).T) for f in (np.minimum, np.maximum)]
    for channel, shade in zip(group, CHANNEL_COLOURS, strict=False):
        axes.fill_between(np.linspace(*span, width), *envelope[:, channel], color=shade, alpha=0.6, linewidth=0.4)
    axes.set(xlim=span, xticks=[])

    axes = canvas.rows(names, 0.17 if len(names) > 6 else 0.24, f"time [{unit}]")
    paper = np.full((len(lanes), width, 3), 0.98)
    band = _painted(paper, [truth[lanes]], [_LABELLED])
    core = _painted(band, [each[lanes] for each in reported], [ACCENT, WRONG, _UNJUDGED])
    image = np.stack([band, band, core, core, core, band, band, np.ones_like(band)], 1).reshape(-1, width, 3)
    axes.imshow(image.clip(0, 1), extent=(*span, len(lanes) - 0.44, -0.44), aspect="auto", interpolation="none")
    marks = ("right event", ACCENT), ("wrong event", WRONG), ("event where there is no label", _UNJUDGED)
    canvas.legend([("label", {"color": _LABELLED, "lw": 9}), *((name, {"color": c, "lw": 4}) for name, c in marks)])
    channel_legend(canvas, signals, group)
    return canvas.figure
