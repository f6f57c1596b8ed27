"""Model files that releases wrote open whole, and give the answers that they gave then."""

from array import array
from pathlib import Path

import msgpack
import numpy as np
import pytest

import edge_runtime
import motelet
from edge_runtime.envelope import VERSION
from edge_runtime.self_test import self_test
from edge_runtime.stream import Stream
from firmware_export.c_header import c_header
from firmware_export.runners.process import window_bytes
from trainer.methods import METHODS

RELEASED = Path(__file__).with_name("released")
FILES = sorted(RELEASED.glob("*/*.msgpack"))
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")


def test_this_version_has_a_file_of_each_method():
    assert {path.stem for path in RELEASED.glob(f"version_{VERSION}/*.msgpack")} == set(METHODS)


@each_file
def test_the_desktop_and_the_runtime_give_the_stored_answers(path):
    answers, fitted, device = np.load(path.with_name("answers.npz")), motelet.load(path), edge_runtime.load(path)
    counts, decisions = fitted.model_.counts(answers["X"]), answers[f"{path.stem} decisions"]
    assert fitted.predict(answers["X"]).tolist() == answers[f"{path.stem} labels"].tolist()
    assert fitted.model_.decide(counts).tolist() == decisions.tolist()
    assert [device.predict(array("h", window_bytes(window))) for window in counts[-8:]] == decisions[-8:, 0].tolist()
    assert self_test(device)
    assert Stream(device).poll() == 0
    assert "model_predict" in c_header(fitted.model_, "model", [])


@each_file
def test_saving_it_again_loses_nothing(path, tmp_path):
    motelet.load(path).save(tmp_path / "again.msgpack")
    assert msgpack.unpackb((tmp_path / "again.msgpack").read_bytes()) == msgpack.unpackb(path.read_bytes())


@pytest.mark.parametrize("path", [path for path in FILES if path.stem == "incremental-tree"])
def test_an_incremental_tree_goes_on_learning(path):
    answers = np.load(path.with_name("answers.npz"))
    X, y = answers["X"][:24], answers["y"][:24]
    fitted = motelet.load(path).partial_fit(np.vstack([X, -X[:8]]), [*y, *["new"] * 8])
    assert fitted.classes_[-1] == "new"
    assert fitted.score(X, y) > 0.9
