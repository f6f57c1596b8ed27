"""How often a signal passes from one side of another cell, such as its mean, to the other."""

from edge_runtime.arithmetic import LIMIT, Int16s, UInt16s, below

SPANS = 3


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == sizes[2] == 1 and sizes[1] <= LIMIT and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    level = work[args[at + 4]]
    count = 0
    for i in range(args[at + 2] + 1, args[at + 2] + args[at + 3]):
        count += below(level, work[i - 1]) ^ below(level, work[i])
    work[args[at]] = count
