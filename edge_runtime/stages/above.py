"""How many cells are greater than another cell, such as their mean."""

from edge_runtime.arithmetic import LIMIT, Int16s, UInt16s

SPANS = 3


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == sizes[2] == 1 and sizes[1] <= LIMIT and not params


def count_above(work: Int16s, source: int, size: int, level: int) -> int:
    count = 0
    for i in range(source, source + size):
        if work[i] > level:
            count += 1
    return count


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    work[args[at]] = count_above(work, args[at + 2], args[at + 3], work[args[at + 4]])
