import json

import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from trainer.recordings import model_windows, read_recordings, training_windows

X = np.arange(24).reshape(2, 3, 4) + 0.5
SERIES = [[",".join(map(str, channel)) for channel in case] for case in X]
TS = "# about\n@problemName p\n@equalLength true\n@classLabel true a b\n@data\n" + "".join(
    f"{':'.join(case)}:{label}\n" for case, label in zip(SERIES, "ab", strict=True)
)
VALUES = "".join(f"@attribute t{step} numeric\n" for step in range(4))
ARFF = f"% about\n@relation p\n@attribute all relational\n{VALUES}@end all\n@attribute c {{a,b}}\n@data\n" + "".join(
    "'" + "\\n".join(case) + f"',{label}\n" for case, label in zip(SERIES, "ab", strict=True)
)


def windows_of(path, **options):
    return training_windows(read_recordings(path), **options)


@pytest.mark.parametrize(("name", "text"), [("a.ts", TS), ("a.arff", ARFF)])
def test_multivariate_archives(save, name, text):
    windows = windows_of(save(name, text))
    np.testing.assert_array_equal(windows.X, X)
    assert windows.y.tolist() == ["a", "b"]
    with pytest.raises(MoteletError, match=rf"{name}, line \d+: .* cut short"):
        read_recordings(save(name, text[:-9]))


def test_flat_arff(save):
    windows = windows_of(save("a.arff", f"{VALUES}@attribute target {{0,7}}\n@data\n1,?,3,4,7\n5,6,7,8,0\n"))
    assert (windows.X.tolist(), windows.y.tolist()) == ([[[1, 2, 3, 4]], [[5, 6, 7, 8]]], [7, 0])


def test_ucr_padding_is_dropped_and_series_are_resampled(save):
    windows = windows_of(save("a_TRAIN.tsv", "0\t0\t1\t2\t3\t4.0\n2\t0\t2\t4\tNaN\tNaN\n7\t0\tNaN\t2\t3\t4\n"))
    assert (windows.X[:, 0].tolist(), windows.y.tolist()) == ([[0, 1, 2, 3, 4]] * 3, [0, 2, 7])
    assert any("resampled" in note for note in windows.notes)


def test_ucr_is_told_from_a_table_by_its_shape(save):
    values = np.random.default_rng(0).normal(size=(20, 40)).round(2)
    assert windows_of(save("a.tsv", "", np.arange(20) % 2, values)).X.shape == (20, 1, 40)
    assert read_recordings(save("b.tsv", "", values))[0].samples.shape == (20, 40)
    coarse = (values + np.arange(40) % 3 * 9).astype(int)  # few values in the first column, as a class has
    assert read_recordings(save("c.tsv", "", coarse))[0].samples.shape == (20, 40)


def test_npz_keeps_counts_scales_and_label_types(tmp_path):
    counts = X.astype(np.int16)
    np.savez(tmp_path / "a.npz", X=counts, y=[7, 0], subject=["1", "2"], rate_hz=25, scale=[0.5] * 3, channels=[*"xyz"])
    windows = windows_of(tmp_path / "a.npz")
    assert (windows.X.dtype, windows.y.tolist(), windows.wearers.tolist()) == (np.int16, [7, 0], ["1", "2"])
    assert (windows.spec.unit_scales, windows.spec.rate_hz, windows.spec.window) == ((0.5,) * 3, 25, 4)
    np.testing.assert_array_equal(windows.X, counts)

    np.savez(tmp_path / "b.npz", X=counts[:, ::-1] * 2, scale=0.25, channels=[*"ZYX"])
    np.testing.assert_array_equal(model_windows(read_recordings(tmp_path / "b.npz"), windows.spec).X, counts)
    np.savez(tmp_path / "c.npz", X=counts[:, :, :3])
    with pytest.raises(MoteletError, match=r"\(3, 3\).*\(3, 4\)"):
        model_windows(read_recordings(tmp_path / "c.npz"), windows.spec)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"data": X}, "no array X"),
        ({"X": np.where(X == 5.5, np.nan, X)}, r"X\[0, 1, 1\] is nan"),
        ({"X": X, "y": [1, 2, 3]}, "one for each case"),
        ({"X": X, "y": np.array([None, 1])}, "not objects"),
        ({"X": X[0, 0]}, r"shape \(4,\)"),
        ({"X": X, "rate_hz": 0}, "not a sample rate"),
    ],
)
def test_bad_npz(tmp_path, arrays, cause):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(MoteletError, match=cause):
        read_recordings(tmp_path / "a.npz")


def test_edge_impulse_json(save):
    sensors = [{"name": name, "units": "m/s2"} for name in ("accX", "accY", "accZ")]
    text = json.dumps({"payload": {"interval_ms": 16, "sensors": sensors, "values": X[0].T.tolist()}})
    (recording,) = read_recordings(save("left-right.3r6t.ingestion-5c.json", text))
    assert (recording.rate_hz, recording.units[0], recording.labels.values) == (62.5, "m/s²", ("left-right",))
    np.testing.assert_array_equal(recording.samples, X[0].T)
    for bad, cause in [
        (text[:-9], "not valid JSON"),
        ("[" * 10**5, "nested"),
        (text.replace("0.5, ", ""), "3 numbers"),
    ]:
        with pytest.raises(MoteletError, match=cause):
            read_recordings(save("a.json", bad))
