"""Takes off what serial monitors and print statements put round a row of numbers."""

import re
from collections.abc import Callable

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_DRESSINGS = [
    (re.compile(form, re.MULTILINE), plain)
    for form, plain in (
        (r"^\d\d:\d\d:\d\d[.:]\d+ -?> ?", ""),  # when the computer got the line, which is not the sample's time
        (r"^[(\[]([-+\d.e ]+,[-+\d.e ,]+)[)\]]$", r"\1"),  # a Python tuple or list
        (r"^[A-Za-z/ ]{1,20}:[ \t]+(?=[-+\d.]+[, \t]+[-+\d])", ""),  # "accel: 1 2 3"
        (r"(?<=[A-Za-z]) ?([:=]) +(?=[-+\d])", r"\1"),  # "X: 1 Y: 2"
    )
]


def undresser(head: str) -> Callable[[str], str]:
    """A function that makes plain rows of the text that begins with `head`."""
    sample = head[:20_000]
    steps = [(_COLOURS, "")] if _COLOURS.search(sample) else []

    def undress(text: str) -> str:
        for form, plain in steps:
            text = form.sub(plain, text)
        return text

    for form, plain in _DRESSINGS:
        lines = undress(sample).split("\n")[-20:]
        if 2 * sum(form.search(line) is not None for line in lines) > len(lines):
            steps.append((form, plain))
    return undress
