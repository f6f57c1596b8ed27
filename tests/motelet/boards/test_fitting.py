"""The examples' sensor, fitted to models of many kinds of training data."""

import ast
import math

import numpy as np
import pytest

from firmware_export import packages
from firmware_export.mpu6050 import Setup
from firmware_export.runners.process import run, scratch_folder
from motelet import MoteletError
from motelet.boards.fitting import model_setup
from motelet.exporting import package
from tests.support.models import AWKWARD, build
from tests.support.runtimes import STRICT
from trainer.integer import stages
from trainer.integer.graph import join
from trainer.sensors import named_sensors

SIX = "ax ay az gx gy gz"
G, DEGREE = 1 / 2048, 1 / 16.4


def model_of(channels, units=("", ""), gravity=1.0, turning=100.0, **fields):
    """It reads every channel. `units` and the levels are of the first three, and of the rest."""
    names = channels.split() if isinstance(channels, str) else channels
    shape = len(names), 16
    means = join(stages.mean(stages.condition(shape, at, 2, 0, 30000)) for at in range(len(names)))
    model = build(stages.nearest(means, np.eye(3, len(names), dtype=int), [0, 1, 2]), shape, channels=names)
    sensors = [axis for sensor in named_sensors(names) for axis in sensor] or list(range(len(names) // 3 * 3))
    levels = [(gravity, (gravity or 1) / 2) if at < 3 else (0.0, turning) for at in range(len(names))]
    described = {"units": [units[at >= 3] for at in range(len(names))], "levels": [*map(float, sum(levels, ()))]}
    return model.with_fields(**described | ({"sensors": sensors, "gravity": [0, 0, 1]} if sensors else {}) | fields)


@pytest.mark.parametrize(
    ("model", "steps", "doubt"),
    [
        ({"channels": SIX, "units": ("g", "deg/s")}, (G, DEGREE), None),
        ({"channels": SIX, "units": ("mg", "rad/s"), "gravity": 1000}, (1000 * G, math.radians(DEGREE)), None),
        ({"channels": "x y z", "gravity": 9.79}, (9.80665 * G,), None),
        ({"channels": ("", "", ""), "gravity": 1.02}, (G,), None),
        ({"channels": SIX, "turning": 1.5}, (G, math.radians(DEGREE)), "suggests rad/s"),
        ({"channels": SIX, "gravity": 8100, "turning": 2000}, (1, 1), "gyroscope's scale is unknown"),
        ({"channels": "x y z", "gravity": 256}, (256 * G,), "size of gravity"),
        ({"channels": "ax ay az", "gravity": 0}, (G,), "unit is unknown"),
        ({"channels": "ax ay az", "units": ("g", ""), "gravity": 0}, (G,), "No steady gravity"),
        ({"channels": "ax ay az mx my mz"}, (G, 1), 'does not give channels 3 "mx", 4 "my", 5 "mz"'),
        ({"channels": "x y z x2 y2 z2"}, (G, DEGREE), "gives a gyroscope"),
        ({"channels": "x y z", "rate_hz": None}, (G,), "50 Hz is a guess"),
        ({"channels": "x y z", "rate_hz": 3200.0}, (G,), "cannot sample at 3200 Hz"),
    ],
)
def test_steps_and_doubts(model, steps, doubt):
    setup = model_setup(model_of(**model))
    assert tuple(setup.steps.values()) == pytest.approx(steps)
    assert doubt in " ".join(setup.doubts) if doubt else not setup.doubts


def test_raw_counts_set_the_range():
    setup = model_setup(model_of("x y z", gravity=8100))
    assert (0x1C, 0x08) in [register[:2] for register in setup.registers]


@pytest.mark.parametrize(
    ("channels", "sources"),
    [
        ("gyroZ gyroY gyroX accX accY accZ", [5, 4, 3, 0, 1, 2]),
        ("acc_z pulse", [2, None]),
        ("left_acc_x left_acc_y left_acc_z right_acc_x right_acc_y right_acc_z", [0, 1, 2, None, None, None]),
        ("linacc_x linacc_y linacc_z", [None] * 3),
    ],
)
def test_channels_are_found_by_name(channels, sources):
    assert [channel.source for channel in model_setup(model_of(channels, gravity=0)).channels] == sources


def test_a_rate_is_taken_only_where_the_model_has_none():
    assert model_setup(model_of("x y z", rate_hz=None), 25).rate_hz == 25
    with pytest.raises(MoteletError, match="takes 50 Hz"):
        model_setup(model_of("x y z"), 25)


@pytest.mark.parametrize("rate", [1, 2.5, 12.5, 20, 26, 30, 32, 50, 52, 60, 100, 104, 119, 128, 200, 208])
def test_the_registers_give_the_rate(rate):
    setup = Setup((), rate)
    written = {at: value for at, value, _ in setup.registers}
    microseconds = (written[0x19] + 1) * (1000 if written[0x1A] else 125)
    assert 0 <= written[0x19] <= 255
    assert 1e6 / microseconds / setup.multiple == pytest.approx(rate, rel=0.013)
    assert setup.tick in ((microseconds, "us"), (microseconds / 1000, "ms"))


@pytest.mark.parametrize("channels", [AWKWARD, ("acc_x\\", "acc_y\\", "acc_z\\"), ("pulse",)])
def test_any_names_leave_the_examples_whole(channels):
    model = model_of(channels, ('"*/\n', "??/"), labels=list(AWKWARD[:3]), rate_hz=2.0)
    for target in packages.TARGETS:
        made = package(model, target, "classifier", model_setup(model))
        assert len([path for path in made.examples if "logger." in path or "classifier." in path]) == 2
        for path, data in made.examples.items():
            assert data.isascii()
            if path.endswith(".py"):
                ast.parse(data)
        if target == "cmake":
            with scratch_folder(made.files | made.examples) as folder:
                run(
                    ["cc", "-std=c99", *STRICT, "-Iinclude", "-c", "examples/logger.c", "examples/classifier.c"], folder
                )
