"""How long each command and Python call takes, on a tenth of a folder of labelled recordings and on all of it."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from timeit import repeat

import typer

import motelet
from benchmarks.processes import measure
from motelet.cli.output import print_table

PREDICT_IMPORTS = "import charset_normalizer, msgpack, numba, numpy, polars, typer"


def waited(*arguments: object, repeats: int) -> float:
    return min(measure(*arguments)[0] for _ in range(repeats))


def command_times(files: list[Path], model: Path, repeats: int) -> dict[str, float]:
    commands: dict[str, list[object]] = {
        "inspect": [*files],
        "train": [*files, "-o", model],
        "evaluate": [model, *files],
        "predict": [model, *files],
        "predict --events": [model, *files],
        "report": [model, *files, "-o", model.with_suffix(".html")],
        "verify": [model, *files],
        "profile": [model, *files],
        "export": [model, "-o", model.parent],
        "info": [model],
    }
    return {
        f"motelet {name}": waited("-m", "motelet", *name.split(), *arguments, repeats=repeats)
        for name, arguments in commands.items()
    }


def call_times(files: list[Path], model: Path, repeats: int) -> dict[str, float]:
    recordings, fitted = motelet.read_recordings(files), motelet.load(model)
    windows = motelet.training_windows(recordings)
    calls: dict[str, Callable[[], object]] = {
        "read_recordings": lambda: motelet.read_recordings(files),
        "training_windows": lambda: motelet.training_windows(recordings),
        "fit": lambda: motelet.CompactClassifier(random_state=0).fit(windows.X, windows.y, windows.wearers),
        "load": lambda: motelet.load(model),
        "predict": lambda: fitted.predict(windows.X),
        "predict, one window": lambda: fitted.predict(windows.X[:1]),
        "transform": lambda: fitted.transform(windows.X),
        "explain": lambda: fitted.explain(windows.X[0]),
    }
    print(f"{len(files)} files: {sum(each.rows for each in recordings):,} rows, {len(windows):,} windows")
    return {name: min(repeat(call, number=1, repeat=repeats + 1)) for name, call in calls.items()}


def main(data: Path, repeats: int = 2) -> None:
    """Prints the least of `repeats` runs, in seconds."""
    files = sorted(data.iterdir())
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.msgpack")
        small, large = (
            command_times(some, model, repeats) | call_times(some, model, repeats) for some in (files[5::10], files)
        )
        starts = {
            "import typer": ("-c", "import typer"),
            "motelet --help": ("-m", "motelet", "--help"),
            PREDICT_IMPORTS: ("-c", PREDICT_IMPORTS),
            "motelet predict, one file": ("-m", "motelet", "predict", model, files[0]),
        }
        print_table(["start", "s"], [[name, f"{waited(*each, repeats=5):.2f}"] for name, each in starts.items()])
    print_table(["", "a tenth", "all"], [[name, f"{small[name]:.3f}", f"{large[name]:.3f}"] for name in small])


if __name__ == "__main__":
    typer.run(main)
