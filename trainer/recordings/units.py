"""Units as headers spell them, and the factors between them."""

import math
import re
import unicodedata

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "days": 86400.0}

# Each unit's sensor, its size, and its other spellings once `_plain` has been through them.
_UNITS: dict[str, tuple[str, float, str]] = {
    "g": ("acc", 1.0, "gs g's gn"),
    "mg": ("acc", 1e-3, "millig"),
    "m/s²": ("acc", 1 / 9.80665, "m/s2 m/s/s ms-2 ms2 mps2 m/sec2 mss"),
    "ft/s²": ("acc", 0.3048 / 9.80665, "ft/s2"),
    "rad/s": ("gyro", 1.0, "rads rad/sec rads-1 rads/s radps radians/s"),
    "deg/s": ("gyro", math.pi / 180, "dps °/s o/s degs deg/sec °/sec degs-1 degrees/s degree/s degps"),
    "mdps": ("gyro", math.pi / 180e3, "mdeg/s m°/s"),
    "µT": ("mag", 1.0, "ut microtesla"),
    "mT": ("mag", 1e3, ""),
    "nT": ("mag", 1e-3, ""),
    "T": ("mag", 1e6, "tesla"),
    "gauss": ("mag", 100.0, ""),
    "mgauss": ("mag", 0.1, ""),
    "rad": ("angle", 1.0, "radians"),
    "deg": ("angle", math.pi / 180, "° degrees"),
    "counts": ("counts", 1.0, "lsb raw"),
    "s": ("time", 1.0, "sec secs second seconds"),
    "ms": ("time", 1e-3, "msec millis millisecond milliseconds"),
    "us": ("time", 1e-6, "usec micros microsecond microseconds"),
    "ns": ("time", 1e-9, "nsec nanos nanosecond nanoseconds"),
    "min": ("time", 60.0, "minutes"),
}


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\s^*·_()\[\]]", "", text).replace("\u03bc", "u").replace("\u2212", "-")


_SPELLINGS = {_plain(word): unit for unit, (_, _, others) in _UNITS.items() for word in (unit, *others.split())}


def known_unit(text: str) -> str | None:
    """The usual spelling of a unit that can be converted."""
    return _SPELLINGS.get(_plain(text))


def unit_named(text: str) -> str:
    """A unit's usual spelling, or its own if it is not one that we convert; "" if the text says that it has none."""
    return known_unit(text) or ("" if _plain(text) in ("", "-", "n/a", "na", "none") else text.strip())


def quantity(unit: str) -> str | None:
    return _UNITS[unit][0] if unit in _UNITS else None


def units_of(measured: str | None) -> dict[str, float]:
    """The units of a quantity, with their sizes in g, rad/s, µT and so on."""
    return {unit: size for unit, (kind, size, _) in _UNITS.items() if kind == measured}


def conversion(source: str, target: str) -> float | None:
    """What to multiply by to go from one unit to another; None if they measure different things."""
    if _plain(source) == _plain(target):
        return 1.0
    sizes = units_of(quantity(source))
    return sizes[source] / sizes[target] if target in sizes else None


def split_unit(heading: str) -> tuple[str, str]:
    """Parts "Acc X (m/s^2)", "accX [g]" or "acc_x_mg" into a name and a unit."""
    heading = " ".join(unicodedata.normalize("NFKC", heading).split())
    bracketed = re.fullmatch(r"(.+?) ?[(\[]([^()\[\]]*)[)\]]", heading)
    if bracketed and not re.fullmatch(r"[xyzXYZ]|\d+", bracketed[2]):
        return bracketed[1].rstrip("_ "), unit_named(bracketed[2])
    for mark in re.finditer(r"(?<=.)(?: in |[_ /])", heading[:200]):
        unit = known_unit(heading[mark.end() :])
        if unit and unit not in ("T", "min"):  # as a bare suffix these mean other things
            return heading[: mark.start()].rstrip(" ,"), unit
    return heading, ""
