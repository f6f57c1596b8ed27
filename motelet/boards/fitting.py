"""Fits the examples' sensor to a model: which reading is each channel, and how large a count is in the model's unit.

Whatever the training data left open becomes a doubt, which the export prints and writes at the top of the examples.
"""

import re
from dataclasses import replace

from edge_runtime.errors import MoteletError
from firmware_export.mpu6050 import COUNTS_A_DEGREE_A_SECOND, COUNTS_A_G, SOURCES, Channel, Setup
from firmware_export.templating import c_string
from trainer.input_spec import InputSpec
from trainer.model import IntegerModel
from trainer.recordings.names import sensor_and_axis
from trainer.recordings.scales import model_unit
from trainer.recordings.units import conversion, quantity

USUAL_RATE_HZ = 50.0
_SERIAL_CHARACTERS = 11_520  # a second, at 115200 baud
_CHARACTERS_A_CELL = 8


def _gravity(spec: InputSpec, channel: int) -> float:
    return spec.levels[channel][0] if spec.levels else 0


def _kind(spec: InputSpec, channel: int) -> str | None:
    """ "acc", "gyro", "" if nothing says, or None for another kind of sensor."""
    sensor = quantity(spec.units[channel]) or ""
    named = sensor_and_axis(spec.channels[channel])[0]
    if re.search("linacc|gravity|mag|orientation", named) or sensor not in ("", "counts", "acc", "gyro"):
        return None
    found = re.search("acc|gyro", sensor + named)
    return found[0] if found else "acc" if _gravity(spec, channel) else ""


def _sources(model: IntegerModel, doubts: list[str]) -> dict[int, int]:
    """For each of the model's channels that the sensor measures, its place in SOURCES."""
    spec, axes = model.spec, model.fields.get("sensors", [])
    groups = [dict(zip(axes[at : at + 3], "xyz", strict=True)) for at in range(0, len(axes), 3)]
    lone = {channel: sensor_and_axis(name)[1] for channel, name in enumerate(spec.channels) if channel not in axes}
    groups += [{channel: axis} for channel, axis in lone.items() if axis]
    sources: dict[int, int] = {}
    for group in sorted(groups, key=lambda group: not _kind(spec, min(group))):
        stated = _kind(spec, min(group))
        for kind in ("acc", "gyro") if stated == "" else (stated,) if stated else ():
            wanted = {channel: SOURCES.index(f"{kind}_{axis}") for channel, axis in group.items()}
            if not set(wanted.values()) & set(sources.values()):
                sources |= wanted
                if not stated:
                    taken = "an accelerometer" if kind == "acc" else "a gyroscope"
                    doubts.append(
                        f"Nothing says what {_named(spec, list(group))} measured; read_sample() gives {taken}."
                    )
                break
    return sources


def _named(spec: InputSpec, channels: list[int]) -> str:
    names = (f"{at} {c_string(spec.channels[at][:40])}" if spec.channels[at] else str(at) for at in channels[:9])
    return f"channel{'s' * (len(channels) > 1)} {', '.join(names)}{' and more' * (len(channels) > 9)}"


def _counts_a_g(spec: InputSpec, accelerometer: list[int]) -> int | None:
    """The sensor's range, if the training data was raw counts at one of them."""
    if not accelerometer or quantity(model_unit(spec, accelerometer[0], "acc")) == "acc":
        return None
    return next((counts for counts in COUNTS_A_G if abs(_gravity(spec, accelerometer[0]) / counts - 1) < 0.1), None)


def _step(spec: InputSpec, channel: int, source: int, raw_range: int | None) -> tuple[float, str, str]:
    """One count in the training data's unit, that unit if it can be named, and a doubt."""
    kind, own, size = (
        ("acc", "g", 1 / COUNTS_A_G[-1]) if source < 3 else ("gyro", "deg/s", 1 / COUNTS_A_DEGREE_A_SECOND)
    )
    gravity, stated = _gravity(spec, channel), quantity(spec.units[channel]) == kind
    raw = any(one_g and quantity(model_unit(spec, at, "acc")) != "acc" for at, (one_g, _) in enumerate(spec.levels))
    unit = model_unit(spec, channel, kind) if stated or kind == "acc" or not raw else ""
    if factor := conversion(own, unit):
        doubt = ""
        if kind == "gyro" and not stated:
            doubt = f"The gyroscope's unit was not named. Its size suggests {unit}; if not, change GYRO_STEP."
        elif kind == "acc" and spec.levels and not gravity and len(spec.channels) >= 3:
            doubt = "No steady gravity showed in the training data. If it was filtered out, do so in read_sample()."
        return size * factor, unit, doubt
    if kind == "gyro":
        doubt = "The gyroscope's scale is unknown. Set GYRO_STEP to what 1/16.4 deg/s was in the training data."
        return 1.0, "", doubt
    if raw_range:
        return 1.0, "", ""
    if gravity:
        doubt = (
            f"ACC_STEP comes from the size of gravity in the training data, about {gravity:g}. Refine it if you can."
        )
        return size * gravity, "", doubt
    return size, "", "The accelerometer's unit is unknown. Set ACC_STEP to what 1/2048 g was in the training data."


def _heading(name: str, fallback: str, unit: str) -> str:
    """The model's own name where it is plain, so that new recordings join the old."""
    plain = name if re.fullmatch(r"[A-Za-z][\w -]{0,39}", name, re.ASCII) else fallback
    return f"{plain} ({unit.replace('²', '2')})" if unit else plain


def _with_rate_doubts(setup: Setup, doubts: list[str]) -> Setup:
    if abs(setup.rate_hz / setup.multiple / setup.wanted_hz - 1) > 0.02:
        doubts.append(f"The sensor cannot sample at {setup.wanted_hz:g} Hz, and is set to {setup.rate_hz:g} Hz.")
    if setup.rate_hz * _CHARACTERS_A_CELL * (len(setup.channels) + 1) > _SERIAL_CHARACTERS:
        doubts.append("The logger prints more than 115200 baud can carry; raise that, and give record --baud.")
    return replace(setup, doubts=tuple(dict.fromkeys(doubts)))


def logger_setup(rate_hz: float | None) -> Setup:
    """For recording, before there is a model: all six axes."""
    channels = [Channel(f"{name} (g)", at, 1 / COUNTS_A_G[-1]) for at, name in enumerate(SOURCES[:3])]
    channels += [Channel(f"{SOURCES[at]} (deg/s)", at, 1 / COUNTS_A_DEGREE_A_SECOND) for at in (3, 4, 5)]
    return _with_rate_doubts(Setup(tuple(channels), rate_hz or USUAL_RATE_HZ), [])


def model_setup(model: IntegerModel, rate_hz: float | None = None) -> Setup:
    """`rate_hz` is that of training data which did not state one."""
    spec, doubts = model.spec, list[str]()
    if spec.rate_hz and rate_hz and abs(rate_hz / spec.rate_hz - 1) > 0.01:
        raise MoteletError(f"the model takes {spec.rate_hz:g} Hz, so its examples cannot run at --rate {rate_hz:g}")
    if not spec.rate_hz and not rate_hz:
        doubts.append(f"The training data stated no rate, so {USUAL_RATE_HZ:g} Hz is a guess. Export with --rate.")
    sources = _sources(model, doubts)
    raw_range = _counts_a_g(spec, [channel for channel, source in sources.items() if source < 3])
    channels = []
    for at, name in enumerate(spec.channels):
        if at in sources:
            step, unit, doubt = _step(spec, at, sources[at], raw_range)
            channels.append(Channel(_heading(name, SOURCES[sources[at]], unit), sources[at], step))
            doubts += [doubt] if doubt and at in model.used_channels else []
        else:
            channels.append(Channel(_heading(name, f"channel_{at}", ""), None))
    if missing := [at for at in model.used_channels if at not in sources]:
        doubts.append(
            f"The sensor does not give {_named(spec, missing)}. Answers are wrong until read_sample() fills that in, "
            "and OTHER_STEP says what one count of it is in the training data's unit."
        )
    setup = Setup(tuple(channels), spec.rate_hz or rate_hz or USUAL_RATE_HZ, raw_range or COUNTS_A_G[-1])
    return _with_rate_doubts(setup, doubts)
