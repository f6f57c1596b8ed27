"""A matrix, one row for each output, times a vector."""

from edge_runtime.arithmetic import Int16s, UInt16s, clamp

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    (shift,) = params
    rows, width = sizes
    if len(table) != rows * width or shift >= 30:
        return False
    return all(sum(map(abs, table[row : row + width])) < (1 << 19) for row in range(0, len(table), width))


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    weight = 0
    for out in range(args[at], args[at] + args[at + 1]):
        total = 0
        for i in range(args[at + 2], args[at + 2] + args[at + 3]):
            total += work[i] * table[weight]
            weight += 1
        total >>= args[at + 4]
        work[out] = clamp(total)
