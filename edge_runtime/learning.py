"""Learning on the device: moves a class toward the wearer's windows, or adds a class. The model is never changed.

A window is described by the model's own point, halved, and then by a lens: a second projection, which only this uses.
"""

from array import array
from binascii import crc32
from struct import pack

from edge_runtime.arithmetic import FAR, LIMIT, compress, squared_distance
from edge_runtime.errors import MoteletError
from edge_runtime.heap import borrow
from edge_runtime.model import Model
from edge_runtime.program import viper

NEW_LABELS = 4
MOST_COUNT = 14  # later windows count as much as this one did, so that a class can still follow its wearer
FACTORY_QUARTERS = 3  # the wearer's prototype starts from the factory's, which counts as 3/4 of a window
MAGIC = b"MTL1"


class Learner:
    """Holds a prototype of the wearer's beside each of the model's, and up to NEW_LABELS more.

    Only `save` and `restore` allocate.
    """

    def __init__(self, model: Model) -> None:
        block = borrow("extras").read_extras(model, ("learning",)).get("learning")
        if block is None:
            raise MoteletError("this model cannot learn on the device: it does not end in one prototype for each class")
        self.model = model
        self.program = program = model.program
        self._source, self._inputs, dimensions, shift = array("h", block[:8])
        self._point = program.args[program.starts[-1] + 2]
        self._halved = program.args[program.starts[-1] + 3]
        self._classes = len(model.labels)
        self._width = width = self._halved + dimensions
        weights = 8 + 2 * self._classes * dimensions
        self._lens = array("h", range(len(block) - weights))  # a range has a length, so this allocates once
        for i in range(len(self._lens)):
            self._lens[i] = (block[weights + i] ^ 128) - 128
        self._project = (viper("lens") or borrow("stages.project")).run
        self._nearest = program.kernels[-1]
        # The cells are the description, then a decision, then a copy of what the lens reads.
        self._cells = array("h", bytes(2 * (width + 3 + self._inputs)))
        self._args = array("H", [self._halved, dimensions, width + 3, self._inputs, shift, width, 3, 0, width, 0])
        self.counts = bytearray(self._classes + NEW_LABELS)  # windows enrolled, by label
        self._own = self._classes * (width + 1)  # where the factory's rows end
        self._rows = array("h", bytes(2 * (self._own + len(self.counts) * (width + 1))))  # as `nearest` reads them
        self._fill_factory_rows(array("h", block[8:weights]))
        self.lessons = 0  # changes with all that is learned
        self.forget()

    def _fill_factory_rows(self, centres: array) -> None:
        rows, halved, width, prototypes = self._rows, self._halved, self._width, self.program.tables[-1]
        for label in range(self._classes):
            row = label * (width + 1)
            rows[row] = label
            for i in range(halved):
                rows[row + 1 + i] = prototypes[label * (halved + 1) + 1 + i] >> 1
            for i in range(halved, width):
                rows[row + 1 + i] = centres[label * (width - halved) + i - halved]

    def forget(self) -> None:
        """Go back to the factory model."""
        rows, own = self._rows, self._own
        for i in range(len(rows) - own):
            rows[own + i] = rows[i] if i < own else 0
        for label in range(len(self.counts)):
            rows[own + label * (self._width + 1)] = label
            self.counts[label] = 0
        self._recount()

    def _recount(self) -> None:
        self.labels = self._classes  # how many there are now; enrolling this number adds one
        self._active = False
        for label in range(len(self.counts)):
            if self.counts[label]:
                self._active = True
                self.labels = max(self.labels, label + 1)
        self._args[9] = self._classes + self.labels
        self.lessons = (self.lessons + 1) & 0xFF

    def _describe(self) -> None:
        cells, work = self._cells, self.program.work
        for i in range(self._halved):
            cells[i] = work[self._point + i] >> 1
        for i in range(self._inputs):
            cells[self._width + 3 + i] = work[self._source + i]
        self._project(cells, self._args, 0, self._lens)

    def enrol(self, label: int) -> None:
        """Learn the window that the model last classified as `label`. The label `self.labels` adds a class."""
        if not 0 <= label <= min(self.labels, len(self.counts) - 1):
            most = label, min(self.labels, len(self.counts) - 1), NEW_LABELS
            raise MoteletError("cannot enrol label %r: give 0 to %d; there is room for %d new classes, in order" % most)
        self._describe()
        count = self.counts[label] = min(self.counts[label] + 1, MOST_COUNT)
        rate = 1024 // (4 * count + (FACTORY_QUARTERS if label < self._classes else 0))
        rows, cells = self._rows, self._cells
        row = self._own + label * (self._width + 1) + 1
        for i in range(self._width):
            rows[row + i] += ((cells[i] - rows[row + i]) * rate + 128) >> 8
        self._recount()

    def decide(self) -> int:
        """Replace the class and margin of the model's last decision with the learned ones.

        Gives the distance from the wearer's own prototype, in the model's space, or -1 if the class was not enrolled.
        """
        if not self._active:
            return -1
        self._describe()
        cells, work, at = self._cells, self.program.work, self.program.decision
        self._nearest(cells, self._args, 5, self._rows)
        label = work[at] = cells[self._width]
        work[at + 2] = cells[self._width + 2]
        if not self.counts[label]:
            return -1
        row = self._own + label * (self._width + 1) + 1
        return compress(squared_distance(cells, 0, self._rows, row, self._halved, FAR >> 2) << 2)

    def predict(self, window: array) -> int:
        """The nearest class, among the model's and the new ones."""
        self.model.predict(window)
        self.decide()
        return self.program.work[self.program.decision]

    def _head(self) -> bytes:
        return MAGIC + pack("<I", self.model.fields["id"])

    def save(self) -> bytes:
        """All that has been learned. C writes and reads the same bytes."""
        body = self._head() + self.counts + bytes(self._rows[self._own :])
        return body + pack("<I", crc32(body))

    def restore(self, block: bytes) -> None:
        """Take back what `save` gave. If the block is refused, nothing changes."""
        block = bytes(block)
        if block[-4:] != pack("<I", crc32(block[:-4])) or block[:4] != MAGIC:
            raise MoteletError("the saved learning is damaged, or is something else; enrol again")
        start = 8 + len(self.counts)
        if block[:8] != self._head() or len(block) != start + 2 * (len(self._rows) - self._own) + 4:
            raise MoteletError("the saved learning belongs to another model; enrol again")
        counts, rows = block[8:start], array("h", block[start:-4])
        labelled = all(rows[label * (self._width + 1)] == label for label in range(len(counts)))
        in_order = all(counts[label - 1] or not counts[label] for label in range(self._classes + 1, len(counts)))
        if not (labelled and in_order and max(counts) <= MOST_COUNT and min(rows) >= -LIMIT and max(rows) <= LIMIT):
            raise MoteletError("the saved learning holds impossible values; enrol again")
        self.counts, self._rows = bytearray(counts), self._rows[: self._own] + rows
        self._recount()
