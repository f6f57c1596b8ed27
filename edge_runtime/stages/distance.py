"""The compressed least squared distance to one short, dilated shapelet, plus a noise floor.

If `centred`, a stretch is first moved to the level that fits the shapelet best.
"""

from edge_runtime.arithmetic import FAR, LIMIT, Int16s, UInt16s, compress

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    length, dilation, centred, _floor = params
    fits = len(table) == length <= 16 and dilation > 0 and (length - 1) * dilation < sizes[1]
    return fits and sizes[0] == 1 and centred <= 1 and max(table) <= LIMIT and min(table) >= -LIMIT


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    length = args[at + 4]
    dilation = args[at + 5]
    reciprocal = (args[at + 6] << 17) // length
    best = FAR
    for start in range(args[at + 2], args[at + 2] + args[at + 3] - (length - 1) * dilation):
        total = 0
        squares = 0
        for j in range(length):
            difference = work[start + j * dilation] - table[j]
            total += difference
            squares += difference * difference
        mean = (total * reciprocal) >> 17
        squares -= mean * (2 * total - mean * length)
        if squares < best:
            best = squares
    work[args[at]] = compress(best + args[at + 7])
