"""The least distance from each of several shapelets of one length to any z-normalised stretch of a signal."""

from edge_runtime.arithmetic import LIMIT, LONGEST, Int16s, UInt16s, root, squared_distance
from edge_runtime.stages.normalise import z_normalise

SPANS = 3
SCRATCH = True  # the last span is written too


def possible(sizes: list, params: list, table: Int16s) -> bool:
    shapelets, steps, length = sizes
    norm, shift = params
    fits = length <= min(steps, LONGEST) and len(table) == shapelets * length
    return fits and norm < 1 << 15 and shift <= 3 and max(table) <= LIMIT and min(table) >= -LIMIT


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    out = args[at]
    shapelets = args[at + 1]
    source = args[at + 2]
    scratch = args[at + 4]
    length = args[at + 5]
    shift = args[at + 7]
    for k in range(shapelets):
        work[out + k] = LIMIT
    for position in range(args[at + 3] - length + 1):
        z_normalise(work, scratch, source + position, length, args[at + 6])
        for k in range(shapelets):
            limit = work[out + k] << shift
            limit *= limit
            distance = squared_distance(work, scratch, table, k * length, length, limit)
            if distance < limit:
                work[out + k] = root(distance) >> shift
