"""Takes one sample at a time and gives decisions and events. docs/stream.md is the manual.

`push` writes the buffer and then publishes one number, the count of finished steps; `poll` only reads them. So neither
waits for the other, and neither allocates.
"""

from array import array

from edge_runtime.arithmetic import clamp
from edge_runtime.errors import MoteletError
from edge_runtime.events import DECIDED, ENDED, NO_SHAPE, OVERRUN, STARTED, UNKNOWN, Tracker
from edge_runtime.heap import borrow
from edge_runtime.model import Model
from edge_runtime.program import viper
from edge_runtime.timing import TIME_MASK, Timing, outline_cut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["DECIDED", "ENDED", "OVERRUN", "STARTED", "UNKNOWN", "Stream"]

MOST_MULTIPLE = 1024


class _Lane:
    """One `condition` stage, run as samples arrive."""

    def __init__(self, stage: int, args: array, source: int, gain: int, shift: int, zero: int) -> None:
        self.stage = stage
        self.out = args[0]
        self.source = source
        self.board = gain, (1 << shift) >> 1, shift, zero
        self.condition = (32768 - args[5]) * args[4], args[6], args[7]
        self.readings = 0
        self.total = 0

    def add_mean(self, multiple: int) -> None:
        gain, half, shift, zero = self.board
        count = ((self.readings // multiple * gain + half) >> shift) + zero
        self.total += 32767 if count > 32767 else -32768 if count < -32768 else count
        self.readings = 0

    def cell(self) -> int:
        start, gain, shift = self.condition
        total = self.total
        self.total = 0
        return clamp(((total + start) * gain) >> shift)


class Stream(Tracker):
    """`axes` says which of the board's axes is the model's x, y and z, as in "y,-x,z".

    `multiple` is the board's rate over the model's. `scales` gives, for each of the model's channels, one count of the
    board in the training data's unit; without it samples are the model's own counts.
    """

    def __init__(
        self,
        model: Model,
        axes: str = "",
        multiple: int = 1,
        scales: "Any" = None,
        accept_unfamiliar: bool = False,
        never_skip: bool = False,
    ) -> None:
        fields, program = borrow("extras").read_extras(model), model.program
        fields.update(model.fields)
        self._channels = len(model.channels)
        if type(multiple) is not int or not 1 <= multiple <= MOST_MULTIPLE:
            raise MoteletError("the board's rate must be 1 to 1024 times the model's, exactly, not %r" % (multiple,))
        if scales is not None and (isinstance(scales, (int, float)) or len(scales) != self._channels):
            raise MoteletError("scales must be a list, with one for each of the model's %d channels" % self._channels)
        stages = [i for i, table in enumerate(program.tables) if table is None]
        args = [program.args[program.starts[i] : program.starts[i] + 8] for i in stages]
        timing = Timing(fields, [each[1:] for each in args])
        super().__init__(fields, timing, accept_unfamiliar, never_skip)

        board = borrow("axes")
        mapped = board.axis_map(axes, fields)
        self._lanes = []
        for stage, each in zip(stages, args):
            source, sign = mapped[each[2]]
            gain, shift, zero = board.conversion(fields, each[2], scales[each[2]] if scales else 0)
            self._lanes.append(_Lane(stage, each, source, sign * gain, shift, zero))
        del board
        kernels = viper("ring") or borrow("ring")
        self._unroll, self._survey = kernels.unroll, kernels.survey
        if self.judge.centres:
            self._strangeness = (viper("centres") or borrow("centres")).strangeness
        if self.judge.shapes:
            kernels = viper("shapes") or borrow("shapes")
            self._outline, self._likeness = kernels.outline, kernels.likeness
            self._cut = array("H", outline_cut(timing.size))
            self._seen_shape = array("h", bytes(2 * self._cut[0] * len(stages)))

        self._program = program
        self._multiple = multiple
        self._slack = max(timing.size, 2)  # steps that a poll may take, or be late by: bytecode needs plenty
        self._capacity = timing.size + self._slack
        self._period = timing.period(self._capacity)
        self._ring = array("h", bytes(2 * self._capacity * len(stages)))
        self._found = array("h", bytes(6))
        self._learner: Any = None
        self._lessons = 0
        self._readings = self._samples = self._steps = 0
        self.reset()

    def use(self, learner: "Any") -> None:
        """Decide with what an `edge_runtime.learning.Learner` has learned; with None, as the factory model does."""
        if learner and learner.program is not self._program:
            raise MoteletError("the learner and the stream must be made from the same loaded model")
        self._learner = learner
        self.skips = 0

    def reset(self) -> int:
        """Call after a gap in the samples, or to finish. Gives ENDED if an event was under way."""
        self._restart = True  # `push` drops its own partial sums, so it need not be stopped
        self._seen = self._steps
        self._wait = self.timing.size
        return self.finish()

    def push(self, sample: "Any") -> None:
        """Take one reading, from -32768 to 32767, of each channel. Safe in a timer callback."""
        if len(sample) != self._channels:
            raise MoteletError("a sample must have one reading for each of the model's channels")
        lanes = self._lanes
        if self._restart:
            self._restart = False
            self._readings = self._samples = 0
            for lane in lanes:
                lane.readings = lane.total = 0
        for lane in lanes:
            lane.readings += sample[lane.source]
        self._readings += 1
        if self._readings < self._multiple:
            return
        self._readings = 0
        for lane in lanes:
            lane.add_mean(self._multiple)
        self._samples += 1
        if self._samples < self.timing.group:
            return
        self._samples = 0
        slot = self._steps % self._capacity
        for lane in lanes:
            self._ring[slot] = lane.cell()
            slot += self._capacity
        self._steps = (self._steps + 1) % self._period

    def poll(self) -> int:
        """Classify if a window is ready. Gives 0, or some of DECIDED, ENDED, STARTED and OVERRUN."""
        timing = self.timing
        arrived = self._arrived()
        if arrived < self._wait:
            return 0
        news = 0
        if arrived - self._wait >= self._slack:  # the window that was due is gone, so take the newest
            news = OVERRUN
            self._wait = arrived
            self.skips = 0
        self._seen = (self._seen + self._wait) % self._period
        self.clock = (self.clock + self._wait * timing.group) & TIME_MASK
        self._wait = timing.stride

        first = (self._seen - timing.size) % self._capacity
        found, learner = self._found, self._learner
        self._survey(found, self._ring, len(self._lanes), first, timing.size, self._capacity)
        if learner and learner.lessons != self._lessons:
            self._lessons = learner.lessons
            self.skips = 0
        if not self.unchanged(found[0], found[2]):
            if not self._run(first):
                self.skips = 0
                return OVERRUN
            self._judge()
        return news | self.track()

    def _judge(self) -> None:
        """Enrolling a class only adds to what is familiar."""
        judge, program, found, learner = self.judge, self._program, self._found, self._learner
        work, at, last = program.work, program.decision, program.starts[-1]
        own_distance = learner.decide() if learner else -1
        label, distance = work[at], work[at + 1]
        room, likeness = -1, NO_SHAPE
        if label < judge.classes:
            if judge.centres:
                distance = self._strangeness(work, program.args[last + 2], program.args[last + 3], judge.centres, label)
            room = judge.room(label, distance, found[0], found[1])
            if judge.shapes:
                likeness = self._likeness(self._seen_shape, len(self._seen_shape), judge.shapes, label)
        if own_distance >= 0:
            room = max(room, judge.own_room(own_distance))
        self.weigh(label, room, work[at + 2], likeness)

    def _arrived(self) -> int:
        return (self._steps - self._seen) % self._period

    def _run(self, first: int) -> bool:
        """Run the model on the buffer. False if `push` may have overwritten the window before it was all read."""
        program, ring, lanes = self._program, self._ring, self._lanes
        if self.judge.shapes:
            self._outline(self._seen_shape, ring, len(lanes), first, self._capacity, self._cut)
        done = 0
        for index in range(len(lanes)):
            lane = lanes[index]
            program.run(ring, done, lane.stage)
            self._unroll(program.work, lane.out, ring, index, first, self.timing.size, self._capacity)
            done = lane.stage + 1
        intact = self._arrived() < self._slack
        program.run(ring, done, len(program.kernels))
        return intact
