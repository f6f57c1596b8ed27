import numpy as np
import pytest


def motion(times, label="walk"):
    """Three axes in g, with gravity, as a smooth function of time: any rate can be sampled from it."""
    hz = {"walk": 1.7, "run": 2.9}.get(label, 0.6)
    phase = 2 * np.pi * hz * np.asarray(times)
    return np.column_stack([0.3 * np.sin(phase), 0.2 * np.cos(phase), 1 + 0.1 * np.sin(2 * phase)]).round(4)


@pytest.fixture(name="motion")
def motion_fixture():
    return motion


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes, or a header and columns as CSV; returns the path."""

    def save(name, content, *columns):
        if columns:
            cells = [part.T if (part := np.asarray(column)).ndim == 2 else [part] for column in columns]
            rows = zip(*(column for part in cells for column in part), strict=True)
            content = "\n".join(([content] if content else []) + [",".join(map(str, row)) for row in rows]) + "\n"
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def log(save):
    """Saves an ordinary recording of one activity."""

    def log(name, label="walk", seconds=10, rate=50, header="time_s,acc_x,acc_y,acc_z", scale=1):
        times = np.arange(round(seconds * rate)) / rate
        return save(name, header, times, motion(times, label) * scale)

    return log
