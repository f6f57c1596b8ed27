"""Averages one channel of the window down, and brings it to 12 bits. The window takes the table's place."""

from edge_runtime.arithmetic import Int16s, UInt16s, clamp

SPANS = 1


def possible(sizes: list, params: list, table: Int16s) -> bool:
    channel, channels, group, _zero, gain, shift = params
    return channel < channels and group > 0 and group * max(gain, 1) < 1 << 14 and shift < 30


def run(work: Int16s, args: UInt16s, at: int, window: Int16s) -> None:
    sample = args[at + 2]
    channels = args[at + 3]
    group = args[at + 4]
    start = (32768 - args[at + 5]) * group
    gain = args[at + 6]
    shift = args[at + 7]
    for out in range(args[at], args[at] + args[at + 1]):
        total = start
        end = sample + group * channels
        while sample < end:
            total += window[sample]
            sample += channels
        total = (total * gain) >> shift
        work[out] = clamp(total)
