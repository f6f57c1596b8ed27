"""Stages of every form and of many sizes, for `calibrate` to measure."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from trainer.integer import stages
from trainer.integer.graph import Node, join

SIZES = (1, 2, 3, 6, 7, 16, 31, 64, 127)
FILTERS = sorted({*permutations((2, -1, -1)), *permutations((1, -1, 0))})


def cells(size: int, which: int = 0) -> Node:
    """A stand-in for an input. Calibration fills its cells itself."""
    return stages.condition((3, size), which, 1, 0, 2047)


def motion(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Smooth and well inside 12 bits, like ordinary signals."""
    time = np.arange(shape[-1])
    waves = sum(np.sin(rng.uniform(0, 7, (*shape[:-1], 1)) + time * rng.uniform(0.1, 1)) for _ in range(3))
    return np.rint(200 * waves + rng.normal(0, 60, shape)).astype(np.int16)


def conditions(channels: int) -> Iterator[Node]:
    for group, steps in product((*range(1, 10), 12, 20, 40), (1, 8, 50)):
        yield stages.condition((channels, group * steps), channels - 1, group, 1234, 9000)


def _statistics(rng: np.random.Generator) -> Iterator[Node]:
    level = cells(1, 1)
    for size in SIZES:
        x, y, z = (cells(size, axis) for axis in range(3))
        yield from (Node("copy", size, (x,)), stages.halve(cells(2 * size)), stages.normalise(x, 3000))
        yield from (stages.magnitude(x, y, z), stages.along(x, y, z, join([level, cells(2, 1)]), 9))
        yield from (stages.filtered(cells(size + 4), (a, b, c), 2) for a, b, c in FILTERS)
        yield from (stages.mean(x), stages.minimum(x), stages.maximum(x), stages.spread(x, level, 30))
        yield from (stages.step(cells(size + 2), 2, 30), stages.rising(cells(size + 2), 2))
        yield from (stages.above(x, level), stages.above_level(x, -50), stages.crossings(x, level))
        yield from (stages.correlation(x, y, 300), stages.correlation(x, x, 0))
    for length, centred, positions in product(range(1, 17), (False, True), (1, 6, 40)):
        yield stages.distance(cells(positions + length - 1), motion(rng, length), 1, centred, 30)


def _closing_in(rows: int, width: int) -> np.ndarray:
    """Points that differ only in the last cell, each nearer to the origin than the last: none can be abandoned."""
    points = np.zeros((rows, width), int)
    points[:, -1] = np.arange(rows, 0, -1)
    return points


def _heads(rng: np.random.Generator) -> Iterator[Node]:
    for size in SIZES:
        yield stages.ramp(cells(size), np.arange(size), motion(rng, size), np.full(size, 150))
    for rows, width, top in product((1, 2, 5, 16), (1, 3, 4, 6, 17, 64, 99), (127, 2000)):
        weights = rng.integers(-top, top, (rows, width))
        weights[0, 0] = top
        yield stages.project(cells(width), weights, 8 + top.bit_length() // 2)
    for rows, width in product((2, 7, 30), (1, 2, 4, 7, 16, 31, 32, 33, 35, 64, 203)):
        for points in (motion(rng, rows, width), _closing_in(rows, width), 60 * _closing_in(rows, width) + 100):
            yield stages.nearest(cells(width), points.clip(-2047, 2047), np.arange(rows))
    for voters in (2, 3, 6, 12, 45):
        yield Node("vote", 3, (cells(3 * voters),))
    for count, length, positions in product((1, 4, 20), (1, 3, 7, 24, 63), (1, 30)):
        shapes = motion(rng, count, length)
        yield stages.shapelets(cells(length + positions - 1), shapes, round(260 * length**0.5), 3)


def _words(rng: np.random.Generator) -> Iterator[Node]:
    for width, bits in product((1, 6, 31), range(1, 6)):
        symbols = stages.symbolise(cells(width), np.sort(motion(rng, width, 2**bits - 1)))
        yield symbols
        for rows in (2, 30):  # equal words cannot be abandoned
            yield stages.lookup(symbols, np.zeros((rows, width), int), np.arange(rows))
            yield stages.lookup(symbols, rng.integers(2**bits, size=(rows, width)), np.arange(rows))


def _shapes(rng: np.random.Generator) -> Iterator[Node]:
    for centres, channels, steps, share in product((1, 5), (1, 3), (3, 16, 63), (0, 0.3, 1)):
        reach = round(share * (steps - 1))
        yield stages.correlate(cells(channels * steps), motion(rng, centres, channels, steps), reach)
    for classes, each in product((2, 7, 20), (1, 3, 8)):
        yield stages.membership(cells(2 * classes * each), [each] * classes, 10)
    for depth, length, positions, norm in product((1, 4), (3, 7, 24, 63), (1, 30), (0, 260)):
        chain = [*range(1, depth), -1]
        forks = [stages.Fork(0, motion(rng, length), round(norm * length**0.5), 900, 999, to, to) for to in chain]
        yield stages.tree([cells(length + positions - 1)], forks)


def samples() -> Iterator[tuple[int, list[Node]]]:
    """Stages, in batches that share a number of channels."""
    rng = np.random.default_rng(0)
    yield 3, [*_statistics(rng), *_heads(rng)]
    yield 3, [*_words(rng), *_shapes(rng)]
    for channels in (1, 2, 3, 4, 6, 9, 15, 24, 45, 130, 256):
        yield channels, list(conditions(channels))
