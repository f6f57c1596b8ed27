from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import motelet
from edge_runtime.errors import MoteletError
from motelet import KFCMClassifier
from tests.support.models import watch_windows
from trainer.kfcm import centres_of
from trainer.kfcm.centres import elbow, fuzzy_c_means, memberships
from trainer.kshape import unit_shapes

X, Y = watch_windows()


@cache
def fitted():
    return KFCMClassifier(random_state=0).fit(X[::2], Y[::2])


def waves():
    """Class 0 has one frequency and class 1 has three, each at any phase."""
    rng = np.random.default_rng(0)
    kinds = np.arange(160) % 4
    series = np.sin(rng.uniform(0, 7, (160, 1)) + np.array([0.7, 1.2, 1.7, 2.2])[kinds, None] * np.arange(96))
    return series + rng.normal(0, 0.1, series.shape), kinds.clip(0, 1)


def centres_by_class(model):
    return np.bincount(centres_of(model.model_)[1]).tolist()


@pytest.mark.parametrize(("errors", "index"), [([9], 0), ([9, 8.9, 8.8], 0), ([9, 5, 1, 0.9], 2), ([0, 0], 0)])
def test_the_elbow_is_where_the_errors_stop_falling(errors, index):
    assert elbow(errors) == index


def test_each_class_gets_as_many_centres_as_it_has_shapes():
    series, y = waves()
    series[y == 0] = series[0]
    assert centres_by_class(KFCMClassifier(random_state=0).fit(series, y)) == [1, 3]


def test_a_given_k_is_kept_unless_a_class_is_smaller():
    series, y = waves()
    assert centres_by_class(KFCMClassifier(k=5, random_state=0).fit(series[:12], y[:12])) == [3, 5]


def test_k_shape_aligns_the_pulses_that_the_k_means_baseline_smears():
    pulses = np.eye(40)[16:24]
    series, y = np.concatenate([pulses, -pulses]), np.repeat([0, 1], 8)
    k_shape, k_means = (
        centres_of(KFCMClassifier(1, clustering=name, random_state=0).fit(series, y).model_)[0][0]
        for name in ("k-shape", "k-means")
    )
    assert k_shape.max() == pytest.approx(unit_shapes(pulses[:, None]).max(), abs=0.01)
    assert k_means == pytest.approx(unit_shapes(pulses.mean(0)[None, None])[0], abs=0.01)


def test_probabilities_sum_to_one_and_agree_with_predict():
    windows = np.concatenate([X, np.zeros_like(X[:1])])
    shares = fitted().predict_proba(windows)
    assert shares.sum(1) == pytest.approx(1)
    assert fitted().classes_[shares.argmax(1)].tolist() == fitted().predict(windows).tolist()


def test_a_window_never_depends_on_its_batch_but_refinement_does():
    alone = np.concatenate([fitted().predict_proba(window[None]) for window in X])
    before = fitted().model_.data
    refined = fitted().predict_refined(X[1::2], aligned=False)
    assert np.array_equal(fitted().predict_proba(X), alone)
    assert np.array_equal(fitted().predict_proba(X[::-3]), alone[::-3])
    assert refined[:6].tolist() != fitted().predict_refined(X[1:12:2], aligned=False).tolist()
    assert fitted().model_.data == before


def test_refinement_starts_from_predict_and_works_on_a_loaded_model(tmp_path):
    fitted().save(tmp_path / "m.msgpack")
    loaded = motelet.load(tmp_path / "m.msgpack")
    assert loaded.predict_refined(X, rounds=0).tolist() == fitted().predict(X).tolist()
    assert loaded.predict_refined(X).tolist() == fitted().predict_refined(X).tolist()


def test_euclidean_refinement_is_textbook_fuzzy_c_means():
    units = unit_shapes(np.random.default_rng(0).normal(size=(30, 1, 6)))
    flat, centres = units[:, 0], 0.5 * units[:3, 0]
    for _ in range(4):
        d = cdist(flat, centres)
        u = 1 / ((d[:, :, None] / d[:, None]) ** 4).sum(2)
        centres = (u**1.5).T @ flat / (u**1.5).sum(0)[:, None]
    assert fuzzy_c_means(units, 0.5 * units[:3], 1.5, None, 3) == pytest.approx(u)


def test_a_zero_distance_takes_all_the_membership():
    assert memberships(np.array([[0.3, 0, 0.01]]), 2) == pytest.approx(np.array([[0, 1, 0]]))


@pytest.mark.parametrize("options", [{"k": 0}, {"m": 1}, {"clustering": "dbscan"}, {"max_shift": 2}])
def test_a_bad_parameter_is_named(options):
    with pytest.raises(MoteletError, match=f"^{next(iter(options))} must be"):
        KFCMClassifier(**options).fit(X, Y)
