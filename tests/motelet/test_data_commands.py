import csv
import io
import json
from dataclasses import fields

import numpy as np
import pytest
from typer.testing import CliRunner

from edge_runtime.errors import MoteletError
from motelet.cli import app, data_options
from trainer.recordings import ReadOptions

LABELS = {"=walk": 1.5, "run, fast": 3.5}  # steps a second


def run(*arguments):
    result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def write(path, wearer, rate=50, unit="g", scale=1, axes="xyz", labels=LABELS):
    """Half a minute of each activity, from 2023-11-14 22:13:20 UTC."""
    times = np.arange(60 * rate) / rate
    which = (times // 30).astype(int)
    phase = 2 * np.pi * times * np.array([*labels.values()])[which] * (1 + wearer / 30)
    signals = {"x": 0.4 * np.sin(phase) * (1 + which), "y": 0.2 * np.cos(phase), "z": 1 + 0.1 * np.sin(2 * phase)}
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["time", "subject", "label", *(f"acc_{axis}" + f" ({unit})" * bool(unit) for axis in axes)])
        columns = 1.7e9 + times, [wearer] * len(times), np.array([*labels])[which]
        writer.writerows(zip(*columns, *(signals[axis] * scale for axis in axes), strict=True))
    return path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    for wearer in (1, 2, 3):
        write(folder / f"{wearer}.csv", wearer)
    model = tmp_path_factory.mktemp("model") / "m.msgpack"
    return folder, model, json.loads(run("train", folder, "-o", model, "--folds", "wearer", "--json"))


def test_every_reading_option_is_on_the_command_line():
    assert set(data_options._OPTIONS) == {each.name for each in fields(ReadOptions)}


def test_folds_score_each_wearer(trained):
    result = trained[2]
    assert [fold["wearer"] for fold in result["folds"]] == [1, 2, 3]
    assert sum(fold["windows"] for fold in result["folds"]) == result["windows"]
    accuracies = [fold["accuracy"] for fold in result["folds"]]
    assert min(accuracies) > 0.9
    assert result["interval"][0] == pytest.approx(
        np.mean(accuracies) - 4.303 * np.std(accuracies, ddof=1) / 3**0.5, abs=1e-3
    )


def test_folds_need_wearers(trained, tmp_path):
    with pytest.raises(MoteletError, match="who wore"):
        run("train", trained[0], "-o", tmp_path / "m", "--folds", "wearer", "--wearer-column", "none")
    assert not (tmp_path / "m").exists()


def test_inspect(trained, tmp_path):
    found = json.loads(run("inspect", trained[0], "--json"))
    first = found["recordings"][0]
    assert (first["rows"], first["rate_hz"], first["labels"], first["clipped"]) == (3000, 50, [*LABELS], [0, 0, 0])
    assert (found["wearers"], [each["seconds"] for each in found["classes"]]) == ([1, 2, 3], [90, 90])

    values = np.random.default_rng(0).normal(size=500).round(3).clip(max=1.5)
    (tmp_path / "a.csv").write_text("x,battery\n" + "".join(f"{value},99\n" for value in values) + "oops\n")
    text = run("inspect", tmp_path / "a.csv")
    for fact in ("500 at an unknown rate", f"range: x {np.sum(values == 1.5)}", "'battery': a battery", "line 502"):
        assert fact in text


def test_predict_keeps_wearer_and_clock_and_writes_no_formula(trained):
    rows = rows_of(run("predict", trained[1], trained[0] / "2.csv"))
    shown = [rows[1][name] for name in ("start_s", "end_s", "label", "wearer", "clock", "take", "sample")]
    assert shown == ["1.28", "3.84", "'=walk", "2", "2023-11-14T22:13:21.280", "1", "64"]
    assert rows[-1]["label"] == "run, fast"


def test_summary(trained):
    rows = rows_of(run("predict", trained[1], trained[0], "--summary"))
    assert [(row["wearer"], row["day"], row["bouts"]) for row in rows] == [(w, "2023-11-14", "1") for w in "112233"]
    assert [float(row["minutes"]) for row in rows] == pytest.approx([0.5] * 6, abs=0.05)


@pytest.mark.parametrize("change", [{"rate": 100}, {"rate": 104}, {"unit": "m/s^2", "scale": 9.80665}, {"axes": "zxy"}])
def test_the_same_motion_saved_another_way_scores_alike(trained, tmp_path, change):
    assert json.loads(run("evaluate", trained[1], write(tmp_path / "a.csv", 2, **change), "--json"))["accuracy"] > 0.95


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"unit": "", "scale": 9.8}, "another unit"),
        ({"axes": "xy"}, "no channel acc_z"),
        ({"labels": {"sit": 1, "lie": 2}}, "none of the model's"),
    ],
)
def test_what_does_not_fit_the_model_is_never_scored(trained, tmp_path, change, cause):
    with pytest.raises(MoteletError, match=cause):
        run("evaluate", trained[1], write(tmp_path / "a.csv", 2, **change))


def test_inspect_says_once_what_many_recordings_share(tmp_path):
    for index, label in enumerate(["up", "down"] * 2):
        values = np.random.default_rng(index).normal(size=50 + index).round(3)
        (tmp_path / f"{label}_{index}.csv").write_text("x\n" + "\n".join(map(str, values)))
    own, shared = run("inspect", tmp_path).split("All 4 recordings")
    assert (own.count("rows  "), own.count("labels"), own.count("channels"), shared.count("channels x")) == (4, 4, 0, 1)
