"""What a model may cost, and the resolution and head that this leaves room for."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from edge_runtime.arithmetic import LIMIT
from edge_runtime.errors import MoteletError
from trainer.cost import graph_cost, node_cost
from trainer.integer import stages
from trainer.integer.graph import Node, join


class Budget(NamedTuple):
    instructions: float  # in the worst case
    flash: float  # bytes, with the code
    ram: float  # bytes, with the input window and the stack


# The defaults, to whose RAM the input window is added. Without a three-axis sensor there are no turned copies to
# learn from, and it takes more and finer features to reach the same accuracy.
MOTION = Budget(40_000, 6_000, 1_000)
OTHER_SERIES = Budget(160_000, 12_000, 3_000)

FEWEST_STEPS, MOST_STEPS = 24, 256
MOST_DIMENSIONS = 16
SPARE_DIMENSIONS = 3  # beyond those that part the classes, so that distance can also tell new motion apart
_PASSES = 75  # a budget should pay for about this many passes over a signal
_STACK = 140
_SPARE_STACK = 12  # bytes of RAM kept in hand, since the frame of the function that calls the stages is a guess
_HEAD_SHARE, _SPARE_SHARE = 1 / 6, 1 / 20
_UNITS = Budget._fields, ("instructions", "bytes of flash", "bytes of RAM")


@dataclass(frozen=True)
class Plan:
    """All that decides a model's cost, apart from its features."""

    shape: tuple[int, int]  # of a window: channels, time
    classes: int
    cpu: str
    group: int  # samples averaged into one step
    dimensions: int

    def cost(self, features: Sequence[Node], ramps: int) -> Budget:
        """Of the whole model, with tables as wide as training can make them."""
        blank = np.zeros(ramps, int)
        scaled = stages.ramp(join(features), blank, blank, blank)
        point = stages.project(scaled, np.zeros((self.dimensions, ramps), int), 0)
        prototypes = np.full((self.classes, self.dimensions), LIMIT)
        cost = graph_cost(stages.nearest(point, prototypes, range(self.classes)), self.shape, self.cpu)
        return Budget(cost.worst_instructions, cost.flash, cost.ram + _SPARE_STACK)

    def bare_cost(self, channels: int = 1, ramps: int = 1) -> Budget:
        """Of a model whose only features are the means of the first channels."""
        return self.cost([stages.mean(self.signal(channel)) for channel in range(channels)], ramps)

    def signal(self, channel: int) -> Node:
        return stages.condition(self.shape, channel, self.group, 0, LIMIT)

    def ramp_cost(self) -> np.ndarray:
        """The instructions and flash that one more input to the projection adds."""
        return np.subtract(self.bare_cost(ramps=36), self.bare_cost(ramps=4))[:2] / 32


def _group(samples: int, steps: float) -> int:
    return min(int(np.ceil(samples / max(steps, 1))), stages.MOST_GROUP)


def with_defaults(
    stated: Sequence[float | None], shape: tuple[int, int], classes: int, cpu: str, motion: bool
) -> Budget:
    """A limit that is not stated takes its default, raised where long windows or many classes would use it up."""
    for name, limit in zip(Budget._fields, stated, strict=True):
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, Real) or not limit > 0):
            raise MoteletError(f"max_{name} must be a positive number or None, not {limit!r}")
    usual = MOTION if motion else OTHER_SERIES
    channels, samples = shape
    typical = Plan(shape, classes, cpu, _group(samples, 64), min(classes, MOST_DIMENSIONS))
    fixed = typical.bare_cost(min(channels, 6), 6)
    defaults = (
        max(usual.instructions, 2 * fixed.instructions),
        max(usual.flash, 2 * fixed.flash),
        usual.ram + 2 * channels * samples,
    )
    return Budget(
        *(default if limit is None else min(limit, 1e9) for limit, default in zip(stated, defaults, strict=True))
    )


def _steps(budget: Budget, shape: tuple[int, int], cpu: str) -> float:
    signal = Node("condition", 100)
    step_cost = node_cost(stages.spread(signal, stages.mean(signal), 0), cpu).worst_instructions / signal.size
    by_instructions = np.clip(budget.instructions / (_PASSES * step_cost * 0.95), FEWEST_STEPS, MOST_STEPS)
    cells = (budget.ram - 2 * shape[0] * shape[1] - _STACK) / 2
    live_signals = min(shape[0], 3) + 2
    return min(by_instructions, 0.75 * cells / live_signals)


def _dimensions(budget: Budget, shape: tuple[int, int], classes: int, cpu: str, group: int) -> int:
    narrow, wide = (Plan(shape, classes, cpu, group, dimensions).bare_cost(ramps=16) for dimensions in (2, 10))
    share = max((np.subtract(wide, narrow) / 8 / budget)[:2])  # of the budget, for each dimension
    needed = min(classes - 1, int(_HEAD_SHARE / share))
    roomy = min(classes - 1 + SPARE_DIMENSIONS, int(_SPARE_SHARE / share))
    count = max(needed + needed % 2, roomy - roomy % 2)  # the projection does rows in twos
    return int(np.clip(count, 2, MOST_DIMENSIONS))


def plan_for(budget: Budget, shape: tuple[int, int], classes: int, cpu: str) -> Plan:
    """The plan that suits the budget or, failing that, any that fits it."""
    group = _group(shape[1], _steps(budget, shape, cpu))
    suited = Plan(shape, classes, cpu, group, _dimensions(budget, shape, classes, cpu, group))
    frugal = [Plan(shape, classes, cpu, _group(shape[1], steps), 2) for steps in (64, 32, 16, 8, 4, 1)]
    for plan in (suited, *frugal):
        if np.less_equal(plan.bare_cost(), budget).all():
            return plan
    least = min((plan.bare_cost() for plan in frugal), key=lambda cost: max(np.divide(cost, budget)))
    needs = [
        f"{need:,} {unit} (max_{name} is {limit:,.0f})"
        for name, unit, need, limit in zip(*_UNITS, least, budget, strict=True)
        if need > limit
    ]
    raise MoteletError(
        f"no model fits this budget on a {cpu}: the smallest for {classes} classes and windows of {shape[1]} samples"
        f" of {shape[0]} channel(s) needs {' and '.join(needs)}; raise the limit, or use a shorter window"
    )
