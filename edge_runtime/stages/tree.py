"""Walks a shapelet tree over channels of `steps` cells, measuring only the shapelets on its path.

The table is `nodes` rows and then the shapelets' points. A row is: channel, length, norm (0 to compare raw values),
where the shapelet starts (upper bits, lower 15), threshold, the greatest distance seen in training, and the children
for distances up to the threshold and above it. A child is a later row, or -1 - class.
"""

from edge_runtime.arithmetic import FAR, LIMIT, LONGEST, Int16s, UInt16s, absolute, clamp, compress, squared_distance
from edge_runtime.stages.normalise import z_normalise

SPANS = 3
SCRATCH = True  # the last span is written too
ROW = 9
USUAL = 1024  # the decision's distance when no shapelet on the path was farther than in training, and one was as far


def possible(sizes: list, params: list, table: Int16s) -> bool:
    steps, nodes = params
    for node in range(nodes):
        channel, length, norm, upper, lower, threshold, farthest, near, far = table[node * ROW : (node + 1) * ROW]
        start = (upper << 15) + lower
        if not (
            min(channel, norm, upper, lower, threshold, farthest) >= 0
            and max(threshold, farthest) <= LIMIT
            and (channel + 1) * steps <= sizes[1]
            and 0 < length <= min(steps, sizes[2], LONGEST)
            and start + length <= len(table)
            and all(abs(table[start + i]) <= LIMIT for i in range(length))
            and all(child < 0 or node < child < nodes for child in (near, far))
        ):
            return False
    return sizes[0] == 3 and nodes > 0


def classes(sizes: list, params: list, table: Int16s) -> set:
    children = (table[node * ROW + side] for node in range(params[1]) for side in (7, 8))
    return {-1 - child for child in children if child < 0}


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    scratch = args[at + 4]
    steps = args[at + 6]
    strangeness = 0
    margin = LIMIT
    node = 0
    while node >= 0:
        row = node * ROW
        source = args[at + 2] + table[row] * steps
        length = table[row + 1]
        norm = table[row + 2]
        shapelet = (table[row + 3] << 15) + table[row + 4]
        best = FAR
        for start in range(source, source + steps - length + 1):
            stretch = start
            if norm > 0:
                z_normalise(work, scratch, start, length, norm)
                stretch = scratch
            best = squared_distance(work, stretch, table, shapelet, length, best)
        distance = compress(best)
        excess = USUAL + distance - table[row + 6]
        if excess > strangeness:
            strangeness = excess
        beyond = distance - table[row + 5]
        if absolute(beyond) < margin:
            margin = absolute(beyond)
        node = table[row + 8] if beyond > 0 else table[row + 7]
    out = args[at]
    work[out] = -1 - node
    work[out + 1] = clamp(strangeness)
    work[out + 2] = margin
