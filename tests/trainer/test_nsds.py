"""NSDS against the paper's algorithms, written slowly in floating point."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist, pdist

from benchmarks.papers.twins import shapelet_distances, z_normalised
from edge_runtime.errors import MoteletError
from motelet import NSDSClassifier
from tests.support.models import gestures, watch_windows
from trainer import nsds
from trainer.integer import stages
from trainer.integer.engine import evaluate
from trainer.signals import norm_for

UNLIMITED = nsds.Room(np.inf, 1000, 3)


def wrist_series():
    X, y = watch_windows()
    series = np.rint(z_normalised(X[:, 0].astype(float)) * norm_for(X.shape[2])).astype(np.int16)
    return series, np.unique(y, return_inverse=True)[1]


def tables(model, name):
    return [stage for stage in model.model_.stages if stage.name == name]


def test_the_threshold_is_the_p_quantile_of_distances_between_subsequences():
    series, _ = wrist_series()
    drawn = nsds.random_subsequences(series, 16, 9000, np.random.default_rng(0))
    every = z_normalised(sliding_window_view(series, 16, axis=1).reshape(-1, 16).astype(float)) * norm_for(16)
    for p in (0.15, 0.35):
        assert np.mean(pdist(every) <= nsds.similarity_threshold([drawn], p)) == pytest.approx(p, abs=0.02)


def test_a_candidate_is_kept_only_if_it_is_far_from_all_kept_before():
    drawn = nsds.random_subsequences(wrist_series()[0], 16, 500, np.random.default_rng(0))
    threshold, kept = 1500.5, [drawn[0]]
    for candidate in drawn:
        if cdist([candidate], kept).min() > threshold:
            kept.append(candidate)
    assert 5 < len(kept) < 100
    assert np.array_equal(nsds.keep_dissimilar(drawn, threshold), kept)


def separability(distances, classes):
    groups = [distances[classes == label] for label in np.unique(classes)]
    between = sum(len(group) * (group.mean() - distances.mean()) ** 2 for group in groups)
    return between / sum(((group - group.mean()) ** 2).sum() for group in groups)


def test_the_better_half_by_class_separability_is_kept(monkeypatch):
    series, classes = wrist_series()
    survivors, keep = [], nsds.keep_dissimilar
    monkeypatch.setattr(nsds, "keep_dissimilar", lambda *given: survivors.append(keep(*given)) or survivors[-1])
    found, k_distance = nsds.discover_shapelets(series, classes, 0.15, UNLIMITED, np.random.default_rng(0))

    def twin(groups):
        return np.hstack([shapelet_distances(series, group, norm_for(group.shape[1])) for group in groups])

    assert [group.shape[1] for group in survivors] == [8, 16, 24]
    assert k_distance << found.shift == pytest.approx(twin(found.groups), abs=8)
    every, kept = (sorted(separability(d, classes) for d in twin(groups).T) for groups in (survivors, found.groups))
    assert kept == pytest.approx(every[len(every) // 2 :], rel=0.02)


def test_training_sees_the_distances_that_the_device_finds():
    series, classes = wrist_series()
    found, k_distance = nsds.discover_shapelets(series, classes, 0.15, UNLIMITED, np.random.default_rng(0))
    signal = stages.condition((1, series.shape[1]), 0, 1, 0, 2047)
    assert np.array_equal(evaluate(found.stages(signal), series[:, None]), k_distance)


def test_each_channel_has_a_vote():
    X, y, _ = gestures(90)
    model = NSDSClassifier(p=0.15, r=0.5, random_state=0).fit(X[:60], y[:60])
    assert model.settings_ == {"p": 0.15, "r": 0.5}
    assert [stage.out.size for stage in tables(model, "condition")] == [24] * 3
    for channels, right in (([1], 1), ([0, 2], 0)):
        mixed = X[60:].copy()
        mixed[:, channels] = np.roll(mixed[:, channels], 1, axis=0)  # these channels now show another class
        assert model.score(mixed, y[60:]) == right


def test_r_is_chosen_on_the_training_data():
    """Averaging down by two would erase the only difference between the classes."""
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    X = np.sin(rng.uniform(0, 7, (60, 1)) + np.arange(256) / 9) + 0.5 * y[:, None] * (-1) ** np.arange(256)
    model = NSDSClassifier(p=0.15, random_state=0).fit(X[:30], y[:30])
    assert model.settings_["r"] == 1
    assert model.score(X[30:], y[30:]) > 0.9


def test_p_is_chosen_on_the_training_data(monkeypatch):
    monkeypatch.setattr(nsds, "_QUANTILES", (1, 0.1))  # the first keeps one shapelet of each length
    X, y = watch_windows()
    assert NSDSClassifier(r=1, random_state=0).fit(X, y).settings_["p"] == 0.1


@pytest.mark.parametrize(("limit", "rows"), [(None, 240), (12, 12), (2, 3)])
def test_k_distance_is_condensed_to_a_limit_but_keeps_every_class(limit, rows):
    X, y, _ = gestures(300, (1, 48))
    model = NSDSClassifier(0.15, 1, limit, None, random_state=0).fit(X[:240], y[:240])
    assert [stage.params[0] for stage in tables(model, "nearest")] == [rows]
    assert model.score(X[240:], y[240:]) > 0.95


def test_tables_keep_within_max_bytes_and_use_most_of_it():
    X, y, _ = gestures(300)
    X += np.random.default_rng(0).normal(0, 0.3, X.shape)
    model = NSDSClassifier(0.05, 1, max_bytes=6000, random_state=0).fit(X[:240], y[:240])
    assert 5400 < sum(len(stage.table) for stage in model.model_.stages) <= 6000
    assert model.score(X[240:], y[240:]) > 0.9


@pytest.mark.parametrize("options", [{"p": 2}, {"r": 0}, {"max_rows": 1}, {"max_bytes": "64KB"}])
def test_a_bad_parameter_is_named(options):
    with pytest.raises(MoteletError, match=f"^{next(iter(options))} must be"):
        NSDSClassifier(**options).fit(*gestures()[:2])
