"""How many cells are greater than the level in the table."""

from edge_runtime.arithmetic import LIMIT, Int16s, UInt16s, below

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == len(table) == 1 and sizes[1] <= LIMIT and abs(table[0]) <= LIMIT and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    count = 0
    for i in range(args[at + 2], args[at + 2] + args[at + 3]):
        count += below(table[0], work[i])
    work[args[at]] = count
