"""`motelet deploy` against real MicroPython over pseudo-terminals."""

import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import groupby

import numpy as np
import pytest

from firmware_export.runners.process import run
from motelet import extras
from motelet.boards import deployment, repl
from tests.support import boards
from tests.support.boards.terminal import Board, terminal
from tests.support.cli import run_cli
from tests.support.models import build, small_model
from tests.support.runtimes import MICROPYTHON
from trainer.integer import stages

CHECK = """
from edge_runtime.self_test import self_test
from edge_runtime import load
model = load(%r)
assert self_test(model)
print(model.labels[0])
"""


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Each needs a stage that the other's runtime lacks."""
    folder = tmp_path_factory.mktemp("models")
    small_model(("old", "p", "q")).save(folder / "old")
    peak = stages.maximum(stages.condition((3, 16), 0, 2, 0, 30000))
    new = build(stages.nearest(peak, np.array([[-900], [0], [900]]), [0, 1, 2]), (3, 16), ("new", "p", "q"))
    new.save(folder / "new")
    new.with_fields(self_test=[0] * 12).save(folder / "wrong")
    return folder


def deploy(board, model, *options, **cable):
    with board.cable(**cable) as port:
        return run_cli("deploy", model, "--port", port, *options)


def working_model(folder, name="model"):
    """As after a power cycle."""
    return run([*MICROPYTHON, "-c", CHECK % f"{name}.msgpack"], folder).strip()


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def board(models, tmp_path):
    (tmp_path / "main.py").write_text("mine = True\n")
    with Board(tmp_path) as board:
        assert deploy(board, models / "old").code == 0
        yield board


def test_it_replaces_the_model_and_touches_nothing_else(board, models):
    outcome = deploy(board, models / "new")
    assert outcome.code == 0, outcome.err
    assert all(text in outcome.out for text in (".mpy for x64", "self-test  passed", "ms, in viper", "free heap"))
    assert working_model(board.folder) == "new"
    assert listing(board.folder) == ["edge_runtime", "main.py", "model.msgpack"]
    assert (board.folder / "main.py").read_text() == "mine = True\n"
    assert {path.suffix for path in (board.folder / "edge_runtime").rglob("*.*")} == {".mpy"}
    assert not (board.folder / "edge_runtime/stages/mean.mpy").exists()


def test_source_and_json(board, models):
    result = json.loads(deploy(board, models / "new", "--source", "--json").out)
    assert (result["runtime"], result["viper"], result["self_test"]) == ("source", True, "passed")
    assert result["milliseconds"] > 0
    assert 100_000 < result["free_heap"] < 2**21
    assert {path.suffix for path in (board.folder / "edge_runtime").rglob("*.*")} == {".py"}
    assert working_model(board.folder) == "new"


def test_what_the_board_has_already_is_not_sent_again(board, models):
    first = len(board.received)
    assert deploy(board, models / "old").code == 0
    assert len(board.received) - first < first / 3


def test_a_second_model_leaves_the_first_working(board, models):
    assert deploy(board, models / "new", "--name", "second").code == 0
    assert (working_model(board.folder), working_model(board.folder, "second")) == ("old", "new")


def test_a_model_that_fails_its_self_test_is_not_installed(board, models):
    outcome = deploy(board, models / "wrong")
    assert (outcome.code, outcome.out) == (1, "")
    assert "the self-test failed" in outcome.err
    assert working_model(board.folder) == "old"
    assert listing(board.folder) == ["edge_runtime", "main.py", "model.msgpack"]


def test_a_file_damaged_on_the_way_is_noticed(board, models):
    outcome = deploy(board, models / "new", damage=lambda data: data.replace(b"put(b'TQ", b"put(b'TR"))
    assert "was damaged on its way" in outcome.err
    assert working_model(board.folder) == "old"


def test_a_pulled_cable_leaves_a_working_model_and_the_next_deploy_recovers(board, models):
    moments = [b"def settle", b"os.mkdir", b"maximum.mpy', 'wb')", b"model.msgpack', 'wb')", b"trial('"]
    for moment in moments:
        outcome = deploy(board, models / "new", pull=lambda sent, _, moment=moment: moment in sent)
        assert outcome.code == 1
        assert "lost the board" in outcome.err
        assert working_model(board.folder) == "old"
    assert deploy(board, models / "new").code == 0
    assert working_model(board.folder) == "new"
    assert listing(board.folder) == ["edge_runtime", "main.py", "model.msgpack"]


def test_ctrl_c_leaves_the_old_model(board, models):
    started = []

    def interrupt(sent, _):
        if started and b"os.mkdir" in sent:
            started.pop().send_signal(signal.SIGINT)

    with board.cable(interrupt) as port:
        command = [sys.executable, "-m", "motelet", "deploy", models / "new", "--source", "--port", port]
        started.append(process := subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        assert "Traceback" not in process.communicate(timeout=100)[1]
    assert process.returncode != 0
    assert working_model(board.folder) == "old"
    assert deploy(board, models / "new").code == 0


def littlefs_board(folder, *blocks):
    shutil.copy(f"{boards.__path__[0]}/flash.py", folder)
    return Board(folder, "-i", "-c", f"import flash; flash.start{blocks}")


def test_a_power_cut_after_any_write_to_flash_leaves_a_working_model(models, tmp_path):
    with littlefs_board(tmp_path) as board:
        assert deploy(board, models / "old").code == 0
        before = (tmp_path / "flash.log").stat().st_size
        assert deploy(board, models / "new").code == 0
    script = f"""
import flash, os, sys
for _ in flash.after_each_change(open("flash.log", "rb").read(), {before}):
    for name in [name for name in sys.modules if name.startswith("edge_runtime")]:
        del sys.modules[name]
    print("whole" if "edge_runtime" in os.listdir() else "switching", end=" ")
    exec({CHECK % "model.msgpack"!r}, {{}})
"""
    found = run([*MICROPYTHON, "-X", "heapsize=8M", "-c", script], tmp_path).splitlines()
    assert len(found) > 300
    assert [state for state, _ in groupby(found)] == ["whole old", "switching new", "whole new"]


def test_a_deploy_after_a_cut_in_mid_switch_finishes_that_first(board, models):
    """Else clearing up would take away the only runtime that there is."""
    (board.folder / "motelet.new").mkdir()
    for name in ("edge_runtime", "model.msgpack"):
        (board.folder / name).rename(board.folder / "motelet.new" / name)
    (board.folder / "edge_runtime.py").write_bytes(deployment.script("switch"))
    assert deploy(board, models / "wrong").code == 1
    assert listing(board.folder) == ["edge_runtime", "main.py", "model.msgpack"]
    assert working_model(board.folder) == "old"


def test_a_full_board_says_so(models, tmp_path):
    with littlefs_board(tmp_path, 40) as board:
        outcome = deploy(board, models / "old")
    assert "flash is full" in outcome.err


def test_a_heap_too_small_for_the_model(tmp_path):
    signal = stages.condition((3, 128), 0, 1, 0, 30000)
    build(stages.nearest(signal, np.ones((300, 128), int), np.arange(300) % 3)).save(tmp_path / "big")
    with Board(tmp_path, "-X", "heapsize=100K") as board:
        outcome = deploy(board, tmp_path / "big")
    assert "MemoryError" in outcome.err
    assert listing(tmp_path) == ["big"]


def test_a_microcontroller_is_reset_before_and_restarted_after(models, tmp_path):
    (tmp_path / "machine.py").write_text("def reset(): pass\n")
    with Board(tmp_path, reboots=True) as board:
        assert deploy(board, models / "old").code == 0
    assert board.boots[0] is True
    assert board.received.endswith(b"\r\x02\x04")  # into the ordinary REPL, whose soft reset runs main.py
    assert working_model(tmp_path) == "old"


def test_no_board(models, tmp_path, monkeypatch):
    assert "No such file" in run_cli("deploy", models / "old", "--port", tmp_path / "ttyNone").err
    monkeypatch.setattr(repl, "SILENCE", 0.1)
    near, far = terminal()
    outcome = run_cli("deploy", models / "old", "--port", os.ttyname(far))
    os.close(near)
    os.close(far)
    assert (outcome.code, outcome.out) == (1, "")
    assert "no MicroPython answers" in outcome.err


def test_the_missing_extra_is_named(models, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    assert "needs the board extra" in run_cli("deploy", models / "old", "--port", "none").err
    assert "needs the board extra" in run_cli("record", "--port", "none", "--label", "walk").err
