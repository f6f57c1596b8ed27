"""Half the length of a vector at each step, to within 8%, with no square root."""

from edge_runtime.arithmetic import Int16s, UInt16s, absolute

SPANS = 4


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == sizes[1] == sizes[2] == sizes[3] and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    for i in range(args[at + 1]):
        x = work[args[at + 2] + i]
        y = work[args[at + 4] + i]
        z = work[args[at + 6] + i]
        x = absolute(x)
        y = absolute(y)
        z = absolute(z)
        total = x + y + z
        if y > x:
            x = y
        if z > x:
            x = z
        work[args[at] + i] = (9 * x + 6 * total) >> 5
