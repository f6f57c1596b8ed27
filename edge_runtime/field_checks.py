"""Checks a model file's fields, other than its stages."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_CLASSES = 2000
MOST_CHANNELS = 256
LONGEST_WINDOW = 65535


def _require(fields: dict, name: str, kinds: "Any", least: float = 0, most: float = 0, each: "Any" = None) -> None:
    """The field has one of the types `kinds`, and a value (for a list, a length) in the range."""
    value = fields.get(name, fields)
    valid = isinstance(value, kinds)
    if valid and each:
        valid = least <= len(value) <= most and all(isinstance(item, each) for item in value)
    elif valid and most and value is not None:
        valid = least <= value <= most
    if not valid:
        raise ValueError("its field %r is missing or impossible" % name)


def check_fields(fields: dict) -> None:
    _require(fields, "method", str)
    _require(fields, "id", int, 0, (1 << 30) - 1)
    _require(fields, "labels", list, 2, MOST_CLASSES, (str, int, float, bool))
    _require(fields, "channels", list, 1, MOST_CHANNELS, str)
    count = len(fields["channels"])
    _require(fields, "units", list, count, count, str)
    for name in ("unit_scales", "scales", "offsets"):
        _require(fields, name, list, count, count, (int, float))
        if not all(value - value == 0 and (value > 0 or name == "offsets") for value in fields[name]):
            raise ValueError("its field %r is impossible" % name)
    given = 2 * count if fields.get("levels") else 0
    _require(fields, "levels", list, given, given, (int, float))
    _require(fields, "rate_hz", (int, float, type(None)), 1e-9, 1e9)
    _require(fields, "window", int, 1, LONGEST_WINDOW)
    _require(fields, "hop", int, 1, 1 << 24)
    _require(fields, "takes", bool)
    _require(fields, "cells", int, 3, 0xFFFF)
    _require(fields, "self_test", list, 12, 12, int)
