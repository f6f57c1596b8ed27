"""Results go to standard output; progress and messages go to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trainer.scoring import Scores


def shown(text: object) -> str:
    """Users' text with line breaks and terminal escapes made visible."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def say(*messages: str) -> None:
    for message in messages:
        print(shown(message), file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Callable[[str], object]]:
    """Gives a function to call with each step: a spinner and a clock on a terminal, and plain lines elsewhere."""
    if not sys.stderr.isatty():
        yield say
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("")
        yield lambda step: bar.update(task, description=shown(step))


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    """The first `text_columns` are set to the left and the rest to the right. Nothing is ever cut to fit."""
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for column, title in enumerate(header):
        table.add_column(title, justify="left" if column < text_columns else "right")
    for row in rows:
        table.add_row(*map(shown, row))
    Console(markup=False, emoji=False, highlight=False, width=10_000).print(table)


def print_scores(scores: "Scores") -> None:
    print(f"Accuracy {scores.accuracy:.3f}, macro F1 {scores.macro_f1:.3f}, on {scores.windows:,} windows\n")
    shares = "precision", "recall", "f1"
    rows = [
        [row["label"], f"{row['windows']:,}", *("-" if row[key] is None else f"{row[key]:.3f}" for key in shares)]
        for row in scores.by_class()
    ]
    print_table(["class", "windows", "precision", "recall", "F1"], rows)
