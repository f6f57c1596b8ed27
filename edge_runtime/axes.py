"""How a board's readings become a model's counts: which axis is which, and how large a count is."""

from edge_runtime.errors import MoteletError

UNIT_SCALE = 1 << 16
LEAST_SCALE, MOST_SCALE = 64, (1 << 30) - 1
MOST_ZERO = 1 << 28


def axis_map(text: str, fields: dict) -> list:
    """For each of the model's channels, the board's channel and a sign. In "y,-x,z" the model's x is the board's y."""
    mapped = [(channel, 1) for channel in range(len(fields["channels"]))]
    if not text:
        return mapped
    sensors = fields.get("sensors")
    if not sensors:
        raise MoteletError("the model has no three-axis sensor, so it takes no axis map")
    words = text.lower().replace(" ", "").split(",")
    letters = [word[1:] if word[:1] in ("+", "-") else word for word in words]
    whole = all(sorted(letters[at : at + 3]) == ["x", "y", "z"] for at in range(0, len(words), 3))
    if not whole or len(words) not in (3, len(sensors)):
        advice = "name x, y and z once each, as in y,-x,z: once for all sensors, or once for each of the model's %d"
        raise MoteletError("%r is not an axis map; %s" % (text, advice % (len(sensors) // 3)))
    for at, channel in enumerate(sensors):
        word = words[at % len(words)]
        mapped[channel] = sensors[at - at % 3 + "xyz".index(word[-1])], -1 if word[0] == "-" else 1
    return mapped


def zero_count(fields: dict, channel: int) -> int:
    """The model's count for a reading of zero."""
    return round(max(-MOST_ZERO, min(-fields["offsets"][channel] / fields["scales"][channel], MOST_ZERO)))


def conversion(fields: dict, channel: int, step: float) -> tuple:
    """Gain, shift and zero for a board whose count is `step` of the training data's unit; 0 means the model's count."""
    scale = UNIT_SCALE
    if step:
        exact = UNIT_SCALE * step / (fields["unit_scales"][channel] * fields["scales"][channel])
        if not LEAST_SCALE <= exact < MOST_SCALE or abs(zero_count(fields, channel)) == MOST_ZERO:
            raise MoteletError(
                "a scale of %r is too far from the model's in channel %d; check its unit" % (step, channel)
            )
        scale = int(exact + 0.5)
    shift = 16
    while scale >= 1 << 14:
        scale >>= 1
        shift -= 1
    return scale, shift, zero_count(fields, channel) if step else 0
