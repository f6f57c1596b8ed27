"""Files and child processes for the runners."""

import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from edge_runtime.errors import MoteletError


class MissingTool(MoteletError):
    """A compiler, interpreter or emulator is not installed; the message says how to get it."""


@contextmanager
def scratch_folder(files: Mapping[str, bytes | str]) -> Iterator[Path]:
    with TemporaryDirectory(prefix="motelet-") as name:
        for relative, content in files.items():
            path = Path(name, relative)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        yield Path(name)


def run(command: Sequence[str], folder: Path) -> str:
    """The command's standard output."""
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise MissingTool(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode:
        raise MoteletError(
            f"{Path(command[0]).name} failed ({done.returncode}):\n{(done.stdout + done.stderr)[-2000:]}"
        )
    return done.stdout


def window_bytes(counts: np.ndarray) -> bytes:
    """Windows (..., channels, time), interleaved as a sensor delivers them."""
    return counts.swapaxes(-1, -2).astype("<i2").tobytes()


def results_in(folder: Path, cases: int) -> np.ndarray:
    return np.fromfile(folder / "results.bin", "<i2").reshape(cases, -1)
