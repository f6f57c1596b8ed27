"""How many cells are greater than the level in the table."""

from edge_runtime.arithmetic import LIMIT, Int16s, UInt16s
from edge_runtime.stages.above import count_above

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == len(table) == 1 and sizes[1] <= LIMIT and abs(table[0]) <= LIMIT and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    work[args[at]] = count_above(work, args[at + 2], args[at + 3], table[0])
