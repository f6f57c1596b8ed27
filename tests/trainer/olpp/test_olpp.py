import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from edge_runtime.errors import MoteletError
from motelet import OLPPClassifier
from tests.support.models import gestures
from trainer.olpp.projection import Principal, neighbour_graph, orthogonal_lpp, supervised_graph
from trainer.olpp.symbols import breakpoints_of, nearest_by_width, spell
from trainer.olpp.tuning import Settings, directions

GRAPHS = ["supervised", "knn"]


def blobs(cases, steps, noise=1.0):
    rng = np.random.default_rng(0)
    y = np.arange(cases) % 3
    return rng.normal(size=(3, steps))[y] + rng.normal(0, noise, (cases, steps)), y


@pytest.mark.parametrize("shape", [(60, 8), (9, 40)])
def test_pca_keeps_the_share_of_variance_asked_for(shape):
    points, _ = blobs(*shape)
    found, expected = Principal.of(points), PCA(0.9).fit(points)
    assert found.rank(0.9) == expected.n_components_
    assert abs(found.axes[: found.rank(0.9)] @ expected.components_.T) == pytest.approx(
        np.eye(found.rank(0.9)), abs=1e-6
    )
    assert found.rank(1) == np.linalg.matrix_rank(points - points.mean(0))


def test_the_supervised_graph_joins_all_pairs_of_a_class():
    points, classes = blobs(30, 5)
    squares, edges = cdist(points, points, "sqeuclidean"), classes[:, None] == classes
    S = edges * np.exp(-squares / (2 * np.median(squares[edges & (squares > 0)])))
    spread, joined = supervised_graph(points, classes, 2)
    assert spread == pytest.approx(points.T @ np.diag(S.sum(1)) @ points)
    assert joined == pytest.approx(points.T @ S @ points)


def test_the_neighbour_graph_joins_two_if_either_is_near_the_other():
    points, _ = blobs(30, 5)
    squares = cdist(points, points, "sqeuclidean")
    near = np.isin(squares.argsort(1).argsort(1), [1, 2, 3])
    S = (near | near.T) * np.exp(-squares / (2 * np.median(squares[near])))
    spread, joined = neighbour_graph(points, 3, 2)
    assert spread == pytest.approx(points.T @ np.diag(S.sum(1)) @ points)
    assert joined == pytest.approx(points.T @ S @ points)


def test_the_directions_are_those_of_the_papers_recursion():
    A, joined = supervised_graph(*blobs(60, 7), 1)
    inverse, G = np.linalg.inv(A), np.empty((7, 0))
    for _ in range(5):
        allowed = np.eye(7) - inverse @ G @ np.linalg.inv(G.T @ inverse @ G) @ G.T
        values, vectors = np.linalg.eig(allowed @ inverse @ (A - joined))
        G = np.column_stack([G, vectors.real[:, values.real.argsort()[G.shape[1]]]])  # past the zeros that G makes
    found = orthogonal_lpp(A, joined, 5)
    assert abs(found @ G) == pytest.approx(np.eye(5), abs=1e-5)
    assert found @ found.T == pytest.approx(np.eye(5), abs=1e-9)


def test_breakpoints_fall_between_the_classes_however_uneven():
    values, classes = np.array([[0, 1, 10, 11, 12, 13, 14, 15, 16, 30, 31]]).T, np.repeat([0, 1, 2], [2, 7, 2])
    cuts = np.sort(breakpoints_of(values, classes, 3))
    assert cuts.tolist() == [[5.5, 23]]
    assert spell(values, cuts)[:, 0].tolist() == classes.tolist()


def test_words_are_compared_by_the_papers_table_and_then_by_letters():
    rng = np.random.default_rng(0)
    cuts, (words, queries) = np.sort(rng.integers(99, size=(3, 4))).astype(float), rng.integers(5, size=(2, 20, 3))

    def apart(first, second):
        pairs = np.sort([first, second], axis=0).T
        cells = [own[high - 1] - own[low] for own, (low, high) in zip(cuts, pairs, strict=True) if high - low > 1]
        return sum(cell**2 for cell in cells), abs(first - second).sum()

    for query, found in zip(queries, nearest_by_width(queries, words, cuts)[:, -1], strict=True):
        assert apart(query, words[found]) == min(apart(query, word) for word in words)


@pytest.mark.parametrize(("letters", "bits"), [(2, 1), (4, 2), (5, 3), (20, 5)])
def test_transform_gives_words_and_the_device_packs_them(letters, bits):
    X, y = blobs(90, 40, 0.5)
    model = OLPPClassifier(16, letters, 1, t=1).fit(X, y)
    words, lookup = model.transform(X), model.model_.stages[-1]
    assert (words.shape, words.min(), words.max()) == ((90, 16), 0, letters - 1)
    assert len(lookup.table) == len(np.unique(words, axis=0)) * (2 + 16 * bits // 8)
    assert model.score(X, y) == 1


def test_the_device_finds_the_nearest_word_of_the_projection():
    X, y = blobs(300, 12, 2)
    model = OLPPClassifier(6, 7, 1, t=1).fit(X[:100], y[:100])
    project, symbolise, _ = (np.frombuffer(stage.table, "<i2") for stage in model.model_.stages[-3:])
    weights = directions(Principal.of(X[:100]), y[:100], Settings(**model.settings_))
    assert project == pytest.approx(weights.ravel() * 127 / abs(weights).max(), abs=1)
    words = model.transform(X).astype(int)
    known = np.argsort(y[:100], kind="stable")  # the order of the table, which settles full ties
    nearest = nearest_by_width(words[100:], words[known], symbolise.reshape(6, -1).astype(float))[:, -1]
    assert model.predict(X[100:]).tolist() == y[known][nearest].tolist()


@pytest.mark.parametrize("graph", GRAPHS)
def test_more_steps_than_series(graph):
    X, y = blobs(72, 3000)
    model = OLPPClassifier(graph=graph, random_state=0).fit(X[:12], y[:12])
    assert model.settings_["dimensions"] < 12
    assert model.score(X[12:], y[12:]) > 0.9


@pytest.mark.parametrize("graph", GRAPHS)
def test_tens_of_thousands_of_series_need_no_square_matrix(graph):
    X, y = blobs(20_300, 8, 0.3)
    model = OLPPClassifier(4, 8, 0.99, graph, 5, 1, max_words=200, random_state=0).fit(X[:99], y[:99])
    tracemalloc.start()
    model.fit(X[300:], y[300:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 / 4  # bytes; one class's matrix of floats would be 3.5 times that
    assert model.model_.stages[-1].params[0] <= 200
    assert model.score(X[:300], y[:300]) > 0.95


def test_cross_validation_finds_a_class_hidden_in_the_least_variance():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = np.column_stack([rng.normal(0, 10, (400, 5)), y + rng.normal(0, 0.05, 400)])
    model = OLPPClassifier(dimensions=1, random_state=0).fit(X[:200], y[:200])
    assert model.settings_["pca_ratio"] == 1
    assert model.score(X[200:], y[200:]) > 0.95
    assert OLPPClassifier(dimensions=1, pca_ratio=0.99).fit(X[:200], y[:200]).score(X[200:], y[200:]) < 0.7


@pytest.mark.parametrize("options", [{"graph": "full"}, {"letters": 1}, {"dimensions": 2.5}, {"t": 0}])
def test_a_bad_parameter_is_named(options):
    with pytest.raises(MoteletError, match=f"^{next(iter(options))} must be"):
        OLPPClassifier(**options).fit(*gestures()[:2])
