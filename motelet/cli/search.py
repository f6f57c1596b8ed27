"""`motelet search`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edge_runtime.errors import MoteletError
from motelet.cli.arguments import AsJson, Cpu, DataPaths, Seed
from motelet.cli.budget_options import MaxFlash, MaxInstructions, MaxRam
from motelet.cli.data_options import reads_data
from motelet.cli.output import print_json, progress, say, shown
from motelet.cli.search_output import print_rows, print_sensors, result_row, sensor_verdicts
from motelet.cli.train import ModelRate, check_output
from trainer.methods import METHODS, classifier_class

if TYPE_CHECKING:
    from trainer.recordings import Recording, Windows

_METHODS = ",".join(method for method in METHODS if method != "incremental-tree")
_OTHER_LENGTHS = (0.5, 1.6)  # times the usual window


def _items(text: str) -> list[str]:
    return list(dict.fromkeys(item.strip() for item in text.split(",")))


def _cuts(recordings: "Sequence[Recording]", lengths: str | None, model_rate: float | None) -> "list[Windows]":
    from trainer.recordings import training_windows

    if lengths is not None:
        return [training_windows(recordings, length, None, model_rate) for length in _items(lengths)]
    cuts = [training_windows(recordings, None, None, model_rate)]
    if not cuts[0].spec.takes and all(recording.kind == "stream" for recording in recordings):
        for share in _OTHER_LENGTHS:
            with suppress(MoteletError):  # the recordings are too short for it
                cuts.append(training_windows(recordings, round(share * cuts[0].X.shape[2]), None, model_rate))
    return cuts


@reads_data
def search(
    data: DataPaths,
    reading: dict[str, Any],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save the chosen model here.")] = None,
    methods: Annotated[str, typer.Option(help="The methods to compare.")] = _METHODS,
    windows: Annotated[str | None, typer.Option(help="Such as 1s,2.5s,4s. Default: three lengths.")] = None,
    model_rate: ModelRate = None,
    max_flash: MaxFlash = None,
    max_ram: MaxRam = None,
    max_instructions: MaxInstructions = None,
    cpu: Cpu = "cortex-m0",
    pick: Annotated[int | None, typer.Option(min=1, help="The row to save. Default: the best in the limits.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes to use. Default: one a core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Compare methods, window lengths, budgets and sensors on held-out wearers."""
    if output:
        check_output(output)
    elif pick:
        raise MoteletError("--pick chooses the model to save, so it needs -o MODEL")
    stated = {"max_flash": max_flash, "max_ram": max_ram, "max_instructions": max_instructions}
    with progress() as step:
        step("Reading recordings")
        from motelet.cluster import on_cluster
        from trainer.cost import check_cpu
        from trainer.recordings import read_recordings
        from trainer.search import Search, frontier

        check_cpu(cpu)
        names = [classifier_class(method).method for method in _items(methods)]
        cuts = _cuts(read_recordings(data, **reading), windows, model_rate)
        say(*cuts[0].notes)
        plan = Search(cuts, {name: limit for name, limit in stated.items() if limit}, cpu, seed)
        if lost := {cut.X.shape[2] for cut in cuts} - set(plan.cuts):
            say(f"left out windows of {sorted(lost)} samples, which give other classes or nothing to score on")
        trials = plan.trials(names)
        results, refusals = [], []
        with on_cluster(scheduler):
            step(f"Training {len(trials)} models")
            for done, outcome in enumerate(plan.run(trials, jobs or -1), 1):
                step(f"Trained {done} of {len(trials)} models")
                if isinstance(outcome, str):
                    refusals.append(outcome)
                else:
                    results.append(outcome)
    if not results:
        raise MoteletError(refusals[0])
    say(*dict.fromkeys(f"left out a trial: {refusal}" for refusal in refusals))

    results.sort(key=lambda result: (result.cost.worst_instructions, result.cost.flash))
    best, on_frontier = plan.best(results), {id(result) for result in frontier(results)}
    rows = [result_row(number, result, id(result) in on_frontier) for number, result in enumerate(results, 1)]
    number = pick or next((number for number, result in enumerate(results, 1) if result is best), None)
    sensors = sensor_verdicts(results)
    if not as_json:
        print_rows(rows, plan)
        print_sensors(sensors)
        if output and not pick and sys.stdin.isatty() and sys.stdout.isatty():
            number = typer.prompt("\nRow to save", default=number, type=int)
    if number is None:
        raise MoteletError("no model is within the limits; raise them, or include the compact method")
    if not 1 <= number <= len(rows):
        raise MoteletError(f"there is no row {number}; choose from 1 to {len(rows)}")
    if output:
        with progress() as step:
            step(f"Training row {number} on all the data")
            model = plan.refit(results[number - 1])
        if model is None:
            say("on all the data it would outgrow the limits, so it is saved as trained without the held-out part")
        (model or results[number - 1].model).save(output)
    if as_json:
        print_json({"held_out": plan.split.held_out, "cpu": cpu, "results": rows, "sensors": sensors, "chosen": number})
    elif output:
        print(f"\nSaved row {number} as {shown(output)}. `motelet info` lists the channels that it reads.")
    else:
        print(f"\nRow {number} is the most accurate within the limits. Add -o MODEL to save it.")
