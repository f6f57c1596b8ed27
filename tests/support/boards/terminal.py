"""Real MicroPython at the far end of a cable that is made of two pseudo-terminals, and can be pulled."""

import os
import select
import subprocess
import termios
import threading
import tty
from contextlib import contextmanager

from tests.support.runtimes import MICROPYTHON


def terminal():
    near, far = os.openpty()
    tty.setraw(far)
    return near, far


class Board:
    """Runs `micropython ARGUMENTS` in `folder`, which stands for its flash.

    With `reboots` it starts again after a soft reset, as a microcontroller does and the desktop's port does not.
    """

    def __init__(self, folder, *arguments, reboots=False):
        self.folder, self.arguments, self.reboots = folder, arguments, reboots
        self.received = b""
        self.boots = []  # for each soft reset, whether it was into the raw REPL
        self._near, self._far = terminal()
        self._start()

    def _start(self):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._far)
        environment = {"MICROPYPATH": ":.frozen", "HOME": str(self.folder), "MICROPYINSPECT": "1"}
        self.process = subprocess.Popen([*MICROPYTHON, *self.arguments], cwd=self.folder, env=environment, **streams)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._near)
        os.close(self._far)

    def _reboot(self, host):
        raw = self.received.rfind(b"\r\x01") > self.received.rfind(b"\r\x02")
        self.boots.append(raw)
        self._start()
        os.write(host, b"MPY: soft reboot\r\n")
        os.write(self._near, b"\x01" * raw)

    @contextmanager
    def cable(self, pull=lambda sent, received: False, damage=lambda data: data):
        """Gives the port's name. It is pulled once `pull(bytes sent to the board, bytes received from it)`."""
        host, port = terminal()
        done = threading.Event()

        def carry():
            sent, received = bytearray(), bytearray()
            while termios.tcgetattr(port)[4] != termios.B115200 and not done.wait(0.01):
                pass  # until it is opened
            done.wait(0.05)  # opening ends by discarding what has arrived
            while not pull(sent, received):
                closed = done.is_set()  # before looking, or the host's last bytes could come in between
                ready = select.select([host, self._near], [], [], 0.02)[0]
                if host in ready:
                    data = os.read(host, 4096)
                    sent += data
                    self.received += data
                    os.write(self._near, damage(data))
                if self._near in ready:
                    data = os.read(self._near, 4096)
                    received += data
                    os.write(host, data)
                if not ready and self.reboots and self.process.poll() is not None:
                    self._reboot(host)
                elif closed and host not in ready:
                    break
            while select.select([port], [], [], 0.02)[0] and not done.wait(0.01):
                pass  # what crossed the cable still arrives
            os.close(host)

        wire = threading.Thread(target=carry, daemon=True)
        wire.start()
        try:
            yield os.ttyname(port)
        finally:
            done.set()
            wire.join(5)
            os.close(port)
