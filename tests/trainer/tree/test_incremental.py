import pickle
import subprocess
import sys
from copy import deepcopy

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import motelet
from edge_runtime.errors import MoteletError
from edge_runtime.listing import Listing
from firmware_export.micropython import device_model
from motelet import IncrementalShapeletTreeClassifier as Tree
from motelet.exporting import TARGETS, export
from tests.support.models import gestures
from trainer.information import BIT, n_log_n
from trainer.input_spec import InputSpec
from trainer.tree import forks_of
from trainer.tree.gain import fit_threshold
from trainer.tree.revision import safe_arrivals
from trainer.tree.search import Search

X, Y, _ = gestures(240, classes=4)


def shapelets(tree):
    return {fork.shapelet.tobytes() for fork in forks_of(tree.model_)}


@pytest.fixture
def searches(monkeypatch):
    """The number of series at each node that looks for a shapelet."""
    sizes, leaders = [], Search.leaders
    monkeypatch.setattr(
        Search, "leaders", lambda *given, **more: sizes.append(len(given[1])) or leaders(*given, **more)
    )
    return sizes


def test_it_buffers_until_it_has_enough_series_and_two_classes(tmp_path):
    few, one_class = Tree(min_series=10, random_state=0), Tree(min_series=10, random_state=0)
    few.partial_fit(X[:4], Y[:4]).partial_fit(X[4:9], Y[4:9])
    one_class.partial_fit(X[::4], Y[::4])
    for tree, held in ((few, 9), (one_class, 60)):
        for use in (lambda tree=tree: tree.predict(X), lambda tree=tree: tree.save(tmp_path / "m.msgpack")):
            with pytest.raises(NotFittedError, match=f"holds {held} series.*10 series and two classes"):
                use()
    resumed = pickle.loads(pickle.dumps(few)).partial_fit(X[9:10], Y[9:10])
    assert resumed.model_.data == Tree(random_state=0).fit(X[:10], Y[:10]).model_.data
    assert one_class.partial_fit(X[1:2], Y[1:2]).classes_.tolist() == ["move 0", "move 1"]


def test_one_series_at_a_time_is_as_good_as_all_at_once():
    tree = Tree(random_state=0)
    for i in range(40):
        tree.partial_fit(X[i : i + 1], Y[i : i + 1])
    assert tree.score(X[:40], Y[:40]) == 1
    assert tree.score(X[40:], Y[40:]) > 0.95


def test_series_that_fit_the_tree_cause_no_search(searches):
    tree = Tree(random_state=0).fit(X[:120], Y[:120])
    before = shapelets(tree)
    searches.clear()
    assert shapelets(tree.partial_fit(X[120:140], Y[120:140])) == before
    assert searches == []


def test_a_node_that_has_grown_by_the_stated_share_searches_again(searches):
    tree = Tree(growth=0.1, random_state=0).fit(X[:120], Y[:120])
    searches.clear()
    tree.partial_fit(X[120:140], Y[120:140])
    assert searches[0] == 140


def test_a_new_class_is_appended_and_rebuilds_only_the_subtree_that_it_reaches(searches):
    old = Y != "move 0"
    tree = Tree(random_state=0).fit(X[old], Y[old])
    before = shapelets(tree)
    searches.clear()
    tree.partial_fit(X[~old][:8], Y[~old][:8])
    assert tree.classes_.tolist() == ["move 1", "move 2", "move 3", "move 0"]
    assert before < shapelets(tree)
    assert 0 < max(searches) <= 60 + 8
    assert tree.score(X, Y) > 0.95


def test_a_root_that_its_rival_overtakes_is_replaced():
    """At first both channels show the class, and later only the one that the root does not read."""
    y = np.arange(100) % 2
    series = np.random.default_rng(0).normal(0, 0.1, (100, 2, 20)) + y[:, None, None]
    series[:8, 1] = series[:8, 1][::-1]
    series[40:, 0] = series[40:, 0][np.random.default_rng(0).permutation(60)]
    tree = Tree(growth=99, distance="raw", random_state=0).fit(series[:40], y[:40])
    assert forks_of(tree.model_)[0].channel == 0
    assert forks_of(tree.partial_fit(series[40:], y[40:]).model_)[0].channel == 1


def test_no_safe_number_of_arrivals_can_use_up_the_lead():
    table = n_log_n(400)
    for size, lead in ((10, 9), (40, 30), (200, 150)):
        arrivals = safe_arrivals(lead, size)
        distances = np.concatenate([np.arange(size) % 2, np.zeros(arrivals)]).astype(np.int16)
        classes = np.concatenate([np.arange(size) % 2, 2 + np.arange(arrivals)])  # each of a class of its own
        assert 0 < fit_threshold(distances, classes, table)[0] / BIT <= lead


def test_far_stronger_motion_widens_the_ranges():
    tree = Tree(random_state=0).fit(X[:80], Y[:80])
    tree.partial_fit(40 * X[80:120:4], ["hard"] * 10).partial_fit(80 * X[120:160:4], ["harder"] * 10)
    assert tree.score(X[160:], Y[160:]) > 0.9
    assert tree.predict([40 * X[160], 80 * X[160]]).tolist() == ["hard", "harder"]


def test_an_update_keeps_what_the_model_knows_of_its_input():
    tree = Tree(random_state=0, input_spec=InputSpec(("x", "y", "z"), rate_hz=25)).fit(X[:40], Y[:40])
    before = tree.model_
    after = tree.partial_fit(X[40:50], Y[40:50]).model_
    assert (after.spec, after.fields["sensors"]) == (before.spec, [0, 1, 2])


def test_limits_are_kept_until_a_class_comes_or_the_root_searches_again():
    old = Y != "move 3"
    tree = Tree(random_state=0).fit(X[old][:45], Y[old][:45])
    limits = [tree.model_.fields["limits"]]
    for windows, labels in ((X[old][45:50], Y[old][45:50]), (X[~old][:6], Y[~old][:6]), (X[100:], Y[100:])):
        limits.append(tree.partial_fit(windows, labels).model_.fields["limits"])
    assert limits[0] == limits[1]
    assert len(limits[1]) < len(limits[2]) == len(limits[3])
    assert limits[2] != limits[3]


def test_a_refused_batch_changes_nothing():
    for tree in (Tree(random_state=0).partial_fit(X[:20], Y[:20]), Tree(random_state=0).partial_fit(X[:5], Y[:5])):
        expected = deepcopy(tree).partial_fit(X[20:30], Y[20:30]).model_.data
        for windows, labels, cause in (
            (X[:2, :, :40], Y[:2], r"\(3, 48\), not \(3, 40\)"),
            (X[:2], [1, 2], "labels so far are like 'move 0', not like 1"),
            (X[:2] * np.nan, Y[:2], "NaN"),
        ):
            with pytest.raises(ValueError, match=cause):
                tree.partial_fit(windows, labels)
        assert tree.partial_fit(X[20:30], Y[20:30]).model_.data == expected


def test_another_process_continues_to_the_very_same_model(tmp_path):
    tree = Tree(growth=0.5, random_state=0).fit(X[:30][Y[:30] != "move 1"], Y[:30][Y[:30] != "move 1"])
    tree.save(tmp_path / "m.msgpack")
    np.savez(tmp_path / "more.npz", X=X[30:90], y=Y[30:90])
    script = "import motelet, numpy; motelet.load('m.msgpack').partial_fit(**numpy.load('more.npz')).save('m.msgpack')"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "m.msgpack").read_bytes() == tree.partial_fit(X[30:90], Y[30:90]).model_.data


@pytest.mark.parametrize("target", TARGETS)
def test_training_state_stays_out_of_what_goes_on_a_board(target, tmp_path):
    model = Tree(random_state=0).fit(X[:40], Y[:40]).partial_fit(X[40:], Y[40:]).model_
    assert len(model.data) > 2 * X.size > 20 * len(device_model(model))
    for name, copy in (("whole", model), ("bare", type(model)(device_model(model)))):
        export(copy, target, "model", tmp_path / name)
    whole, bare = (
        {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        for folder in (tmp_path / "whole", tmp_path / "bare")
    )
    assert whole
    assert whole == bare
    assert "training" not in Listing(device_model(model)).fields


def test_an_exported_copy_predicts_but_says_that_it_cannot_learn(tmp_path):
    tree = Tree(random_state=0).fit(X[:40], Y[:40])
    (tmp_path / "m.msgpack").write_bytes(device_model(tree.model_))
    exported = motelet.load(tmp_path / "m.msgpack")
    assert exported.predict(X).tolist() == tree.predict(X).tolist()
    with pytest.raises(MoteletError, match="was exported and cannot learn"):
        exported.partial_fit(X, Y)
