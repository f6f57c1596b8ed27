# Runs in MicroPython or CPython, beside an export: writes every stage's output, and then the label, for each window.
from array import array

from edge_runtime import load

model = load("model.msgpack")
program = model.program
window = array("h", bytes(2 * model.window * len(model.channels)))
with open("windows.bin", "rb") as windows, open("results.bin", "wb") as results:  # noqa: PTH123
    while windows.readinto(window):
        for stage, at in enumerate(program.starts):
            program.run(window, stage, stage + 1)
            results.write(program.work[program.args[at] : program.args[at] + program.args[at + 1]])
        results.write(array("h", [model.predict(window)]))
