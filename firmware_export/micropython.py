"""A model as files for a MicroPython board: the parts of the runtime that it uses, the model and an example."""

import ast
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import msgpack

from edge_runtime.envelope import seal
from edge_runtime.listing import Listing
from firmware_export.templating import check_name, environment
from firmware_export.viper import viper_modules

_ENTRY_POINTS = ["edge_runtime", "edge_runtime.stages", "edge_runtime.self_test"]


def _with_imports(modules: Iterable[str]) -> dict[str, bytes]:
    """The files of these modules, and of the runtime's modules that they import."""
    files, pending = {}, list(modules)
    while pending:
        module = pending.pop()
        spec = find_spec(module)
        assert spec and spec.origin
        path = module.replace(".", "/") + ("/__init__.py" if spec.submodule_search_locations else ".py")
        if path not in files:
            files[path] = Path(spec.origin).read_bytes()
            imports = [node.module for node in ast.parse(files[path]).body if isinstance(node, ast.ImportFrom)]
            pending += [name for name in imports if name and name.startswith("edge_runtime.")]
    return files


def runtime_files(stage_names: Iterable[str], viper: bool = True) -> dict[str, bytes]:
    """`edge_runtime/` with only these stages, by relative path."""
    stages = [f"edge_runtime.stages.{name}" for name in sorted(set(stage_names))]
    files = _with_imports(_ENTRY_POINTS + stages)
    if viper:
        files["edge_runtime/viper/__init__.py"] = b""
        for module, source in viper_modules(stages).items():
            files[module.replace(".", "/") + ".py"] = source.encode()
    return dict(sorted(files.items()))


def device_model(model: Listing) -> bytes:
    """The model file without what only the desktop needs."""
    return seal({key: value for key, value in model.fields.items() if key != "training"}, msgpack.packb)


def micropython_files(model: Listing, name: str, viper: bool = True) -> dict[str, bytes]:
    check_name(name)
    example = environment.get_template("micropython/example.py.j2").render(name=name, model=model.fields)
    files = runtime_files((stage.name for stage in model.stages), viper)
    return files | {f"{name}.msgpack": device_model(model), f"{name}_example.py": example.encode()}
