"""What only real MicroPython can show."""

import pytest

from firmware_export.micropython import micropython_files
from firmware_export.runners.process import run, scratch_folder, window_bytes
from tests.support.models import every_stage, hard_windows, small_model, watch_windows
from tests.support.runtimes import MICROPYTHON, MICROPYTHON_32, MPY_CROSS, run_beside_export
from trainer.compact import CompactClassifier

LOAD = """
from array import array
from edge_runtime import MoteletError, load
model = load("model.msgpack")
"""

PREDICT_WITH_THE_HEAP_LOCKED = """
import micropython
size = 2 * model.window * len(model.channels)
data = open("windows.bin", "rb").read()
windows = [array("h", data[at : at + size]) for at in range(0, len(data), size)]
labels = [0] * len(windows)
i = 0
micropython.heap_lock()
try:
    for i in range(len(windows)):
        labels[i] = model.predict(windows[i])
finally:
    micropython.heap_unlock()
print(labels)
"""


@pytest.mark.parametrize(
    ("command", "viper"),
    [(MICROPYTHON, True), (MICROPYTHON, False), (MICROPYTHON_32, False)],
    ids=["viper", "bytecode", "32-bit"],
)
def test_predict_allocates_nothing(command, viper):
    model, counts = every_stage(), hard_windows()
    files = {"windows.bin": window_bytes(counts)}
    printed = run_beside_export(model, LOAD + PREDICT_WITH_THE_HEAP_LOCKED, command, viper, files)
    assert printed == f"{model.decide(counts)[:, 0].tolist()}\n"


@pytest.mark.parametrize(("command", "share"), [(MICROPYTHON, 1.0), (MICROPYTHON_32, 0.0)], ids=["viper", "no viper"])
def test_viper_runs_where_the_port_has_it(command, share):
    script = """
# Only a viper function refuses text for an integer before it looks at the other arguments.
def native(kernel):
    try:
        kernel(None, None, "text", None)
    except TypeError as error:
        return "to int" in str(error)
print(sum(map(native, model.program.kernels)) / len(model.program.kernels))
"""
    assert float(run_beside_export(every_stage(), LOAD + script, command)) == share


@pytest.mark.parametrize("architecture", ["armv6m", "armv7emsp", "xtensawin", "rv32imc"])
def test_the_export_compiles_for_boards(architecture):
    files = micropython_files(every_stage(), "model")
    with scratch_folder(files) as folder:
        for name in (name for name in files if name.endswith(".py")):
            run([MPY_CROSS, f"-march={architecture}", name], folder)
            assert (folder / name).with_suffix(".mpy").stat().st_size


@pytest.mark.parametrize("viper", [True, False])
@pytest.mark.parametrize("window", ['array("h", [0] * 5)', 'array("b", [0] * 48)', 'array("f", [0] * 48)', "bytes(48)"])
def test_a_wrong_window_is_refused(window, viper):
    script = f"try:\n    model.predict({window})\nexcept MoteletError as error:\n    print(error)"
    assert "window" in run_beside_export(small_model(), LOAD + script, viper=viper)


def test_a_model_too_large_for_the_heap_raises_an_error_that_can_be_caught():
    script = "from edge_runtime import load\ntry:\n    load('model.msgpack')\nexcept MemoryError:\n    print('caught')"
    model = small_model().with_fields(cells=60000)
    assert run_beside_export(model, script, [*MICROPYTHON, "-X", "heapsize=64K"]) == "caught\n"


def test_the_example_runs_and_its_self_test_can_fail():
    model = small_model()
    assert run_beside_export(model, "import model_example").startswith("self-test passed\n")
    wrong = model.with_fields(self_test=[*model.fields["self_test"][:-1], -1])
    assert run_beside_export(wrong, "import model_example").startswith("self-test FAILED\n")


def test_a_default_model_loads_piece_by_piece_in_a_small_heap():
    X, y = watch_windows()
    model = CompactClassifier(random_state=0).fit(X, y).model_
    script = "from edge_runtime.self_test import self_test\nprint(self_test(model))"
    for viper in (True, False):  # words here are twice as wide as a board's
        assert run_beside_export(model, LOAD + script, [*MICROPYTHON, "-X", "heapsize=44K"], viper) == "True\n"
