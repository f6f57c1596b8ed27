"""`motelet record` against real MicroPython over pseudo-terminals, and the rows that it makes of what boards print."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import motelet
from motelet.boards import recorder
from motelet.boards.capture import Capture
from motelet.boards.recording_file import RecordingFile, even_times
from tests.support.boards.terminal import Board
from tests.support.cli import run_cli

LOGGER = """
import math, time
for n in range(10**6):
    if n %% 20 == 0:
        print("time (ms),acc_x (g),acc_y (g),acc_z (g)")
    print("%%d,%%.3f,%%.3f,%%.3f" %% (20 * n, math.sin(n * %s), n %% 7 / 100, 1 + math.cos(n) / 10))
    time.sleep_ms(1)
"""
BOOT = (
    b"\xff\x00\xfe ets Jun  8 2016 00:22:57\r\nrst:0x1 (POWERON_RESET),boot:0x13\r\nconfigsip: 0, SPIWP:0xee\r\n"
    b"load:0x3fff0030,len:1184\r\n\x1b[0;32mI (31) boot: ESP-IDF v5.2\x1b[0m\r\nReady to go\r\n"
)
VALUES = np.round(np.random.default_rng(0).normal(0, 1, (60, 3)), 2)


def logging_board(folder, speed=0.3):
    return Board(folder, "-c", LOGGER % speed)


def after_lines(count):
    return lambda _, received: received.count(b"\n") > count


def assert_whole(recording, least):
    """Each row is as the logger made it, and none is missing."""
    n = np.rint(recording.times / 0.02).astype(int)
    assert len(n) >= least
    assert set(np.diff(n)) == {1}
    assert recording.samples[:, 1] == pytest.approx(n % 7 / 100)
    assert recording.samples[:, 2] == pytest.approx(1 + np.cos(n) / 10, abs=6e-4)


def test_train_reads_the_recordings_with_no_options(tmp_path):
    folder = tmp_path / "recordings"
    for wearer in ("ann", "bob"):
        for label, speed in (("slow wave", 0.1), ("shake", 0.9)):
            with logging_board(tmp_path, speed) as board, board.cable(after_lines(1200)) as port:
                outcome = run_cli("record", "--port", port, "--label", label, "--wearer", wearer, "-o", folder)
            assert outcome.code == 0, outcome.err
    assert outcome.out == f"{folder / '004_shake_bob.csv'}\n"
    trained = run_cli("train", folder, "-o", tmp_path / "model.msgpack")
    assert "1 of 2 wearers" in trained.out
    model = motelet.load(tmp_path / "model.msgpack")
    assert list(model.classes_) == ["shake", "slow wave"]
    assert "Accuracy 1.000" in trained.out


def test_a_pulled_cable_keeps_what_arrived_and_nothing_is_overwritten(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/001_walk.csv").write_text("mine")
    with logging_board(tmp_path) as board, board.cable(after_lines(900)) as port:
        outcome = run_cli("record", "--port", port, "--label", "walk", "-o", tmp_path / "out")
    assert outcome.code == 0
    assert f"Lost {port}. Saved " in outcome.err
    assert (tmp_path / "out/001_walk.csv").read_text() == "mine"
    assert_whole(*motelet.read_recordings(tmp_path / "out/002_walk.csv"), least=200)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_or_a_crash_keeps_what_arrived(tmp_path, how):
    path = tmp_path / "recordings/001_walk.csv"
    with logging_board(tmp_path) as board, board.cable() as port:
        command = [sys.executable, "-m", "motelet", "record", "--port", port, "--label", "walk"]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
            live = next(line for line in process.stderr if "samples, " in line)
            process.send_signal(how)
            rest = process.stderr.read()
    assert "a second. Ctrl-C stops." in live
    assert (process.returncode == 0 and "Stopped. Saved" in rest) == (how == signal.SIGINT)
    assert_whole(*motelet.read_recordings(path), least=int(live.split()[0].replace(",", "")))


def test_it_stops_by_itself_and_names_the_columns(tmp_path):
    script = "import time\nfor n in range(10**6): print(n % 5, n % 11 - 5, 900 + n % 3); time.sleep_ms(2)"
    with Board(tmp_path, "-c", script) as board, board.cable() as port:
        options = "--seconds", 0.5, "--rate", 100, "--columns", "ax,-,az", "-o", tmp_path
        outcome = run_cli("record", "--port", port, "--label", 7, *options)
    (recording,) = motelet.read_recordings(outcome.out.strip())
    assert (recording.channels, recording.labels.values) == (("ax", "az"), (7,))
    assert recording.rate_hz == pytest.approx(100)


def test_a_board_that_sends_no_samples_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "PATIENCE", 0.5)
    script = "import time\nwhile True: print('no MPU-6050 at 0x68'); time.sleep_ms(10)"
    with Board(tmp_path, "-c", script) as board, board.cable() as port:
        outcome = run_cli("record", "--port", port, "--label", "walk", "--seconds", 1, "-o", tmp_path)
    assert outcome.code == 1
    assert "The board said 'no MPU-6050 at 0x68'" in outcome.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("label", ["", " ", "null", "=1+1", "@x", "two\nlines", "a" * 101])
def test_labels_that_would_not_come_back_are_refused(label, tmp_path):
    assert "--label cannot be" in run_cli("record", "--port", tmp_path / "none", "--label", label).err


def test_a_missing_port(tmp_path):
    outcome = run_cli("record", "--port", tmp_path / "none", "--label", "walk", "-o", tmp_path / "out")
    assert "No such file" in outcome.err
    assert not (tmp_path / "out").exists()


def saved(folder, data, label="walk", wearer=None):
    """`data` as it is recorded when it trickles in at 50 lines a second."""
    capture, file = Capture(), RecordingFile(folder, label, wearer)
    for number, line in enumerate(data.splitlines(keepends=True)):
        for piece in (line[:3], line[3:]):
            capture.feed(piece, number / 50)
        if number % 7 == 0:
            file.save(capture)
    file.save(capture, final=True)
    return motelet.read_recordings(file.path)[0]


def printed(form):
    return [form.format(*row, t=1000 + 20 * n, n=n).encode() + b"\r\n" for n, row in enumerate(VALUES)]


@pytest.mark.parametrize(
    ("header", "form", "channels"),
    [
        ("t_ms,ax,ay,az", "{t},{},{},{}", "ax ay az"),
        ("# aX\taY\taZ", "{}\t{}\t{}", "aX aY aZ"),
        ("label,x,y,z", "3,{},{},{}", "x y z"),
        ("", "{t};{};{};{};", "x y z"),
        ("", "{n} {} {} {}", "x y z"),
        ("", "{:7.2f} {:7.2f} {:7.2f}", "x y z"),
        ("", "({}, {}, {})", "x y z"),
        ("", "accel: {} {} {}", "x y z"),
        ("", "IMU,{},{},{}", "x y z"),
        ("", "ax:{} ay:{} az:{}", "ax ay az"),
        ("", "X: {}, Y: {}, Z: {} m/s^2", "X Y Z"),
    ],
)
def test_formats_after_a_boot_log(tmp_path, header, form, channels):
    recording = saved(tmp_path, BOOT + header.encode() + b"\r\n" + b"".join(printed(form)))
    assert recording.channels == tuple(channels.split())
    assert recording.samples == pytest.approx(VALUES)
    assert (recording.rate_hz, recording.labels.values) == (pytest.approx(50), ("walk",))


def test_cut_and_joined_rows_never_become_data(tmp_path):
    rows = printed("{t},{},{},{}")
    rows[0] = rows[0][2:]
    rows[10] = rows[10][:9] + b"\r\n"
    rows[20] = rows[20][:-2]  # joins the next
    rows[30] = rows[30][:-3] + BOOT
    rows[40] = rows[40].replace(b".", b"\xf3", 1)
    rows[45] += b"time,x,y,z\r\n"
    rows[59] = rows[59][:-3]
    assert saved(tmp_path, b"".join(rows)).samples == pytest.approx(np.delete(VALUES, [0, 10, 20, 21, 30, 40, 59], 0))


def test_a_countdown_before_the_samples_is_replaced_by_them(tmp_path):
    countdown = b"".join(b"Calibrating: %d\n" % step for step in range(20))
    assert saved(tmp_path, countdown + b"".join(printed("{},{},{}"))).samples == pytest.approx(VALUES)


@pytest.mark.parametrize(
    "text", ['say "hi", now', "café 走", "../up", "1 2 3 4 5 6 7", "a;b|c", "x:1", "labels", "gyro"]
)
def test_labels_and_wearers_stay_text(tmp_path, text):
    recording = saved(tmp_path, BOOT + b"".join(printed("{t},{},{},{}")), text, text)
    assert recording.labels.values == recording.wearers.values == (text,)
    assert recording.samples == pytest.approx(VALUES)
    assert len(motelet.read_recordings(tmp_path)) == 1


def test_times_are_even_through_bursts_and_stalls_but_keep_a_pause():
    true = np.arange(2000) / 104
    true[1500:] += 3
    arrivals = np.ceil(true / 0.05) * 0.05
    arrivals[300:400] = arrivals[400]  # the computer was busy
    assert even_times(arrivals) == pytest.approx(true, abs=0.08)
    assert np.ptp(np.diff(even_times(arrivals)[:1500])) < 1e-9


def test_rows_that_come_all_at_once_claim_no_rate(tmp_path):
    capture, file = Capture(), RecordingFile(tmp_path, "walk")
    capture.feed(BOOT + b"".join(printed("{},{},{}")), 5.0)
    file.save(capture, final=True)
    (recording,) = motelet.read_recordings(file.path)
    assert (recording.rate_hz, recording.rows) == (None, len(VALUES))


def test_the_wrong_baud_rate_is_recognised():
    capture = Capture()
    capture.feed(np.random.default_rng(0).bytes(5000), time.monotonic())
    assert capture.garbled
    assert not capture.rows
