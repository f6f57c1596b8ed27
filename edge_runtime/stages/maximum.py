"""The greatest cell of a signal."""

from edge_runtime.arithmetic import LIMIT, Int16s, UInt16s

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == 1 and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    greatest = -LIMIT
    for i in range(args[at + 2], args[at + 2] + args[at + 3]):
        value = work[i]
        if value > greatest:
            greatest = value
    work[args[at]] = greatest
