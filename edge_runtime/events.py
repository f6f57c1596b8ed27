"""Turns a stream's decisions into events. The desktop's replay feeds this same class."""

from edge_runtime.errors import MoteletError
from edge_runtime.familiar import Judge

UNKNOWN = -1
DECIDED, ENDED, STARTED, OVERRUN = 1, 2, 4, 8
TIME_MASK = (1 << 29) - 1  # times wrap, so that the sum of two is still a small integer

STILL_SWING = 64  # of a lane's 4095 levels
STILL_DRIFT = 32  # in roughness: a factor of 1.4
MOST_SKIPS = 7
EVIDENCE = 200  # summed confidence that starts an activity, at two decisions a window
UNKNOWN_WEIGHT = 50  # what an unfamiliar window counts as
GESTURE_LOOKS = 10  # decisions a window


def in_step(lanes: list) -> bool:
    return len({(lane[0], lane[3]) for lane in lanes}) == 1


class Timing:
    """How a model's stream is paced. `lanes` holds the size and parameters of each `condition` stage."""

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
        self.evidence = EVIDENCE * max(self.size, 2 * self.stride) // (2 * self.stride)
        self.patience = 3 * self.span // 4 if self.gestures else 5 * max(self.hop, self.span // 2)

    def period(self, capacity: int) -> int:
        """Where the count of steps wraps: at a whole number of turns of the buffer, in fewer than 2**29 samples."""
        return TIME_MASK // (capacity * self.group) * capacity


class Event:
    def __init__(self) -> None:
        self.label = UNKNOWN
        self.start = 0
        self.end = 0

    def set(self, label: int, start: int, end: int) -> None:
        self.label = label
        self.start = start & TIME_MASK
        self.end = end & TIME_MASK


class Tracker:
    """After DECIDED read `label` and `confidence`; after ENDED, `ended`; after STARTED, `current`.

    Times are samples at the model's rate since the last reset, modulo 2**29.
    """

    def __init__(self, fields: dict, timing: Timing, accept_unfamiliar: bool, never_skip: bool) -> None:
        self.timing = timing
        self.judge = Judge(fields)
        self.accept_unfamiliar = accept_unfamiliar
        self.may_skip = not never_skip and timing.hop < timing.span  # a change could hide between separate windows
        self.current = Event()
        self.ended = Event()
        self.rival = Event()  # what may be announced next
        self.finish()

    def finish(self) -> int:
        """End whatever is under way, and start the clock again."""
        news = 0
        if self.timing.gestures:
            news = self._fire()
        elif self.current.label != UNKNOWN:
            agreed = (self.clock - self.current.end) & TIME_MASK <= self.timing.span
            news = self._end(self.clock if agreed else self.current.end)
        self.clock = 0  # where the last window ended
        self.label = UNKNOWN
        self.confidence = 0
        self.room = 0
        self.support = 0  # for the rival
        self.skips = 0  # how many more windows may go unclassified
        self.still_rough = 0
        self.fresh = True  # no decision yet
        self.current.set(UNKNOWN, 0, 0)
        self.rival.set(UNKNOWN, 0, 0)
        return news

    def unchanged(self, rough: int, swing: int) -> bool:
        """True if the last decision still stands: this window is as still as the one that it was made on."""
        still = self.may_skip and swing <= STILL_SWING
        if still and self.skips > 0 and -STILL_DRIFT <= rough - self.still_rough <= STILL_DRIFT:
            self.skips -= 1
            return True
        self.skips = MOST_SKIPS if still else 0
        self.still_rough = rough
        return False

    def weigh(self, label: int, distance: int, margin: int, plausible: bool) -> None:
        self.room = self.judge.room(label, distance)
        known = self.accept_unfamiliar or (plausible and self.room >= 0)
        self.label = label if known else UNKNOWN
        self.confidence = self.judge.confidence(margin) if known else 0

    def track(self) -> int:
        """Count the standing decision for the window that ends at `clock`."""
        news = self._spot() if self.timing.gestures else self._smooth()
        self.fresh = False
        return DECIDED | news

    def _end(self, end: int) -> int:
        self.ended.set(self.current.label, self.current.start, end)
        self.current.set(UNKNOWN, end, end)
        return ENDED

    def _smooth(self) -> int:
        timing, current, rival, label = self.timing, self.current, self.rival, self.label
        end = (self.clock - timing.lag) & TIME_MASK
        if label == current.label != UNKNOWN:
            current.end = end
            self.support = 0
            return 0
        weight = self.confidence if label != UNKNOWN else UNKNOWN_WEIGHT
        if label == rival.label and self.support > 0:
            self.support += weight
        elif self.support > weight:
            self.support -= weight
        else:
            rival.set(label, 0 if self.fresh else end - min(timing.hop, timing.span), end)
            self.support = weight

        news = 0
        if self.support >= timing.evidence:
            self.support = 0
            if current.label != UNKNOWN:
                adjoining = (rival.start - current.end) & TIME_MASK <= timing.span and label != UNKNOWN
                news = self._end(rival.start if adjoining else current.end)
            if label != UNKNOWN:
                current.set(label, rival.start, end)
                news |= STARTED
        elif current.label != UNKNOWN and (end - current.end) & TIME_MASK >= timing.patience:
            news = self._end(current.end)
        return news

    def _fire(self) -> int:
        rival = self.rival
        if rival.label == UNKNOWN:
            return 0
        self.ended.set(rival.label, rival.start, rival.end)
        rival.label = UNKNOWN
        return ENDED

    def _spot(self) -> int:
        """Of windows that overlap, only the one that lies deepest inside its class fires."""
        timing, rival, label = self.timing, self.rival, self.label
        news = 0
        if (self.clock - rival.end) & TIME_MASK >= timing.patience:
            news = self._fire()
        if (
            label != UNKNOWN
            and not self.judge.background(label)
            and (rival.label == UNKNOWN or self.room > self.support)
        ):
            rival.set(label, self.clock - timing.span, self.clock)
            self.support = self.room
        return news
