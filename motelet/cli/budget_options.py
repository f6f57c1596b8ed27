"""The options that state a device budget."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from edge_runtime.errors import MoteletError

if TYPE_CHECKING:
    from trainer.estimator import IntegerClassifier

_AMOUNT = re.compile(r"(\d+(?:\.\d+)?|\d{1,3}(?:,\d{3})+) ?([a-z]*)")
_BYTES = {"": 1, "b": 1} | dict.fromkeys(("k", "kb", "kib"), 1 << 10) | dict.fromkeys(("m", "mb", "mib"), 1 << 20)
_COUNTS = {"": 1, "k": 1000, "m": 1_000_000}


def _amount(text: str, units: dict[str, int], examples: str) -> int:
    match = _AMOUNT.fullmatch(text.strip().lower().replace("_", ""))
    amount = float(match[1].replace(",", "")) * units.get(match[2], 0) if match else 0
    if not 1 <= amount < 1e12:
        raise typer.BadParameter(f"{text!r} is not an amount such as {examples}")
    return int(amount)


def parse_bytes(text: str) -> int:
    """A kilobyte is 1,024 bytes, as in a microcontroller's data sheet."""
    return _amount(text, _BYTES, "4096, 4KB or 1.5KB")


def parse_instructions(text: str) -> int:
    return _amount(text, _COUNTS, "20000 or 20k")


MaxFlash = Annotated[
    int | None, typer.Option(parser=parse_bytes, metavar="SIZE", help="Flash for code and tables, such as 4KB.")
]
MaxRam = Annotated[
    int | None, typer.Option(parser=parse_bytes, metavar="SIZE", help="RAM, with the input window and the stack.")
]
MaxInstructions = Annotated[
    int | None, typer.Option(parser=parse_instructions, metavar="COUNT", help="For one decision at worst, such as 20k.")
]


def set_budget(classifier: "IntegerClassifier", cpu: str, **limits: int | None) -> None:
    """Give the classifier the stated limits, or refuse if its method could not keep to them."""
    from trainer.cost import check_cpu

    check_cpu(cpu)
    stated = {name: limit for name, limit in limits.items() if limit is not None}
    if "cpu" in classifier.get_params():
        classifier.set_params(cpu=cpu, **stated)
    elif stated:
        option = "--" + next(iter(stated)).replace("_", "-")
        raise MoteletError(f"the method {classifier.method} cannot keep to {option}; use --method compact")
