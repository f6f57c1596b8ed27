"""Compiles the runtime to .mpy files, which a board imports faster and in less heap than source."""

import subprocess
from collections.abc import Mapping
from pathlib import PurePosixPath

from edge_runtime.errors import MoteletError

# In the order of their numbers in sys.implementation._mpy. With "bytecode" there is no viper, and any port can load it.
ARCHITECTURES = (
    *("bytecode", "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp"),
    *("xtensa", "xtensawin", "rv32imc"),
)


def _compile(source: bytes, name: str, architecture: str) -> bytes:
    import mpy_cross

    flags = [] if architecture == "bytecode" else [f"-march={architecture}"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with mpy_cross.run(*flags, "-s", name, "-", **pipes) as process:
        code, errors = process.communicate(source)
    if process.returncode:
        raise MoteletError(f"mpy-cross cannot compile {name} for {architecture}: {errors.decode(errors='replace')}")
    return code


def compiled(files: Mapping[str, bytes], architecture: str) -> dict[str, bytes]:
    """The same files, with those of `edge_runtime/` compiled."""
    if architecture not in ARCHITECTURES:
        raise MoteletError(f"there is no architecture {architecture!r}; choose from {', '.join(ARCHITECTURES)}")
    result = {}
    for name, data in files.items():
        path = PurePosixPath(name)
        if path.parts[0] != "edge_runtime":
            result[name] = data
        elif architecture != "bytecode" or not path.name.startswith("viper_"):
            result[str(path.with_suffix(".mpy"))] = _compile(data, name, architecture)
    return result


def architecture_for(mpy: int) -> str | None:
    """What to compile for, given a board's `sys.implementation._mpy`. None if it needs source."""
    version, subversion, number = mpy & 0xFF, mpy >> 8 & 3, mpy >> 10 & 15
    header = _compile(b"@micropython.native\ndef f(): pass\n", "probe.py", "armv6m")
    # Machine code needs the subversion to match too. From source, an older port still compiles viper for itself.
    fits = version == header[1] and number < len(ARCHITECTURES) and (not number or subversion == header[2] & 3)
    return ARCHITECTURES[number] if fits else None
