"""Checks that this device gives the answers that the desktop stored in the model."""

from array import array

from edge_runtime.model import Model

CASES = 4


def fill(window: array, case: int) -> None:
    """Write the test's window number `case`: noise that is four times quieter in each case than in the last."""
    state = case + 1
    for i in range(len(window)):
        state = (state * 5413 + 13849) & 0xFFFF
        window[i] = (state - 32768) >> (2 * case)


def self_test(model: Model) -> bool:
    """True if class, distance and margin all match on every test window."""
    window = array("h", bytes(2 * model.window * len(model.channels)))
    program = model.program
    found: list = []
    for case in range(CASES):
        fill(window, case)
        model.predict(window)
        found.extend(program.work[program.decision : program.decision + 3])
    return found == model.fields["self_test"]
