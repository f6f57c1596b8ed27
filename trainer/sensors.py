"""Finds which channels are the three axes of one sensor."""

import re
from collections.abc import Sequence

import numpy as np

Sensor = tuple[int, int, int]
_UNLIKE = 30  # axes of one sensor never differ this many times in size


def named_sensors(channels: Sequence[str]) -> list[Sensor]:
    """Triples of names that differ only in an x, y or z, such as `acc_x`, `gX` or `RA_xgyro`; in x, y, z order."""
    names = [name.lower() for name in channels]
    sensors: list[Sensor] = []
    taken: set[int] = set()
    for x, name in enumerate(names):
        for letter in re.finditer("x", name):
            others = [name[: letter.start()] + axis + name[letter.end() :] for axis in "yz"]
            if all(other in names for other in others):
                sensor = x, names.index(others[0]), names.index(others[1])
                if taken.isdisjoint(sensor):
                    sensors.append(sensor)
                    taken.update(sensor)
    return sensors


def likely_sensors(X: np.ndarray, channels: Sequence[str] = ()) -> list[Sensor]:
    """The sensors that names show or, failing that, channels in threes of like size, which only may be sensors."""
    if sensors := named_sensors(channels):
        return sensors
    if X.shape[1] % 3:
        return []
    some = np.abs(X[:: max(1, len(X) // 500)].astype(float))
    sizes = np.quantile(some, 0.9, axis=(0, 2)).reshape(-1, 3)
    return [(3 * i, 3 * i + 1, 3 * i + 2) for i, axes in enumerate(sizes) if axes.max() / _UNLIKE <= axes.min()]
