"""Every runtime that must agree with the desktop. `scripts/setup` installs them; a missing one fails, never skips."""

import sys
from functools import partial
from pathlib import Path

from firmware_export.micropython import micropython_files
from firmware_export.runners import cortex, host, interpreter
from firmware_export.runners.process import run, scratch_folder

TOOLS = Path(__file__).parents[2] / ".tools"
MICROPYTHON = [str(TOOLS / "conda/bin/micropython")]
MICROPYTHON_32 = [
    str(TOOLS / "conda/bin/node"),
    str(Path(__file__).with_name("wasm_micropython.mjs")),
    str(TOOLS / "node_modules/@micropython/micropython-webassembly-pyscript"),
]
MPY_CROSS = str(TOOLS / "conda/bin/mpy-cross")
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]
SANITIZED = [*STRICT, "-O1", "-fsanitize=undefined,address", "-fno-sanitize-recover=all"]

RUNTIMES = {
    "cpython": partial(interpreter.trace, command=[sys.executable, "-S"]),
    "viper": partial(interpreter.trace, command=[*MICROPYTHON, "-X", "heapsize=64M"], viper=True),
    "bytecode": partial(interpreter.trace, command=[*MICROPYTHON, "-X", "heapsize=64M"]),
    "32-bit": partial(interpreter.trace, command=MICROPYTHON_32, viper=True),  # it has no viper, and must fall back
    "host C": partial(host.trace, flags=SANITIZED),
    "cortex-m0": partial(cortex.trace, cpu="cortex-m0"),
    "cortex-m4": partial(cortex.trace, cpu="cortex-m4"),
}


def run_beside_export(model, script, command=MICROPYTHON, viper=True, files=None):
    """What `script` prints in MicroPython, on a "board" that holds the model's export and `files`."""
    with scratch_folder(micropython_files(model, "model", viper) | {"script.py": script} | (files or {})) as folder:
        return run([*command, "script.py"], folder)
