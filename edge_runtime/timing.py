"""How a model's stream is paced, which follows from its window, its hop and its `condition` stages."""

from edge_runtime.errors import MoteletError

TIME_MASK = (1 << 29) - 1  # times wrap, so that the sum of two is still a small integer
EVIDENCE = 240  # summed confidence that starts an activity, at two decisions a window
GESTURE_LOOKS = 10  # decisions a window
MOST_PARTS = 12  # of a lane, in a gesture's outline
WAYS = 2  # outlines of each gesture, such as one for each wrist


def in_step(lanes: list) -> bool:
    return len({(lane[0], lane[3]) for lane in lanes}) == 1


def outline_cut(size: int) -> tuple:
    """How `shapes.outline` cuts a lane: the parts, the steps in each, the shift of their sums, and 2**15 // parts."""
    each = (size + MOST_PARTS - 1) // MOST_PARTS
    shift = 2
    while 1 << shift < 4 * each:
        shift += 1
    return size // each, each, shift, (1 << 15) // (size // each)


class Timing:
    """`lanes` holds the size and parameters of each `condition` stage."""

    def __init__(self, fields: dict, lanes: list) -> None:
        if not in_step(lanes):
            raise MoteletError("this model averages its channels in different ways, so it cannot run as a stream")
        self.size: int = lanes[0][0]  # steps in a window
        self.group: int = lanes[0][3]  # samples in a step
        self.gestures: bool = fields["takes"]
        steps = (fields["hop"] + self.group // 2) // self.group
        self.stride = max(1, min(steps, self.size // GESTURE_LOOKS) if self.gestures else steps)
        self.span = self.size * self.group  # in samples, as are the rest
        self.hop = self.stride * self.group
        self.lag = max(0, self.span - self.hop) // 2  # a decision speaks for the hop in the middle of its window
        self.patience = 7 * self.span // 8 if self.gestures else 8 * max(self.hop, self.span // 2)
        self.evidence = min(EVIDENCE * max(self.size, 2 * self.stride) // (2 * self.stride), 2047)

    def period(self, capacity: int) -> int:
        """Where the count of steps wraps: at a whole number of turns of the buffer, in fewer than 2**29 samples."""
        return TIME_MASK // (capacity * self.group) * capacity
