"""How many cells are greater than the one `lag` steps before."""

from edge_runtime.arithmetic import LIMIT, Int16s, UInt16s, below

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    (lag,) = params
    return sizes[0] == 1 and lag < sizes[1] <= LIMIT


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    lag = args[at + 4]
    count = 0
    for i in range(args[at + 2], args[at + 2] + args[at + 3] - lag):
        count += below(work[i], work[i + lag])
    work[args[at]] = count
