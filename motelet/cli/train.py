"""`motelet train`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edge_runtime.errors import MoteletError
from motelet.cli.arguments import AsJson, Cpu, DataPaths, Seed
from motelet.cli.budget_options import MaxFlash, MaxInstructions, MaxRam, set_budget
from motelet.cli.data_options import reads_data
from motelet.cli.folds import Folds, print_folds
from motelet.cli.output import print_json, print_scores, progress, say, shown
from trainer.methods import METHODS, classifier_class

if TYPE_CHECKING:
    from trainer.training_run import HeldOut

Output = Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")]
Window = Annotated[str | None, typer.Option(help="Such as 2.5s, 500ms or 128 (samples). Default: about 2.5 s.")]
Hop = Annotated[str | None, typer.Option(help="From one window to the next. Default: half a window.")]
ModelRate = Annotated[float | None, typer.Option(help="The board's sample rate, if it differs from the data's.")]
Method = Annotated[str | None, typer.Option(help=f"One of {', '.join(METHODS)}. Default: compact.")]
Update = Annotated[
    Path | None, typer.Option(metavar="MODEL", help="Go on from this saved incremental-tree; -o may be the same file.")
]
Mirror = Annotated[bool, typer.Option("--mirror", help="Also learn each window as the other wrist would record it.")]
MirrorAxis = Annotated[
    str | None, typer.Option(help="The sensor's axis that lies along the forearm; implies --mirror. Default: x.")
]


def check_output(output: Path) -> None:
    """Before any long work, and so that `-o walk.csv` typed by mistake destroys nothing."""
    if output.is_dir():
        raise MoteletError(f"cannot write {output}: it is a folder; give a file's name")
    if output.is_file() and output.suffix != ".msgpack":
        with output.open("rb") as stream:
            start = stream.read(16)
        if start and b"\xa7motelet" not in start:
            raise MoteletError(f"{output} exists and is not a model; give another name, such as model.msgpack")


def print_held_out(held_out: "HeldOut | None") -> None:
    if held_out is None:
        print("There is too little data to hold any out, so the model has no score. Record more takes.")
        return
    print(f"Held out {shown(held_out.split.held_out)}.")
    if held_out.split.flatters:
        print("They come from the same sittings as the training data, which flatters the score.")
    print_scores(held_out.scores)


def _refuse_with_update(**options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        option = "--" + given[0].replace("_", "-")
        raise MoteletError(f"{option} cannot be used with --update, which keeps the saved model's settings")


@reads_data
def train(
    data: DataPaths,
    output: Output,
    reading: dict[str, Any],
    method: Method = None,
    update: Update = None,
    window: Window = None,
    hop: Hop = None,
    model_rate: ModelRate = None,
    mirror: Mirror = False,
    mirror_axis: MirrorAxis = None,
    max_flash: MaxFlash = None,
    max_ram: MaxRam = None,
    max_instructions: MaxInstructions = None,
    cpu: Cpu = "cortex-m0",
    folds: Folds = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn from labelled recordings, score on held-out wearers, and save."""
    check_output(output)
    with progress() as step:
        step("Reading recordings")
        from trainer.cost import model_cost
        from trainer.folds import score_by_wearer
        from trainer.mirror import mirrored
        from trainer.recordings import read_recordings, training_windows
        from trainer.training_run import fitted, score_held_out
        from trainer.updating import new_windows, open_tree, unlearned, updated

        tree = open_tree(update) if update else None
        if tree:
            other = None if method == tree.method else method
            _refuse_with_update(method=other, window=window, hop=hop, model_rate=model_rate, folds=folds)
        classifier = tree or classifier_class("compact" if method is None else method)(random_state=seed)
        set_budget(classifier, cpu, max_flash=max_flash, max_ram=max_ram, max_instructions=max_instructions)
        recordings = read_recordings(data, **reading)
        windows = new_windows(tree, recordings) if tree else training_windows(recordings, window, hop, model_rate)
        del recordings
        if mirror or mirror_axis:
            windows = mirrored(windows, mirror_axis or "x")
        if tree:
            windows = unlearned(tree, windows)
        say(*windows.notes)
        learn: Callable[[Any, Any], Any] = updated if tree else fitted
        by_wearer = score_by_wearer(classifier, windows, step) if folds else None
        held_out = None if folds else score_held_out(classifier, windows, seed, step, learn)
        step(f"Training on all {len(windows):,} windows")
        model = learn(classifier, windows).model_
    cost = model_cost(model, cpu)
    model.save(output)

    if as_json:
        scored = held_out and held_out.scores.summary() | {"held_out": held_out.split.held_out}
        scored = by_wearer.summary() if by_wearer else scored
        print_json({"model": str(output), "bytes": len(model.data), **(scored or {"accuracy": None})})
        return
    if by_wearer:
        print_folds(by_wearer)
    else:
        print_held_out(held_out)
    if update and held_out:
        print("\nThat score is of the new data alone, and flatters if its wearers were in the earlier data.")
    learned = f"updated with {len(windows):,} more" if update else f"fitted to all {len(windows):,}"
    print(f"\nSaved {shown(output)}: {len(model.data):,} bytes, {learned} windows.")
    print(*cost.lines(), sep="\n")
