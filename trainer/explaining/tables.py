"""Stages' tables and compressed cells, unpacked."""

import numpy as np
from numpy.typing import ArrayLike

from edge_runtime.arithmetic import LIMIT
from edge_runtime.stages.membership import CURVE
from edge_runtime.stages.tree import ROW
from trainer.integer.graph import Node
from trainer.integer.stages import Fork


def table_of(node: Node, rows: int = 1) -> np.ndarray:
    return np.frombuffer(node.table, "<i2").astype(int).reshape(rows, -1)


def expanded(cells: ArrayLike) -> np.ndarray:
    """The middle of the numbers that `compress` turns into each cell."""
    octave, rest = np.divmod(cells, 64)
    width = 2.0 ** (octave - 6)
    return (rest + 64) * width + np.maximum(width - 1, 0) / 2 - 1


def stored_rows(decision: Node) -> tuple[np.ndarray, np.ndarray]:
    """The classes and the points of a `nearest` stage, or the classes and the words of a `lookup`."""
    table = table_of(decision, decision.params[0])
    if decision.stage == "nearest":
        return table[:, 0], table[:, 1:]
    width, bits = decision.inputs[0].size, decision.params[1]
    stream = np.unpackbits(table[:, 1:].astype("<i2").view(np.uint8), axis=1, count=width * bits, bitorder="little")
    return table[:, 0], stream.reshape(len(table), width, bits) @ (1 << np.arange(bits))


def breakpoints_of(symbolise: Node) -> list[np.ndarray]:
    """By dimension, without the padding that no value passes."""
    return [row[row < LIMIT] for row in table_of(symbolise, symbolise.inputs[0].size)]


def spelled(word: np.ndarray) -> str:
    """Letters run from a to z and then from A."""
    return "".join(chr(ord("a") + letter if letter < 26 else ord("A") + letter - 26) for letter in word.tolist())


def centre_classes(membership: Node) -> np.ndarray:
    counts = table_of(membership)[0, CURVE:]
    return np.repeat(np.arange(len(counts)), counts)


def forks_in(tree: Node) -> list[Fork]:
    """The root first, with channels numbered as in the stage's input."""
    table = table_of(tree)[0]
    return [
        Fork(channel, table[(upper << 15) + lower :][:length], norm, *rest)
        for channel, length, norm, upper, lower, *rest in table[: ROW * tree.params[1]].reshape(-1, ROW).tolist()
    ]
