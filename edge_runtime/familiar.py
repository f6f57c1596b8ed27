"""Judges a decision by the tables that calibration left in the model: is it familiar, and how likely to be right."""

from array import array

# A row of `limits`, for each class and then one for classes learned on the device.
FARTHEST, LEAST_ROUGH, MOST_ROUGH, MOST_LOUD, BACKGROUND = 0, 1, 2, 3, 4
ROW = 5


class Judge:
    """A model that was never calibrated finds everything familiar, and is always sure."""

    def __init__(self, fields: dict) -> None:
        self.classes = len(fields["labels"])
        self.limits = array("h", fields.get("limits") or [2047, 0, 2047, 2047, 0] * (self.classes + 1))
        self.steps = array("h", fields.get("confidence") or [0, 100])

    def row(self, label: int) -> int:
        return ROW * min(label, self.classes)

    def room(self, label: int, distance: int) -> int:
        """How far inside its class's limit a distance lies. Negative if it is outside."""
        return self.limits[self.row(label) + FARTHEST] - distance

    def plausible(self, label: int, rough: int, loud: int) -> bool:
        """Whether the class ever moves this roughly and this far. Noise and a saturated sensor fail here."""
        limits = self.limits
        row = self.row(label)
        return limits[row + LEAST_ROUGH] <= rough <= limits[row + MOST_ROUGH] and loud <= limits[row + MOST_LOUD]

    def background(self, label: int) -> bool:
        """Whether the class is what happens between gestures."""
        return self.limits[self.row(label) + BACKGROUND] != 0

    def confidence(self, margin: int) -> int:
        """In percent. The table is pairs of a margin and the confidence from there up."""
        steps = self.steps
        percent = 0
        for at in range(0, len(steps), 2):
            if margin >= steps[at]:
                percent = steps[at + 1]
        return percent
