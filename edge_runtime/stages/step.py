"""The compressed sum of absolute changes over `lag` steps, plus a noise floor."""

from edge_runtime.arithmetic import Int16s, UInt16s, absolute, compress

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    lag, _floor = params
    return sizes[0] == 1 and lag < sizes[1]


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    lag = args[at + 4]
    total = args[at + 5]
    for i in range(args[at + 2], args[at + 2] + args[at + 3] - lag):
        difference = work[i + lag] - work[i]
        total += absolute(difference)
    work[args[at]] = compress(total)
