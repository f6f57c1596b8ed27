"""Input past a stated limit is refused by a process that has too little memory to hold it."""

import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np

UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
from edge_runtime.errors import MoteletError
from trainer.recordings import read_recordings, training_windows

for path in sys.argv[1:]:
    try:
        training_windows(read_recordings(path), hop=1 if "hop" in path else None, window=100_000)
        print("accepted")
    except MoteletError as error:
        print(error)
"""


def hollow(path, size):
    """A file of that size that takes no room on disk."""
    with path.open("wb") as file:
        file.write(b"x,y,z\n1,2,3\n")
        file.truncate(size)
    return path


def boastful_npz():
    header, archive = io.BytesIO(), io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 3, 10**4)})
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("X.npy", header.getvalue())
    return archive.getvalue()


def test_each_limit_is_named(save, tmp_path, monkeypatch):
    rows = gzip.compress(b"1,1,1\n" * 2 * 10**6)
    causes = {
        hollow(tmp_path / "huge.csv", 9 << 30): "limit of 8,589,934,592 bytes",
        hollow(tmp_path / "huge.ts", 2 << 30): "limit of 1,073,741,824 bytes",
        hollow(tmp_path / "huge.json", 1 << 27): "limit of 67,108,864 bytes",
        save("packed.csv.gz", rows * 500): "limit of 500 times its packed size",
        save("line.csv", "1.5," * 3_000_000): "characters in a line",
        save("wide.csv", ("1.5," * 5000 + "\n") * 20): "limit of 1,000 columns",
        save("deep.json", "[" * 10**6): "nested far deeper",
        save("boast.npz", boastful_npz()): "an array cannot be read",
        save("hop.csv", "x,y,z\n" + "1.5,2.5,3.5\n0.5,1.25,4.5\n" * 100_000): "values in windows",
    }
    monkeypatch.setenv("POLARS_MAX_THREADS", "2")  # each thread's stack counts against the cap
    printed = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP, *causes], text=True).splitlines()
    for (path, cause), message in zip(causes.items(), printed, strict=True):
        assert path.name in message
        assert cause in message
