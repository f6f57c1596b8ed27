"""A model as files for a MicroPython board: the parts of the runtime that it uses, the model and an example."""

from collections.abc import Iterable

import msgpack

from edge_runtime.envelope import seal
from edge_runtime.listing import Listing
from firmware_export.board_source import modules_needed, plain_source, viper_files
from firmware_export.templating import check_name, environment

_ENTRY_POINTS = ("edge_runtime", "edge_runtime.self_test", "edge_runtime.stream", "edge_runtime.learning")


def runtime_files(stage_names: Iterable[str], viper: bool = True) -> dict[str, bytes]:
    """`edge_runtime/` with only these stages, by relative path."""
    stages = sorted(set(stage_names))
    files = viper_files(stages) if viper else {}
    for module in modules_needed([*_ENTRY_POINTS, *(f"edge_runtime.stages.{name}" for name in stages)]):
        path = module.__name__.replace(".", "/") + ("/__init__.py" if hasattr(module, "__path__") else ".py")
        files[path] = plain_source(module)
    return dict(sorted(files.items()))


def device_model(model: Listing) -> bytes:
    """The model file without what only the desktop needs."""
    return seal({key: value for key, value in model.fields.items() if key != "training"}, msgpack.packb)


def micropython_files(model: Listing, name: str, viper: bool = True) -> dict[str, bytes]:
    check_name(name)
    example = environment.get_template("micropython/example.py.j2").render(name=name, model=model.fields)
    files = runtime_files((stage.name for stage in model.stages), viper)
    return files | {f"{name}.msgpack": device_model(model), f"{name}_example.py": example.encode()}
