"""Checks on an estimator's parameters, made when it is fitted."""

from collections.abc import Collection
from numbers import Integral, Real

from edge_runtime.errors import MoteletError


def check_number(
    estimator: object, name: str, least: float, most: float | None = None, whole: bool = True, optional: bool = False
) -> None:
    value = getattr(estimator, name)
    if value is None and optional:
        return
    is_number = isinstance(value, Integral if whole else Real)
    if not (is_number and least <= value and (most is None or value <= most)):
        kind = "a whole number" if whole else "a number"
        reach = f"of at least {least:g}" if most is None else f"from {least:g} to {most:g}"
        raise MoteletError(f"{name} must be {kind} {reach}{', or None' * optional}, not {value!r}")


def check_choice(estimator: object, name: str, choices: Collection) -> None:
    if (value := getattr(estimator, name)) not in choices:
        raise MoteletError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
