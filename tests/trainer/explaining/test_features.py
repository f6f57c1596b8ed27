"""A feature's name and unit say what it is."""

import pkgutil

import numpy as np
import pytest

import motelet
from edge_runtime import stages as runtime_stages
from firmware_export.micropython import device_model
from tests.support.fitted import X, fitted
from tests.support.models import every_stage, hard_windows
from trainer.explaining import Anatomy, explain, readings
from trainer.explaining.features import device_numbers
from trainer.explaining.graph import Cell, graph_of
from trainer.explaining.stage_jobs import STAGE_JOBS
from trainer.input_spec import InputSpec
from trainer.integer import stages
from trainer.integer.counts import Scaling
from trainer.integer.engine import evaluate
from trainer.integer.graph import join, part
from trainer.methods import METHODS
from trainer.model import IntegerModel
from trainer.signals import norm_for

STAGES = {module.name for module in pkgutil.iter_modules(runtime_stages.__path__)}

# Raw counts of 1/4096 g, whose zero lies off centre.
G = np.random.default_rng(0).normal([[0.1], [-0.2], [0.97]], 0.2, (12, 3, 64))
COUNTS = np.rint(G * 4096).astype(np.int16)
x, y, z = (stages.condition((3, 64), channel, 2, 0, 8000) for channel in range(3))
STEPS = G.reshape(12, 3, 32, 2).mean(3)
GX, GY = STEPS[:, 0], STEPS[:, 1]
LENGTH = np.linalg.norm(STEPS, axis=1)
CELL = 8000 / 4096 / 2047  # about, in g


def described(value, channels=("acc_x", "acc_y", "acc_z")):
    spec = InputSpec(channels, ("g",) * 3, (1 / 4096,) * 3, 50.0, 64, 64, levels=((1.0, 0.2),) * 3)
    decision = stages.nearest(value, np.zeros((2, value.size), int), [0, 1])
    return Anatomy(IntegerModel.build(decision, "compact", [0, 1], spec, Scaling((1.0,) * 3, (0.0,) * 3), {})).features


def spread(signal):
    return stages.spread(signal, stages.mean(signal), 96)


def deviation(values):
    return np.abs(values - values.mean(1, keepdims=True)).mean(1)


@pytest.mark.parametrize(
    ("node", "name", "unit", "expected", "tolerance"),
    [
        (stages.mean(stages.condition((3, 64), 2, 2, 4000, 3000)), "mean of acc_z", "g", G[:, 2].mean(1), 0.002),
        (stages.minimum(part(y, 4, 8)), "minimum of acc_y (0.16 to 0.48 s)", "g", GY[:, 4:12].min(1), 0.002),
        (
            stages.maximum(stages.halve(x)),
            "maximum of acc_x (steps of 0.08 s)",
            "g",
            GX.reshape(12, 16, 2).mean(2).max(1),
            0.002,
        ),
        (spread(x), "spread of acc_x", "g", deviation(GX), 0.003),
        (spread(stages.magnitude(x, y, z)), "spread of acc magnitude", "g", deviation(LENGTH), 0.02),
        (stages.mean(stages.magnitude(x, y, z)), "mean of acc magnitude", "g", LENGTH.mean(1), 0.08),
        (
            stages.maximum(stages.along(x, y, z, join(map(stages.mean, (x, y, z))), 11)),
            "maximum of acc along gravity",
            "g",
            (STEPS * STEPS.mean(2, keepdims=True)).sum(1).max(1),
            0.005,
        ),
        (stages.step(x, 3, 50), "change over 0.12 s in acc_x", "g", np.abs(GX[:, 3:] - GX[:, :-3]).mean(1), 0.003),
        (stages.rising(x, 2), "share of rises over 0.08 s in acc_x", "%", 100 * (GX[:, 2:] > GX[:, :-2]).mean(1), 4),
        (stages.above(x, stages.mean(x)), "time above the mean in acc_x", "%", 100 * (GX.mean(1) < GX.T).mean(0), 4),
        (
            stages.crossings(x, stages.mean(x)),
            "crossings of the mean in acc_x",
            "",
            np.diff(GX.mean(1) < GX.T, axis=0).sum(0),
            2,
        ),
        (
            stages.above_level(stages.filtered(x, (1, 0, -1), 2), 0),
            "time above 0 g in filtered acc_x (weights 1, 0, -1, 0.08 s apart)",
            "%",
            100 * (GX[:, :-4] > GX[:, 4:]).mean(1),
            4,
        ),
        (
            stages.correlation(part(x, 1, 31), part(y, 0, 31), 0),
            "correlation of acc_x with acc_y 0.04 s earlier",
            "",
            [np.corrcoef(a[1:], b[:-1])[0, 1] for a, b in zip(GX, GY, strict=True)],
            0.04,
        ),
        (
            stages.distance(x, np.zeros(3, int), 2, False, 27),
            "distance to shapelet 1 in acc_x",
            "g",
            np.sqrt((GX[:, :-4] ** 2 + GX[:, 2:-2] ** 2 + GX[:, 4:] ** 2).min(1) / 3),
            0.003,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_feature_is_what_its_name_and_unit_say(node, name, unit, expected, tolerance):
    (feature,) = described(node)
    assert (feature.name, feature.unit) == (name, unit)
    assert readings([feature], COUNTS)[:, 0] == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    ("channels", "name"),
    [(("x", "y", "z"), "x/y/z"), (("gyrX", "gyrY", "gyrZ"), "gyr"), (("", "", ""), "channel 0/1/2")],
)
def test_a_sensor_is_named_by_its_axes(channels, name):
    assert described(stages.mean(stages.magnitude(x, y, z)), channels)[0].name == f"mean of {name} magnitude"


@pytest.mark.parametrize("kind", ["raw", "centred", "normalised"])
def test_a_shapelet_is_drawn_in_real_units_on_the_stretch_that_it_came_from(kind):
    cells = evaluate(y, COUNTS)[3]
    if kind == "normalised":
        points = evaluate(stages.normalise(part(y, 10, 9), norm_for(9)), COUNTS)[3:4]
        node, steps = stages.shapelets(stages.normalise(y, norm_for(32)), points, norm_for(9), 0), range(10, 19)
    else:
        steps = range(10, 19, 2)
        node = stages.distance(part(y, 6, 20), cells[steps] + 300 * (kind == "centred"), 2, kind == "centred", 0)
    (feature,) = described(node)
    match = feature.shapelet.match(COUNTS[3])
    assert match.steps.tolist() == list(steps)
    assert match.signal == pytest.approx(GY[3], abs=2 * CELL)
    assert match.points == pytest.approx(GY[3, steps], abs=3 * CELL)
    assert readings([feature], COUNTS).argmin() == 3


def test_every_stage_has_a_description():
    assert set(STAGE_JOBS) == STAGES == {stage.name for stage in every_stage().stages}
    anatomy, windows = Anatomy(every_stage()), hard_windows()
    assert np.isfinite(readings(anatomy.features, windows)).all()
    assert [explain(anatomy, each).label for each in windows[-4:]] == every_stage().predict(windows[-4:]).tolist()


def test_the_recovered_graph_decides_as_the_stages_do():
    assert np.array_equal(evaluate(graph_of(every_stage()), hard_windows()), every_stage().decide(hard_windows()))


def test_a_forks_distance_is_the_tree_stages():
    anatomy = Anatomy(every_stage())
    cells: list[Cell] = [feature.cell for feature in anatomy.read_by[anatomy.voters[-1]]]
    by_the_stage = [evaluate(node, hard_windows())[:, at] for node, at in cells]
    assert np.array_equal(device_numbers(cells, hard_windows()).T, by_the_stage)


@pytest.mark.parametrize("method", METHODS)
def test_transform_gives_named_features_from_an_exported_file_too(method, tmp_path):
    model = fitted(method)
    (tmp_path / "m.msgpack").write_bytes(device_model(model.model_))
    exported, names = motelet.load(tmp_path / "m.msgpack"), model.get_feature_names_out().tolist()
    assert len(set(names)) == len(model.feature_units_) == model.transform(X).shape[1]
    assert exported.get_feature_names_out().tolist() == names
    assert np.array_equal(exported.transform(X), model.transform(X))
    assert exported.explain(X[7]) == model.explain(X[7])
    assert exported.set_output(transform="pandas").transform(X).columns.tolist() == names


def test_olpp_gives_its_words():
    model = fitted("olpp").model_
    word = model.cells_after(model.counts(X), {len(model.stages) - 2: model.stages[-1].inputs[0]})
    assert fitted("olpp").transform(X).tolist() == word.tolist()
    assert fitted("olpp").transform(X).dtype.kind == "i"
