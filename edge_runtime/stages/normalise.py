"""Z-normalises a signal."""

from edge_runtime.arithmetic import LONGEST, ONE, Int16s, UInt16s, average, clamp, root

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    (norm,) = params
    return sizes[0] == sizes[1] <= LONGEST and norm < 1 << 15


def z_normalise(work: Int16s, out: int, source: int, count: int, norm: int) -> None:
    """Centre the cells and scale them to Euclidean length `norm`. A variance under one count gives zeros."""
    total = 0
    energy = 0
    for i in range(count):
        value = work[source + i]
        total += value
        energy += value * value
    reciprocal = ONE // count
    mean = average(total, reciprocal)
    residue = total - mean * count
    energy -= mean * (total + residue) + average(residue * residue, reciprocal)
    gain = 0
    shift = 15
    if energy >= count:
        while energy < 1 << 28:  # keep 15 bits in the root however quiet the signal is
            energy <<= 2
            shift -= 1
        gain = (norm << 15) // root(energy)
    half = 1 << (shift - 1)
    for i in range(count):
        value = ((work[source + i] - mean) * gain + half) >> shift
        work[out + i] = clamp(value)


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    z_normalise(work, args[at], args[at + 2], args[at + 1], args[at + 4])
