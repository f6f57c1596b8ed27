"""A MicroPython board's raw REPL, through mpremote."""

import ast
import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any

from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

from edge_runtime.errors import MoteletError
from motelet.boards.ports import BAUD, open_port

SILENCE = 5  # seconds without a byte, after which a board that should be talking is taken to be gone
_THINKING = 120  # seconds that its code may run for
_LINK_ERRORS = (TransportError, OSError, struct.error)


class LostBoard(MoteletError):
    """The link failed, rather than the code that was run."""


class Repl:
    def __init__(self, transport: SerialTransport) -> None:
        self._transport = transport

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with redirect_stdout(io.StringIO()):  # mpremote prints what it did not expect
                yield
        except TransportExecError as error:
            cause = error.error_output.strip().splitlines()[-1]
            full = re.search(r"OSError.*(\b28\b|ENOSPC)", cause)
            raise MoteletError("the board's flash is full" if full else f"the board failed with {cause!r}") from error
        except _LINK_ERRORS as error:
            raise LostBoard(f"lost the board on {self._transport.device_name}") from error

    def enter(self, soft_reset: bool) -> None:
        with self._explained():
            self._transport.enter_raw_repl(soft_reset, timeout_overall=2 * SILENCE)

    def run(self, code: str | bytes) -> bytes:
        """What the code prints."""
        with self._explained():
            printed, errors = self._transport.exec_raw(code, timeout=_THINKING)
            if errors:
                raise TransportExecError(printed, errors.decode(errors="replace"))
        return printed

    def value(self, expression: str) -> Any:
        """Marked off from whatever the board's own timers and threads print."""
        printed = self.run(f"print('\\x1e%r\\x1e' % ({expression},))").decode(errors="replace")
        try:
            return ast.literal_eval(printed.split("\x1e")[1])
        except (IndexError, SyntaxError, ValueError) as error:
            raise LostBoard(f"the board on {self._transport.device_name} answered with noise") from error


@contextmanager
def connected(port: str) -> Iterator[Repl]:
    """Stops the board's program and frees its heap. Afterwards the board restarts, and runs its main.py again."""
    try:
        transport = SerialTransport(port, BAUD, timeout=SILENCE)
    except (TransportError, ValueError) as error:
        open_port(port).close()  # which fails with the reason
        raise MoteletError(f"cannot open {port}") from error
    repl, restarts = Repl(transport), False
    try:
        transport.serial.write_timeout = SILENCE
        try:
            repl.enter(soft_reset=False)
        except LostBoard as error:
            raise MoteletError(f"no MicroPython answers on {port}. For other firmware, use motelet export.") from error
        if repl.value("__import__('sys').implementation.name") == "circuitpython":
            raise MoteletError("this board runs CircuitPython: use motelet export --target circuitpython")
        if restarts := repl.value("hasattr(__import__('machine'), 'reset')"):  # a desktop's port would exit instead
            repl.enter(soft_reset=True)
        yield repl
    finally:
        with suppress(*_LINK_ERRORS):
            transport.serial.write(b"\x03")  # ends a command that was half sent
            transport.exit_raw_repl()
            transport.serial.write(b"\x04" * restarts)
        with suppress(*_LINK_ERRORS):
            transport.close()
        transport.serial.close()
