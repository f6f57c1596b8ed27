"""Copies cells, for a value that is needed in two places."""

from edge_runtime.arithmetic import Int16s, UInt16s

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == sizes[1] and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    out = args[at]
    source = args[at + 2]
    for i in range(args[at + 1]):
        work[out + i] = work[source + i]
