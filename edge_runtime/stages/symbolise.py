"""Turns values into letters. The table holds each value's breakpoints, rising; a letter counts those below the value.

After the letters comes, for each, its row of the lookup table: how far every letter lies from it.
"""

from edge_runtime.arithmetic import LIMIT, Int16s, UInt16s, clamp

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    (letters,) = params
    return 2 <= letters <= LIMIT and sizes[0] == sizes[1] * (letters + 1) and len(table) == sizes[1] * (letters - 1)


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    width = args[at + 3]
    letters = args[at + 4]
    row = args[at] + width
    first = 0
    for i in range(width):
        value = work[args[at + 2] + i]
        letter = 0
        while letter < letters - 1 and value > table[first + letter]:
            letter += 1
        work[args[at] + i] = letter
        for other in range(letters):
            gap = 0
            if other > letter:
                gap = table[first + other - 1] - table[first + letter]
            elif other < letter:
                gap = table[first + letter - 1] - table[first + other]
            work[row + other] = clamp(gap)
        row += letters
        first += letters - 1
