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


def _in_threes(X: np.ndarray) -> list[Sensor]:
    if X.shape[1] % 3:
        return []
    sizes = np.quantile(np.abs(X), 0.9, axis=(0, 2)).reshape(-1, 3)
    return [(3 * i, 3 * i + 1, 3 * i + 2) for i, axes in enumerate(sizes) if axes.max() / _UNLIKE <= axes.min()]


def _feels_gravity(readings: np.ndarray, name: str) -> bool:
    """Whether most of a usual window is one steady vector. So it is for a compass, or for a gyroscope's bias."""
    steady, moving = np.abs(readings.mean(2)).sum(1), readings.std(2).sum(1)
    return not re.search("mag|gyr", name.lower()) and bool(np.median(steady) > np.median(moving))


def likely_sensors(X: np.ndarray, channels: Sequence[str] = ()) -> list[Sensor]:
    """The sensors that names show or, failing that, channels in threes of like size, which only may be sensors.

    Those that feel gravity come first, and otherwise they keep their order.
    """
    some = X[:: max(1, len(X) // 500)].astype(float)
    some /= np.abs(some).max() or 1  # so that no square overflows
    sensors = named_sensors(channels) or _in_threes(some)
    return sorted(sensors, key=lambda axes: not _feels_gravity(some[:, axes], channels[axes[0]] if channels else ""))
