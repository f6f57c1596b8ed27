import errno
import os
import subprocess
import sys

import pytest

from edge_runtime.errors import MoteletError
from trainer.files import write_files


def test_a_full_disk_changes_no_file_and_leaves_none_behind(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"old")
    room = iter([True, False])

    def sync(_):
        if not next(room):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(MoteletError, match=r"cannot write .*b: No space left"):
        write_files({tmp_path / "a": b"new", tmp_path / "b": b"new"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}


def test_a_kill_in_the_middle_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    script = """
import os, pathlib, sys
from trainer.files import write_files
os.fsync = lambda _: os.kill(os.getpid(), 9)
write_files({pathlib.Path(sys.argv[1]): b"new"})
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "a"]).returncode == -9
    assert (tmp_path / "a").read_bytes() == b"old"


def test_a_link_and_private_permissions_are_kept(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_files({tmp_path / "link": b"new"})
    assert ((tmp_path / "real").read_bytes(), (tmp_path / "real").stat().st_mode & 0o777) == (b"new", 0o600)
