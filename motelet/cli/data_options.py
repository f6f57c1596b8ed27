"""The options that say how to read recordings, shared by every command that takes DATA."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

_OPTIONS = {"rate": (float, "Samples a second, for files that state no times.")}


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
            annotation=Annotated[kind | None, typer.Option(help=text)],
        )
        for name, (kind, text) in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in own + added}
    return with_options
