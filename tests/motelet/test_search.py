import json
import sys

import numpy as np
import pytest
from distributed import LocalCluster

import motelet
from tests.support.cli import run_cli
from trainer.cost import model_cost

QUICK = "--methods", "compact,tree", "--max-instructions", "8k", "--max-flash", "2.5KB"


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """The accelerometer tells the classes apart; the gyroscope is noise."""
    rng = np.random.default_rng(0)
    time = np.arange(1200) / 20
    fast = time >= 30
    lines = ["time,subject,label,ax,ay,az,gx,gy,gz"]
    for wearer in range(4):
        values = rng.normal(0, 0.1, (len(time), 6))
        values[:, :3] += np.sin(time * np.where(fast, 14, 4))[:, None] + [0, 0, 1]
        for at, quick, row in zip(time, fast, values.round(3), strict=True):
            lines.append(",".join(map(str, [at, wearer, "run" if quick else "walk", *row])))
    path = tmp_path_factory.mktemp("search") / "data.csv"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module")
def on_one_core(recordings):
    model = recordings.with_name("one.msgpack")
    return json.loads(run_cli("search", recordings, *QUICK, "--jobs", 1, "--json", "-o", model).out), model


def test_it_saves_the_best_within_the_limits_and_finds_the_idle_sensor(on_one_core):
    found, path = on_one_core
    rows = found["results"]
    assert {row["window"] for row in rows} == {24, 48, 77}
    assert {row["method"] for row in rows} == {"compact", "tree"}
    allowed = [row["accuracy"] for row in rows if row["instructions"] <= 8000 and row["flash"] <= 2560]
    assert rows[found["chosen"] - 1]["accuracy"] == max(allowed) > 0.95
    cost = model_cost(motelet.load(path).model_, "cortex-m0")
    assert cost.worst_instructions <= 8000
    assert cost.flash <= 2560
    assert {each["channels"][0]: each["can_switch_off"] for each in found["sensors"]} == {"ax": False, "gx": True}


def test_the_frontier_is_what_nothing_beats(on_one_core):
    rows = on_one_core[0]["results"]
    merits = np.array([(-row["accuracy"], row["instructions"], row["flash"]) for row in rows])
    kept = merits[[row["frontier"] for row in rows]]
    assert all((kept <= merit).all(1).any() for merit in merits)
    assert not any(((merits <= merit).all(1) & (merits < merit).any(1)).any() for merit in kept)


def test_a_dask_cluster_gives_the_same_table_and_file(recordings, on_one_core, tmp_path):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        where = "--scheduler", cluster.scheduler_address
        outcome = run_cli("search", recordings, *QUICK, *where, "--json", "-o", tmp_path / "m.msgpack")
        with cluster.get_client() as client:
            done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(done) == 2
    assert min(done.values()) > 0
    assert json.loads(outcome.out) == on_one_core[0]
    assert (tmp_path / "m.msgpack").read_bytes() == on_one_core[1].read_bytes()


def test_a_picked_model_without_a_sensor_reads_the_same_files(recordings, tmp_path):
    arguments = "search", recordings, *QUICK[2:], "--methods", "compact", "--windows", "2s", "--jobs", 1
    (line,) = (line for line in run_cli(*arguments).out.splitlines() if "compact without gx" in line)
    assert run_cli(*arguments, "--pick", line.split()[0].rstrip("*"), "-o", tmp_path / "m.msgpack").code == 0
    assert motelet.load(tmp_path / "m.msgpack").input_spec.channels == ("ax", "ay", "az")
    assert json.loads(run_cli("evaluate", tmp_path / "m.msgpack", recordings, "--json").out)["accuracy"] > 0.95


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--methods", "magic"], "no method 'magic'"),
        (["--methods", "compact", "--max-flash", "100"], "no model fits"),
        (["--methods", "tree", "--max-flash", "100", "--windows", "1s"], "no model is within the limits"),
        (["--scheduler", "127.0.0.1:1"], "needs the dask extra"),
    ],
)
def test_refusals_save_nothing(options, cause, recordings, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = run_cli("search", recordings, *options, "--jobs", 1, "-o", tmp_path / "m.msgpack")
    assert (outcome.code, list(tmp_path.iterdir())) == (1, [])
    assert cause in outcome.err
