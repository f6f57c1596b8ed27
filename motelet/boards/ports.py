"""Serial ports."""

import errno
import os

import serial
from serial.tools.list_ports import comports

from edge_runtime.errors import MoteletError

BAUD = 115_200
_ADVICE = {
    errno.EACCES: "no permission; on Linux, join the group that owns it (usually dialout)",
    errno.EAGAIN: "another program, such as a serial monitor, has it open",
    errno.EBUSY: "another program, such as a serial monitor, has it open",
}


def open_port(name: str, baud: int = BAUD, timeout: float = 0.05) -> serial.Serial:
    try:
        return serial.Serial(name, baud, timeout=timeout, exclusive=True)
    except (OSError, ValueError) as error:
        code = getattr(error, "errno", None)
        cause = _ADVICE.get(code, os.strerror(code)) if code else str(error)
        ports = ", ".join(port.device for port in comports() if port.vid) or "none"
        raise MoteletError(f"cannot open {name}: {cause}. USB serial ports here: {ports}.") from error
