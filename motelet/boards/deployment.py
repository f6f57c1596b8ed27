"""Puts a model and its runtime on a MicroPython board, so that a working pair is there at every moment.

Both are copied to a folder of their own and tested there. One rename then commits to them; see templates/deploy/.
"""

import zlib
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pkgutil import iter_modules

from edge_runtime import stages
from edge_runtime.errors import MoteletError
from edge_runtime.listing import Listing
from firmware_export import mpy
from firmware_export.micropython import device_model, runtime_files
from firmware_export.templating import check_name, environment
from motelet.boards.repl import LostBoard, Repl, connected

_CHUNK = 384  # bytes


@dataclass(frozen=True)
class Deployed:
    file: str
    board: str
    runtime: str  # "source", or the architecture that it was compiled for
    viper: bool
    milliseconds: float  # a decision
    free_heap: int  # bytes, with the model loaded


def script(name: str) -> bytes:
    return environment.get_template(f"deploy/{name}.py.j2").render().encode()


def _stages_of_other_models(board: Repl, file: str) -> set[str]:
    """Models share one runtime, so it keeps what it has while others are on the board."""
    folders = [".", *board.value("[path for path in sys.path if path.endswith('/lib')]")]
    paths = [f"{folder}/{name}" for folder in folders for name in board.value(f"names_in({folder!r})")]
    if not any(path.endswith(".msgpack") and path != f"./{file}" for path in paths):
        return set()
    kept = [name for folder in folders for name in board.value(f"names_in({folder + '/edge_runtime/stages'!r})")]
    return {name.partition(".")[0] for name in kept} & {module.name for module in iter_modules(stages.__path__)}


def _send(board: Repl, path: str, data: bytes) -> None:
    """As Base64, which is under half as long as the escaped bytes that mpremote's own copy sends."""
    board.run(f"out = open({path!r}, 'wb')")
    for at in range(0, len(data), _CHUNK):
        board.run(f"put({b64encode(data[at : at + _CHUNK])!r})")
    board.run("out.close()")


def _copy(board: Repl, files: dict[str, bytes], step: Callable[[str], object]) -> None:
    new = board.value("NEW")
    for folder in sorted({f"{new}/{path}".rpartition("/")[0] for path in files}):
        board.run(f"os.mkdir({folder!r})")
    step(f"Copying {len(files)} files, {sum(map(len, files.values())):,} bytes")
    for path, data in files.items():
        crc = zlib.crc32(data)
        # A model file ends in its own CRC, which gives every whole one the same, so it is always sent.
        if path.endswith(".msgpack") or not board.value(f"reuse({path!r}, {crc})"):
            _send(board, f"{new}/{path}", data)
        if board.value(f"checksum({f'{new}/{path}'!r})") != crc:
            raise MoteletError(f"{path} was damaged on its way to the board")


def _stage_and_test(board: Repl, model: Listing, file: str, source: bool, step: Callable[[str], object]) -> Deployed:
    files = runtime_files({stage.name for stage in model.stages} | _stages_of_other_models(board, file))
    architecture = None if source else mpy.architecture_for(board.value("getattr(sys.implementation, '_mpy', 0)"))
    if architecture:
        files = mpy.compiled(files, architecture)
    _copy(board, files | {file: device_model(model), board.value("SWITCH"): script("switch")}, step)
    step("Running the self-test")
    passed, microseconds, free_heap, viper = board.value(f"trial({file!r})")
    if not passed:
        raise MoteletError("the self-test failed: the board's answers are not the desktop's")
    name = board.value("getattr(sys.implementation, '_machine', sys.platform)")
    return Deployed(file, name, architecture or "source", viper, microseconds / 1000, free_heap)


def deploy(model: Listing, port: str, name: str, source: bool, step: Callable[[str], object]) -> Deployed:
    """Leaves `edge_runtime/` and NAME.msgpack on the board. With `source`, nothing is compiled to .mpy."""
    check_name(name)
    step(f"Connecting to {port}")
    with connected(port) as board:
        board.run(script("steps"))
        board.run("settle()")
        try:
            deployed = _stage_and_test(board, model, f"{name}.msgpack", source, step)
        except MoteletError as error:
            if not isinstance(error, LostBoard):
                with suppress(MoteletError):
                    board.run("settle()")
            raise MoteletError(f"{error}. Whatever model it had is still in place.") from error
        try:
            board.run("switch()")
        except MoteletError as error:
            raise MoteletError(f"{error} in the last step. It has either the old model or the new.") from error
    return deployed
