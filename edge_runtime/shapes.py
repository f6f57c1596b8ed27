"""Finds where a gesture lies, by the rough shape of its signals. These are kernels: numba and viper compile them too.

Half a gesture often looks to the model like the whole of another, but it has the shape of neither.
"""

from edge_runtime.arithmetic import FAR, Int16s, UInt16s, average, compress
from edge_runtime.timing import WAYS


def outline(out: Int16s, ring: Int16s, lanes: int, first: int, capacity: int, cut: UInt16s) -> None:
    """For each lane of a stream's buffer, the sums of a few parts of the window, less their mean. Within +-1024."""
    parts = cut[0]
    for lane in range(lanes):
        slot = first
        whole = 0
        for part in range(lane * parts, lane * parts + parts):
            total = 0
            for _ in range(cut[1]):
                total += ring[lane * capacity + slot]
                slot += 1
                if slot == capacity:
                    slot = 0
            total >>= cut[2]
            out[part] = total
            whole += total
        mean = average(whole, cut[3] << 4)
        for part in range(lane * parts, lane * parts + parts):
            out[part] = out[part] - mean


def likeness(seen: Int16s, count: int, shapes: Int16s, label: int) -> int:
    """64 for unrelated outlines, and 64 more each time that their difference halves in energy against their own.

    A row of `shapes` is the least likeness that fires, and then the outlines of two ways to make the gesture.
    """
    at = label * (WAYS * count + 1) + 1
    best = 0
    for _ in range(WAYS):
        energy = 0
        apart = 0
        for i in range(count):
            ours = seen[i]
            theirs = shapes[at + i]
            energy += ours * ours + theirs * theirs
            apart += (ours - theirs) * (ours - theirs)
            energy = FAR if energy > FAR else energy
            apart = FAR if apart > FAR else apart
        result = 64 + compress(energy) - compress(apart)
        best = result if result > best else best
        at += count
    return best
