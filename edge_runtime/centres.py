"""How far a window's point lies from the middle of a class. This is a kernel: numba and viper compile it too.

A prototype is placed to part the classes, and is often not in the middle of its own.
"""

from edge_runtime.arithmetic import FAR, Int16s, compress


def strangeness(work: Int16s, point: int, width: int, centres: Int16s, label: int) -> int:
    """`centres` holds a weight for each of the point's cells, and then each class's mean point."""
    row = width + label * width
    total = 0
    for i in range(width):
        apart = ((work[point + i] - centres[row + i]) * centres[i]) >> 6
        total += apart * apart
        total = FAR if total > FAR else total
    return compress(total)
