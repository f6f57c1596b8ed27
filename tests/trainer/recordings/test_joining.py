import numpy as np
import pytest

from edge_runtime.errors import MoteletError
from trainer.recordings import read_recordings


@pytest.fixture
def export(save, motion, tmp_path):
    """A phone's folder: two sensors with their own clocks and lengths, and files that are no use."""
    slow, fast = np.arange(0.5, 10, 1 / 50), np.arange(0.003, 9, 1 / 100)
    slow = slow[(slow < 4) | (slow > 5)]
    save("walk/Accelerometer.csv", "time,z (g),y (g),x (g)", np.rint(1.7e12 + slow * 1000), motion(slow)[:, ::-1])
    save("walk/Gyroscope.csv", "time,X (rad/s),Y (rad/s),Z (rad/s)", np.rint(1.7e12 + fast * 1000), motion(fast))
    save("walk/Location.csv", "time,latitude\n")
    save("walk/AccelerometerUncalibrated.csv", "time,x,y,z", slow, motion(slow))
    save("walk/meta/device.csv", "property,value\nmodel,phone\n")
    save("walk/notes.txt", "It rained.\n")
    return tmp_path


def test_sensors_are_joined_by_time(export):
    (recording,) = read_recordings(export)
    assert recording.channels == ("acc_z", "acc_y", "acc_x", "gyro_x", "gyro_y", "gyro_z")
    assert (recording.rate_hz, recording.labels.values, len(recording.starts)) == (100, ("walk",), 2)
    np.testing.assert_allclose(recording.samples[:, 2::-1], recording.samples[:, 3:], atol=0.005)
    assert recording.rows == pytest.approx(750, abs=5)  # only while both were recording
    assert sum(item.startswith("file ") for item in recording.left_out) == 4


def test_choosing_one_sensor_keeps_its_own_rate(export):
    (recording,) = read_recordings(export, channels="accelerometer")
    assert (len(recording.channels), recording.rate_hz) == (3, 50)


def test_sensors_that_share_no_time_are_refused(save, motion, tmp_path):
    times = np.arange(100) / 50
    save("a_acc_50.0Hz.csv", "t,x,y,z", times, motion(times))
    save("a_gyro_25.0Hz.csv", "t,x,y,z", times * 2 + 100, motion(times))
    with pytest.raises(MoteletError, match="shares no stretch of time"):
        read_recordings(tmp_path)
