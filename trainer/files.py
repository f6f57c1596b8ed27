"""Writes files so that a crash or a full disk never leaves one half written."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path

from edge_runtime.errors import MoteletError


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write all under temporary names, and rename them only once every one is safely on disk."""
    written: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            target = path.resolve()  # through a link, not over it
            if target.exists() and not target.is_file():
                raise MoteletError(f"cannot write {path}: it is a folder or a device; give a file's name")
            target.parent.mkdir(parents=True, exist_ok=True)
            written[target] = target.with_name(f".motelet-{secrets.token_hex(6)}.tmp")
            with written[target].open("xb") as stream:
                if target.exists():
                    written[target].chmod(target.stat().st_mode)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
        for path, temporary in written.items():
            temporary.replace(path)
    except OSError as error:
        raise MoteletError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        for temporary in written.values():
            temporary.unlink(missing_ok=True)
