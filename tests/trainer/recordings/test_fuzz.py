"""Whatever a file holds, reading it gives sound windows or a MoteletError."""

import io
import json
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge_runtime.errors import MoteletError
from trainer.holdout import hold_out
from trainer.recordings import read_recordings, training_windows

VALUES = np.random.default_rng(0).normal(size=(24, 3)).round(2)
ROWS = [",".join(map(str, row)) for row in VALUES]


def npz():
    stream = io.BytesIO()
    np.savez(stream, X=VALUES.reshape(2, 3, 12), y=[0, 1], rate_hz=50)
    return stream.getvalue()


SEEDS = {
    "timed.csv": "t (ms),user,label,x (g),y (g),z (g)\n"
    + "".join(f"{i * 20},1,{'ab'[i // 12]},{row}\n" for i, row in enumerate(ROWS)),
    "dated.csv": "at 50 Hz\nwhen,x,y,z\n"
    + "".join(f"01/02/2024 10:00:00.{i * 20:03},{row}\n" for i, row in enumerate(ROWS)),
    "takes.txt": "".join(row + "\n" * (1 + (i % 8 == 7)) for i, row in enumerate(ROWS)),
    "a_TRAIN.tsv": "".join(f"{i % 2},{row}\n" for i, row in enumerate(ROWS[:6])).replace(",", "\t"),
    "a.ts": f"@classLabel true a b\n@data\n{ROWS[0]}:{ROWS[1]}:a\n{ROWS[2]}:{ROWS[3]}:b\n",
    "a.arff": "@attribute t numeric\n" * 3 + f"@attribute c {{a,b}}\n@data\n{ROWS[0]},a\n{ROWS[1]},b\n",
    "a.json": json.dumps(
        {"interval_ms": 10, "sensors": [{"name": n, "units": "g"} for n in "xyz"], "values": VALUES[:9].tolist()}
    ),
    "a.npz": npz(),
    "spans.csv": "start,end,label\n0,0.2,a\n0.2,0.5,b\n",
}
PIECES = [bytes([byte]) for byte in b",;\t \n\r\"'.-:0#?[{\\\0\xff"] + [
    b"",
    b"e999",
    b"9" * 25,
    b"nan",
    b"null",
    b"\n\n",
]
EDITS = st.lists(
    st.tuples(st.integers(0, 999), st.sampled_from([0, 0, 1, 1, 4, 30, 9999]), st.sampled_from(PIECES)), max_size=5
)
QUICK = settings(
    max_examples=int(os.environ.get("MOTELET_FUZZ_EXAMPLES", 60)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def check_sound(path, **options):
    try:
        windows = training_windows(read_recordings(path, **options))
    except MoteletError as error:
        assert path.parent.name in str(error)
        return
    assert windows.X.shape[::2] == (len(windows.y), windows.spec.window)
    assert np.isfinite(windows.X).all()
    hold_out(windows)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", SEEDS)
@QUICK
@given(edits=EDITS)
def test_damaged_files(save, name, edits):
    data = SEEDS[name] if isinstance(SEEDS[name], bytes) else SEEDS[name].encode()
    for place, removed, added in edits:
        at = place * len(data) // 1000
        data = data[:at] + added + data[at + removed :]
    if name == "spans.csv":
        check_sound(save("timed.csv", SEEDS["timed.csv"]), labels=save(name, data))
    else:
        check_sound(save(name, data))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@QUICK
@given(
    steps=st.lists(st.sampled_from([20, 20, 20, 20, 0, 1, 19, 45, -20, -900, 5000, 10**12]), min_size=1, max_size=60)
)
def test_any_run_of_times(save, motion, steps):
    check_sound(save("walk.csv", "ms,x,y,z", np.cumsum(steps), motion(np.arange(len(steps)) / 50)))


@QUICK
@given(
    values=st.lists(
        st.tuples(*[st.floats(-1e4, 1e4, width=32).filter(lambda value: value % 1)] * 3), min_size=4, max_size=20
    ),
    separator=st.sampled_from(",;\t| "),
    point=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_dialect_gives_back_its_numbers(save, values, separator, point, line_end, encoding):
    quote = '"' * (point == separator)
    rows = [[quote + repr(value).replace(".", point) + quote for value in row] for row in values]
    text = line_end.join(map(separator.join, [["x(°/s)", "y(°/s)", "z(°/s)"], *rows]))
    (recording,) = read_recordings(save("a.csv", text.encode(encoding)))
    assert recording.units == ("deg/s",) * 3
    np.testing.assert_array_equal(recording.samples, np.array(values, np.float32))
