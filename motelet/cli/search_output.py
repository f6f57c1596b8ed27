"""What `motelet search` prints."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from motelet.cli.output import print_table, shown

if TYPE_CHECKING:
    from trainer.search import Result, Search


def result_row(number: int, result: "Result", on_frontier: bool) -> dict[str, Any]:
    trial, cost, channels = result.trial, result.cost, result.model.spec.channels
    unused = [name or f"channel {i}" for i, name in enumerate(channels) if i not in result.model.used_channels]
    return {
        "number": number,
        "frontier": on_frontier,
        "method": trial.method,
        "window": trial.window,
        "budget": dict(trial.budget),
        "accuracy": result.scores.accuracy,
        "macro_f1": result.scores.macro_f1,
        "instructions": cost.worst_instructions,
        "flash": cost.flash,
        "ram": cost.ram,
        "without": list(trial.without),
        "unused": unused,
    }


def print_rows(rows: list[dict[str, Any]], search: "Search") -> None:
    flatters = " They come from the same sittings as the training data, which flatters the scores."
    print(f"Held out {shown(search.split.held_out)}.{flatters * search.split.flatters}")
    print(
        f"Costs are estimates for a {search.cpu}, at worst. * marks the frontier: no other row is as good in accuracy,"
    )
    print("instructions and flash at once. The best of many scores on the same windows is a little optimistic.\n")
    cells = [
        [
            f"{row['number']}{'*' * row['frontier']}",
            row["method"] + (f" without {', '.join(row['without'])}" if row["without"] else ""),
            row["window"],
            f"{row['accuracy']:.3f}",
            *(f"{row[cost]:,}" for cost in ("instructions", "flash", "ram")),
        ]
        for row in rows
    ]
    print_table(["row", "method", "samples", "accuracy", "instructions", "flash", "RAM"], cells, text_columns=2)


def sensor_verdicts(results: "Sequence[Result]") -> list[dict[str, Any]]:
    """Each trial without a sensor, beside the same trial with it."""
    return [
        {
            "channels": list(result.trial.without),
            "accuracy_without": result.scores.accuracy,
            "accuracy_with": whole.scores.accuracy,
            "can_switch_off": result.scores.accuracy >= whole.scores.accuracy - 0.01,
        }
        for result in results
        for whole in results
        if result.trial.without and whole.trial == replace(result.trial, without=())
    ]


def print_sensors(verdicts: list[dict[str, Any]]) -> None:
    print()
    for each in verdicts:
        advice = "can be switched off" if each["can_switch_off"] else "is worth keeping"
        scores = f"accuracy {each['accuracy_without']:.3f} without it, {each['accuracy_with']:.3f} with it"
        print(f"The sensor {shown(', '.join(each['channels']))} {advice}: {scores}.")
    if sum(each["can_switch_off"] for each in verdicts) > 1:
        print("Each was left out alone; to leave out several, search again with --channels.")
    if not verdicts:
        print("No sensor was tried switched off: that needs the compact method and two to eight named sensors.")
