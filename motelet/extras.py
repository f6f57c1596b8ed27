"""The optional parts of the installation, by their names in pyproject.toml."""

from importlib.util import find_spec

from edge_runtime.errors import MoteletError

_MODULES = {"board": ("mpremote", "mpy_cross", "serial"), "dask": ("distributed",), "report": ("matplotlib",)}


def require(extra: str, user: str) -> None:
    """`user` is what needs the extra, such as "motelet report"."""
    if not all(map(find_spec, _MODULES[extra])):
        raise MoteletError(f'{user} needs the {extra} extra: pip install ".[{extra}]" in a clone of motelet')
