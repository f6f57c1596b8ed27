"""`motelet train --folds wearer`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from motelet.cli.output import print_scores, print_table

if TYPE_CHECKING:
    from trainer.folds import WearerFolds

Folds = Annotated[Literal["wearer"] | None, typer.Option(help="Score on each wearer in turn, not on one held-out set.")]


def print_folds(folds: "WearerFolds") -> None:
    print("Held out each wearer in turn.")
    print_scores(folds.scores)
    print()
    rows = [
        [wearer, f"{scores.windows:,}", f"{scores.accuracy:.3f}", f"{scores.macro_f1:.3f}"]
        for wearer, scores in folds.by_wearer.items()
    ]
    print_table(["wearer", "windows", "accuracy", "macro F1"], rows)
    low, high = folds.interval
    print(f"\nMean accuracy of {len(rows)} wearers {folds.mean:.3f}; 95% interval {low:.3f} to {high:.3f}")
