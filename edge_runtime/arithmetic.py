"""The integer arithmetic that stages share. docs/format.md defines it.

Functions here and each stage's `run` are also compiled by numba and rewritten for viper, so they keep to integers,
indexing, `if`, `while` and `range` with a constant step. No intermediate may reach 2**30.
"""

from array import array

# The names tell the viper rewrite how to read an element.
Int16s = array
UInt16s = array

LIMIT = 2047  # every workspace cell stays within +-LIMIT
FAR = 1 << 29  # sums of squares saturate here
LONGEST = 256  # this many squared cells sum to less than 2**30
ONE = 1 << 19  # ONE // count stands in for a division by count


def clamp(value: int) -> int:
    return LIMIT if value > LIMIT else -LIMIT if value < -LIMIT else value


def absolute(value: int) -> int:
    return -value if value < 0 else value


def below(first: int, second: int) -> int:
    """1 if `first` is the less of two cells, else 0. A comparison would take viper three times the code."""
    return (first - second) >> 12 & 1


def average(total: int, reciprocal: int) -> int:
    """The mean of cells that sum to `total`, given ONE // count."""
    return (total * reciprocal + (ONE >> 1)) >> 19


def compress(value: int) -> int:
    """About 64 * log2(value + 1): exact at powers of two and straight between them."""
    value += 1
    octave = 6
    while value >= 128:
        value >>= 1
        octave += 1
    while value < 64:
        value <<= 1
        octave -= 1
    return (octave << 6) + value - 64


def root(value: int) -> int:
    """The square root, rounded down."""
    result = 0
    bit = 1 << 14
    while bit > 0:
        trial = result + bit
        if trial * trial <= value:
            result = trial
        bit >>= 1
    return result


def squared_distance(work: Int16s, source: int, table: Int16s, row: int, count: int, limit: int) -> int:
    """The sum of squared differences, abandoned as soon as it reaches `limit`."""
    total = 0
    end = source + count
    while source < end:
        difference = work[source] - table[row]
        total += difference * difference
        if total >= limit:
            return limit
        source += 1
        row += 1
    return total
