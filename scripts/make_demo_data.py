"""Makes motelet/demo/watch.npz from the seglearn package (pip install seglearn==1.2.5)."""

from pathlib import Path

import numpy as np
from seglearn.datasets import load_watch

WINDOW = 100  # 4 s, after averaging 50 Hz down to 25
SCALE = np.repeat([1 / 512, 1 / 256], 3)  # g and rad/s in a count
NAMES = {
    "PEN": "pendulum",
    "ABD": "abduction",
    "FEL": "forward elevation",
    "IR": "internal rotation",
    "ER": "external rotation",
    "TRAP": "trapezius extension",
    "ROW": "upright row",
}

data = load_watch()
takes = [take[: len(take) // (2 * WINDOW) * 2 * WINDOW].reshape(-1, WINDOW, 2, 6).mean(2) for take in data["X"]]
sizes = [len(take) for take in takes]
np.savez_compressed(
    Path(__file__).parents[1] / "motelet/demo/watch.npz",
    X=np.ascontiguousarray(np.rint(np.concatenate(takes) / SCALE).astype(np.int16).transpose(0, 2, 1)),
    y=np.repeat([NAMES[data["y_labels"][label]] for label in data["y"]], sizes),
    subject=np.repeat(data["subject"], sizes).astype(int),
    rate_hz=25.0,
    scale=SCALE,
    channels=["acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z"],
    units=["g"] * 3 + ["rad/s"] * 3,
)
