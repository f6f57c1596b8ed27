"""The class whose centres hold the most fuzzy membership, given the distances that `correlate` wrote.

The table is a curve, a centre's weight at each 64th of nearest distance / its distance, and then each class's number
of centres. The last span receives each class's share of all weight, in 2048ths; of equal shares the first wins.
"""

from edge_runtime.arithmetic import FAR, LIMIT, Int16s, UInt16s, compress

SPANS = 3
SCRATCH = True  # the last span is written too
CURVE = 65
FULL = 1 << 14  # the weight of the nearest centre


def possible(sizes: list, params: list, table: Int16s) -> bool:
    fits = sizes[0] == 3 and len(table) == CURVE + sizes[2] and 2 * sum(table[CURVE:]) == sizes[1]
    return fits and min(table) >= 0 and max(table) <= FULL and not params


def classes(sizes: list, params: list, table: Int16s) -> range:
    return range(sizes[2])


def fraction(part: int, whole: int, bits: int) -> int:
    """(part << bits) // whole for part < whole, by long division so that nothing overflows."""
    result = 0
    for _ in range(bits):
        part <<= 1
        result <<= 1
        if part >= whole:
            part -= whole
            result += 1
    return result


def wide(work: Int16s, at: int) -> int:
    value = (work[at] & LIMIT) << 11
    return value | (work[at + 1] & LIMIT)


def weigh(work: Int16s, source: int, centres: int, curve: Int16s, nearest: int) -> int:
    total = 0
    for i in range(centres):
        distance = wide(work, source + 2 * i)
        if distance == nearest:
            total += FULL
        else:
            ratio = fraction(nearest, distance, 14)
            below = curve[ratio >> 8]
            total += below + (((curve[(ratio >> 8) + 1] - below) * (ratio & 255)) >> 8)
    return total


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    source = args[at + 2]
    centres = args[at + 3] >> 1
    nearest = FAR
    for i in range(centres):
        distance = wide(work, source + 2 * i)
        if distance < nearest:
            nearest = distance
    whole = weigh(work, source, centres, table, nearest) + 1
    winner = 0
    best = 0
    rival = 0
    for label in range(args[at + 5]):
        centres = table[CURVE + label]
        share = fraction(weigh(work, source, centres, table, nearest), whole, 11)
        work[args[at + 4] + label] = share
        if share > best:
            rival = best
            best = share
            winner = label
        elif share > rival:
            rival = share
        source += 2 * centres
    out = args[at]
    work[out] = winner
    work[out + 1] = compress(nearest)
    work[out + 2] = best - rival
