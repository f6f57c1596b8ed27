"""`motelet train --update`."""

import json

import numpy as np
import pytest

import motelet
from firmware_export.micropython import device_model
from tests.support.cli import run_cli
from tests.support.models import gestures
from trainer.model import IntegerModel

X, Y, WEARERS = gestures(120, classes=4)
OLD = Y != "move 0"


def save(path, rows, y=Y):
    np.savez(path, X=X[rows], y=y[rows], subject=WEARERS[rows], rate_hz=25, channels=("ax", "ay", "az"))
    return path


def train(folder, y=Y, method="incremental-tree"):
    path = folder / "model.msgpack"
    assert run_cli("train", save(folder / "old.npz", OLD, y), "-o", path, "--method", method).code == 0
    return path


def test_a_new_class_is_learned_scored_and_saved_elsewhere(tmp_path):
    model = train(tmp_path)
    before = model.read_bytes()
    outcome = run_cli("train", save(tmp_path / "new.npz", ~OLD), "--update", model, "-o", tmp_path / "next.msgpack")
    assert "new to the model: move 0" in outcome.err
    assert "of 5 wearers" in outcome.out
    assert "updated with 30 more windows" in outcome.out
    assert model.read_bytes() == before
    expected = motelet.load(model).partial_fit(X[~OLD].astype(np.float32), Y[~OLD])
    assert (tmp_path / "next.msgpack").read_bytes() == expected.model_.data
    assert expected.score(X, Y) == 1


def test_a_folder_can_be_given_again_and_only_its_new_windows_count(tmp_path):
    model = train(tmp_path)
    arguments = "train", tmp_path / "old.npz", save(tmp_path / "new.npz", ~OLD), "--update", model, "-o", model
    outcome = run_cli(*arguments, "--json")
    assert "left out 90 windows that the model had already learned" in outcome.err
    assert json.loads(outcome.out)["bytes"] == model.stat().st_size
    assert motelet.load(model).classes_.tolist() == ["move 1", "move 2", "move 3", "move 0"]
    again = run_cli(*arguments)
    assert (again.code, "already learned every window" in again.err) == (1, True)


def test_new_labels_are_spelled_as_the_model_spells_its_own(tmp_path):
    model = train(tmp_path)
    for name, label in (("a.npz", "MOVE 1"), ("b.npz", 7)):
        assert (
            run_cli("train", save(tmp_path / name, ~OLD, np.full(120, label)), "--update", model, "-o", model).code == 0
        )
    assert motelet.load(model).classes_.tolist() == ["move 1", "move 2", "move 3", "7"]


def refusal(folder, model, *options):
    before = model.read_bytes()
    outcome = run_cli("train", save(folder / "new.npz", ~OLD), "--update", model, "-o", model, *options)
    assert (outcome.code, model.read_bytes()) == (1, before)
    return outcome.err


def test_settings_that_the_model_fixes_are_refused(tmp_path):
    model = train(tmp_path)
    for option, value in (("--window", "2s"), ("--method", "nsds"), ("--folds", "wearer"), ("--model-rate", 20)):
        assert f"{option} cannot be used with --update" in refusal(tmp_path, model, option, value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "tree"}, "its method is tree, and only incremental-tree can be updated"),
        ({"y": np.arange(120) % 4}, "new.npz: has the label 'move 0', but the model's labels are numbers"),
    ],
)
def test_a_model_that_cannot_take_the_data_is_left_whole(tmp_path, options, cause):
    assert cause in refusal(tmp_path, train(tmp_path, **options))


def test_an_exported_copy_is_refused(tmp_path):
    model = train(tmp_path)
    model.write_bytes(device_model(IntegerModel.open(model)))
    assert "model.msgpack: this copy was exported" in refusal(tmp_path, model)
