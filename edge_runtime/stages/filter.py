"""A weighted sum of three cells, `dilation` apart. The table holds the weights."""

from edge_runtime.arithmetic import Int16s, UInt16s

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    dilation, shift = params
    return sizes[0] == sizes[1] - 2 * dilation and len(table) == 3 and shift <= 8 and sum(map(abs, table)) <= 1 << shift


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    source = args[at + 2]
    dilation = args[at + 4]
    shift = args[at + 5]
    first = table[0]
    second = table[1]
    third = table[2]
    for out in range(args[at], args[at] + args[at + 1]):
        total = first * work[source] + second * work[source + dilation] + third * work[source + 2 * dilation]
        work[out] = total >> shift
        source += 1
