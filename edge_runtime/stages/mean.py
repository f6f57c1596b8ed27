"""The mean of a signal."""

from edge_runtime.arithmetic import LIMIT, ONE, Int16s, UInt16s, average

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == 1 and sizes[1] <= LIMIT and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    total = 0
    for i in range(args[at + 2], args[at + 2] + args[at + 3]):
        total += work[i]
    reciprocal = ONE // args[at + 3]
    work[args[at]] = average(total, reciprocal)
