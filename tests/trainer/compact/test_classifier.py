"""What CompactClassifier learns, on data whose right answer is known."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import motelet
from tests.support.models import gestures
from trainer.compact import CompactClassifier


def fitted(X, y, **options):
    return CompactClassifier(**{"random_state": 0, "max_instructions": 15_000} | options).fit(X, y)


@pytest.mark.parametrize("shape", [(1, 48), (2, 300), (3, 48), (4, 20), (6, 100), (3, 3000)])
def test_learns_any_shape(shape):
    X, y, _ = gestures(45, shape)
    assert CompactClassifier(random_state=0).fit(X, y).score(*gestures(90, shape, seed=1)[:2]) >= 0.95


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (1, 3), (3, 1), (3, 4), (5, 7), (100, 12)])
def test_finds_the_one_telling_channel_in_tiny_windows(shape):
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, *shape))
    X[:, -1] += 8 * y[:, None]
    assert fitted(X[:100], y[:100]).score(X[100:], y[100:]) >= 0.95


def test_learns_from_one_window_a_class():
    X, y, _ = gestures(33)
    assert fitted(X[:3], y[:3]).predict(X[:3]).tolist() == y[:3].tolist()


def test_a_rare_class_is_learned():
    X, y, _ = gestures(900)
    keep = (y != "move 2") | (np.arange(900) < 12)
    unseen, labels, _ = gestures(90, seed=1)
    assert np.mean(fitted(X[keep], y[keep]).predict(unseen[labels == "move 2"]) == "move 2") >= 0.9


@pytest.mark.parametrize("channels", [1, 3])
def test_flat_windows_give_a_model_that_names_one_class(channels):
    model = fitted(np.ones((10, channels, 30)), [0, 1] * 5)
    assert len(set(model.predict(np.ones((4, channels, 30))))) == 1


def test_a_shape_anywhere_in_noise_is_found_by_a_shapelet():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 60)), np.arange(400) % 2
    shapes = 4 * np.array([[1, -1, 0, 0, 1, 0, -1], [1, 0, -1, 0, 0, -1, 1]])
    for row, label, at in zip(X, y, rng.integers(50, size=400), strict=True):
        row[at : at + 7] += shapes[label]
    model = CompactClassifier(random_state=0).fit(X[:200], y[:200])
    assert "distance" in {stage.name for stage in model.model_.stages}
    assert model.score(X[200:], y[200:]) >= 0.95


def test_a_sensor_worn_at_another_angle_is_still_understood():
    """A small tilt also parts the classes in training, but only the rhythm holds for the next wearer."""
    X, y, _ = gestures(200, classes=2)
    X = 0.2 * X + [[0], [0], [1]]
    tilts = Rotation.from_euler("x", np.where(y == "move 0", -4, 4)[:, None], degrees=True)
    model = fitted(tilts[:100].as_matrix() @ X[:100], y[:100])
    assert model.score(tilts[100:].inv().as_matrix() @ X[100:], y[100:]) >= 0.98


def test_three_unrelated_channels_are_not_turned_into_each_other():
    y = np.arange(400) % 4
    X = np.random.default_rng(0).normal(0, 0.1, (400, 3, 20)) + np.array([[20], [55], [-30]])
    X[:, 0] += 0.2 * y[:, None]
    assert fitted(X[:200], y[:200]).score(X[200:], y[200:]) >= 0.95


def test_units_do_not_matter():
    X, y, _ = gestures(120)
    for scaled in (X * 1e-4, X * 9.81, np.rint(X * 4000).astype(np.int16), np.rint(X * 60 + 512)):
        assert fitted(scaled[:60], y[:60]).score(scaled[60:], y[60:]) >= 0.95


def test_a_motion_never_trained_on_lands_farther_from_the_prototypes():
    X, y, _ = gestures(180)
    seen = y != "move 1"
    model = fitted(X[:90][seen[:90]], y[:90][seen[:90]]).model_
    distances = model.decide(model.counts(X[90:]))[:, 1]
    assert np.mean(distances[~seen[90:]] > np.quantile(distances[seen[90:]], 0.97)) >= 0.9


def test_the_seed_decides_the_bytes():
    X, y, _ = gestures()
    first, again, other = (fitted(X, y, random_state=seed).model_ for seed in (0, 0, 1))
    assert first.data == again.data
    assert first.stages != other.stages


def test_a_saved_model_keeps_its_budget_and_answers(tmp_path):
    X, y, _ = gestures()
    model = fitted(X, y, max_flash=3000, cpu="cortex-m4")
    model.save(tmp_path / "model.msgpack")
    loaded = motelet.load(tmp_path / "model.msgpack")
    assert (loaded.max_flash, loaded.cpu) == (3000, "cortex-m4")
    assert loaded.predict(X).tolist() == model.predict(X).tolist()
