"""An explanation is the device's own decision, taken apart."""

import numpy as np
import pytest

import motelet
from edge_runtime.arithmetic import compress
from tests.support.fitted import X, fitted
from trainer.methods import METHODS, classifier_class

NEW = X[45:65]


def margins(model, windows):
    return model.model_.decide(model.model_.counts(windows))[:, 2].tolist()


@pytest.mark.parametrize("method", METHODS)
def test_it_names_the_devices_answer_and_the_values_that_transform_gives(method):
    model = fitted(method)
    for window, label, values in zip(NEW, model.predict(NEW), model.transform(NEW), strict=True):
        why, by_name = model.explain(window), dict(zip(model.get_feature_names_out(), values, strict=True))
        assert why.label == label != why.rival
        assert why.reasons
        assert all(reason.value == by_name[reason.feature] for reason in why.reasons)
        assert str(why).startswith(label)
        assert why.reasons[0].text in str(why)


@pytest.mark.parametrize(("method", "channels"), [("compact", 3), ("olpp", 3), ("nsds", 1)])
def test_the_weights_add_up_to_the_devices_margin(method, channels):
    model, windows = fitted(method, channels), NEW[:, :channels]
    leads = [why.base + sum(reason.weight for reason in why.reasons) for why in map(model.explain, windows)]
    assert [compress(round(lead)) for lead in leads] == margins(model, windows)


def test_a_compact_models_features_account_for_every_change_in_its_lead():
    """Between two classes the base is the same for every window, but for the projection's rounding."""
    found = [fitted("compact").explain(window, "move 1") for window in X[::3]]
    bases = [why.base for why in found if why.label == "move 0"]
    leads = [why.base + sum(reason.weight for reason in why.reasons) for why in found if why.label == "move 0"]
    assert np.ptp(bases) < 0.05 * np.ptp(leads)


def test_kfcm_weighs_centres_by_their_membership():
    model = fitted("kfcm")
    for window, shares in zip(NEW, model.predict_proba(NEW), strict=True):
        why = model.explain(window)
        assert sum(reason.weight for reason in why.reasons if reason.weight > 0) == pytest.approx(
            shares.max(), abs=0.01
        )
        assert shares[model.classes_ == why.rival] == np.sort(shares)[-2]


def test_a_trees_reasons_are_its_path():
    found = [fitted("tree").explain(window) for window in NEW]
    assert [min(reason.weight for reason in why.reasons) for why in found] == margins(fitted("tree"), NEW)
    assert all(why.reasons[0].feature.startswith("distance to shapelet 1 ") for why in found)


def test_the_feature_that_parts_the_classes_comes_first():
    windows = np.random.default_rng(0).normal(0, 0.1, (80, 2, 40))
    windows[40:, 1] += 1
    spec = motelet.InputSpec(("noise", "tilt"))
    model = motelet.CompactClassifier(random_state=0, input_spec=spec).fit(windows, np.arange(80) // 40)
    first = model.explain(windows[-1]).reasons[0]
    assert ("tilt" in first.feature, first.weight > 0) == (True, True)


@pytest.mark.parametrize("method", ["compact", "nsds", "olpp", "kfcm"])
def test_any_class_can_be_the_rival(method):
    model = fitted(method)
    others = [label for label in model.classes_ if label != model.predict(X[:1])[0]]
    assert [model.explain(X[0], rather_than=label).rival for label in others] == others


def test_mistakes_are_refused_by_name():
    with pytest.raises(motelet.MoteletError, match=r"one window of \(channels, time\) = \(3, 48\).*\(2, 3, 48\)"):
        fitted("tree").explain(X[:2])
    with pytest.raises(motelet.MoteletError, match=r"no class 'jump'.*move 0"):
        fitted("tree").explain(X[0], "jump")
    with pytest.raises(ValueError, match="not fitted"):
        classifier_class("tree")().explain(X[0])
