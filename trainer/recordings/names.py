"""What the name of a column or a file says about the signal in it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from trainer.recordings.units import quantity

SENSORS = {
    "acc": r"acc(?:elerometer|eleration|el)?",
    "linacc": r"(?:linear|lin|user)[ _-]?acc(?:elerometer|eleration|el)?",
    "totalacc": r"total[ _-]?acc(?:eleration|el)?",
    "gyro": r"gyr(?:oscope|o)?|rotation[ _-]?rate|angular[ _-]?velocity",
    "mag": r"mag(?:netometer|netic[ _-]?field|n)?",
    "gravity": r"gravity",
    "orientation": r"orientation|quaternion|euler[ _-]?angles",
}
_ANY_SENSOR = "|".join(f"(?P<{sensor}>{spellings})" for sensor, spellings in SENSORS.items())
SENSOR_IN_NAME = re.compile(rf"(?<![a-z])(?:{_ANY_SENSOR})(?![a-z])", re.IGNORECASE)
_INITIALS = {"a": "acc", "g": "gyro", "m": "mag"}
_AXES = ("x", "y", "z")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words and numbers of "accX_1", "Acc x 1" and the like, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def without_sensor(path: str) -> str:
    """What the paths of one recording's sensors have in common."""
    return re.sub(r"\d[\d.]{0,9} ?hz", "", SENSOR_IN_NAME.sub("", path).casefold())


def plain_name(name: str) -> str:
    return "".join(words(name))


@lru_cache(maxsize=4096)
def sensor_and_axis(name: str, unit: str = "") -> tuple[str, str]:
    """("acc", "x") for "aX", "Accelerometer X" or "x-axis" in g. A name with no axis is all sensor."""
    parts = [word for word in words(name) if word != "axis"]
    axis = next((word for word in reversed(parts) if word in _AXES), "")
    if axis:
        parts.remove(axis)
    sensor = "".join(parts)
    if (
        not axis
        and sensor.endswith(_AXES)
        and (sensor[:-1] in _INITIALS or re.search(f"({_ANY_SENSOR})$", sensor[:-1]))
    ):
        sensor, axis = sensor[:-1], sensor[-1]
    sensor = re.sub(_ANY_SENSOR, lambda found: str(found.lastgroup), sensor)
    if axis:
        sensor = _INITIALS.get(sensor, sensor) or quantity(unit) or ""
    return sensor, axis


def find_channel(name: str, unit: str, names: Sequence[str], units: Sequence[str]) -> int | None:
    """The one channel that has this name, spelled exactly, in another case, or with the same meaning."""
    for key in (lambda text, _: text, lambda text, _: plain_name(text), sensor_and_axis):
        wanted = key(name, unit)
        found = [index for index, channel in enumerate(zip(names, units, strict=True)) if key(*channel) == wanted]
        if len(found) == 1:
            return found[0]
    # A bare "x" is the x axis of whichever sensor the other side has, if it has only one.
    sensor, axis = sensor_and_axis(name)
    same_axis = [index for index, other in enumerate(names) if axis and sensor_and_axis(other)[1] == axis]
    return same_axis[0] if len(same_axis) == 1 and not (sensor and sensor_and_axis(names[same_axis[0]])[0]) else None


def pick_channels(wanted: str, names: Sequence[str], units: Sequence[str]) -> list[int]:
    """The channel of this name, or else all the axes of the sensor of this name."""
    one = find_channel(wanted, "", names, units)
    sensors = [(sensor_and_axis(name, unit)[0], "") for name, unit in zip(names, units, strict=True)]
    return (
        [index for index, sensor in enumerate(sensors) if sensor == sensor_and_axis(wanted)] if one is None else [one]
    )
