import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from trainer.input_spec import InputSpec
from trainer.recordings import model_windows, read_recordings, segments, training_windows

SPEC = InputSpec(("acc_x", "acc_y", "acc_z"), ("g",) * 3, rate_hz=50)


def only_segment(path, spec=SPEC, **options):
    (segment,) = segments(read_recordings(path, **options)[0], spec)
    return segment


def test_counts_are_averaged_down_as_on_the_device(save):
    counts = np.random.default_rng(0).integers(-32768, 32768, (302, 3))
    labels = ["a"] * 150 + ["b"] * 152
    segment = only_segment(save("a.csv", "millis,label,x,y,z", np.arange(302) * 1000 // 150, labels, counts))
    assert segment.samples.dtype == np.int16
    np.testing.assert_array_equal(segment.samples, counts[:300].reshape(100, 3, 3).sum(axis=1) // 3)
    assert segment.labels.counts() == {"a": 50, "b": 50}


@pytest.mark.parametrize("rate", [25, 62.5, 104, 119, 448])
def test_other_rates_give_the_same_signal(log, motion, rate):
    segment = only_segment(log("a.csv", rate=rate))
    assert segment.step_s == pytest.approx(1 / 50, rel=0.01)
    lag = 4 / 448 if rate == 448 else 0  # a mean of nine samples lies at the middle one
    np.testing.assert_allclose(segment.samples[10:480], motion(np.arange(10, 480) * segment.step_s + lag), atol=0.005)


def test_vibration_above_the_new_rate_does_not_alias(save):
    times = np.arange(1190) / 119
    segment = only_segment(save("a.csv", "t,x,y,z", times, np.tile(np.sin(2 * np.pi * 48 * times)[:, None], 3)))
    assert np.abs(segment.samples[20:-20]).max() < 0.02


def test_jitter_and_a_lost_sample_are_interpolated(save, motion):
    times = np.delete(np.arange(500) / 50 + np.append(0, np.random.default_rng(0).uniform(-0.008, 0.008, 499)), 77)
    segment = only_segment(save("a.csv", "t,x,y,z", times, motion(times)))
    np.testing.assert_allclose(segment.samples[:495], motion(np.arange(495) / 50), atol=0.02)


@pytest.mark.parametrize("trained", ["t,acc_x,acc_y,acc_z", "t,acc_x (g),acc_y (g),acc_z (g)"])
def test_channels_match_by_name_and_named_units_convert(log, save, motion, trained):
    windows = training_windows(read_recordings(log("walk.csv", header=trained)))
    times = np.arange(500) / 50
    again = save(
        "b.csv",
        "AZ [mg],t,Accelerometer Y (m/s^2),accX_g",
        *(motion(times) * [1, 9.80665, 1000]).T[[2]],
        times,
        *(motion(times) * [1, 9.80665, 1]).T[[1, 0]],
    )
    np.testing.assert_allclose(model_windows(read_recordings(again), windows.spec).X, windows.X, atol=1e-5)


@pytest.mark.parametrize(("scale", "unit"), [(9.80665, "m/s2"), (1000, "mg")])
def test_another_unit_with_no_name_is_refused_until_named(log, scale, unit):
    windows = training_windows(read_recordings(log("walk.csv")))
    other = log("run.csv", scale=scale)
    with pytest.raises(MoteletError, match=r"run\.csv: .* another unit.*--units"):
        model_windows(read_recordings(other), windows.spec)
    with pytest.raises(MoteletError, match="another unit"):
        training_windows(read_recordings([other, log("walk.csv")]))
    np.testing.assert_allclose(model_windows(read_recordings(other, units=unit), windows.spec).X, windows.X, atol=1e-5)


def test_violent_motion_is_not_taken_for_another_unit(log, save, motion):
    times = np.arange(500) / 50
    sprint = save("sprint.csv", "t,acc_x,acc_y,acc_z", times, motion(times, "run") * [10, 10, 4])
    assert set(training_windows(read_recordings([log("walk.csv", seconds=30), sprint])).y) == {"walk", "sprint"}


def test_a_gyroscope_in_another_unit_is_told_from_rest_and_from_noise(save, motion):
    times = np.arange(500) / 50
    moving, still = motion(times), motion(times) * 0.001 + [0, 0, 1]
    turning = (moving - [0, 0, 1]) * 300
    noise = np.random.default_rng(0).normal(size=(500, 3))

    def read(acc, gyro, unit=""):
        return read_recordings(save("walk.csv", f"t,ax,ay,az,gx{unit},gy{unit},gz{unit}", times, acc, gyro))

    windows = training_windows(read(moving, turning))
    assert len(model_windows(read(still, turning / 1000), windows.spec)) == len(windows)
    assert len(model_windows(read(noise * 8, noise * 1000), windows.spec)) == len(windows)
    with pytest.raises(MoteletError, match=r"gx, gy, gz .* another unit"):
        model_windows(read(moving, np.radians(turning)), windows.spec)
    named = model_windows(read(moving, np.radians(turning), " (rad/s)"), windows.spec)
    np.testing.assert_allclose(named.X, windows.X, atol=1e-3)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("t,acc_x,acc_y,flex", "has no channel acc_z"),
        ("t,gyro_x,gyro_y,gyro_z", "has no channel acc_x, acc_y, acc_z"),
        ("t,x (deg/s),y (deg/s),z (deg/s)", "deg/s, which cannot be converted"),
    ],
)
def test_data_that_cannot_be_reconciled(log, header, cause):
    with pytest.raises(MoteletError, match=cause):
        only_segment(log("a.csv", header=header))
