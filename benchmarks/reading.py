"""Times `motelet predict` on a day of 100 Hz data against pandas only reading it: python -m benchmarks.reading"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import typer

from benchmarks.processes import measure
from motelet.cli.output import print_table

RATE_HZ = 100
STEPS_A_SECOND = {"sitting": 0.0, "walking": 1.8, "running": 2.8}
FORMS = ("seconds", "dates", "semicolons")


def write_recording(path: Path, rows: int, form: str) -> None:
    """A minute of each activity in turn: time, wearer, label and three axes."""
    random = np.random.default_rng(0)
    with path.open("wb") as file:
        for first in range(0, rows, 100_000):  # in parts, as a child process's peak memory starts from its parent's
            row = np.arange(first, min(rows, first + 100_000))
            activity = row // (60 * RATE_HZ) % len(STEPS_A_SECOND)
            pace = np.array([*STEPS_A_SECOND.values()])[activity]
            swing = 0.2 * pace * np.sin(2 * np.pi * pace * row / RATE_HZ)
            signals = np.outer([1, 0.5, 0.3], swing) + random.normal([[0], [0], [1]], 0.02, (3, len(row)))
            times = np.datetime64("2024-03-15", "ms") + row * 1000 // RATE_HZ if form == "dates" else row / RATE_HZ
            columns = {"time": times, "subject": 1, "activity": pl.Series([*STEPS_A_SECOND]).gather(activity)}
            frame = pl.DataFrame(columns | dict(zip(("acc_x", "acc_y", "acc_z"), signals.round(4), strict=True)))
            european = form == "semicolons"
            frame.write_csv(file, include_header=not first, separator=";" if european else ",", decimal_comma=european)


def main(hours: float = 24, repeats: int = 3) -> None:
    """Prints the least of `repeats` runs, imports included."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "day.csv"), Path(folder, "model.msgpack")
        write_recording(data, 900 * RATE_HZ, "seconds")
        measure("-m", "motelet", "train", data, "-o", model)
        for form in FORMS:
            write_recording(data, round(hours * 3600 * RATE_HZ), form)
            dialect = ", sep=';', decimal=','" if form == "semicolons" else ""
            commands = {
                "pandas.read_csv": ("-c", f"import pandas, sys; pandas.read_csv(sys.argv[1]{dialect})", data),
                "motelet predict": ("-m", "motelet", "predict", model, data),
            }
            for name, command in commands.items():
                wall, cpu, peak = np.min([measure(*command) for _ in range(repeats)], axis=0)
                rows.append(
                    [f"{form}, {data.stat().st_size / 1e6:.0f} MB", name, f"{wall:.1f}", f"{cpu:.1f}", f"{peak:.0f}"]
                )
    print_table(["file", "command", "wall s", "CPU s", "peak MB"], rows, text_columns=2)


if __name__ == "__main__":
    typer.run(main)
