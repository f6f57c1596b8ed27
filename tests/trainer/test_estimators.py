"""What holds for every method."""

import pickle
from functools import cache

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import estimator_checks_generator
from threadpoolctl import threadpool_limits

import motelet
from firmware_export.runners import cortex
from motelet.demo import RECORDINGS
from tests.support.models import gestures, hard_windows
from trainer.cost import CPUS, model_cost
from trainer.methods import METHODS, classifier_class

X, Y, WEARERS = gestures()
every_method = pytest.mark.parametrize("method", METHODS)

EXEMPT = {
    "check_array_api_input": "it needs SciPy's array API switched on before import, and we claim no support for it",
}


@cache
def fitted(method):
    return classifier_class(method)(random_state=0).fit(X[:45], Y[:45], groups=WEARERS[:45])


@every_method
def test_scikit_learn_checks(method):
    ran = set()
    for estimator, check in estimator_checks_generator(classifier_class(method)()):
        if check.func.__name__ not in EXEMPT:
            check(estimator)
            ran.add(check.func.__name__)
    assert {"check_classifiers_train", "check_estimators_nan_inf", "check_fit_idempotent"} <= ran


@every_method
def test_learns_and_reopens_whole(method, tmp_path):
    model = fitted(method)
    assert model.score(X[45:], Y[45:]) >= 0.8
    model.save(tmp_path / "m.msgpack")
    for copy in (motelet.load(tmp_path / "m.msgpack"), pickle.loads(pickle.dumps(model))):
        assert type(copy) is type(model)
        assert copy.predict(X).tolist() == model.predict(X).tolist()
        assert copy.get_params() | {"input_spec": None} == model.get_params()


@every_method
def test_the_same_data_and_seed_give_the_same_bytes(method):
    assert fitted.__wrapped__(method).model_.data == fitted(method).model_.data


@every_method
def test_a_window_is_classified_alone_as_in_a_batch(method):
    assert [fitted(method).predict(window[None])[0] for window in X[40:]] == fitted(method).predict(X[40:]).tolist()


@every_method
@pytest.mark.parametrize("cpu", CPUS)
def test_the_cost_estimate_is_never_exceeded(method, cpu):
    model = fitted(method).model_
    estimate = model_cost(model, cpu)
    found = cortex.measure(model, np.concatenate([model.counts(X[:2]), hard_windows(model.shape)[::4]]), cpu)
    assert max(found.instructions) <= estimate.worst_instructions
    assert found.flash <= estimate.flash <= 1.15 * found.flash
    assert found.ram <= estimate.ram <= 1.15 * found.ram


@pytest.mark.parametrize("labels", [[0, 2, 7], [-1.0, 4.0, 9.0], ["0", "2", "7"], [False, True, True], [2**40, 1, 2]])
def test_labels_keep_their_values_and_type(labels, tmp_path):
    y = np.array(labels)[np.arange(len(X)) % 3]
    motelet.NSDSClassifier(random_state=0).fit(X, y).save(tmp_path / "m.msgpack")
    found = motelet.load(tmp_path / "m.msgpack").predict(X)
    assert (found.tolist(), found.dtype.kind) == (y.tolist(), y.dtype.kind)


@pytest.mark.parametrize("shape", [(2, 3, 47), (2, 2, 48), (2, 48), (2, 48, 3)])
def test_a_wrong_shape_names_both(shape):
    with pytest.raises(ValueError, match=rf"\(3, 48\), not \(\d+, {shape[-1]}\)"):
        fitted("nsds").predict(np.zeros(shape))


def test_one_channel_may_come_with_or_without_its_axis():
    flat = motelet.NSDSClassifier(random_state=0).fit(X[:, 0], Y)
    deep = motelet.NSDSClassifier(random_state=0).fit(X[:, :1], Y)
    assert flat.predict(X[:, :1]).tolist() == deep.predict(X[:, 0]).tolist() == Y.tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((X, ["walk"] * len(X)), "only one class, 'walk'"),
        ((np.where(X > 1.2, np.nan, X), Y), "NaN"),
        ((X[..., None], Y), "cases, channels, time"),
        ((X, Y, WEARERS[1:]), "groups has shape"),
        ((np.zeros((4, 300, 5)), [0, 1, 0, 1]), "300 channels.*limit"),
    ],
)
def test_bad_training_data_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        motelet.CompactClassifier().fit(*arguments)


def test_works_in_a_pipeline_searched_over_wearers():
    pipeline = make_pipeline(FunctionTransformer(np.negative), motelet.CompactClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"compactclassifier__max_flash": [1500, 2000]}, cv=GroupKFold(2))
    assert search.fit(X, Y, groups=WEARERS).best_score_ > 0.8


def test_the_number_of_threads_does_not_change_a_model():
    data, files = np.load(RECORDINGS), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            files.append(classifier_class("compact")(random_state=0).fit(data["X"], data["y"]).model_.data)
    assert files[0] == files[1]
