"""Has polars turn a table's text into typed columns, a block at a time."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

import polars as pl

from edge_runtime.errors import MoteletError
from trainer.recordings import limits
from trainer.recordings.limits import check_limit
from trainer.recordings.tables.layout import PADDING, Layout

BLANK, OVERFULL = "blank", "overfull"
_BLOCKS_AHEAD = 2
_SHORT_BLOCK = 100_000  # characters: too few to fill memory with empty cells


def as_number(text: pl.Expr, decimal_comma: bool) -> pl.Expr:
    """Numbers as people and spreadsheets write them; null for anything else."""
    point, group = (",", ".") if decimal_comma else (".", ",")
    marks = f"[{group} '\u00a0\u202f]"
    text = text.str.strip_chars(PADDING).str.replace('^"(.*)"$', "$1").str.replace("\u2212", "-", literal=True)
    grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({marks}\d{{3}})+([{point}]\d*)?$")
    text = pl.when(grouped).then(text.str.replace_all(marks, "")).otherwise(text)
    return text.str.replace(point, ".", literal=True).cast(pl.Float64, strict=False)


def read_cells(
    file: str, blocks: Iterable[str], layout: Layout, numbers: Mapping[int, Any], texts: Mapping[str, pl.Expr]
) -> pl.DataFrame:
    """One row for each line of data, with whether it is BLANK or OVERFULL.

    `numbers` gives the type of each numeric column to read; they come back named by position, null where a cell is no
    number. `texts` are further results, computed from the other columns' text.
    """

    def read(block: str) -> pl.DataFrame:
        return _read_block(block, layout, numbers).select(*map(str, numbers), BLANK, OVERFULL, **texts)

    frames: list[Future] = []
    rows = 0
    with ThreadPoolExecutor(_BLOCKS_AHEAD) as pool:  # polars parses while the next block is decoded
        for index, block in enumerate(blocks):
            if index == 0:
                block = "".join(block.split("\n", layout.first_line)[layout.first_line :])
            lines = block.count("\n")
            if len(block) > _SHORT_BLOCK and lines * (len(layout.names) + 2) > 2 * len(block):
                raise MoteletError(
                    f"{file}: after line {layout.first_line + rows:,}, {lines:,} lines are nearly all empty."
                )
            rows += lines
            check_limit(file, rows, limits.MAX_ROWS, "rows")
            wait(frames[-_BLOCKS_AHEAD - 1 : -_BLOCKS_AHEAD])
            frames.append(pool.submit(read, block))
    return pl.concat([frame.result() for frame in frames], rechunk=False)


def _read_block(block: str, layout: Layout, numbers: Mapping[int, Any]) -> pl.DataFrame:
    if layout.separator == " ":
        block = pl.Series([block]).str.replace_all(r"(?m)^[ \t]+|[ \t]+$", "").str.replace_all(r"[ \t]+", " ").item()
    width = len(layout.names)
    as_text: dict[str, Any] = {str(column): pl.String for column in range(width + 2)}
    parse = partial(
        pl.read_csv,
        # The first line sets the number of columns: two spare ones show up rows that have run together.
        (layout.separator.join(as_text) + "\n" + block).encode(),
        separator=layout.separator,
        quote_char='"' if '"' in block and _well_quoted(block, layout.separator) else None,
        decimal_comma=layout.decimal_comma and layout.separator != ",",
        ignore_errors=True,
        truncate_ragged_lines=True,
    )
    beyond = pl.any_horizontal(pl.col(str(width), str(width + 1)).str.strip_chars(PADDING) != "").fill_null(False)

    if not layout.named_values and not (layout.decimal_comma and ("." in block or layout.separator == ",")):
        frame = parse(schema=as_text | {str(column): kind for column, kind in numbers.items()})
        if not any(frame[str(column)].has_nulls() for column in numbers):  # a clean block needs no second look
            return frame.with_columns(blank=pl.lit(False), overfull=beyond)

    def number(column: int) -> pl.Expr:
        text = pl.col(str(column))
        return as_number(text.str.replace(r"^[^:=]*[:=]", "") if layout.named_values else text, layout.decimal_comma)

    return parse(schema=as_text).with_columns(
        *(number(column).cast(kind) for column, kind in numbers.items()),
        blank=pl.all_horizontal(pl.all().str.strip_chars(PADDING).fill_null("") == ""),
        overfull=beyond,
    )


def _well_quoted(block: str, separator: str) -> bool:
    """Whether quotation marks only enclose cells. One left open by line noise would swallow the rows after it."""
    cell = f'(?:"(?:[^"]|"")*"|[^"\n{separator}]*)'
    return bool(pl.Series([block]).str.contains(f"^{cell}(?:[\n{separator}]{cell})*$").item())
