"""Decides what each column of a table is: time, label, wearer, channel or none of them."""

import re
from dataclasses import dataclass, field

import numpy as np

from edge_runtime.errors import MoteletError
from trainer.recordings.names import find_channel, plain_name, sensor_and_axis, words
from trainer.recordings.options import ReadOptions
from trainer.recordings.recording import listed
from trainer.recordings.tables.dates import stamp_parts
from trainer.recordings.tables.layout import MISSING, Layout, is_number
from trainer.recordings.units import quantity

# Patterns for a name's words, run together. Of several label or wearer columns, the earliest pattern wins.
LABELS = ("labels?", "activity", "gesture", "class", "exercise", "action", "annotation", "target", "category", "gt")
WEARERS = ("wearer", "subject", "subj", "participant", "user", "person", "volunteer", "patient", "athlete", "pid")
_TAKES = ("take", "trial", "recording", "session", "segment", "series", "repetition", "rep")
_TIME = re.compile(
    r"^(t|ts|ms|us|ns|secs?|zeit|temps|tiempo|tempo)$|time|stamp|epoch|elapsed|millis|micros|nanos|second"
)
_NOT_SIGNALS = {
    "a counter": "index idx id no nr num number n i sample samples count counter seq sequence packet frame row line "
    "unnamed tick ticks step steps",
    "a battery reading": "battery batt bat vbat vbatt voltage vcc soc charge",
    "part of a date or time": "date year month day hour minute dt interval duration",
    "worked out from the axes": "absolute magnitude norm svm enmo tgf",
    "not motion": "temp temperature humidity rssi lux light latitude lat longitude lon lng altitude accuracy status "
    "flag flags crc checksum version",
}
_REASONS = {word: reason for reason, names in _NOT_SIGNALS.items() for word in names.split()}


@dataclass
class Roles:
    """Column numbers, from 0."""

    channels: list[int] = field(default_factory=list)
    time: int | None = None  # a column of numbers
    stamp: list[int] = field(default_factory=list)  # a date and time as text, in one column or two
    label: int | None = None
    wearer: int | None = None
    take: int | None = None
    sensor: int | None = None  # says which sensor each row is from
    unread_times: list[int] = field(default_factory=list)  # text under a name that promises a time
    texts: list[int] = field(default_factory=list)  # other columns of text
    codes: list[int] = field(default_factory=list)  # columns of whole numbers that rarely change
    left_out: dict[int, str] = field(default_factory=dict)


def column_title(layout: Layout, column: int) -> str:
    return f"column {layout.names[column][:60]!r}" if layout.names[column] else f"column {column + 1}"


def find_named(names: tuple[str, ...], patterns: tuple[str, ...]) -> int | None:
    keys = [plain_name(name) for name in names]
    for pattern in patterns:
        for suffix in ("(name|label|type)?", "(id|no|num|number|code|index)"):
            for column, key in enumerate(keys):
                if re.fullmatch(pattern + suffix, key):
                    return column
    return None


def _content(cells: list[str]) -> str:
    cells = [cell for cell in cells[:: len(cells) // 30 + 1] if cell.casefold() not in MISSING]
    if 2 * sum(map(is_number, cells)) >= len(cells):
        return "numbers" if cells else "empty"
    dates, clocks = (2 * sum(found) > len(cells) for found in zip(*map(stamp_parts, cells), strict=True))
    return "stamps" if dates and clocks else "dates" if dates else "clocks" if clocks else "text"


def assign_roles(file: str, layout: Layout, options: ReadOptions) -> Roles:
    names = layout.names
    contents = [_content(layout.cells(column)) for column in range(len(names))]

    def chosen(option: str, name: str | None, patterns: tuple[str, ...] = ()) -> int | None:
        if name is None or name == "none":
            return None if name else find_named(names, patterns)
        column = find_channel(name, "", names, layout.units)
        if column is None:
            found = f"Its columns are {listed(names, 20)}" if layout.has_header else "Name its columns with --columns"
            raise MoteletError(f"{file}: has no column {name!r}, which {option} names. {found}.")
        return column

    roles = Roles(
        label=chosen("--label-column", options.label_column, LABELS),
        wearer=chosen("--wearer-column", options.wearer_column, WEARERS),
        take=find_named(names, _TAKES),
        sensor=find_named(names, ("sensor",)),
    )
    time = chosen("--time-column", options.time_column)
    wanted = {find_channel(name, "", names, layout.units) for name in options.channels}
    times: list[int] = []
    stamps: dict[str, int] = {}
    for column, (name, content) in enumerate(zip(names, contents, strict=True)):
        if column in (roles.label, roles.wearer, roles.take, roles.sensor):
            continue
        has_axis = bool(sensor_and_axis(name)[1])
        reason = (
            None
            if has_axis
            else next((_REASONS[word] for word in (plain_name(name), *words(name)) if word in _REASONS), None)
        )
        is_time = not has_axis and (_TIME.search(plain_name(name)) or quantity(layout.units[column]) == "time")
        if name == "-":
            roles.left_out[column] = "left out by --columns"
        elif content in ("stamps", "dates", "clocks"):
            if time in (None, column) or content == "dates":
                stamps.setdefault(content, column)
            roles.left_out[column] = "a date or time that is not needed"
        elif content == "text":
            if column in wanted or (sensor_and_axis(name)[1] and not options.channels):
                raise MoteletError(
                    f"{file}, line {layout.first_line + 1}: {column_title(layout, column)} holds text such as "
                    f"{layout.odd_cell(column)}. Cells should be plain numbers, with units in the header."
                )
            roles.left_out[column] = "text"
            (roles.unread_times if is_time or column == time else roles.texts).append(column)
        elif column in wanted:
            roles.channels.append(column)
        elif column == time or (is_time and not re.search("^dt$|interval|duration|delta|zone", plain_name(name))):
            times += [column] if content == "numbers" and time in (None, column) else []
            roles.left_out[column] = "a time that is not needed"
        elif reason or (layout.has_header and not name):
            roles.left_out[column] = reason or "it has no name"
        else:
            roles.channels.append(column)

    if not layout.has_header and roles.texts:
        raise unnamed_column(file, layout, roles.texts[0], "holds text")
    if stamps:  # beside a clock, small whole numbers are only its milliseconds
        times = [column for column in times if column == time or max(map(len, layout.cells(column))) > 3]
    elif not times and len(roles.channels) > 1 and roles.channels[0] not in wanted:
        first = layout.cells(roles.channels[0])
        # Under a name that we do not know, rising whole numbers are more likely a counter.
        if _rises(first) and not (layout.has_header and (all(map(str.isdecimal, first)) or roles.channels[0])):
            times = [roles.channels.pop(0)]
    if options.time_column != "none":
        roles.time = max(times, key=lambda column: len(set(layout.cells(column))), default=None)
        roles.stamp = [
            stamps[kind] for kind in (["stamps"] if "stamps" in stamps else ["dates", "clocks"]) if kind in stamps
        ]
        if set(stamps) == {"dates"}:
            roles.stamp = []
    roles.left_out = {column: why for column, why in roles.left_out.items() if column not in (roles.time, *roles.stamp)}
    return roles


def unnamed_column(file: str, layout: Layout, column: int, finding: str) -> MoteletError:
    return MoteletError(
        f"{file}, line {layout.first_line + 1}: there is no header, and column {column + 1} {finding} "
        f"({layout.odd_cell(column)}), so it may be a label or a wearer. Name all {len(layout.names)} columns "
        "with --columns, as in --columns wearer,label,time,x,y,z; a '-' leaves one out."
    )


def _rises(cells: list[str]) -> bool:
    """Whether numbers climb steadily, as a time or a counter does and no motion does for long."""
    values = np.array(
        [float(cell.replace(",", ".")) for cell in cells if re.fullmatch(r"\d+[.,]?\d*([eE][-+]?\d\d?)?", cell)]
    )
    return 2 * len(values) > len(cells) and climbs(values)


def climbs(values: np.ndarray) -> bool:
    steps = np.diff(values[:100_000][np.isfinite(values[:100_000])].astype(float))
    if len(steps) < 8 or np.mean(steps > 0) < 0.9:
        return False
    typical = np.median(steps)
    return bool(np.mean(np.abs(steps - typical) <= 0.5 * typical) > 0.8)


def rarely_changes(values: np.ndarray) -> bool:
    """Whether a column holds whole numbers that stay put for long, as a code or a setting does."""
    if len(values) < 20 or (values[:1000] != np.rint(values[:1000])).any():
        return False
    return bool(np.count_nonzero(values[1:] != values[:-1]) < len(values) / 20)
