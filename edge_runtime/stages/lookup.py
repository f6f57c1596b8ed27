"""1-NN over words, by the lookup table that `symbolise` wrote.

Each row of the table is a class and then a word, `bits` to a letter, lowest bits first. Of equally near words the one
with the least sum of letter differences wins, and then the first.
"""

from edge_runtime.arithmetic import FAR, Int16s, UInt16s, absolute, compress

SPANS = 3
WIDEST = 128  # this many squared cells sum to less than FAR


def possible(sizes: list, params: list, table: Int16s) -> bool:
    rows, bits = params
    fits = sizes[0] == 3 and sizes[1] <= WIDEST and 1 <= bits <= 8 and sizes[2] == sizes[1] << bits
    return fits and rows > 0 and len(table) == rows * ((sizes[1] * bits + 31) >> 4)


def classes(sizes: list, params: list, table: Int16s) -> set:
    return {table[row] for row in range(0, len(table), len(table) // params[0])}


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    word = args[at + 2]
    end = word + args[at + 3]
    bits = args[at + 7]
    letters = 1 << bits
    stride = (args[at + 3] * bits + 31) >> 4
    winner = table[0]
    best = FAR
    fewest = 0  # letter differences of the best word
    rival = FAR  # the nearest word of any other class
    row = 0
    for _ in range(args[at + 6]):
        label = table[row]
        limit = best if label == winner else rival
        distance = 0
        differences = 0
        packed = 0
        held = 0
        cell = row
        gaps = args[at + 4]
        i = word
        while i < end and distance <= limit:
            if held < bits:
                cell += 1
                packed |= (table[cell] & 0xFFFF) << held
                held += 16
            letter = packed & (letters - 1)
            packed >>= bits
            held -= bits
            gap = work[gaps + letter]
            distance += gap * gap
            letter -= work[i]
            differences += absolute(letter)
            gaps += letters
            i += 1
        if distance < best or (distance == best and differences < fewest):
            if label != winner:
                rival = best
            best = distance
            fewest = differences
            winner = label
        elif label != winner and distance < rival:
            rival = distance
        row += stride
    out = args[at]
    work[out] = winner
    work[out + 1] = compress(best)
    work[out + 2] = compress(rival - best)
