"""A model as files for a MicroPython board: the parts of the runtime that it uses, the model and an example."""

import ast
from collections.abc import Iterable
from importlib import import_module

import msgpack

from edge_runtime import ring
from edge_runtime.envelope import seal
from edge_runtime.listing import Listing
from edge_runtime.program import stage_module
from edge_runtime.stages import project
from firmware_export.board_source import plain_source, viper_source
from firmware_export.templating import check_name, environment

_BORROWED = (
    "loading",
    "linking",
    "envelope",
    "unpack",
    "reading",
    "field_checks",
    "stage_checks",
    "stages",
)  # no import statement names these
_ENTRY_POINTS = ["edge_runtime", *(f"edge_runtime.{name}" for name in (*_BORROWED, "self_test"))]
_ENTRY_POINTS += [f"edge_runtime.{name}" for name in ("stream", "ring", "axes", "extras", "learning", "stages.project")]


def _with_imports(modules: Iterable[str]) -> dict[str, bytes]:
    """The files of these modules, and of the runtime's modules that they import."""
    files, pending = {}, list(modules)
    while pending:
        module = import_module(pending.pop())
        path = module.__name__.replace(".", "/") + ("/__init__.py" if hasattr(module, "__path__") else ".py")
        if path not in files:
            files[path] = plain_source(module)
            imports = [node.module for node in ast.parse(files[path]).body if isinstance(node, ast.ImportFrom)]
            pending += [name for name in imports if name and name.startswith("edge_runtime.")]
    return files


def runtime_files(stage_names: Iterable[str], viper: bool = True) -> dict[str, bytes]:
    """`edge_runtime/` with only these stages, by relative path."""
    stages = {name: stage_module(name) for name in sorted(set(stage_names))}
    files = _with_imports(_ENTRY_POINTS + [module.__name__ for module in stages.values()])
    if viper:
        kernels = {name: module.run for name, module in stages.items()}
        files["edge_runtime/viper_stages.py"] = viper_source(kernels, "edge_runtime.stages")
        reading = {"unroll": ring.unroll, "survey": ring.survey}
        files["edge_runtime/viper_ring.py"] = viper_source(reading, "edge_runtime.ring")
        files["edge_runtime/viper_lens.py"] = viper_source({"run": project.run}, "edge_runtime.stages.project")
    return dict(sorted(files.items()))


def device_model(model: Listing) -> bytes:
    """The model file without what only the desktop needs."""
    return seal({key: value for key, value in model.fields.items() if key != "training"}, msgpack.packb)


def micropython_files(model: Listing, name: str, viper: bool = True) -> dict[str, bytes]:
    check_name(name)
    example = environment.get_template("micropython/example.py.j2").render(name=name, model=model.fields)
    files = runtime_files((stage.name for stage in model.stages), viper)
    return files | {f"{name}.msgpack": device_model(model), f"{name}_example.py": example.encode()}
