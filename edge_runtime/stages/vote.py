"""The class that most decisions name. Ties go to the greater sum of margins, then to the lower class."""

from edge_runtime.arithmetic import LONGEST, ONE, Int16s, UInt16s, average

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    return sizes[0] == 3 and sizes[1] % 3 == 0 and sizes[1] <= 3 * LONGEST and not params


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    out = args[at]
    source = args[at + 2]
    voters = args[at + 3] // 3
    winner = 0
    best = 0
    distances = 0
    margins = 0
    for i in range(voters):
        label = work[source + 3 * i]
        distances += work[source + 3 * i + 1]
        votes = 0
        support = 0
        for j in range(voters):
            if work[source + 3 * j] == label:
                votes += 1
                support += work[source + 3 * j + 2]
        weight = (votes << 20) + support
        if weight > best or (weight == best and label < winner):
            best = weight
            winner = label
            margins = support
    reciprocal = ONE // voters
    work[out] = winner
    work[out + 1] = average(distances, reciprocal)
    work[out + 2] = average(margins, reciprocal)
