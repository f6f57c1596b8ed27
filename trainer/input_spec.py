"""What a model knows about the windows that it takes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InputSpec:
    """Describes windows of shape (cases, channels, time). Whatever is not known is left empty.

    Every classifier takes one as `input_spec` and stores it in its model file.
    """

    channels: tuple[str, ...] = ()
    units: tuple[str, ...] = ()  # by channel; "" where unknown
    unit_scales: tuple[float, ...] = ()  # units in a data value of 1; not 1 only for raw counts of a known scale
    rate_hz: float | None = None
    window: int | None = None  # samples
    hop: int | None = None  # samples from the start of one window to the next
    takes: bool = False  # each training example was one whole gesture, not a cut from a longer recording
    levels: tuple[tuple[float, float], ...] = ()  # by channel: its sensor's gravity and strong motion
