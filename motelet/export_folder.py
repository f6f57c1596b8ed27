"""Writes a package into a folder that may also hold the user's files, or an earlier export's.

A list of what was written tells the two apart. So a CMakeLists.txt of the user's is never replaced, and a module left
from an earlier export cannot hide its .mpy.
"""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from edge_runtime.errors import MoteletError
from firmware_export.packages import Package
from trainer.files import write_files

RECORD = ".motelet-export.json"

_Digests = dict[str, str]  # by relative path


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _contents(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise MoteletError(f"cannot read {path}: {error.strerror}") from error


def _on_disk(path: Path) -> str | None:
    return _digest(data) if (data := _contents(path)) else None


def _in_the_way(path: Path) -> MoteletError:
    return MoteletError(
        f"{path} is not as an export left it, so nothing was written. Choose another folder, or --force to replace it."
    )


def write_header(path: Path, header: bytes, force: bool) -> list[Path]:
    """A lone header needs no list: its first line says who made it."""
    if not force and (found := _contents(path)) and b"made by motelet" not in found.partition(b"\n")[0]:
        raise _in_the_way(path)
    write_files({path: header})
    return [path]


def _earlier_exports(folder: Path) -> dict[str, _Digests]:
    """None, if the list is missing or damaged; then nothing is taken to be ours."""
    try:
        return {export: dict(files) for export, files in json.loads((folder / RECORD).read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def write_package(
    package: Package, export: str, folder: Path, source: Path | None, force: bool, say: Callable[[str], object]
) -> list[Path]:
    """`export` names this export among others in the folder. `source` is the model's own file, never replaced."""
    exports = _earlier_exports(folder)
    ours = {pair for files in exports.values() for pair in files.items()}
    files = package.files | package.examples
    # The board's copy lacks the training record, but runs the same, so the original can serve in its place.
    written = {
        path: data
        for path, data in files.items()
        if not (source and os.path.realpath(folder / path) == os.path.realpath(source))
    }
    for path, data in list(written.items()):
        found = _on_disk(folder / path)
        if force or found in (None, _digest(data)) or (path, found) in ours:
            continue
        if path not in package.examples:
            raise _in_the_way(folder / path)
        del written[path]
        say(f"Kept your {folder / path}; --force replaces it with one made for this model.")

    before = exports.get(export, {})
    exports[export] = {path: _digest(data) for path, data in written.items()}
    write_files({folder / path: data for path, data in written.items()} | {folder / RECORD: _listing(exports)})
    for path, digest in before.items():
        stale = folder / path
        needed = path in files or any(path in each for each in exports.values())
        if not needed and stale.resolve().is_relative_to(folder.resolve()) and _on_disk(stale) == digest:
            stale.unlink()
    return [folder / path for path in files]


def _listing(exports: dict[str, _Digests]) -> bytes:
    return json.dumps(exports, indent=1, sort_keys=True).encode() + b"\n"
