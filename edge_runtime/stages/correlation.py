"""How alike two centred signals are: 2048 * sum(ab) / (sum(aa) + sum(bb) + floor), within +-1024."""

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
    energy = 0
    for i in range(size):
        a = work[first + i]
        b = work[second + i]
        sum_a += a
        sum_b += b
        product += a * b
        energy += a * a + b * b
    reciprocal = ONE // size
    a = average(sum_a, reciprocal)
    b = average(sum_b, reciprocal)
    product -= a * sum_b + b * (sum_a - a * size)
    energy -= a * (sum_a + (sum_a - a * size)) + b * (sum_b + (sum_b - b * size))
    energy = ((energy + args[at + 6]) >> 1) + 1
    remainder = absolute(product) >> 1
    result = 0
    for _ in range(11):  # long division, since remainder << 11 would overflow
        remainder <<= 1
        result <<= 1
        if remainder >= energy:
            remainder -= energy
            result += 1
    work[args[at]] = -result if product < 0 else result
