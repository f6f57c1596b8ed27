"""`motelet export` in folders that hold other things."""

import json

import pytest

from motelet.export_folder import RECORD
from tests.support.cli import run_cli
from tests.support.models import every_stage, small_model


@pytest.fixture
def export(tmp_path):
    def run(*options, model=None):
        (model or small_model()).save(tmp_path / "trained")
        return run_cli("export", tmp_path / "trained", "-o", tmp_path / "out", *options)

    return run


@pytest.mark.parametrize(("target", "file"), [("cmake", "CMakeLists.txt"), ("c", "model.h")])
def test_a_file_of_the_users_is_never_replaced_unasked(export, tmp_path, target, file):
    (tmp_path / "out").mkdir()
    (mine := tmp_path / "out" / file).write_text("mine")
    assert "--force" in export("--target", target).err
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "mine")
    assert export("--target", target, "--force").code == 0
    assert "made by motelet" in mine.read_text()
    assert export("--target", target, model=small_model(("p", "q", "r"))).code == 0


def test_a_new_model_replaces_the_old_but_not_an_edited_example(export, tmp_path):
    export("--target", "arduino")
    (edited := tmp_path / "out/examples/classifier/imu.h").write_text("my pins")
    for _ in range(2):
        outcome = export("--target", "arduino", model=small_model(("p", "q", "r")))
        assert (outcome.code, edited.read_text()) == (0, "my pins")
        assert f"Kept your {edited}" in outcome.err
    assert "MODEL_LABEL_Q" in (tmp_path / "out/src/model.h").read_text()


def test_old_source_does_not_stay_to_hide_its_mpy(export, tmp_path):
    export("--target", "micropython")
    (mine := tmp_path / "out/edge_runtime/mine.py").touch()
    assert export("--target", "micropython", "--arch", "armv6m").code == 0
    assert list((tmp_path / "out/edge_runtime").rglob("*.py")) == [mine]
    urls = json.loads((tmp_path / "out/package.json").read_text())["urls"]
    assert all((tmp_path / "out" / url).is_file() for _, url in urls)


def test_a_second_model_leaves_the_first(export, tmp_path):
    outcome = export("--target", "circuitpython", "--name", "first", model=every_stage())
    assert "no classifier among the examples" in outcome.err
    export("--target", "circuitpython", "--name", "second")
    assert all((tmp_path / "out" / path).exists() for path in ("first.msgpack", "edge_runtime/stages/tree.py"))


@pytest.mark.parametrize("record", ["", "[]", '{"cmake model": 7}'])
def test_a_damaged_record_is_replaced(export, tmp_path, record):
    export("--target", "cmake")
    (tmp_path / "out" / RECORD).write_text(record)
    assert export("--target", "cmake").code == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--name", "class"], "it is a keyword"),
        (["--name", "stdint"], "C library"),
        (["--name", "wire", "--target", "arduino"], "Arduino's own"),
        (["--name", "test", "--target", "cmake"], "CMake"),
        (["--name", "edge_runtime", "--target", "micropython"], "the runtime"),
        (["--target", "rust"], "no target 'rust'"),
        (["--target", "micropython", "--arch", "z80"], "choose from bytecode"),
        (["--target", "circuitpython", "--arch", "armv6m"], "only for --target micropython"),
        (["--target", "arduino", "--rate", "nan"], "1 to 1000"),
        (["--logger"], "or else --logger"),
    ],
)
def test_refusals_write_nothing(export, tmp_path, options, message):
    outcome = export(*options)
    assert outcome.code == 1
    assert message in outcome.err
    assert not (tmp_path / "out").exists()
