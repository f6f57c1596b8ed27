"""Times whole Python processes, as a user waits for them."""

import os
import subprocess
import sys
import time


def measure(*arguments: object) -> tuple[float, float, float]:
    """A Python process's wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak
