"""Turns a stream's decisions into events. The desktop's replay feeds this same class."""

from edge_runtime.familiar import Judge
from edge_runtime.timing import TIME_MASK, Timing

UNKNOWN = -1
NO_SHAPE = -1  # the likeness of a class that has no outline
DECIDED, ENDED, STARTED, OVERRUN = 1, 2, 4, 8

STILL_SWING = 64  # of a lane's 4095 levels
STILL_DRIFT = 32  # in roughness: a factor of 1.4
MOST_SKIPS = 7
UNKNOWN_WEIGHT = 60  # what an unfamiliar window counts as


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
        self.clock: int = 0  # where the last window ended
        self.label = UNKNOWN
        self.confidence = 0
        self.room = self.likeness = 0
        self.rival_room = self.rival_likeness = 0  # of a gesture
        self.support = self.doubt = 0  # for a rival activity, and against the current one
        self.skips = 0  # how many more windows may go unclassified
        self.still_rough = 0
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

    def weigh(self, label: int, room: int, margin: int, likeness: int) -> None:
        """Make this the standing decision."""
        known = self.accept_unfamiliar or room >= 0
        self.label = label if known else UNKNOWN
        self.confidence = self.judge.confidence(margin) if known else 0
        self.room = room
        self.likeness = likeness

    def track(self) -> int:
        """Count the standing decision for the window that ends at `clock`."""
        return DECIDED | (self._spot() if self.timing.gestures else self._smooth())

    def _end(self, end: int) -> int:
        self.ended.set(self.current.label, self.current.start, end)
        return ENDED

    def _smooth(self) -> int:
        """Windows that disagree with the current activity back one rival, until that takes over or they agree again."""
        timing, current, rival, label = self.timing, self.current, self.rival, self.label
        end = (self.clock - timing.lag) & TIME_MASK
        if label == current.label:
            current.end = end
            self.support = self.doubt = 0
            return 0
        weight = self.confidence if label != UNKNOWN else UNKNOWN_WEIGHT
        self.doubt += weight
        if label == rival.label and self.support > 0:
            self.support += weight
        elif self.support > weight:
            self.support -= weight
        else:
            rival.set(label, end - min(timing.hop, timing.span), end)
            self.support = weight

        needed = timing.evidence if rival.label == UNKNOWN else min(self.judge.evidence(rival.label), timing.evidence)
        if self.support >= (needed >> 1 if 2 * self.doubt >= 3 * timing.evidence else needed):
            return self._hand_over(rival.label, end)
        return self._hand_over(UNKNOWN, end) if self.doubt >= 4 * timing.evidence else 0

    def _hand_over(self, label: int, end: int) -> int:
        """The time between the last window of one activity and the first of the next is shared between them."""
        current = self.current
        start = self.rival.start
        between = (start - current.end) & TIME_MASK
        adjoining = label != UNKNOWN and between <= self.timing.patience
        if adjoining:
            start -= between if current.label == UNKNOWN else between >> 1
        news = 0 if current.label == UNKNOWN else self._end(start if adjoining else current.end)
        current.set(label, end if label == UNKNOWN else start, end)
        self.support = self.doubt = 0
        return news if label == UNKNOWN else news | STARTED

    def _fire(self) -> int:
        rival = self.rival
        if rival.label == UNKNOWN:
            return 0
        self.ended.set(rival.label, rival.start, rival.end)
        rival.label = UNKNOWN
        return ENDED

    def _spot(self) -> int:
        """Of windows that overlap, only the one most like its gesture fires."""
        timing, rival, label, likeness = self.timing, self.rival, self.label, self.likeness
        news = self._fire() if (self.clock - rival.end) & TIME_MASK >= timing.patience else 0
        if label == UNKNOWN or not self.judge.evidence(label):
            return news
        if likeness != NO_SHAPE and likeness < self.judge.least_likeness(label) and not self.accept_unfamiliar:
            return news
        shaped = likeness != NO_SHAPE and self.rival_likeness != NO_SHAPE
        if rival.label == UNKNOWN or (likeness > self.rival_likeness if shaped else self.room > self.rival_room):
            rival.set(label, self.clock - timing.span, self.clock)
            self.rival_room = self.room
            self.rival_likeness = likeness
        return news
