"""A model as the package that each ecosystem expects, with a logger and a classifier as examples."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from edge_runtime.listing import Listing
from firmware_export import mpy
from firmware_export.micropython import micropython_files
from firmware_export.mpu6050 import Setup
from firmware_export.templating import environment

VERSION = "1.0.0"

# For each target, the files of each example: their paths, and their templates under examples/.
_PYTHON = {
    "logger": {"{name}_logger.py": "python/logger.py"},
    "classifier": {"{name}_classifier.py": "python/classifier.py"},
}
_C_SUPPORT = {"examples/imu.h": "imu.h", "examples/board.h": "c/board.h", "examples/print.h": "c/print.h"}
_EXAMPLES = {
    "arduino": {
        example: {f"examples/{example}/{example}.ino": f"arduino/{example}.ino", f"examples/{example}/imu.h": "imu.h"}
        for example in ("logger", "classifier")
    },
    "cmake": {
        example: {f"examples/{example}.c": f"c/{example}.c"} | _C_SUPPORT for example in ("logger", "classifier")
    },
    "micropython": _PYTHON,
    "circuitpython": _PYTHON,
}
TARGETS = tuple(_EXAMPLES)


@dataclass(frozen=True)
class Package:
    """Files by relative path. The examples are there to be edited, and the rest is not."""

    files: dict[str, bytes]
    examples: dict[str, bytes] = field(default_factory=dict)


def _rendered(folder: str, templates: Mapping[str, str], **values: Any) -> dict[str, bytes]:
    return {
        path.format(name=values["p"]): environment.get_template(f"{folder}/{template}.j2").render(values).encode()
        for path, template in templates.items()
    }


def _json(document: dict[str, Any]) -> bytes:
    return json.dumps(document, indent=2).encode() + b"\n"


def _examples(model: Listing, name: str, target: str, imu: Setup) -> dict[str, bytes]:
    templates = _EXAMPLES[target]["logger"] | (_EXAMPLES[target]["classifier"] if model.streams() else {})
    sources = [channel.source for channel in imu.channels]
    accelerometer = [sources.index(axis) for axis in range(3)] if {0, 1, 2} <= set(sources) else []
    known = bool(accelerometer) and "gravity" in model.fields and model.fields["sensors"][:3] == accelerometer
    values = {"p": name, "P": name.upper(), "model": model.fields, "accelerometer": accelerometer, "gravity": known}
    return _rendered("examples", templates, target=target, imu=imu, **values)


def _description(model: Listing) -> str:
    """With none of the user's text."""
    return f"Motion classifier {model.fields['id']:08x}, of {len(model.fields['labels'])} classes, made by motelet."


def logger(target: str, imu: Setup) -> Package:
    """The logger alone, for recording the data that a first model is trained on."""
    files = _rendered("examples", _EXAMPLES[target]["logger"], p="", target=target, imu=imu)
    return Package({}, {path.removeprefix("examples/").removeprefix("_"): data for path, data in files.items()})


def arduino(model: Listing, name: str, header: bytes, imu: Setup) -> Package:
    """An Arduino library, which PlatformIO takes too."""
    about = {"name": name, "version": VERSION, "description": _description(model)}
    manifest = about | {"keywords": ["imu", "motion", "gesture", "classifier"], "headers": f"{name}.h"}
    files = _rendered("packages", {"library.properties": "library.properties"}, p=name, **about)
    header += (
        environment.get_template("packages/flash_labels.h.j2").render(p=name, labels=model.fields["labels"]).encode()
    )
    files |= {"library.json": _json(manifest | {"frameworks": "*", "platforms": "*"}), f"src/{name}.h": header}
    return Package(files, _examples(model, name, "arduino", imu))


def cmake(model: Listing, name: str, header: bytes, imu: Setup) -> Package:
    """A CMake project that is also a Zephyr module and an ESP-IDF component."""
    paths = ("CMakeLists.txt", "idf_component.yml", "zephyr/module.yml", "zephyr/CMakeLists.txt")
    about = {"version": VERSION, "description": _description(model), "streams": model.streams()}
    files = _rendered("packages", {path: path for path in paths}, p=name, **about)
    return Package(files | {f"include/{name}.h": header}, _examples(model, name, "cmake", imu))


def micropython(model: Listing, name: str, imu: Setup, architecture: str | None = None) -> Package:
    """A folder to copy or for `mip` to install. With `architecture`, the runtime is .mpy files."""
    files, examples = micropython_files(model, name), _examples(model, name, "micropython", imu)
    if architecture:
        files = mpy.compiled(files, architecture)
    urls = [[path, path] for path in files | examples]  # where each goes, and where it is from this file
    return Package(files | {"package.json": _json({"urls": urls, "version": VERSION})}, examples)


def circuitpython(model: Listing, name: str, imu: Setup) -> Package:
    """Source only: CircuitPython has no viper, and refuses MicroPython's .mpy files."""
    return Package(micropython_files(model, name, viper=False), _examples(model, name, "circuitpython", imu))
