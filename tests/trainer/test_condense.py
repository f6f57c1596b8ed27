import numpy as np

from trainer.condense import condense


def test_points_within_the_limit_are_kept_as_they_are():
    points, classes = np.array([[1], [1], [5]]), np.array([0, 0, 1])
    assert [found.tolist() for found in condense(points, classes, 3, 0)] == [[[1], [1], [5]], [0, 0, 1]]


def test_a_class_is_replaced_by_the_means_of_its_clusters():
    points = np.array([[0], [2], [100], [102], [50], [52], [200], [204]], np.int16)
    centres, classes = condense(points, np.repeat([0, 1], 4), 4, 0)
    assert sorted(zip(classes.tolist(), centres[:, 0].tolist(), strict=True)) == [(0, 1), (0, 101), (1, 51), (1, 202)]


def test_a_small_or_repetitive_class_leaves_its_share_to_the_others():
    points = np.concatenate([[0], [7] * 50, np.arange(100)])[:, None]
    _, classes = condense(points, np.repeat([0, 1, 2], [1, 50, 100]), 12, 0)
    assert np.bincount(classes).tolist() == [1, 1, 10]
