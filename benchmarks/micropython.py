"""Time a model under MicroPython's unix port, in viper and in bytecode, and find the heap that it needs."""

import argparse
import shutil
from bisect import bisect_left
from pathlib import Path

from edge_runtime.errors import MoteletError
from firmware_export.micropython import micropython_files
from firmware_export.runners.process import run, scratch_folder
from trainer.model import IntegerModel

SCRIPT = """
import gc, time
from array import array
from edge_runtime import load
from edge_runtime.self_test import fill

model = load("model.msgpack")
window = array("h", bytes(2 * model.window * len(model.channels)))
fill(window, 2)
best = 1 << 29
for _ in range(ROUNDS):
    start = time.ticks_us()
    model.predict(window)
    best = min(best, time.ticks_diff(time.ticks_us(), start))
gc.collect()
print(best, gc.mem_alloc())
"""


def microseconds(model: IntegerModel, micropython: str, viper: bool) -> int:
    with scratch_folder(micropython_files(model, "model", viper) | {"run.py": "ROUNDS = 200" + SCRIPT}) as folder:
        return int(run([micropython, "-X", "heapsize=64M", "run.py"], folder).split()[0])


def least_heap(model: IntegerModel, micropython: str, mpy_cross: str) -> tuple[int, int]:
    """The bytes of heap in which the export, as source, loads and runs; and the size of its viper code for a Cortex-M0.

    The unix port keeps native code outside its heap, where a board keeps it inside, so a board needs both.
    """
    files = micropython_files(model, "model")
    with scratch_folder(files | {"run.py": "ROUNDS = 1" + SCRIPT}) as folder:
        native = 0
        for name in (name for name in files if name.endswith("viper_stages.py")):
            run([mpy_cross, "-march=armv6m", "-o", "native.bin", name], folder)
            native += (folder / "native.bin").stat().st_size

        def runs_in(heap: int) -> bool:
            try:
                return bool(run([micropython, "-X", f"heapsize={heap}", "run.py"], folder))
            except MoteletError:
                return False

        heaps = range(8192, 1 << 23, 256)
        return heaps[bisect_left(heaps, True, key=runs_in)], native


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--tools", default=".tools/conda/bin", help="the folder that holds micropython and mpy-cross")
    args = parser.parse_args()
    micropython, mpy_cross = (shutil.which(name, path=Path(args.tools).absolute()) for name in ("micropython", "mpy-cross"))
    if not (micropython and mpy_cross):
        parser.error(f"{args.tools} lacks micropython or mpy-cross; run scripts/setup")
    print("model,viper_us,bytecode_us,speed_up,heap,native_code,total")
    for path in args.models:
        model = IntegerModel.open(path)
        fast, slow = (microseconds(model, micropython, viper) for viper in (True, False))
        heap, native = least_heap(model, micropython, mpy_cross)
        print(f"{path.stem},{fast},{slow},{slow / fast:.1f},{heap},{native},{heap + native}")


if __name__ == "__main__":
    main()
