import gzip
import io
import re
import zipfile

import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from trainer.recordings import read_recordings, sources

VALUES = np.random.default_rng(0).normal(size=(60, 3)).round(3)
HEADER = "time (s),label,ax (m/s²),ay (m/s²),az (m/s²)"
ROWS = [f"{i / 50:.2f},{'café' if i < 40 else 'run'},{x},{y},{z}" for i, (x, y, z) in enumerate(VALUES)]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"


def with_rows(*above, rows=ROWS):
    return "\n".join([*above, *rows]) + "\n"


SPELLINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": with_rows(
        HEADER, rows=['"' + row.replace(",", '","').replace(".", ",") + '"' for row in ROWS]
    ),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": with_rows(
        "time_s label ax_m/s2 ay_m/s2 az_m/s2", rows=[" " + row.replace(",", "   ") for row in ROWS]
    ),
    "spaces round cells": CLEAN.replace(",", " , "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "double spaced": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "a separator ends each row": CLEAN.replace("\n", ",\n"),
    "a semicolon ends each row": CLEAN.replace("\n", ";\n"),
    "lines above": with_rows("sep=,", "Logger 2.1,,,,", "Serial,1234", "", HEADER),
    "header as a comment": with_rows("# made today", "# " + HEADER),
    "units row": with_rows("time,label,ax,ay,az", "s,,m/s^2,[m/s2],(m s-2)"),
    "stray blank lines": with_rows(HEADER, "", *ROWS[:7], ",,,,", "  ", rows=[*ROWS[7:], "", ""]),
    "header repeated": with_rows(HEADER, *ROWS[:30], HEADER, rows=ROWS[30:]),
    "newest first": with_rows(HEADER, rows=ROWS[::-1]),
    "two rows swapped": with_rows(HEADER, *ROWS[:9], ROWS[10], ROWS[9], rows=ROWS[11:]),
    "a row twice": with_rows(HEADER, *ROWS[:10], rows=ROWS[9:]),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "serial monitor stamps": "".join(f"12:00:01.{i:03} -> {line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
}


def assert_clean(recording):
    assert (recording.channels, recording.units) == (("ax", "ay", "az"), ("m/s²",) * 3)
    np.testing.assert_array_equal(recording.samples, VALUES.astype(np.float32))
    assert (recording.rate_hz, len(recording.starts)) == (50, 1)
    assert recording.labels.counts() == {"café": 40, "run": 20}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_result(save, spelling):
    assert_clean(*read_recordings(save("a.csv", SPELLINGS[spelling])))


def test_gzip_and_zip(save):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/a.csv", CLEAN)
        archive.writestr("__MACOSX/inner/._a.csv", b"\0\5\26")
    assert_clean(*read_recordings(save("a.CSV.gz", gzip.compress(CLEAN.encode()))))
    assert_clean(*read_recordings(save("a.zip", packed.getvalue())))


def test_rows_are_whole_and_numbered_across_blocks(save, monkeypatch):
    monkeypatch.setattr(sources, "_BLOCK", 500)
    (recording,) = read_recordings(save("a.csv", with_rows(HEADER, *ROWS[:50], "oops", rows=ROWS[50:])))
    assert_clean(recording)
    assert "line 52" in recording.left_out[0]


@pytest.mark.parametrize(
    "damaged",
    [
        "0.20,café,1.5,,2.5",
        "0.20,café,1.5",
        "0.20,café,1,2,30.22,café,1,2,3",
        '0.20,café,"1,2,3',
        "0.20,café,nan,1,inf",
    ],
)
def test_a_damaged_row_is_skipped_and_counted(save, damaged):
    (recording,) = read_recordings(save("a.csv", with_rows(HEADER, *ROWS[:10], damaged, rows=ROWS[11:])))
    np.testing.assert_array_equal(recording.samples, np.delete(VALUES, 10, axis=0).astype(np.float32))
    assert [item.split(":")[0] for item in recording.left_out] == ["1 row (line 12)"]


def test_faults_all_through_a_file_are_refused(save):
    rows = [row + "x" if index % 3 == 1 else row for index, row in enumerate(ROWS)]
    with pytest.raises(MoteletError, match=r"a\.csv, line 3: no number in column 'az'; 20 of 60"):
        read_recordings(save("a.csv", with_rows(HEADER, rows=rows)))


def test_times_counters_text_and_batteries_are_never_channels(save):
    count = np.arange(60)
    header = ",millis,Packet No,running,Battery (V),mode,note,aX,aY,aZ"
    path = save(
        "a.csv",
        header,
        count,
        count * 20,
        count % 16,
        count * 3 + 7,
        VALUES[:, 0] + 4,
        count // 40,
        ["ok"] * 60,
        VALUES,
    )
    (recording,) = read_recordings(path)
    assert (recording.channels, recording.rate_hz, len(recording.left_out)) == (("aX", "aY", "aZ"), 50, 6)
    assert read_recordings(path, channels="az,battery")[0].channels == ("aZ", "Battery")


def test_whole_numbers_stay_counts(save):
    counts = (VALUES * 4000).astype(int)
    plain = read_recordings(save("a.csv", "x,y,z", counts))[0].samples
    grouped = save("b.csv", "x;y;z\n" + "\n".join(";".join(f"{value:,}" for value in row) for row in counts))
    assert plain.dtype == np.int16
    np.testing.assert_array_equal(plain, counts)
    np.testing.assert_array_equal(read_recordings(grouped)[0].samples, counts)


def test_no_header(save):
    (recording,) = read_recordings(save("a.csv", "", np.arange(60) * 10, VALUES))
    assert (recording.samples.shape, recording.rate_hz) == ((60, 3), 100)


@pytest.mark.parametrize("first", [["A"] * 60, [1600] * 60])
def test_an_unnamed_column_that_may_be_a_label_needs_naming(save, first):
    path = save("a.txt", "", first, VALUES)
    with pytest.raises(MoteletError, match=r"line 1: there is no header, and column 1 .*--columns"):
        read_recordings(path)
    (recording,) = read_recordings(path, columns="label,x (g),-,z (g)", rate=20)
    assert (recording.channels, recording.units, recording.labels.values) == (("x", "z"), ("g", "g"), (first[0],))


def test_serial_plotter_names_and_a_rate_in_the_greeting(save):
    text = "IMU ready\nSample rate = 104.00 Hz\n" + "".join(f"ax:{x},ay:{y},az:{z}\n" for x, y, z in VALUES)
    (recording,) = read_recordings(save("a.txt", text))
    assert (recording.channels, recording.rate_hz) == (("ax", "ay", "az"), 104)
    np.testing.assert_allclose(recording.samples, VALUES, atol=1e-6)


@pytest.mark.parametrize(
    "form",
    ["({}, {}, {})", "X: {} Y: {} Z: {}", "x = {}, y = {}, z = {}", "a/g:\t{}\t{}\t{}", "\x1b[32m{},{},{}\x1b[0m"],
)
def test_rows_as_firmware_prints_them(save, form):
    (recording,) = read_recordings(save("a.txt", "".join(form.format(*row) + "\n" for row in VALUES)))
    np.testing.assert_array_equal(recording.samples, VALUES.astype(np.float32))


def test_an_empty_column_between_tabs_shifts_nothing(save):
    (recording,) = read_recordings(
        save("a.txt", "label\tx\ty\tz\n" + "".join(f"\t{x}\t{y}\t{z}\n" for x, y, z in VALUES))
    )
    np.testing.assert_array_equal(recording.samples, VALUES.astype(np.float32))


def test_sensors_on_a_line_above_their_axes(save):
    (recording,) = read_recordings(save("a.csv", "Accel (g),,,Gyro (dps),,\nx,y,z,x,y,z", VALUES, VALUES))
    assert (recording.channels[2:4], recording.units[2:4]) == (("Accel z", "Gyro x"), ("g", "deg/s"))


def test_a_slower_sensor_in_the_same_file_is_interpolated(save, motion):
    times = np.arange(201) / 100
    slow = [value if index % 4 == 0 else "" for index, value in enumerate(times * 2)]
    (recording,) = read_recordings(save("a.csv", "time,ax,ay,az,mx", times, motion(times), slow))
    np.testing.assert_allclose(recording.samples[:, 3], times * 2, atol=1e-5)


def test_rows_of_two_wearers_in_turn_are_parted(save):
    (recording,) = read_recordings(save("a.csv", "t,user,x,y,z", np.arange(60) // 2 / 25, ["a", "b"] * 30, VALUES))
    assert (recording.starts.tolist(), recording.rate_hz) == ([0, 30], 25)
    np.testing.assert_allclose(recording.samples[30:], VALUES[1::2], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", HEADER, "no rows of numbers"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-20], "cut short or damaged"),
        ("a.zip", "PK no", "cut short or damaged"),
        ("a.xlsx", "PK", "Export the recording as CSV"),
        ("a.csv", CLEAN.replace("ay", "ax"), "'ax' occurs twice"),
        ("a.csv", re.sub(r"(\d)\n", r"\1 g\n", CLEAN), "'az' holds text"),
        ("a.csv", CLEAN.replace("label", "sensor"), "several sensors"),
        ("a.csv", "c," * 2000 + "\n" + ("1.5," * 2000 + "\n") * 3, "limit of 1,000 columns"),
        ("a.csv", "1," * 2**22, "characters in a line"),
        ("a.csv", CLEAN + "\n" * 10**6, "nearly all empty"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_refusals_name_the_file_and_the_cause(save, name, content, cause):
    with pytest.raises(MoteletError, match=f"{name}.*{cause}"):
        read_recordings(save(name, content))


def test_a_missing_file_and_an_empty_folder(tmp_path):
    with pytest.raises(MoteletError, match="no such file"):
        read_recordings(tmp_path / "nothing.csv")
    with pytest.raises(MoteletError, match="holds no recordings"):
        read_recordings(tmp_path)


def test_a_file_that_unpacks_absurdly_is_refused(save):
    with pytest.raises(MoteletError, match="times its packed size"):
        read_recordings(save("a.json.gz", gzip.compress(b" " * 2**27)))
