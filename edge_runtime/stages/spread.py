"""The compressed sum of distances from a centre, such as the mean, plus a noise floor."""

from edge_runtime.arithmetic import Int16s, UInt16s, absolute, compress

SPANS = 3


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == sizes[2] == 1 and len(params) == 1


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    total = args[at + 6]
    centre = work[args[at + 4]]
    for i in range(args[at + 2], args[at + 2] + args[at + 3]):
        difference = work[i] - centre
        total += absolute(difference)
    work[args[at]] = compress(total)
