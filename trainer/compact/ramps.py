"""The clipped straight lines through which the projection sees each feature."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge_runtime.arithmetic import LIMIT
from edge_runtime.stages.ramp import TOP
from trainer.integer import stages
from trainer.integer.graph import Node, join

REACH = 4  # standard deviations either side of the mean
BENDS = (0.2, 0.5, 0.8)  # the quantiles at which a hinge may bend


class Ramp(NamedTuple):
    feature: int
    low: float
    high: float


def straight(feature: int, values: np.ndarray) -> Ramp:
    """A ramp over all but the wildest values."""
    mean, reach = values.mean(dtype=float), REACH * values.std(dtype=float)
    return Ramp(feature, max(mean - reach, -LIMIT), min(mean + reach, LIMIT))


def hinges(whole: Ramp, values: np.ndarray) -> list[Ramp]:
    """Ramps over one side of the values. Beside the whole one, each lets the model bend a feature once."""
    bends = np.quantile(values, BENDS).clip(whole.low, whole.high)
    return [
        whole._replace(high=bend) if share < 0.5 else whole._replace(low=bend)
        for share, bend in zip(BENDS, bends, strict=True)
    ]


def features_of(ramps: Sequence[Ramp]) -> int:
    """How many of the first features these read."""
    return max(ramp.feature for ramp in ramps) + 1


def ramp_stage(features: Sequence[Node], ramps: Sequence[Ramp]) -> Node:
    sources, low, high = np.array(ramps).T
    gains = np.minimum(2 * TOP * 256 / np.maximum(high - low, 1), 32767)
    return stages.ramp(join(features[: features_of(ramps)]), sources, np.rint((low + high) / 2), np.rint(gains))
