"""The options that say how to read recordings, shared by every command that takes DATA."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

# The fields of trainer.recordings.ReadOptions, which is too slow to import for --help: type, placeholder and help.
_OPTIONS = {
    "rate": (float, "HZ", "Samples a second, for files that state no times."),
    "channels": (str, "NAMES", "The columns or sensors to use, such as ax,ay,az or accelerometer."),
    "units": (str, "UNITS", "Of channels that name none, such as g,deg/s."),
    "columns": (str, "NAMES", "A name for every column, such as wearer,label,time,x,y,z; - leaves one out."),
    "pattern": (str, "PATTERN", "Where the path holds the label and wearer, such as '{wearer}-{label}-*'."),
    "labels": (str, "FILE", "A table of labelled time spans: start, end, label."),
    "label_column": (str, "NAME", "The column of labels, or none."),
    "wearer_column": (str, "NAME", "The column of wearers, or none."),
    "time_column": (str, "NAME", "The column of times, or none."),
    "time_unit": (str, "UNIT", "Of the time column: s, ms, us or ns."),
    "date_order": (str, "ORDER", "For dates such as 01/02/2024: dmy or mdy."),
}


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the reading options to a command, which gets those that were given as its `reading` argument."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: value for name in _OPTIONS if (value := arguments.pop(name)) is not None}
        command(**arguments, reading=given)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "reading"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, typer.Option(metavar=placeholder, help=text)],
        )
        for name, (kind, placeholder, text) in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in own + added}
    return with_options
