"""A model recognises its training windows."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import motelet
from tests.support.models import gestures, small_model
from trainer.fingerprint import training_overlap

X, Y, _ = gestures(1500, (2, 24))
X[::50] = 0
MODEL = motelet.KFCMClassifier(k=1, random_state=0).fit(X[:1000], Y[:1000]).model_


def overlap(windows):
    return training_overlap(MODEL, MODEL.counts(windows))


@pytest.mark.parametrize("rows", [slice(1000), slice(999, None, -1), slice(301, 420), slice(601, 606)])
def test_all_or_a_part_of_the_training_data_is_recognised(rows):
    assert overlap(X[rows]).whole
    assert overlap(X[rows].astype(np.float32)).whole


def test_new_windows_are_not_though_some_are_as_flat_as_training_ones():
    assert (overlap(X[1000:]).windows, overlap(X[1000:]).whole) == (0, False)


def test_a_mixture_is_estimated():
    found = overlap(X[800:])
    assert not found.whole
    assert found.windows == pytest.approx(200, rel=0.15)


@pytest.mark.parametrize("trimmed", [1, 7, 23])
def test_a_training_recording_is_recognised_wherever_its_windows_are_cut(trimmed):
    samples = np.random.default_rng(0).integers(-900, 900, (20_000, 2))
    windows = sliding_window_view(samples, 48, axis=0)
    model = motelet.KFCMClassifier(k=1, random_state=0).fit(windows[:9600:24], np.arange(400) % 2).model_
    assert training_overlap(model, model.counts(windows[trimmed:9600:24])).whole
    assert not training_overlap(model, model.counts(windows[9700::24])).windows


def test_the_fingerprint_is_small():
    assert len(MODEL.training["fingerprint"]["marks"]) <= 1280


def test_a_model_without_one_cannot_tell():
    assert training_overlap(small_model(), np.zeros((1, 3, 16), np.int16)) is None
