"""Time a model's stream under MicroPython's unix port, and find the heap that it needs with and without a learner."""

import argparse
from bisect import bisect_left
from pathlib import Path

from benchmarks.micropython import TOOLS
from edge_runtime.errors import MoteletError
from firmware_export.micropython import micropython_files
from firmware_export.runners.process import run, scratch_folder
from trainer.model import IntegerModel

SCRIPT = """
import gc, time
from array import array
from edge_runtime import load

model = load("model.msgpack")
from edge_runtime.stream import Stream
stream = Stream(model, never_skip=True)
if LEARNS:
    from edge_runtime.learning import Learner
    learner = Learner(model)
    stream.use(learner)
    learner.enrol(0)
ballast = [bytes(480) for _ in range(NATIVE // 512 + 1)]
sample = array("h", bytes(2 * len(model.channels)))
pushing = polling = polls = 0
for i in range(4 * model.window):
    start = time.ticks_us()
    stream.push(sample)
    pushed = time.ticks_us()
    pushing += time.ticks_diff(pushed, start)
    if stream.poll():
        polling += time.ticks_diff(time.ticks_us(), pushed)
        polls += 1
print(pushing / (4 * model.window), polling // polls)
"""


def native_size(folder: Path, names: list[str]) -> int:
    """Of viper modules for a Cortex-M0. A board keeps such code in its heap, but the unix port does not."""
    for name in names:
        run([str(TOOLS / "mpy-cross"), "-march=armv6m", "-o", f"{name}.bin", f"edge_runtime/viper_{name}.py"], folder)
    return sum((folder / f"{name}.bin").stat().st_size for name in names)


def measure(model: IntegerModel, micropython: str, learns: bool, precompiled: bool) -> list[object]:
    with scratch_folder(micropython_files(model, "model")) as folder:
        optional = [name for name in ("centres", "shapes") if name in model.fields]
        native = native_size(folder, ["stages", "ring", *optional, *["lens"] * learns])
        for path in folder.glob("edge_runtime/**/*.py") if precompiled else ():
            if not path.name.startswith("viper_"):
                run([str(TOOLS / "mpy-cross"), str(path.relative_to(folder))], folder)
                path.unlink()
        (folder / "run.py").write_text(f"LEARNS, NATIVE = {learns}, {native}{SCRIPT}")

        def timed(heap: int) -> list[str]:
            try:
                return run([micropython, "-X", f"heapsize={heap}", "run.py"], folder).split()
            except MoteletError:
                return []

        heaps = range(8192, 1 << 21, 512)
        push_us, poll_us = timed(heaps[-1])
        return [f"{float(push_us):.1f}", poll_us, heaps[bisect_left(heaps, True, key=lambda heap: bool(timed(heap)))]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--micropython", type=Path, default=TOOLS / "micropython")
    args = parser.parse_args()
    model = IntegerModel.open(args.model)
    print("learner,files,push_us,decision_us,heap_with_native_code")
    for learns in (False, True)[: 1 + ("learning" in model.fields)]:
        for precompiled in (False, True):
            figures = measure(model, str(args.micropython.absolute()), learns, precompiled)
            print(learns, ".mpy" if precompiled else ".py", *figures, sep=",")


if __name__ == "__main__":
    main()
