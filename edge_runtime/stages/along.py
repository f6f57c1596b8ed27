"""The dot product of three signals with one direction, such as that of gravity."""

from edge_runtime.arithmetic import Int16s, UInt16s, clamp

SPANS = 5


def possible(sizes: list, params: list, table: Int16s) -> bool:
    (shift,) = params
    return sizes[0] == sizes[1] == sizes[2] == sizes[3] and sizes[4] == 3 and shift < 30


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    u = work[args[at + 8]]
    v = work[args[at + 8] + 1]
    w = work[args[at + 8] + 2]
    for i in range(args[at + 1]):
        total = u * work[args[at + 2] + i] + v * work[args[at + 4] + i] + w * work[args[at + 6] + i]
        total >>= args[at + 10]
        work[args[at] + i] = clamp(total)
