"""One function for each stage of the runtime, giving the node that describes it. docs/format.md defines them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from edge_runtime.arithmetic import LIMIT
from edge_runtime.stages.membership import CURVE, FULL
from edge_runtime.stages.tree import ROW
from trainer.integer.graph import DECISION, Node, Value, join, pack_table, part

MOST_GROUP = 4096
MOST_ROWS = 0xFFFF


def condition(shape: tuple[int, int], channel: int, group: int, zero: int, peak: float) -> Node:
    """Means of `group` samples of a (channels, time) window, scaled so that `zero` +- `peak` fills 12 bits."""
    channels, samples = shape
    most_gain = min(255, ((1 << 14) - 1) // group)  # a Cortex-M0 loads up to 255 in one instruction
    wanted = LIMIT / (max(peak, 1) * group)
    shift = int(np.clip(np.floor(np.log2(most_gain / wanted)), 0, 29))
    gain = int(np.clip(wanted * 2**shift, 1, most_gain))
    return Node("condition", samples // group, (), (channel, channels, group, int(zero) + 32768, gain, shift))


def normalise(signal: Value, norm: int) -> Node:
    """Zero mean and Euclidean length `norm`, which is a standard deviation of norm / sqrt(size)."""
    return Node("normalise", signal.size, (signal,), (norm,))


def shapelets(signal: Value, shapes: np.ndarray, norm: int, shift: int) -> Node:
    """The least distance >> `shift` to each row of `shapes`, which are already normalised to `norm`."""
    return Node("shapelets", len(shapes), (signal,), (norm, shift), pack_table(shapes), scratch=shapes.shape[1])


def halve(signal: Value) -> Node:
    return Node("halve", signal.size // 2, (signal,))


def magnitude(x: Value, y: Value, z: Value) -> Node:
    """Half the vector's length."""
    return Node("magnitude", x.size, (x, y, z))


def along(x: Value, y: Value, z: Value, direction: Value, shift: int) -> Node:
    """The dot product with the three cells of `direction`, >> `shift`."""
    return Node("along", x.size, (x, y, z, direction), (shift,))


def filtered(signal: Value, weights: tuple[int, int, int], dilation: int) -> Node:
    """Shifted down just enough to stay within 12 bits."""
    shift = (sum(abs(int(weight)) for weight in weights) - 1).bit_length()
    return Node("filter", signal.size - 2 * dilation, (signal,), (dilation, shift), pack_table(weights))


def mean(signal: Value) -> Node:
    return Node("mean", 1, (signal,))


def minimum(signal: Value) -> Node:
    return Node("minimum", 1, (signal,))


def maximum(signal: Value) -> Node:
    return Node("maximum", 1, (signal,))


def spread(signal: Value, centre: Value, floor: int) -> Node:
    return Node("spread", 1, (signal, centre), (floor,))


def step(signal: Value, lag: int, floor: int) -> Node:
    return Node("step", 1, (signal,), (lag, floor))


def rising(signal: Value, lag: int) -> Node:
    return Node("rising", 1, (signal,), (lag,))


def above(signal: Value, level: Value) -> Node:
    return Node("above", 1, (signal, level))


def above_level(signal: Value, level: int) -> Node:
    return Node("above_level", 1, (signal,), (), pack_table([level]))


def crossings(signal: Value, level: Value) -> Node:
    return Node("crossings", 1, (signal, level))


def correlation(first: Value, second: Value, floor: int) -> Node:
    return Node("correlation", 1, (first, second), (floor,))


def distance(signal: Value, shape: np.ndarray, dilation: int, centred: bool, floor: int) -> Node:
    return Node("distance", 1, (signal,), (len(shape), dilation, centred, floor), pack_table(shape))


def ramp(features: Value, sources: ArrayLike, offsets: ArrayLike, gains: ArrayLike) -> Node:
    """Output i is (features[sources[i]] - offsets[i]) * gains[i] >> 8, clipped to +-511."""
    rows = np.column_stack([sources, offsets, gains])
    return Node("ramp", len(rows), (features,), (), pack_table(rows))


def project(vector: Value, weights: np.ndarray, shift: int) -> Node:
    """`weights` is (outputs, inputs). C stores them in a byte each if all fit."""
    return Node("project", len(weights), (vector,), (shift,), pack_table(weights))


def nearest(point: Value, prototypes: np.ndarray, classes: ArrayLike) -> Node:
    table = pack_table(np.column_stack([classes, prototypes]))
    return Node("nearest", DECISION, (point,), (len(prototypes),), table)


def vote(decisions: Sequence[Node]) -> Node:
    return decisions[0] if len(decisions) == 1 else Node("vote", DECISION, (join(decisions),))


def symbolise(values: Value, breakpoints: np.ndarray) -> Node:
    """`breakpoints` is (values, letters - 1). Letters that never occur pad the alphabet to a power of two."""
    letters = 1 << breakpoints.shape[1].bit_length()
    padded = np.pad(breakpoints, ((0, 0), (0, letters - 1 - breakpoints.shape[1])), constant_values=LIMIT)
    return Node("symbolise", values.size * (letters + 1), (values,), (letters,), pack_table(padded))


def lookup(symbols: Node, words: np.ndarray, classes: ArrayLike) -> Node:
    """1-NN from the word that `symbols`, a symbolise stage, spells to the rows of `words`."""
    rows, width = words.shape
    bits = symbols.params[0].bit_length() - 1
    stream = (words[:, :, None] >> np.arange(bits) & 1).reshape(rows, -1)
    packed = np.packbits(np.pad(stream, ((0, 0), (0, -stream.shape[1] % 16))), axis=1, bitorder="little").view("<i2")
    inputs = part(symbols, 0, width), part(symbols, width, symbols.size - width)
    return Node("lookup", DECISION, inputs, (rows, bits), pack_table(np.column_stack([classes, packed])))


def correlate(channels: Value, centres: np.ndarray, reach: int) -> Node:
    """`centres` is (centres, channels, steps), normalised as `channels` is."""
    return Node("correlate", 2 * len(centres), (channels,), (centres.shape[2], reach), pack_table(centres))


def membership(distances: Value, centres_by_class: Sequence[int], exponent: float) -> Node:
    """A centre weighs (nearest distance / its distance) ** `exponent`."""
    curve = np.rint(FULL * np.linspace(0, 1, CURVE) ** exponent)
    table = pack_table(np.concatenate([curve, centres_by_class]))
    return Node("membership", DECISION, (distances,), (), table, scratch=len(centres_by_class))


class Fork(NamedTuple):
    """A node of a tree. A child is the index of a later fork, or -1 - class."""

    channel: int
    shapelet: np.ndarray
    norm: int  # 0 compares raw values
    threshold: int
    farthest: int
    near: int
    far: int


def tree(channels: Sequence[Node], forks: Sequence[Fork]) -> Node:
    """Reads only those of `channels`, which are of one length, that the forks use."""
    used = sorted({fork.channel for fork in forks})
    rows, start = [], ROW * len(forks)
    for channel, shapelet, norm, *rest in forks:
        rows += [used.index(channel), len(shapelet), norm, *divmod(start, 1 << 15), *rest]
        start += len(shapelet)
    table = pack_table(np.concatenate([rows, *(fork.shapelet for fork in forks)]))
    scratch = max(len(fork.shapelet) for fork in forks)
    inputs = (join(channels[channel] for channel in used),)
    return Node("tree", DECISION, inputs, (channels[0].size, len(forks)), table, scratch)
