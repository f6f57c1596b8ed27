"""Pearson's correlation of two signals in 256ths, up to 6% low, with `floor` added to each one's sum of squares."""

from edge_runtime.arithmetic import LONGEST, ONE, Int16s, UInt16s, absolute, average

SPANS = 3


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == 1 and sizes[1] == sizes[2] <= LONGEST // 2 and len(params) == 1


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    size = args[at + 3]
    first = args[at + 2]
    second = args[at + 4]
    sum_a = 0
    sum_b = 0
    product = 0
    high = args[at + 6]
    low = high
    for i in range(size):
        a = work[first + i]
        b = work[second + i]
        sum_a += a
        sum_b += b
        product += a * b
        high += a * a
        low += b * b
    reciprocal = ONE // size
    a = average(sum_a, reciprocal)
    b = average(sum_b, reciprocal)
    product -= a * sum_b + b * (sum_a - a * size)
    high -= a * (sum_a + (sum_a - a * size))
    low -= b * (sum_b + (sum_b - b * size))
    if low > high:
        a = low
        low = high
        high = a
    shift = 4
    while shift > 0:  # once the two are within a factor of two, their mean stands in for the root of their product
        if high >> (2 * shift - 1) > low:
            high >>= shift
            low <<= shift
        shift >>= 1
    energy = ((high + low) >> 1) + 2
    remainder = absolute(product)
    result = 0
    for _ in range(8):  # long division, since remainder << 8 would overflow
        remainder <<= 1
        result <<= 1
        if remainder >= energy:
            remainder -= energy
            result += 1
    work[args[at]] = -result if product < 0 else result
