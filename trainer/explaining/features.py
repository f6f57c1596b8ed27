"""The features that a model decides by, each with a name and a real unit."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from edge_runtime.arithmetic import compress
from trainer.explaining.graph import Cell, cells_of, graph_of, node_of, parts_of
from trainer.explaining.signals import DEVIATIONS, SIGNAL_STAGES, Shapelet, Signal, Signals, amount, numbered
from trainer.explaining.tables import centre_classes, expanded, forks_in, table_of
from trainer.integer import stages
from trainer.integer.engine import compiled, evaluate
from trainer.integer.graph import Node, Slice, join
from trainer.matching import least_squares
from trainer.model import IntegerModel

_NODES_A_RUN = 256
MARGIN = 2  # the cell of a decision


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    unit: str
    cell: Cell
    real: Callable[[np.ndarray], np.ndarray] = np.asarray  # from the device's number to `unit`
    signal: Signal | None = None  # what it is measured on
    shapelet: Shapelet | None = None


@compiled
def _compressed(squares: np.ndarray) -> np.ndarray:
    return np.array([compress(each) for each in squares])


def _outputs(nodes: list[Node], counts: np.ndarray) -> Iterator[np.ndarray]:
    for some in (nodes[at : at + _NODES_A_RUN] for at in range(0, len(nodes), _NODES_A_RUN)):
        yield from np.hsplit(evaluate(join(some), counts), np.cumsum([node.size for node in some])[:-1])


def device_numbers(cells: Sequence[Cell], counts: np.ndarray) -> np.ndarray:
    """(cases, cells). A distance to a centre takes two cells, and is given whole for the first."""
    sources = [node_of(node.inputs[0]) if node.stage == "tree" else node for node, _ in cells]
    nodes = list(dict.fromkeys(sources))
    found = dict(zip(nodes, _outputs(nodes, counts), strict=True))
    numbers = np.empty((len(counts), len(cells)), np.int32, order="F")
    for column, (node, at), source in zip(numbers.T, cells, sources, strict=True):
        output = found[source]
        if node.stage == "tree":  # of one fork; training's matcher gives the same number ten times sooner
            (fork,) = forks_in(node)
            shapelets = fork.shapelet[None].astype(np.int16)
            column[:] = _compressed(least_squares(np.ascontiguousarray(output), shapelets, fork.norm, True)[0])
        elif node.stage == "correlate":
            column[:] = output[:, at].astype(int) << 11 | output[:, at + 1]
        else:
            column[:] = output[:, at]
    return numbers


def readings(features: Sequence[Feature], counts: np.ndarray) -> np.ndarray:
    """(cases, features), each in its unit."""
    numbers = device_numbers([feature.cell for feature in features], counts)
    return np.column_stack([feature.real(column) for feature, column in zip(features, numbers.T, strict=True)])


def ramp_behind(nearest: Node) -> Node | None:
    """The ramps, if the stage compares a projection of them."""
    point = nearest.inputs[0]
    if isinstance(point, Node) and point.stage == "project":
        scaled = point.inputs[0]
        if isinstance(scaled, Node) and scaled.stage == "ramp":
            return scaled
    return None


def _root_of_squares(scale: float, floor: int = 0) -> Callable[[np.ndarray], np.ndarray]:
    return lambda number: np.sqrt(np.maximum(expanded(number) - floor, 0)) * scale


class Anatomy:
    """A model's graph and its features. `read_by` lists those of each stage that decides, in the stage's order."""

    def __init__(self, model: IntegerModel) -> None:
        self.model, self.decision, self.signals = model, graph_of(model), Signals(model)
        self.class_names = [numbered("class", label) for label in model.fields["labels"]]
        self._shapelet_numbers = count(1)
        self._uses: Counter[str] = Counter()
        voting = self.decision.stage == "vote"
        self.voters = [part.node for part in parts_of(self.decision.inputs[0])] if voting else [self.decision]
        self.read_by = {voter: [self._named_apart(each) for each in self._read(voter)] for voter in self.voters}
        self.features = [feature for features in self.read_by.values() for feature in features]

    def _named_apart(self, feature: Feature) -> Feature:
        self._uses[feature.name] += 1
        uses = self._uses[feature.name]
        return feature if uses == 1 else self._named_apart(replace(feature, name=f"{feature.name} ({uses})"))

    def _read(self, decision: Node) -> Iterator[Feature]:
        if decision.stage == "tree":
            return self._forks(decision)
        if decision.stage == "membership":
            return self._centres(decision)
        return map(self.describe, cells_of((ramp_behind(decision) or decision).inputs[0]))

    def _forks(self, tree: Node) -> Iterator[Feature]:
        """A tree of one fork with a threshold of 0 gives its shapelet's distance as the margin."""
        channels = [part.node for part in parts_of(tree.inputs[0])]
        for fork in forks_in(tree):
            alone = stages.tree(channels, [fork._replace(threshold=0, near=-1, far=-1)])
            signal, length = self.signals.of(channels[fork.channel]), len(fork.shapelet)
            size = 1 / fork.norm if fork.norm else signal.scale / length**0.5
            yield self._to_shapelet(Cell(alone, MARGIN), _root_of_squares(size), fork.shapelet, norm=fork.norm)

    def _centres(self, membership: Node) -> Iterator[Feature]:
        correlate, classes = node_of(membership.inputs[0]), centre_classes(membership)
        energy = max(np.sum(table_of(correlate, len(classes)) ** 2, axis=1).max(), 1)
        for at, label in enumerate(classes):
            name = f"distance to centre {at - classes.searchsorted(label) + 1} of {self.class_names[label]}"
            yield Feature(name, "", Cell(correlate, 2 * at), lambda number: 16 * number / energy)

    def _to_shapelet(self, cell: Cell, real: Callable, points: np.ndarray, **matching: Any) -> Feature:
        searched = cell.node.inputs[0]
        drawn_on = self.signals.unnormalised(node_of(searched))
        shapelet = Shapelet(next(self._shapelet_numbers), searched, drawn_on, points, **matching)
        name = self.signals.of(searched).named(f"distance to shapelet {shapelet.number} in")
        return Feature(name, DEVIATIONS if shapelet.norm else drawn_on.unit, cell, real, drawn_on, shapelet)

    def describe(self, cell: Cell) -> Feature:
        """Any cell before a decision."""
        node = cell.node
        if node.stage in SIGNAL_STAGES:
            signal = self.signals.of(Slice(*cell, 1))
            return Feature(signal.named(""), signal.unit, cell, signal.real, signal)
        if node.stage in MEASURES:
            signal = self.signals.of(node.inputs[0])
            name, unit, real = MEASURES[node.stage](node, signal, self.signals)
            return Feature(name, unit, cell, real, signal)
        return getattr(self, f"_{node.stage}")(cell)

    def _distance(self, cell: Cell) -> Feature:
        length, dilation, centred, floor = cell.node.params
        real = _root_of_squares(self.signals.of(cell.node.inputs[0]).scale / length**0.5, floor)
        return self._to_shapelet(cell, real, table_of(cell.node)[0], dilation=dilation, centred=centred)

    def _shapelets(self, cell: Cell) -> Feature:
        norm, shift = cell.node.params
        points = table_of(cell.node, cell.node.size)[cell.at]
        return self._to_shapelet(cell, lambda number: number * 2**shift / norm, points, norm=norm)

    def _ramp(self, cell: Cell) -> Feature:
        source = cells_of(cell.node.inputs[0])[table_of(cell.node, cell.node.size)[cell.at, 0]]
        return Feature(f"rescaled {self.describe(source).name}", "", cell)

    def _project(self, cell: Cell) -> Feature:
        return Feature(f"direction {cell.at + 1}", "", cell)

    def _symbolise(self, cell: Cell) -> Feature:
        return Feature(f"letter {cell.at + 1}", "", cell)


@lru_cache(maxsize=2)
def anatomy_of(model: IntegerModel) -> Anatomy:
    return Anatomy(model)


_Measure = tuple[str, str, Callable[[np.ndarray], np.ndarray]]  # a feature's name, unit and `real`


def _level(word: str) -> Callable[[Node, Signal, Signals], _Measure]:
    return lambda _node, signal, _signals: (signal.named(f"{word} of"), signal.unit, signal.real)


def _mean_size(name: str, signal: Signal, floor: int, terms: int) -> _Measure:
    return name, signal.unit, lambda number: np.maximum(expanded(number) - floor, 0) / terms * signal.scale


def _share(name: str, terms: int) -> _Measure:
    return name, "%", lambda number: 100 * number / terms


def _spread(node: Node, signal: Signal, _signals: Signals) -> _Measure:
    return _mean_size(signal.named("spread of"), signal, node.params[0], signal.value.size)


def _step(node: Node, signal: Signal, signals: Signals) -> _Measure:
    lag, floor = node.params
    name = signal.named(f"change over {signals.duration(lag * signal.stride)} in")
    return _mean_size(name, signal, floor, signal.value.size - lag)


def _rising(node: Node, signal: Signal, signals: Signals) -> _Measure:
    (lag,) = node.params
    name = signal.named(f"share of rises over {signals.duration(lag * signal.stride)} in")
    return _share(name, signal.value.size - lag)


def _above(_node: Node, signal: Signal, _signals: Signals) -> _Measure:
    return _share(signal.named("time above the mean in"), signal.value.size)


def _above_level(node: Node, signal: Signal, _signals: Signals) -> _Measure:
    level = amount(signal.real(table_of(node)).item(), signal.unit)
    return _share(signal.named(f"time above {level} in"), signal.value.size)


def _crossings(_node: Node, signal: Signal, _signals: Signals) -> _Measure:
    return signal.named("crossings of the mean in"), "", np.asarray


def _correlation(node: Node, first: Signal, signals: Signals) -> _Measure:
    second = signals.of(node.inputs[1])
    lag = first.first - second.first
    when = f" {signals.duration(abs(lag))} {'earlier' if lag > 0 else 'later'}" if lag else ""
    whole = first.value.size + abs(lag) / first.stride >= node_of(first.value).size
    other = "itself" if second.source == first.source else second.source
    both = replace(first, source=f"{first.source} with {other}{when}", stretch="" if whole else first.stretch)
    return both.named("correlation of"), "", lambda number: number / 256


# The stages that sum a signal up in one cell.
MEASURES: dict[str, Callable[[Node, Signal, Signals], _Measure]] = {
    "mean": _level("mean"),
    "minimum": _level("minimum"),
    "maximum": _level("maximum"),
    "spread": _spread,
    "step": _step,
    "rising": _rising,
    "above": _above,
    "above_level": _above_level,
    "crossings": _crossings,
    "correlation": _correlation,
}
