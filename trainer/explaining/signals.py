"""What each of a model's signals is called, and what its cells mean in time and in the sensor's units."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from trainer.explaining.graph import node_of, parts_of
from trainer.explaining.tables import table_of
from trainer.input_spec import InputSpec
from trainer.integer.engine import evaluate
from trainer.integer.graph import Node, Slice, Value
from trainer.model import IntegerModel
from trainer.sensors import named_sensors
from trainer.signals import stretches

SIGNAL_STAGES = ("condition", "halve", "magnitude", "along", "filter", "normalise")
DEVIATIONS = "SD"


def numbered(kind: str, name: object) -> str:
    """A bare number would not read as a name, so it becomes such as "class 3"."""
    return f"{kind} {name}" if re.fullmatch(r"[-+\d.]+", str(name)) else str(name)


def amount(value: float, unit: str) -> str:
    digits = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return digits + (unit if unit in ("", "%") else f" {unit}")


def _units(spec: InputSpec) -> list[str]:
    """An accelerometer whose files named no unit shows it by the size of gravity."""
    from trainer.recordings.scales import model_unit  # that package imports polars, which a fit on arrays does without

    return [model_unit(spec, channel, "acc") for channel in range(len(spec.channels))]


@dataclass(frozen=True)
class Signal:
    """A cell stands for `cell * scale + zero` in `unit`, and for `stride` samples from `first + index * stride` on."""

    value: Node | Slice
    source: str  # such as "acc magnitude"
    unit: str
    scale: float
    zero: float
    first: float
    stride: int
    channel: int  # the first that it is made of
    plain: bool = True  # it is that channel, only averaged down
    steps: str = ""  # said only if they are longer than the model's shortest
    weights: str = ""  # of its filter
    stretch: str = ""  # which part of the window it covers, if not all

    def named(self, measure: str) -> str:
        """Such as "spread of acc magnitude (steps of 0.08 s)", from "spread of"."""
        details = "; ".join(filter(None, (self.stretch, self.steps, self.weights)))
        return f"{measure} {self.source}".lstrip() + (f" ({details})" if details else "")

    def samples(self) -> np.ndarray:
        """The middle of each step."""
        return self.first + (self.stride - 1) / 2 + self.stride * np.arange(self.value.size)

    def real(self, cells: np.ndarray) -> np.ndarray:
        return cells * self.scale + self.zero

    def of(self, counts: np.ndarray) -> np.ndarray:
        """(cases, steps) in `unit`."""
        return self.real(evaluate(self.value, counts))


class Signals:
    """The window's channels, and the signals that a model makes of them."""

    def __init__(self, model: IntegerModel) -> None:
        spec, count = model.spec, model.shape[0]
        self.names = [name or ("signal" if count == 1 else f"channel {i}") for i, name in enumerate(spec.channels)]
        self.units = _units(spec) if spec.levels else list(spec.units)
        self.rate_hz = spec.rate_hz
        self._levels = spec.levels
        self._steps = np.multiply(spec.unit_scales, model.scaling.scales)
        self._zeros = np.multiply(spec.unit_scales, model.scaling.offsets)
        axes = model.fields.get("sensors", [])
        self.groups = [axes[at : at + 3] for at in range(0, len(axes), 3)]  # channels that belong on one plot
        self.groups += [[channel] for channel in range(count) if channel not in axes]

    def group_of(self, channel: int) -> list[int]:
        return next(group for group in self.groups if channel in group)

    def channels(self, counts: np.ndarray) -> np.ndarray:
        """Windows in the sensor's units."""
        return counts * self._steps[:, None] + self._zeros[:, None]

    def times(self, samples: np.ndarray) -> np.ndarray:
        return samples / (self.rate_hz or 1)

    def duration(self, samples: float) -> str:
        if self.rate_hz:
            return f"{samples / self.rate_hz:.3g} s"
        return "1 sample" if samples == 1 else f"{samples:g} samples"

    def of(self, value: Value) -> Signal:
        piece = parts_of(value)[0]
        whole: Signal = getattr(self, f"_{piece.node.stage}")(piece.node)
        if piece.size == piece.node.size:
            return whole
        first = whole.first + piece.start * whole.stride
        start, end = (f"{time:.4g}" for time in self.times(np.array([first, first + piece.size * whole.stride])))
        stretch = f"{start} to {end} s" if self.rate_hz else f"samples {start} to {end}"
        return replace(whole, value=piece, first=first, stretch=stretch)

    def unnormalised(self, node: Node) -> Signal:
        return self.of(node.inputs[0] if node.stage == "normalise" else node)

    def _condition(self, node: Node) -> Signal:
        channel, _, group, zero, gain, shift = node.params
        counts = 2**shift / (group * max(gain, 1))  # in a cell, which is rounded down
        step = self._steps[channel]
        level = (zero - 32768 + (counts - 1 / max(gain * group, 1)) / 2) * step + self._zeros[channel]
        return Signal(node, self.names[channel], self.units[channel], counts * step, level, 0, group, channel)

    def _halve(self, node: Node) -> Signal:
        finer = self.of(node.inputs[0])
        stride = 2 * finer.stride
        return replace(finer, value=node, stride=stride, steps=f"steps of {self.duration(stride)}")

    def _of_sensor(self, node: Node, what: str) -> Signal:
        axes = [self.of(value) for value in node.inputs[:3]]
        names = [axis.source for axis in axes]
        shared = "".join(x for x, y, _ in zip(*names, strict=False) if x == y).strip(" _-.:")
        if named_sensors(names) and len(shared) > 1:
            sensor = shared
        else:
            sensor = "/".join([names[0], *(name.removeprefix("channel ") for name in names[1:])])
        return replace(axes[0], value=node, source=f"{sensor} {what}", zero=0, plain=False)

    def _magnitude(self, node: Node) -> Signal:
        halved = self._of_sensor(node, "magnitude")
        return replace(halved, scale=2 * halved.scale)

    def _along(self, node: Node) -> Signal:
        """The stage multiplies by the mean of a sensor, whose length is gravity's where that sensor feels it."""
        signal, mean = self._of_sensor(node, "along gravity"), self.of(node_of(node.inputs[3]).inputs[0])
        product = signal.scale * mean.scale * 2 ** node.params[0]
        if gravity := self._levels and self._levels[mean.channel][0]:
            return replace(signal, scale=product / gravity)
        return replace(signal, scale=product, unit=signal.unit and mean.unit and f"{signal.unit}·{mean.unit}")

    def _filter(self, node: Node) -> Signal:
        plain, weights, (dilation, shift) = self.of(node.inputs[0]), table_of(node)[0].tolist(), node.params
        return replace(
            plain,
            value=node,
            scale=plain.scale * 2**shift,
            zero=plain.zero * sum(weights),
            first=plain.first + dilation * plain.stride,
            plain=False,
            source=f"filtered {plain.source}",
            weights=f"weights {', '.join(map(str, weights))}, {self.duration(dilation * plain.stride)} apart",
        )

    def _normalise(self, node: Node) -> Signal:
        scale = node.size**0.5 / max(node.params[0], 1)
        return replace(self.of(node.inputs[0]), value=node, unit=DEVIATIONS, scale=scale, zero=0, plain=False)


class Match(NamedTuple):
    """A shapelet laid on a window, in the units of the signal that it is drawn on."""

    signal: np.ndarray
    steps: np.ndarray  # where in the signal each point lies
    points: np.ndarray


@dataclass(frozen=True, eq=False)
class Shapelet:
    number: int
    searched: Value
    drawn_on: Signal  # all of the searched signal, before any normalising
    points: np.ndarray  # cells
    dilation: int = 1
    centred: bool = False  # its level does not count
    norm: int = 0  # above 0, neither its level nor its size counts

    def match(self, window: np.ndarray) -> Match:
        """Where it fits int16 (channels, time) best, moved and scaled as far as the comparison allows."""
        cells, length = evaluate(self.searched, window[None]), len(self.points)
        places = sliding_window_view(np.arange(cells.size), (length - 1) * self.dilation + 1)[:, :: self.dilation]
        compared = stretches(cells, places[:, 0].copy(), length, self.norm) if self.norm else cells[0, places]
        misses = compared - self.points
        best = (misses.var(1) if self.centred else np.mean(misses**2, axis=1)).argmin()
        signal, steps = self.drawn_on.of(window[None])[0], parts_of(self.searched)[0].start + places[best]
        under, points = signal[steps], self.drawn_on.real(self.points)
        if self.norm:
            points = self.points * length**0.5 / self.norm * under.std()
        if self.norm or self.centred:
            points = points - points.mean() + under.mean()
        return Match(signal, steps, points)
