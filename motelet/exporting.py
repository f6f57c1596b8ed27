"""Exports: the trainer's cost estimates and the exporter's files, written safely."""

from collections.abc import Callable
from pathlib import Path

from edge_runtime.errors import MoteletError
from edge_runtime.listing import Listing
from firmware_export import packages
from firmware_export.c_header import c_header
from firmware_export.mpu6050 import Setup
from firmware_export.templating import check_name
from motelet.export_folder import write_header, write_package
from motelet.extras import require
from trainer.cost import CPUS, model_cost
from trainer.model import IntegerModel

TARGETS = ("c", *packages.TARGETS)

Say = Callable[[str], object]


def cost_lines(model: Listing) -> list[str]:
    return [line for cpu in CPUS for line in model_cost(model, cpu).lines()]


def _header(model: Listing, name: str) -> bytes:
    return c_header(model, name, cost_lines(model)).encode()


def _check_target(target: str, choices: tuple[str, ...]) -> None:
    if target not in choices:
        raise MoteletError(f"there is no target {target!r} for this; choose from {', '.join(choices)}")


def package(model: Listing, target: str, name: str, imu: Setup, arch: str | None = None) -> packages.Package:
    if target == "micropython":
        return packages.micropython(model, name, imu, arch)
    if target == "circuitpython":
        return packages.circuitpython(model, name, imu)
    return (packages.arduino if target == "arduino" else packages.cmake)(model, name, _header(model, name), imu)


def export(
    model: IntegerModel,
    target: str,
    name: str,
    folder: Path,
    source: Path | None = None,
    *,
    arch: str | None = None,
    rate_hz: float | None = None,
    force: bool = False,
    say: Say = lambda _: None,
) -> list[Path]:
    """Write the target's files into `folder`. `source` is the model's own file, which is never replaced."""
    _check_target(target, TARGETS)
    check_name(name)
    if arch:
        if target != "micropython":
            raise MoteletError("--arch is only for --target micropython")
        require("board", "--arch")
    if target == "c":
        return write_header(folder / f"{name}.h", _header(model, name), force)
    from motelet.boards.fitting import model_setup  # slow to import, and a header does without it

    imu = model_setup(model, rate_hz)
    paths = write_package(package(model, target, name, imu, arch), f"{target} {name}", folder, source, force, say)
    for doubt in imu.doubts:
        say(f"Check in the examples: {doubt}")
    if not model.streams():
        say("This model cannot run as a stream, so there is no classifier among the examples.")
    return paths


def export_logger(target: str, folder: Path, rate_hz: float | None, force: bool, say: Say) -> list[Path]:
    """Write only a logger, which needs no model."""
    from motelet.boards.fitting import logger_setup

    _check_target(target, packages.TARGETS)
    imu = logger_setup(rate_hz)
    for doubt in imu.doubts:
        say(doubt)
    return write_package(packages.logger(target, imu), f"logger for {target}", folder, None, force, say)
