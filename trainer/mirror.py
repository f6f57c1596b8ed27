"""Mirror images of windows, so that a model recorded on one wrist also works on the other."""

from dataclasses import replace

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.input_spec import InputSpec
from trainer.integer.counts import channel_ranges
from trainer.recordings import Windows
from trainer.recordings.names import sensor_and_axis
from trainer.recordings.units import quantity
from trainer.sensors import likely_sensors

AXES = ("x", "y", "z")


def _turns(name: str, unit: str) -> bool | None:
    """Whether this x axis is a gyroscope's, as "wx" is. None if neither its name nor its unit says what it is."""
    measured = quantity(unit) or ""
    if measured not in ("acc", "gyro", "mag"):
        measured = sensor_and_axis(name)[0]
    if measured in ("w", "wx") or "gyr" in measured:
        return True
    return False if any(word in measured for word in ("acc", "mag", "gravity")) else None


def reversed_channels(X: np.ndarray, spec: InputSpec, axis: str) -> list[int]:
    """A mirror across `axis` reverses a vector along that axis, but a rotation about the other two."""
    if axis not in AXES:
        raise MoteletError(f"cannot mirror {axis!r}: name the sensor's axis that lies along the forearm, x, y or z")
    names, units = (texts or ("",) * X.shape[1] for texts in (spec.channels, spec.units))
    sensors = likely_sensors(X, names)
    if not sensors or (len(sensors) > 1 and any(_turns(names[x], units[x]) is None for x, _, _ in sensors)):
        raise MoteletError(
            "cannot mirror these channels without knowing their sensors and axes; "
            "name them with --columns, as in acc_x,acc_y,acc_z,gyro_x,gyro_y,gyro_z"
        )
    ranges = channel_ranges(X, sensors)
    channels = []
    for sensor in sensors:
        x, along = sensor[0], sensor[AXES.index(axis)]
        if ranges[x].zero:
            raise MoteletError(f"cannot mirror {names[x] or f'channel {x}'}: its sensor's readings are not about zero")
        channels += [each for each in sensor if each != along] if _turns(names[x], units[x]) else [along]
    return sorted(channels)


def mirrored(windows: Windows, axis: str = "x") -> Windows:
    """Each window, and then its image as the other wrist would record it. `axis` lies along the forearm.

    An image keeps its window's wearer and place, so a split never parts the two.
    """
    channels = reversed_channels(windows.X, windows.spec, axis)
    both = windows[np.repeat(np.arange(len(windows)), 2)]
    images = both.X[1::2]
    for channel in channels:
        images[:, channel] = -images[:, channel].clip(-32767 if images.dtype == np.int16 else -np.inf)
    names = ", ".join(windows.spec.channels[each] if windows.spec.channels else str(each) for each in channels)
    note = f"added each window's mirror image, with {names} reversed; counts and scores include the images"
    return replace(both, notes=[*windows.notes, note])
