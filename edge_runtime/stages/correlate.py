"""The shape-based distance from a normalised window to each centre in the table.

That is half their squared distance at the best shift of up to `reach` steps, which all channels share. Shapes can
differ by less than 12 bits resolve, so each distance, >> 4, takes two cells: its upper 11 bits, then its lower 11.
"""

from edge_runtime.arithmetic import FAR, LIMIT, Int16s, UInt16s

SPANS = 2
MOST_WEIGHT = 1 << 17  # of a centre's absolute values, so that a dot product stays under 2**28
FARTHEST = (1 << 22) - 1


def possible(sizes: list, params: list, table: Int16s) -> bool:
    steps, reach = params
    width = sizes[1]
    fits = reach < steps and width % steps == 0 and sizes[0] % 2 == 0 and len(table) == sizes[0] // 2 * width
    fits = fits and max(table) <= LIMIT and min(table) >= -LIMIT
    return fits and all(sum(map(abs, table[row : row + width])) <= MOST_WEIGHT for row in range(0, len(table), width))


def dot(work: Int16s, source: int, table: Int16s, row: int, count: int) -> int:
    total = 0
    for i in range(count):
        total += work[source + i] * table[row + i]
    return total


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    source = args[at + 2]
    width = args[at + 3]
    steps = args[at + 4]
    reach = args[at + 5]
    own = 0
    for i in range(width):
        value = work[source + i]
        if own < FAR:
            own += value * value
    row = 0
    for out in range(args[at], args[at] + args[at + 1], 2):
        energy = own
        for i in range(width):
            value = table[row + i]
            energy += value * value
        best = -FAR
        for shift in range(-reach, reach + 1):
            ahead = shift if shift > 0 else 0
            behind = ahead - shift
            total = 0
            channel = 0
            while channel < width:
                total += dot(work, source + channel + ahead, table, row + channel + behind, steps - ahead - behind)
                channel += steps
            if total > best:
                best = total
        distance = ((energy >> 1) - best) >> 4
        distance = 0 if distance < 0 else FARTHEST if distance > FARTHEST else distance
        work[out] = distance >> 11
        work[out + 1] = distance & LIMIT
        row += width
