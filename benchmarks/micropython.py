"""Time a model under MicroPython's unix port, in viper and in bytecode, and find the heap that it needs."""

import argparse
from bisect import bisect_left
from pathlib import Path

from edge_runtime.errors import MoteletError
from firmware_export.micropython import micropython_files
from firmware_export.runners.process import run, scratch_folder
from trainer.model import IntegerModel

TOOLS = Path(__file__).parents[1] / ".tools/conda/bin"  # from scripts/setup
SCRIPT = """
import time
from array import array
from edge_runtime import load

model = load("model.msgpack")
window = array("h", range(model.window * len(model.channels)))
ballast = [bytes(480) for _ in range(BALLAST // 512 + bool(BALLAST))]  # about a kernel each
best = 1 << 29
for _ in range(ROUNDS):
    start = time.ticks_us()
    model.predict(window)
    best = min(best, time.ticks_diff(time.ticks_us(), start))
print(best)
"""


def microseconds(model: IntegerModel, micropython: str, viper: bool) -> int:
    with scratch_folder(
        micropython_files(model, "model", viper) | {"run.py": "ROUNDS, BALLAST = 200, 0" + SCRIPT}
    ) as folder:
        return int(run([micropython, "-X", "heapsize=64M", "run.py"], folder))


def least_heap(folder: Path, micropython: str, ballast: int) -> int:
    """The smallest heap in which the export in `folder` loads, takes `ballast` bytes more, and runs."""
    (folder / "run.py").write_text(f"ROUNDS, BALLAST = 1, {ballast}{SCRIPT}")

    def runs_in(heap: int) -> bool:
        try:
            return bool(run([micropython, "-X", f"heapsize={heap}", "run.py"], folder))
        except MoteletError:
            return False

    heaps = range(8192, 1 << 23, 256)
    return heaps[bisect_left(heaps, True, key=runs_in)]


def heap_needs(model: IntegerModel, micropython: str, mpy_cross: str) -> tuple[int, int, int]:
    """The size of the viper code for a Cortex-M0, and the least heap without it and with it.

    The unix port keeps native code outside its heap and a board inside, so ballast stands in for it once it is loaded.
    """
    with scratch_folder(micropython_files(model, "model")) as folder:
        run([mpy_cross, "-march=armv6m", "-o", "native.bin", "edge_runtime/viper_stages.py"], folder)
        native = (folder / "native.bin").stat().st_size
        return native, least_heap(folder, micropython, 0), least_heap(folder, micropython, native)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--micropython", type=Path, default=TOOLS / "micropython")
    args = parser.parse_args()
    micropython, mpy_cross = str(args.micropython.absolute()), str(TOOLS / "mpy-cross")
    print("model,viper_us,bytecode_us,speed_up,native_code,heap,heap_with_native_code")
    for path in args.models:
        model = IntegerModel.open(path)
        fast, slow = (microseconds(model, micropython, viper) for viper in (True, False))
        print(path.stem, fast, slow, f"{slow / fast:.1f}", *heap_needs(model, micropython, mpy_cross), sep=",")


if __name__ == "__main__":
    main()
