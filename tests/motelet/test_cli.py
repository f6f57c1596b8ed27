import json
import os
import subprocess
import sys

import numpy as np
import pytest

import motelet
from firmware_export.runners import cortex, host
from tests.support.cli import run_cli
from tests.support.models import gestures
from tests.support.runtimes import MICROPYTHON

X, Y, WEARERS = gestures()


def save_windows(path, X=X, y=Y, channels=("ax", "ay", "az")):
    np.savez(path, X=X, y=y, subject=WEARERS, rate_hz=25, channels=channels)
    return path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    data, model = save_windows(folder / "data.npz"), folder / "model.msgpack"
    return model, data, run_cli("train", data, "-o", model)


def test_train_scores_unseen_wearers_and_saves_what_python_loads(trained):
    model, _, outcome = trained
    assert outcome.code == 0
    for text in ("of 5 wearers", "Accuracy 1.000", "move 2", f"{model.stat().st_size:,} bytes", "flash"):
        assert text in outcome.out
    assert "Training on all 60 windows" in outcome.err
    assert motelet.load(model).predict(X).tolist() == Y.tolist()


def test_evaluate_and_info(trained):
    model, data, _ = trained
    scores = json.loads(run_cli("evaluate", model, data, "--json").out)
    assert (scores["accuracy"], scores["macro_f1"], scores["windows"]) == (1, 1, 60)
    info = json.loads(run_cli("info", model, "--json").out)
    assert [info[key] for key in ("rate_hz", "window", "channels")] == [25, 48, ["ax", "ay", "az"]]
    assert info["labels"] == sorted(set(Y))
    assert "48 samples at 25 Hz" in run_cli("info", model).out


def test_profile(trained):
    model, data, _ = trained
    m0, m4 = (json.loads(run_cli("profile", model, data, "--cpu", cpu, "--json").out) for cpu in cortex.CPUS)
    assert 0 < m4["instructions"] < m0["instructions"] <= m0["worst_instructions"]
    assert m0["ram"] == 2 * 3 * 48 + m0["workspace"] + m0["stack"]
    assert f"{m0['flash']:,} bytes" in run_cli("profile", model).out


def test_verify_passes_and_can_fail(trained, monkeypatch):
    arguments = "verify", *trained[:2], "--windows", 4, "--micropython", MICROPYTHON[0]
    outcome = run_cli(*arguments)
    assert (outcome.code, outcome.out.count("identical on 4 windows")) == (0, 6)
    honest = host.trace_sources
    monkeypatch.setattr(
        host, "trace_sources", lambda m: (s := honest(m)) | {"main.c": s["main.c"].replace("= cells[i]", "= 7")}
    )
    outcome = run_cli(*arguments)
    assert outcome.code == 1
    assert "DIFFERS on 4 of 4 windows, first in window 0, at stage 0 (condition)" in outcome.out


def test_export(trained, tmp_path):
    model = trained[0]
    assert run_cli("export", model, "--target", "c", "--name", "wave", "-o", tmp_path).code == 0
    header = (tmp_path / "wave.h").read_text()
    assert all(text in header for text in ("wave_predict", "WAVE_LABEL_MOVE_2", "at 25 Hz", '"ay"', "at worst"))
    before = model.read_bytes()
    assert run_cli("export", model, "--target", "micropython", "-o", model.parent).code == 0
    assert model.read_bytes() == before  # its own name is the export's, and it has more in it
    ran = subprocess.run([*MICROPYTHON, "model_example.py"], cwd=model.parent, capture_output=True, text=True)
    assert ran.stdout.startswith("self-test passed\nmove")


def bad_data(folder, good):
    spoiled = X.copy()
    spoiled[7, 1, 3] = np.nan
    (folder / "empty.csv").touch()
    (folder / "cut.npz").write_bytes(good.read_bytes()[:9000])
    (folder / "junk.csv.gz").write_bytes(b"\x1f\x8b" + bytes(range(200)))
    save_windows(folder / "nan.npz", spoiled)
    save_windows(folder / "one.npz", y=["walk"] * len(X))


@pytest.mark.parametrize("name", ["missing.csv", "empty.csv", "cut.npz", "junk.csv.gz", "nan.npz", "one.npz"])
def test_bad_data_gets_one_message_and_the_old_model_stays(name, trained, tmp_path):
    bad_data(tmp_path, trained[1])
    (tmp_path / "m.msgpack").write_bytes(b"old")
    outcome = run_cli("train", tmp_path / name, "-o", tmp_path / "m.msgpack")
    assert (outcome.code, outcome.out, outcome.err.count("motelet: ")) == (1, "", 1)
    assert ("walk" if name == "one.npz" else name) in outcome.err
    assert (tmp_path / "m.msgpack").read_bytes() == b"old"


@pytest.mark.parametrize("command", ["info", "evaluate", "predict", "profile", "verify", "export"])
@pytest.mark.parametrize(("size", "cause"), [(None, "No such file"), (0, "empty"), (200, "cut short")])
def test_a_bad_model_gets_one_message_and_no_output(command, size, cause, trained, tmp_path):
    if size is not None:
        (tmp_path / "bad.msgpack").write_bytes(trained[0].read_bytes()[:size])
    rest = {"info": [], "export": ["-o", tmp_path / "out"]}.get(command, [trained[1]])
    outcome = run_cli(command, tmp_path / "bad.msgpack", *rest)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert "bad.msgpack" in outcome.err
    assert cause in outcome.err
    assert not (tmp_path / "out").exists()


def test_other_channels_are_refused(trained, tmp_path):
    outcome = run_cli("predict", trained[0], save_windows(tmp_path / "two.npz", X[:, :2], channels=["ax", "ay"]))
    assert (outcome.code, outcome.out) == (1, "")
    assert "az" in outcome.err


def test_train_never_writes_over_data(trained):
    data = trained[1]
    before = data.read_bytes()
    assert "is not a model" in run_cli("train", data, "-o", data).err
    assert data.read_bytes() == before


def test_help_imports_nothing_heavy():
    script = "import sys, motelet.cli; print({'numpy', 'numba', 'sklearn', 'polars', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_output_is_utf8_whatever_the_terminal_is(tmp_path):
    data = save_windows(tmp_path / "data.npz", y=np.char.replace(Y, "move", "ходьба"))
    windows_default = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, "-m", "motelet", "inspect", data], env=windows_default)
    assert "ходьба 2" in printed.decode()
