import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from edge_runtime.errors import MoteletError
from trainer.holdout import hold_out
from trainer.input_spec import InputSpec
from trainer.mirror import mirrored, reversed_channels
from trainer.recordings import read_recordings, training_windows

NAMES = "ax", "ay", "az", "gx", "gy", "gz"
X = np.random.default_rng(0).integers(-32768, 32767, (20, 6, 16)).astype(np.int16)
X[0] = -32768


@pytest.mark.parametrize("axis", "xyz")
def test_the_reversed_channels_are_those_of_a_mirrored_world(axis):
    mirror, turn = np.diag([-1.0 if each == axis else 1 for each in "xyz"]), Rotation.from_rotvec([0.1, 0.2, 0.3])
    seen = [*mirror @ [1, 2, 3], *Rotation.from_matrix(mirror @ turn.as_matrix() @ mirror).as_rotvec()]
    assert reversed_channels(X, InputSpec(NAMES), axis) == np.flatnonzero(np.less(seen, 0)).tolist()


def test_a_gyroscope_is_known_by_its_name_or_its_unit():
    assert reversed_channels(
        X, InputSpec(("RA_xgyro", "RA_ygyro", "RA_zgyro", "x", "y", "z"), ("",) * 3 + ("g",) * 3), "x"
    ) == [1, 2, 3]
    assert reversed_channels(X, InputSpec((*NAMES[:3], "wx", "wy", "wz"), ("g",) * 3 + ("rad/s",) * 3), "x") == [
        0,
        4,
        5,
    ]
    assert reversed_channels(X, InputSpec((*NAMES[:3], "wx", "wy", "wz")), "x") == [0, 4, 5]
    assert reversed_channels(X[:, :3], InputSpec(), "y") == [1]


@pytest.mark.parametrize(
    ("windows", "names", "axis", "message"),
    [
        (X, NAMES, "w", "along the forearm"),
        (X, (), "x", "name them with --columns"),
        (X, (*NAMES[:3], "px", "py", "pz"), "x", "name them with --columns"),
        (X[:, :2], ("a", "b"), "x", "name them with --columns"),
        (X // 100 + 512, NAMES, "x", "not about zero"),
    ],
)
def test_what_cannot_be_mirrored_is_refused(windows, names, axis, message):
    with pytest.raises(MoteletError, match=message):
        reversed_channels(windows, InputSpec(names), axis)


def test_an_image_stays_with_its_window(tmp_path):
    np.savez(tmp_path / "data.npz", X=X, y=np.arange(20) % 2, subject=np.arange(20) // 4, channels=NAMES)
    windows = training_windows(read_recordings(tmp_path / "data.npz"))
    both = mirrored(windows)
    np.testing.assert_array_equal(windows.X, X)
    np.testing.assert_array_equal(both.X[::2], X)
    np.testing.assert_array_equal(both.X[1::2], (X * np.array([-1, 1, 1, 1, -1, -1])[:, None]).clip(max=32767))
    assert both.y.tolist() == np.repeat(windows.y, 2).tolist()
    split = hold_out(both)
    assert set(split.train // 2).isdisjoint(split.test // 2)
    assert "ax, gy, gz reversed" in both.notes[-1]
