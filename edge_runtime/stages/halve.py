"""The mean of each pair of cells, rounded down."""

from edge_runtime.arithmetic import Int16s, UInt16s

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == sizes[1] // 2 and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    source = args[at + 2]
    for out in range(args[at], args[at] + args[at + 1]):
        work[out] = (work[source] + work[source + 1]) >> 1
        source += 2
