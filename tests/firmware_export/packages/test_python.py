"""The MicroPython and CircuitPython packages, run in real MicroPython with a mock sensor."""

import ast
import shutil
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

import motelet
from firmware_export import mpy
from firmware_export.micropython import micropython_files
from firmware_export.runners.process import run
from motelet.exporting import export
from tests.support.boards import wrist
from tests.support.boards.emulators import HERE
from tests.support.boards.terminal import Board
from tests.support.cli import run_cli
from tests.support.models import every_stage
from tests.support.runtimes import MICROPYTHON, MICROPYTHON_32

# What the runtime and examples use of CircuitPython's full builds, by its py/circuitpy_mpconfig.h and its docs.
CIRCUITPYTHON = {
    "array": {"array"},
    "binascii": {"crc32"},
    "board": {"SCL", "SDA"},
    "busio": {"I2C"},
    "gc": {"collect", "mem_free"},
    "io": {"BytesIO"},
    "struct": {"calcsize", "pack", "pack_into", "unpack", "unpack_from"},
    "sys": {"implementation", "modules"},
    "time": {"sleep"},
}


def with_sensor(folder, example, circuitpython=False, **options):
    """The arguments that run the example."""
    shutil.copy(HERE / "mock_i2c.py", folder)
    wrist.motion().astype("<i2").tofile(folder / "motion.bin")
    script = f"import mock_i2c\nmock_i2c.install({circuitpython}, **{options!r})\n"
    (folder / "run.py").write_text(f"{script}try:\n    import {example}\nexcept SystemExit:\n    pass\n")
    return ["run.py"]


def printed_by(folder, example, command=MICROPYTHON, **options):
    return run([*command, *with_sensor(folder, example, **options)], folder)


@pytest.mark.parametrize("arch", [None, "x64", "bytecode", "armv6m"])
def test_the_classifier_gives_the_desktops_events(tmp_path, arch):
    """Machine code for another core is refused on import, and the bytecode takes over."""
    export(wrist.model(), "micropython", "wrist", tmp_path, arch=arch)
    assert {path.suffix for path in (tmp_path / "edge_runtime").rglob("*.*")} == {".mpy" if arch else ".py"}
    wrist.assert_classified(printed_by(tmp_path, "wrist_classifier"))
    script = "from edge_runtime.program import viper; print(viper('stages') is not None)"
    assert run([*MICROPYTHON, "-c", script], tmp_path) == f"{arch in (None, 'x64')}\n"


@pytest.mark.parametrize("arch", mpy.ARCHITECTURES[1:])
def test_every_kernel_compiles_for_every_architecture(arch):
    viper = {path: data for path, data in micropython_files(every_stage(), "m").items() if "viper_stages" in path}
    (code,) = mpy.compiled(viper, arch).values()
    assert mpy.architecture_for(code[1] | code[2] << 8) == arch  # a board states its header's two bytes


@pytest.mark.parametrize(
    ("stated", "expected"),
    [(0, None), (5 | 4 << 10, None), (6 | 2 << 8 | 4 << 10, None), (6 | 2 << 8, "bytecode"), (0x32F06, "rv32imc")],
)
def test_a_board_that_cannot_load_our_mpy_gets_source(stated, expected):
    assert mpy.architecture_for(stated) == expected


def test_mip_installs_it(tmp_path):
    export(wrist.model(), "micropython", "wrist", tmp_path / "package", arch="x64")
    (flash := tmp_path / "flash").mkdir()
    with Board(flash) as board, board.cable() as port:
        install = ["mip", "install", "--target", "lib", "package/package.json"]
        run([sys.executable, "-m", "mpremote", "connect", port, "resume", *install], tmp_path)
    script = "import sys; sys.path.append('lib'); import wrist_classifier"
    (flash / "start.py").write_text(script)
    wrist.assert_classified(printed_by(flash, "start"))


def test_the_boards_own_mip_installs_it_from_a_server(tmp_path):
    export(wrist.model(), "micropython", "wrist", tmp_path / "package")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        script = f"import mip; mip.install('http://127.0.0.1:{server.server_port}/package', target='lib')"
        assert run([*MICROPYTHON, "-c", script], tmp_path).endswith("Done\n")
        server.shutdown()
    wrist.assert_classified(printed_by(tmp_path / "lib", "wrist_classifier"))


def test_circuitpython_gets_only_what_it_has(tmp_path):
    export(wrist.model(), "circuitpython", "wrist", tmp_path)
    for path, source in micropython_files(every_stage(), "whole", viper=False).items():
        (tmp_path / "all" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "all" / path).write_bytes(source)
    assert not [*tmp_path.rglob("*.mpy"), *tmp_path.rglob("viper*")]
    for path in tmp_path.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        modules = {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
        used = {(node.module, name.name) for node in nodes if isinstance(node, ast.ImportFrom) for name in node.names}
        attributes = {(ast.unparse(node.value), node.attr) for node in nodes if isinstance(node, ast.Attribute)}
        used |= {pair for pair in attributes if pair[0] in modules | {"micropython"}}
        assert modules <= set(CIRCUITPYTHON), path
        assert all(name in CIRCUITPYTHON[module] for module, name in used if not module.startswith("edge_runtime")), (
            path
        )


def test_circuitpythons_examples_in_32_bit_micropython_without_viper(tmp_path):
    export(wrist.model(), "circuitpython", "wrist", tmp_path)
    wrist.assert_classified(printed_by(tmp_path, "wrist_classifier", MICROPYTHON_32, circuitpython=True))
    wrist.assert_logged(printed_by(tmp_path, "wrist_logger", circuitpython=True).encode(), tmp_path)


def test_record_captures_the_logger_and_the_model_takes_that(tmp_path):
    assert run_cli("export", "--logger", "--target", "micropython", "-o", tmp_path).code == 0
    wrist.model().save(tmp_path / "model.msgpack")
    board = Board(tmp_path, *with_sensor(tmp_path, "logger", live=True))
    with board, board.cable(lambda _, received: received.count(b"lost") > 1) as port:
        outcome = run_cli("record", "--port", port, "--label", "rest", "-o", tmp_path / "recordings")
    assert outcome.code == 0, outcome.err
    rows = run_cli("predict", tmp_path / "model.msgpack", tmp_path / "recordings").out
    assert "走 turn" in rows
    assert ",rest" in rows


@pytest.mark.parametrize("fault", ["stall", "loose wire"])
def test_lost_samples_leave_a_gap_and_never_a_wrong_row(tmp_path, fault):
    export(wrist.model(), "micropython", "wrist", tmp_path)
    (tmp_path / "log.csv").write_text(log := printed_by(tmp_path, "wrist_logger", faults={100: fault}))
    assert log.count("samples were lost") == 1
    samples = motelet.read_recordings(tmp_path / "log.csv")[0].samples / (wrist.COUNT * wrist.TO_SI)[wrist.ORDER]
    assert len(samples) > 500
    assert set(map(tuple, samples.round().tolist())) <= set(map(tuple, wrist.motion()[:, wrist.ORDER].tolist()))
    events = printed_by(tmp_path, "wrist_classifier", faults={100: fault})
    assert events.index("samples were lost") < events.index("s on: 走 turn")


def test_the_classifier_refuses_a_model_of_another_rate(tmp_path):
    export(wrist.model(), "micropython", "wrist", tmp_path)
    wrist.model().with_fields(rate_hz=25.0).save(tmp_path / "wrist.msgpack")
    with pytest.raises(motelet.MoteletError, match="another rate"):
        printed_by(tmp_path, "wrist_classifier")
