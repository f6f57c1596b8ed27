import os
import re
import subprocess
import sys
from pathlib import Path

from firmware_export.runners import cortex
from motelet.demo import RECORDINGS
from tests.support.cli import run_cli


def test_the_demo_runs_from_a_built_wheel_outside_the_checkout(tmp_path):
    install = ["uv", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", *install, "--python", sys.executable, Path(__file__).parents[2]], check=True)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}, "text": True}
    where = subprocess.check_output([sys.executable, "-c", "import trainer; print(trainer.__file__)"], **outside)
    assert where.startswith(str(tmp_path))
    printed = subprocess.check_output([sys.executable, "-m", "motelet", "demo"], **outside)
    assert float(re.search(r"Accuracy (\S+),", printed)[1]) > 0.8
    assert re.search(r"Emulated cortex-m0.*instructions.*flash.*RAM.*equal the desktop's", printed, re.DOTALL)
    assert (tmp_path / "motelet-demo/c/model.h").exists()


def test_without_the_emulator_it_runs_the_python_runtime_and_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setattr(cortex, "find_spec", lambda _: None)
    outcome = run_cli("demo", "-o", tmp_path)
    assert outcome.code == 0
    assert re.search(r"Python runtime.*\[emulator\].*equal the desktop's", outcome.out, re.DOTALL)


def test_the_recordings_are_small_and_credited():
    assert RECORDINGS.stat().st_size <= 1_500_000
    assert "Burns" in RECORDINGS.with_name("CREDIT.txt").read_text()
