"""Converts a recording's values to a model's units, and notices when unnamed units are not the model's.

A model stores two levels for each sensor: the size of gravity, if it feels it, and of strong motion. They show what an
unnamed unit must have been, and whether new data can be in it.
"""

import re
from collections.abc import Sequence

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.input_spec import InputSpec
from trainer.recordings.names import sensor_and_axis
from trainer.recordings.recording import Recording, listed
from trainer.recordings.units import conversion, quantity
from trainer.sensors import named_sensors

_BLOCK = 64  # samples
_GRAVITY = {"g": 1.0, "m/s²": 9.80665, "mg": 1000.0}
_LEAST_COUNTS_A_G = 200
# A body that turns also accelerates: about 3 rad/s for each g of motion.
_TURNS_A_G = {"rad/s": (0.35, 20.0), "deg/s": (20.0, 1150.0)}
_OTHER_GRAVITY = 3  # times the model's
_MOST_SUSTAINED_G = 7  # a sprinter's hand sustains about 5
_OTHER_MOTION = (1 / 20, 6)


def _sensors(channels: Sequence[str], width: int) -> list[list[int]]:
    """The channels of each sensor: three axes together, and any other channel alone."""
    triples = [list(axes) for axes in named_sensors(channels)] or ([[0, 1, 2]] if width == 3 else [])
    return triples + [[index] for index in range(width) if not any(index in axes for axes in triples)]


def _kind(name: str, unit: str) -> str:
    found = re.search("gyro|mag|orientation|acc", sensor_and_axis(name)[0])
    return quantity(unit) or (found[0] if found else "")


def sample_blocks(samples: np.ndarray, most: int = 500) -> np.ndarray:
    """Short stretches from all along a recording, as floats (blocks, time, channels)."""
    starts = np.linspace(0, max(0, len(samples) - _BLOCK), min(most, len(samples) // _BLOCK + 1)).astype(int)
    return samples[(starts[:, None] + np.arange(_BLOCK)) % len(samples)].astype(float)


def _measure(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each block's steady part, its motion about that, and whether the steady part is the greater."""
    steady, motion = np.linalg.norm(blocks.mean(axis=1), axis=1), np.sqrt(blocks.var(axis=1).sum(axis=1))
    return steady, motion, (steady > 0.75 * motion) & (motion > 1e-9 * steady)  # a stuck sensor shows nothing


def _gravity_unit(gravity: float) -> str:
    return next((unit for unit, size in _GRAVITY.items() if 0.7 < gravity / size < 1.5), "")


def measure_levels(blocks: Sequence[np.ndarray], spec: InputSpec) -> tuple[tuple[float, float], ...]:
    """Gravity (0 where it is not felt) and strong motion by channel, from each recording's blocks in `spec`'s units."""
    levels = [(0.0, 0.0)] * len(spec.units)
    for axes in _sensors(spec.channels, len(levels)):
        steady, motion, held = zip(*(_measure(each[:, :, axes]) for each in blocks), strict=True)
        felt = np.concatenate(steady)[np.concatenate(held)]
        gravity = 0.0
        kind = _kind(spec.channels[axes[0]] if spec.channels else "", spec.units[axes[0]])
        if len(axes) == 3 and kind in ("acc", "") and 2 * len(felt) > sum(map(len, held)):
            middle = float(np.quantile(felt, 0.5, method="lower"))
            if np.mean(np.abs(felt / middle - 1) < 0.3) >= 0.45 and (
                _gravity_unit(middle) or middle > _LEAST_COUNTS_A_G
            ):
                gravity = middle
        strong = max(float(np.quantile(each, 0.95)) for each in motion)
        for index in axes:
            levels[index] = (float(f"{gravity:.4g}"), float(f"{strong:.4g}"))
    return tuple(levels)


def model_unit(spec: InputSpec, index: int, measured: str | None) -> str:
    """The unit of a model's channel: as named in training, or as its levels show."""
    if spec.units and spec.units[index]:
        return spec.units[index]
    gravity, motion = spec.levels[index] if spec.levels else (0, 0)
    if measured == "gyro":
        motion_g = next((strong / one_g for one_g, strong in spec.levels if one_g and strong), 1.0)
        return next((unit for unit, (low, high) in _TURNS_A_G.items() if low < motion / motion_g <= high), "")
    return _gravity_unit(gravity) if measured == "acc" else ""


def channel_factors(recording: Recording, order: list[int], spec: InputSpec, notes: list[str]) -> np.ndarray:
    """What to multiply the recording's channels `order` by. Raises MoteletError if their units are not the model's."""
    model_scales = np.array(spec.unit_scales or np.ones(len(order)))
    if not recording.unit_scales:
        raw = recording.samples.dtype == np.int16 and not any(
            quantity(unit) not in (None, "counts") for unit in recording.units
        )
        to_units = model_scales.copy() if raw else np.ones(len(order))  # whole numbers are the model's own counts
    elif spec.levels or any(spec.units) or (model_scales != 1).any():
        to_units = np.array(recording.unit_scales)[order]
    else:
        to_units = np.ones(len(order))  # the model was fitted on a bare array, such as this file's X

    known = np.zeros(len(order), bool)
    for index, column in enumerate(order):
        unit = recording.units[column]
        wanted = model_unit(spec, index, quantity(unit))
        if unit and not wanted:
            notes.append(f"the training data named no unit, and is taken to have been in {unit} too")
        if not unit or not wanted:
            continue
        factor = conversion(unit, wanted)
        if factor is None:
            raise MoteletError(
                f"{recording.file}: channel {recording.channels[column]!r} is in {unit}, which cannot be converted to "
                f"the {wanted} of the training data."
            )
        if factor != 1:
            guessed = (
                "" if spec.units and spec.units[index] else ", which the training data's size shows to be its unit"
            )
            notes.append(f"{unit} was converted to {wanted}{guessed}")
        to_units[index] *= factor
        known[index] = True
    if spec.levels and not known.all():
        _check_levels(recording, order, sample_blocks(recording.samples)[:, :, order] * to_units, known, spec)
    return to_units / model_scales


def _check_levels(
    recording: Recording, order: list[int], blocks: np.ndarray, known: np.ndarray, spec: InputSpec
) -> None:
    sensors = _sensors(spec.channels, len(order))
    measured = [_measure(blocks[:, :, axes]) for axes in sensors]
    lively = [
        float(np.quantile(motion, 0.95)) / (spec.levels[axes[0]][1] or np.inf)
        for axes, (_, motion, _) in zip(sensors, measured, strict=True)
    ]
    # Rest and wild shaking move all sensors alike; another unit moves one alone.
    reference = next((ratio for axes, ratio in zip(sensors, lively, strict=True) if spec.levels[axes[0]][0]), None)
    for axes, (steady, motion, held), ratio in zip(sensors, measured, lively, strict=True):
        gravity = spec.levels[axes[0]][0]
        if known[axes].all() or not motion.any():
            continue
        if gravity:
            middle, high = np.quantile(np.linalg.norm(blocks[:, :, axes], axis=2), [0.5, 0.75]) / gravity
            quiet = np.count_nonzero(held & (steady > 4 * motion)) > len(held) / 2
            too_large = middle > (_OTHER_GRAVITY if quiet else _MOST_SUSTAINED_G) and held.mean() > 0.25
            other = too_large or high < 1 / _OTHER_GRAVITY
            ratio = float(middle)
        else:
            turns = _kind(recording.channels[order[axes[0]]], "") == "gyro"
            too_still = (
                turns and reference is not None and 0.3 < reference < 3 and 0 < ratio < _OTHER_MOTION[0] * reference
            )
            other = too_still or ratio > _OTHER_MOTION[1] * max(1, reference or 1)
        if other:
            names = listed(recording.channels[order[index]] or f"channel {index + 1}" for index in axes)
            unit = model_unit(spec, axes[0], "acc" if gravity else _kind(recording.channels[order[axes[0]]], ""))
            advice = "Name this file's unit in its header or with --units, as in --units g,deg/s."
            raise MoteletError(
                f"{recording.file}: the values of {names} are {ratio:.3g} times the size of the training data's"
                f"{f' ({unit})' * bool(unit)}, so they seem to be in another unit. "
                + (advice if unit else "The training data named no unit, so save both in the same one.")
            )
