"""Reads a window out of a stream's buffer. These are kernels: numba and viper compile them too.

The buffer holds `capacity` cells for each lane, one lane after another. A window is `size` cells from slot `first`.
"""

from edge_runtime.arithmetic import FAR, Int16s, absolute, compress


def unroll(work: Int16s, out: int, ring: Int16s, lane: int, first: int, size: int, capacity: int) -> None:
    """Leave in the workspace what this lane's `condition` stage would."""
    base = lane * capacity
    for cell in range(out, out + size):
        work[cell] = ring[base + first]
        first += 1
        if first == capacity:
            first = 0


def survey(found: Int16s, ring: Int16s, lanes: int, first: int, size: int, capacity: int) -> None:
    """Write the window's roughness, its loudness and the widest swing of any lane."""
    rough = 0
    loud = 0
    swing = 0
    for lane in range(lanes):
        base = lane * capacity
        slot = first
        last = ring[base + slot]
        low = last
        high = last
        for _ in range(size):
            cell = ring[base + slot]
            change = cell - last
            rough += absolute(change)
            loud += absolute(cell)
            low = cell if cell < low else low
            high = cell if cell > high else high
            last = cell
            slot += 1
            if slot == capacity:
                slot = 0
        rough = FAR if rough > FAR else rough
        loud = FAR if loud > FAR else loud
        swing = high - low if high - low > swing else swing
    found[0] = compress(rough)
    found[1] = compress(loud)
    found[2] = swing
