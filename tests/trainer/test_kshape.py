import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import estimator_checks_generator

from edge_runtime.errors import MoteletError
from motelet import KShape
from trainer.kshape import Shapes, extract_shape, unit_shapes

EXEMPT = {
    "check_array_api_input": "it needs SciPy's array API switched on before import, and we claim no support for it",
    "check_clustering": "its series have two samples, and so only two shapes for its three clusters",
}


def pulses(channels=1):
    """Three shapes, each at any time, size and level."""
    rng = np.random.default_rng(0)
    forms = np.array([np.hanning(16), np.sin(np.arange(16) * 0.8), np.sin(np.arange(16) * 2)])
    kinds = np.arange(45) % 3
    X = rng.normal(0, 0.03, (45, channels, 64))
    for series, kind, start in zip(X, kinds, rng.integers(4, 44, 45), strict=True):
        series[:, start : start + 16] += forms[kind]
    return X * rng.uniform(0.1, 50, (45, 1, 1)) + rng.normal(0, 9, (45, 1, 1)), kinds


@pytest.mark.parametrize("reach", [0, 5, 22])
def test_the_fft_gives_the_shape_based_distance_and_its_shift(reach):
    units = unit_shapes(np.random.default_rng(0).normal(size=(9, 2, 23)))
    shapes = Shapes(units, reach)
    distances, offsets = shapes.distances(units[:3])
    for (i, k), found in np.ndenumerate(distances):
        correlations = sum(np.correlate(a, b, "full") for a, b in zip(units[i], units[k], strict=True))
        assert found == pytest.approx(1 - correlations[22 - reach : 23 + reach].max(), abs=1e-9)
        assert found == pytest.approx(1 - np.sum(shapes.aligned(i, offsets[i, k]) * units[k]), abs=1e-9)


def test_a_centre_is_the_leading_eigenvector_of_its_members():
    members = unit_shapes(np.sin(np.arange(30) / 3) + np.random.default_rng(0).normal(0, 0.7, (20, 1, 30)))
    leading = np.linalg.eigh(members[:, 0].T @ members[:, 0])[1][:, -1]
    centre = extract_shape(members, -members[0])[0]
    assert abs(centre @ leading) == pytest.approx(1)
    assert centre @ members[:, 0].mean(0) > 0


@pytest.mark.parametrize("channels", [1, 3])
def test_shapes_are_found_whatever_their_shift_and_size(channels):
    X, kinds = pulses(channels)
    model = KShape(3, random_state=0).fit(X[:30])
    assert adjusted_rand_score(kinds, np.concatenate([model.labels_, model.predict(X[30:])])) == 1
    assert model.cluster_centers_.std((1, 2)) == pytest.approx(np.ones(3), abs=1e-3)


@pytest.mark.parametrize("X", [np.zeros((6, 9)), np.tile(np.arange(9), (6, 1)), np.eye(9)[:5], pulses()[0][:5]])
def test_no_cluster_is_ever_empty(X):
    model = KShape(5, random_state=0).fit(X)
    assert set(model.labels_) == set(range(5))
    assert np.isfinite(model.cluster_centers_).all()


def test_too_few_series_and_a_wrong_shape_are_refused():
    with pytest.raises(MoteletError, match="too few for 3 clusters"):
        KShape().fit(np.eye(2))
    with pytest.raises(MoteletError, match=r"\(1, 64\), not \(1, 60\)"):
        KShape().fit(pulses()[0]).predict(pulses()[0][..., :60])


def test_scikit_learn_checks():
    ran = set()
    for estimator, check in estimator_checks_generator(KShape()):
        if check.func.__name__ not in EXEMPT:
            check(estimator)
            ran.add(check.func.__name__)
    assert {"check_estimators_nan_inf", "check_fit_idempotent"} <= ran
