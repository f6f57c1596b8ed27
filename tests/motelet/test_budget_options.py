"""`train --max-flash` and its kin."""

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import motelet
from edge_runtime.errors import MoteletError
from motelet.cli import app
from motelet.cli.budget_options import parse_bytes, parse_instructions, set_budget
from tests.support.models import gestures
from trainer.cost import model_cost


def test_amounts_as_people_type_them():
    assert {parse_bytes(text) for text in ("4096", "4KB", "4 kB", "4k", "4KiB", "4,096", "4096B")} == {4096}
    assert parse_bytes("1.5KB") == 1536
    assert {parse_instructions(text) for text in ("20000", "20k", "20,000", "20_000", "0.02M")} == {20_000}


@pytest.mark.parametrize("text", ["", "0", "-4", "1,5KB", "4 pages", "KB", "9" * 400])
def test_what_is_no_amount_is_refused(text):
    with pytest.raises(typer.BadParameter, match="such as 4096"):
        parse_bytes(text)


def test_a_method_without_a_budget_refuses_one():
    with pytest.raises(MoteletError, match="nsds cannot keep to --max-ram"):
        set_budget(motelet.NSDSClassifier(), "cortex-m0", max_flash=None, max_ram=2048)


def test_train_keeps_to_the_stated_budget(tmp_path):
    X, y, wearers = gestures()
    np.savez(tmp_path / "data.npz", X=X, y=y, subject=wearers)
    limits = ["--max-flash", "2KB", "--max-ram", "0.75KB", "--max-instructions", "5k", "--cpu", "cortex-m4"]
    result = CliRunner().invoke(app, ["train", str(tmp_path / "data.npz"), "-o", str(tmp_path / "m.msgpack"), *limits])
    assert "cortex-m4" in result.stdout
    cost = model_cost(motelet.load(tmp_path / "m.msgpack").model_, "cortex-m4")
    assert np.less_equal((cost.flash, cost.ram, cost.worst_instructions), (2048, 768, 5000)).all()
