"""The loader refuses every damaged or impossible file, on the desktop and in MicroPython."""

import copy
from array import array
from io import BytesIO

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_runtime import ModelError, load
from edge_runtime.envelope import seal
from edge_runtime.unpack import Reader
from firmware_export.runners.process import window_bytes
from tests.support.models import every_stage, hard_windows, small_model
from tests.support.runtimes import MICROPYTHON, MICROPYTHON_32, run_beside_export

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary(max_size=300),
    lambda inner: st.lists(inner, max_size=20) | st.dictionaries(st.text(), inner, max_size=20),
    max_leaves=5,
)

EVERY_DAMAGE = """
from edge_runtime import ModelError, load

whole = open("model.msgpack", "rb").read()
load(whole)
refused = 0
for at in range(len(whole)):
    for damaged in [whole[:at]] + [whole[:at] + bytes([whole[at] ^ bits]) + whole[at + 1 :] for bits in FLIPS]:
        try:
            load(damaged)
        except ModelError:
            refused += 1
print(refused == len(whole) * (1 + len(FLIPS)))
"""

RUN_FORGERIES = """
from array import array
from edge_runtime import ModelError, load

for i in range(COUNT):
    try:
        model = load("forged%d.bin" % i)
        print(model.predict(array("h", open("window.bin", "rb").read())))
    except ModelError:
        print("refused")
"""


def resealed(model, **changes):
    return seal(model.fields | changes, msgpack.packb)


def forgeries(model, count):
    """Files with a valid checksum and one argument or table of one stage changed."""
    rng = np.random.default_rng(0)
    kinds = {stage.name: i for i, stage in enumerate(model.stages)}
    for n in range(count):
        records = copy.deepcopy(model.fields["stages"])
        record = records[list(kinds.values())[n % len(kinds)]]
        if record[2] and rng.random() < 0.4:
            table = array("h", record[2])
            table[rng.integers(len(table)) * rng.integers(2)] = rng.choice([-32768, -1, 0, 3, 3000, 32767])
            record[2] = table.tobytes()[: len(record[2]) - rng.choice([0, 0, 0, 1, 2])]
        else:
            at = rng.integers(len(record[1]))
            record[1][at] = int(rng.choice([0, 1, record[1][at] + 1, record[1][at] - 1, 31, 4000, 65535, 2**32]))
        yield resealed(model, stages=records)


def verdict(data, window):
    """In CPython any index past an array's end raises, and so fails the test."""
    try:
        model = load(data)
    except ModelError:
        return "refused"
    label = model.predict(array("h", window))
    assert 0 <= label < len(model.labels)
    assert max(map(abs, model.program.work)) <= 2047
    return str(label)


@settings(derandomize=True, database=None, deadline=None)
@given(VALUES)
def test_reader_reads_what_msgpack_writes(value):
    data = msgpack.packb(value)
    assert Reader(BytesIO(data), len(data)).value() == value


@pytest.mark.parametrize("data", [b"\xcc\x05", b"\xcd\x00\x05", b"\xd2\0\0\0\x05", b"\xcf" + bytes(7) + b"\x05"])
def test_reader_takes_every_integer_width(data):
    assert Reader(BytesIO(data), len(data)).value() == 5


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.sampled_from(sorted(small_model().fields)), VALUES)
def test_any_field_with_any_value_loads_or_is_refused(name, value):
    try:
        model = load(resealed(small_model(), **{name: value}))
    except ModelError:
        return
    assert model.predict(array("h", bytes(2 * model.window * len(model.channels)))) in range(len(model.labels))


def test_every_cut_and_every_changed_byte_is_refused(tmp_path, monkeypatch, capsys):
    small_model().save(tmp_path / "model.msgpack")
    monkeypatch.chdir(tmp_path)
    exec(EVERY_DAMAGE, {"FLIPS": range(1, 256)})
    assert capsys.readouterr().out == "True\n"


@pytest.mark.parametrize("command", [MICROPYTHON, MICROPYTHON_32], ids=["64-bit", "32-bit"])
def test_micropython_refuses_them_too(command):
    assert run_beside_export(small_model(), "FLIPS = (1, 16, 128, 255)" + EVERY_DAMAGE, command) == "True\n"


def test_forged_files_are_refused_or_run_safely_and_alike_under_viper():
    model = every_stage()
    window = window_bytes(hard_windows()[-1])
    forged = list(forgeries(model, 240))
    expected = [verdict(data, window) for data in forged]
    files = {f"forged{i}.bin": data for i, data in enumerate(forged)} | {"window.bin": window}
    assert run_beside_export(model, f"COUNT = {len(forged)}" + RUN_FORGERIES, files=files).split() == expected
    assert 100 < expected.count("refused") < 230


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"motelet": 99}, "format version 99.*upgrade"),
        ({"cells": 3}, "impossible sizes"),
        ({"window": 2}, r"stage 0 \(condition\)"),
        ({"labels": ["a", "b"]}, r"\(nearest\)"),
        ({"stages": []}, "no decision"),
        ({"stages": [["teleport", [0, 1], b""]]}, "no stage named 'teleport'"),
        ({"stages": [["__init__", [0, 1], b""]]}, "no stage named '__init__'"),
        ({"scales": [0.0, 1.0, 1.0]}, "'scales'"),
    ],
)
def test_the_message_names_the_cause(changes, cause):
    with pytest.raises(ModelError, match=cause):
        load(resealed(small_model(), **changes))
