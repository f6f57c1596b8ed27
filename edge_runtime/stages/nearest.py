"""1-NN. Each row of the table is a class and then a point; of equally near rows the first wins."""

from edge_runtime.arithmetic import FAR, LIMIT, Int16s, UInt16s, compress, squared_distance

SPANS = 2


def possible(sizes: list, params: list, table: Int16s) -> bool:
    (rows,) = params
    return sizes[0] == 3 and len(table) == rows * (sizes[1] + 1) and max(table) <= LIMIT and min(table) >= -LIMIT


def classes(sizes: list, params: list, table: Int16s) -> set:
    return {table[row] for row in range(0, len(table), sizes[1] + 1)}


def run(work: Int16s, args: UInt16s, at: int, table: Int16s) -> None:
    out = args[at]
    source = args[at + 2]
    width = args[at + 3]
    winner = table[0]
    best = FAR
    rival = FAR  # the nearest row of any other class
    row = 0
    for _ in range(args[at + 4]):
        label = table[row]
        distance = squared_distance(work, source, table, row + 1, width, best if label == winner else rival)
        if distance < best:
            if label != winner:
                rival = best
            best = distance
            winner = label
        elif label != winner:
            rival = distance
        row += width + 1
    work[out] = winner
    work[out + 1] = compress(best)
    work[out + 2] = compress(rival - best)
