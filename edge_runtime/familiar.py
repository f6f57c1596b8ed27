"""Judges a decision by the tables that calibration left in the model: is it familiar, and how likely to be right."""

from array import array

# A row of `limits`, for each class and then one for whatever is learned on the device.
FARTHEST, LEAST_ROUGH, MOST_ROUGH, MOST_LOUD, EVIDENCE = 0, 1, 2, 3, 4
ROW = 5


class Judge:
    """A model that was never calibrated finds everything familiar, and is always sure."""

    def __init__(self, fields: dict) -> None:
        self.classes = len(fields["labels"])
        self.limits = array("h", fields.get("limits") or [2047, 0, 2047, 2047, 2047] * (self.classes + 1))
        self.steps = array("h", fields.get("confidence") or [0, 100])
        self.centres = array("h", fields.get("centres", b""))
        self.shapes = array("h", fields.get("shapes", b""))

    def room(self, label: int, distance: int, rough: int, loud: int) -> int:
        """How far inside the limit of one of the model's classes a distance lies. Negative if it is unfamiliar.

        So it is if the class never moves this roughly or this far, which is where noise and a saturated sensor fail.
        """
        limits = self.limits
        row = ROW * label
        if limits[row + LEAST_ROUGH] <= rough <= limits[row + MOST_ROUGH] and loud <= limits[row + MOST_LOUD]:
            return limits[row + FARTHEST] - distance
        return -1

    def own_room(self, distance: int) -> int:
        """The same for the distance from what the wearer enrolled."""
        return self.limits[ROW * self.classes + FARTHEST] - distance

    def evidence(self, label: int) -> int:
        """The most summed confidence that an event needs. Among gestures, 0 marks what happens between them."""
        return self.limits[ROW * min(label, self.classes) + EVIDENCE]

    def least_likeness(self, label: int) -> int:
        return self.shapes[label * (len(self.shapes) // self.classes)]

    def confidence(self, margin: int) -> int:
        """In percent. The table is pairs of a margin and the confidence from there up."""
        steps = self.steps
        percent = 0
        for at in range(0, len(steps), 2):
            if margin >= steps[at]:
                percent = steps[at + 1]
        return percent
