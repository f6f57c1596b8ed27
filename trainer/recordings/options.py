"""What a user can say about files that do not speak for themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from edge_runtime.errors import MoteletError
from trainer.recordings.limits import MAX_RATE_HZ
from trainer.recordings.units import SECONDS


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `read_recordings`. Lists may be given as text with commas."""

    rate: float | None = None  # Hz, for files that state no times
    channels: str | Sequence[str] = ()  # the columns to use, in this order
    units: str | Sequence[str] = ()  # of channels that name none: "g", or "acc=g,gyro=deg/s"
    columns: str | Sequence[str] = ()  # a name for every column; "-" leaves one out
    time_column: str | None = None  # "none" ignores the times
    time_unit: str | None = None
    date_order: str | None = None  # "dmy" or "mdy"
    label_column: str | None = None
    wearer_column: str | None = None
    pattern: str | None = None  # the end of each path, such as "{wearer}/{label}_*"
    labels: str | Path | None = None  # a file of labelled time spans

    def __post_init__(self) -> None:
        for name in ("channels", "units", "columns"):
            given = getattr(self, name) or ()
            items = given.split(",") if isinstance(given, str) else given
            object.__setattr__(self, name, tuple(item.strip() for item in items))
        check_rate("--rate", self.rate)
        if self.time_unit not in (None, *SECONDS):
            raise MoteletError(f"--time-unit is {self.time_unit!r}; give one of {', '.join(SECONDS)}.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise MoteletError(f"--date-order is {self.date_order!r}; give dmy (day first) or mdy (month first).")


def check_rate(where: str, rate: float | None) -> None:
    if rate is not None and not 1 / MAX_RATE_HZ <= rate <= MAX_RATE_HZ:
        raise MoteletError(f"{where}: {rate:g} is not a sample rate. Give samples a second, such as 50.")
