import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.exceptions import NotFittedError

import motelet
from edge_runtime.familiar import Judge
from motelet.demo import RECORDINGS
from tests.support.streams import (
    ACTIVITIES,
    GESTURES,
    HOP,
    WINDOW,
    activity_classifier,
    gesture_classifier,
    motion,
    spec,
    spliced,
    take,
    windows_of,
)
from trainer.methods import METHODS


def faults(X):
    """Loud noise, and a sensor stuck at the end of its range."""
    rng, top = np.random.default_rng(0), 2 * np.abs(X).max()
    return np.vstack(
        [rng.uniform(-top, top, X.shape), np.broadcast_to(rng.choice([-top, top], X[..., :1].shape), X.shape)]
    )


@pytest.mark.parametrize("method", METHODS)
def test_new_wearers_are_familiar_and_faults_are_not(method):
    X = np.concatenate([windows_of(name, 5, seed) for seed in range(10, 16) for name in ACTIVITIES])
    classifier = activity_classifier(method)
    judged, faulty = motelet.judge(classifier, X), motelet.judge(classifier, faults(X))
    assert judged.labels.tolist() == classifier.predict(X).tolist()
    truth = np.tile(np.repeat(ACTIVITIES, 5), 6)
    assert judged.familiar[judged.labels == truth].mean() >= 0.94  # a mistake may as well be unknown
    assert 1 / 3 <= judged.confidence[judged.familiar].min() <= judged.confidence.max() < 1
    # To KFCM, rest is z-normalised noise. It confuses that with the other classes, which widens their limits.
    assert faulty.familiar.mean() <= (0.3 if method == "kfcm" else 0.05)
    assert not faulty.confidence[~faulty.familiar].any()


def test_on_real_wearers_most_is_familiar_and_confidence_is_about_accuracy():
    data = np.load(RECORDINGS)
    X, y, test = data["X"], data["y"], data["subject"] % 3 == 0
    classifier = motelet.CompactClassifier(random_state=0).fit(X[~test], y[~test], data["subject"][~test])
    judged = motelet.judge(classifier, X[test])
    right, confidence = (judged.labels == y[test])[judged.familiar], judged.confidence[judged.familiar]
    assert 0.92 <= judged.familiar.mean() < 1
    assert abs(confidence.mean() - right.mean()) < 0.1
    assert confidence[right].mean() > confidence[~right].mean() + 0.1


def test_gravity_is_that_of_the_quiet_windows():
    model = gesture_classifier().model_
    assert model.fields["sensors"] == [0, 1, 2]
    np.testing.assert_allclose(np.multiply(model.fields["gravity"], model.fields["scales"]), [0, 0, 1], atol=0.3)


def test_activities_become_events_and_unknown_motion_does_not():
    samples = motion(("rest", 300), ("shake", 300), ("spin", 300), ("sway", 300), seed=9)
    events = motelet.find_events(activity_classifier(), samples)
    assert [event.label for event in events] == ["rest", "shake", "sway"]
    np.testing.assert_allclose([event[1:3] for event in events], [(0, 300), (300, 600), (900, 1200)], atol=HOP)
    assert all(0 < event.announced - event.start <= 3 * WINDOW for event in events)
    taken = motelet.find_events(activity_classifier(), samples, accept_unfamiliar=True)
    assert sum(event.end - event.start for event in taken) == 1200


def test_a_brief_class_marked_in_a_long_recording_gives_events_however_the_rows_are_ordered():
    bouts = [("sway", 8 * HOP), ("shake", WINDOW)] * 12
    X = sliding_window_view(motion(*bouts), WINDOW, axis=0)[::HOP]
    y = np.where(np.arange(len(X)) % 10 == 8, "shake", "sway")
    rows = np.random.default_rng(0).permutation(len(X))
    classifier = motelet.CompactClassifier(max_instructions=6000, random_state=0, input_spec=spec()).fit(
        X[rows], y[rows]
    )
    events = motelet.find_events(classifier, motion(*bouts[:7], seed=5))
    assert [event.label for event in events] == ["sway", "shake"] * 3 + ["sway"]
    assert Judge(activity_classifier().model_.fields).evidence(1) > classifier.model_.timing().evidence


def test_each_gesture_fires_once_with_no_rest_class_and_a_strange_one_never():
    names = [*GESTURES, "twist"] * 8
    samples, starts = spliced(names)
    events = motelet.find_events(gesture_classifier(), samples)
    known = [(name, start) for name, start in zip(names, starts, strict=True) if name != "twist"]
    assert [event.label for event in events] == [name for name, _ in known]
    np.testing.assert_allclose([event.start for event in events], [start for _, start in known], atol=WINDOW / 4)


def test_a_gesture_made_in_two_ways_fires_in_both_and_the_background_in_neither():
    rng, made = np.random.default_rng(0), ["lift", "dip", "flick", "twist"] * 12
    y = [{"lift": "nod", "dip": "nod", "twist": "Other"}.get(name, name) for name in made]
    X = np.array([take(name, rng).T for name in made])
    classifier = motelet.CompactClassifier(max_instructions=9000, random_state=0, input_spec=spec(takes=True)).fit(X, y)
    events = motelet.find_events(classifier, spliced(made[:8])[0])
    assert [event.label for event in events] == ["nod", "nod", "flick"] * 2


def test_an_axis_map_undoes_a_turned_sensor():
    classifier, samples = activity_classifier(), motion(("shake", 300), ("sway", 300), seed=9)
    turned = samples[:, [2, 0, 1]] * (-1, 1, 1)
    expected = motelet.find_events(classifier, samples)
    assert expected == motelet.find_events(classifier, turned, axes="y,z,-x")
    X, wrong = (np.array([each[:WINDOW].T, each[-WINDOW:].T]) for each in (samples, turned))
    assert (classifier.transform(X) != classifier.transform(wrong)).any()
    assert motelet.judge(classifier, turned[None, :WINDOW].swapaxes(1, 2), axes="y,z,-x").familiar.all()


def test_mistakes_are_refused():
    classifier = activity_classifier()
    assert motelet.find_events(classifier, np.zeros((WINDOW - 1, 3))) == []
    with pytest.raises(motelet.MoteletError, match=r"\(time, 3\), not \(3, 99\)"):
        motelet.find_events(classifier, np.zeros((3, 99)))
    with pytest.raises(ValueError, match="NaN"):
        motelet.find_events(classifier, np.full((99, 3), np.nan))
    for function in (motelet.find_events, motelet.judge):
        with pytest.raises(NotFittedError):
            function(motelet.CompactClassifier(), np.zeros((99, 3)))


@pytest.mark.parametrize("names", [(), tuple(f"{sensor}_{axis}" for sensor in ("gyro", "acc") for axis in "xyz")])
def test_gravity_is_the_accelerometers_though_a_gyroscope_comes_first(names):
    data = np.load(RECORDINGS)
    X = data["X"][::4][:, [3, 4, 5, 0, 1, 2]]
    classifier = motelet.CompactClassifier(random_state=0, input_spec=motelet.InputSpec(names)).fit(X, data["y"][::4])
    assert classifier.model_.fields["sensors"] == [3, 4, 5, 0, 1, 2]
    assert 0.5 < np.linalg.norm(classifier.model_.fields["gravity"] * data["scale"][:3]) < 1.2  # in g
