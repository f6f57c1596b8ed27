"""Rescales and clips features. Each row of the table is a cell of the input, an offset and a gain in 256ths."""

from edge_runtime.arithmetic import LIMIT, Int16s, UInt16s

SPANS = 2
TOP = 511


def possible(sizes: list, params: list, table: Int16s) -> bool:
    rows = range(0, len(table), 3)
    valid = all(0 <= table[row] < sizes[1] and abs(table[row + 1]) <= LIMIT for row in rows)
    return valid and len(table) == 3 * sizes[0] and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    row = 0
    for out in range(args[at], args[at] + args[at + 1]):
        value = ((work[args[at + 2] + table[row]] - table[row + 1]) * table[row + 2]) >> 8
        work[out] = TOP if value > TOP else -TOP if value < -TOP else value
        row += 3
