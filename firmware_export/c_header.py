"""A model as one C99 header.

Each stage's template renders to the statement that runs it, and on the way asks for the functions and tables that the
statement needs. So a header holds only what its model uses, and each function once.
"""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from edge_runtime.listing import Listing, Span, Stage
from firmware_export.c_stream import stream_code
from firmware_export.templating import check_name, environment


class CodeWriter:
    """Collects the definitions behind a list of stages. Templates call its public methods."""

    def __init__(self, name: str) -> None:
        check_name(name)
        self.name = name
        self.functions: dict[str, None] = {}  # in order of definition
        self.tables: dict[str, str] = {}  # contents to name
        self.table_code: list[str] = []
        self._helpers: set[str] = set()
        methods = {method.__name__: method for method in (self.define, self.use, self.table, self.at, self.cell)}
        self.context: dict[str, Any] = {
            "p": name,
            "P": name.upper(),
            "bits_of": self.bits_of,
            "rows_in_twos": self.rows_in_twos,
        } | methods

    def render(self, template: str, **values: Any) -> str:
        return environment.get_template(template).render(self.context | values)

    def statement(self, stage: Stage) -> str:
        values = np.frombuffer(stage.table, "<i2")
        return self.render(
            f"c/stages/{stage.name}.j2", values=values, **stage._asdict() | {"table": self.table}
        ).strip()

    def define(self, caller: Callable[[], str]) -> str:
        self.functions[caller().strip()] = None
        return ""

    def use(self, helper: str) -> str:
        """The name of the function in c/helpers/, which is now defined."""
        if helper not in self._helpers:
            self._helpers.add(helper)
            self.define(lambda: self.render(f"c/helpers/{helper}.j2"))
        return f"{self.name}_{helper}"

    def table(self, role: str, values: Sequence[int] | np.ndarray, bits: int = 16, per_line: int = 16) -> str:
        """The name of a constant table, which is now defined."""
        numbers = [str(int(value)) for value in values]
        rows = (", ".join(numbers[at : at + per_line]) + "," for at in range(0, len(numbers), per_line))
        body = "\n".join(textwrap.fill(row, 116, initial_indent="    ", subsequent_indent="        ") for row in rows)
        key = f"{bits} {body}"
        if key not in self.tables:
            self.tables[key] = name = f"{self.name}_{role}_{len(self.tables)}"
            declaration = f"static const int{bits}_t {name}[{len(numbers)}] {self.name.upper()}_ROM"
            self.table_code.append(f"{declaration} = {{\n{body}\n}};")
        return self.tables[key]

    @staticmethod
    def bits_of(values: np.ndarray) -> int:
        return 8 if values.min() >= -128 and values.max() <= 127 else 16

    @staticmethod
    def rows_in_twos(values: np.ndarray, width: int) -> np.ndarray:
        """A matrix with the cells of each two rows alternating. An odd row is paired with zeros."""
        return np.pad(values, (0, len(values) % (2 * width))).reshape(-1, 2, width).transpose(0, 2, 1).ravel()

    @staticmethod
    def at(span: Span, offset: int = 0) -> str:
        return f"cells + {span.at + offset}"

    @staticmethod
    def cell(span: Span, offset: int = 0) -> str:
        return f"cells[{span.at + offset}]"


def c_header(model: Listing, name: str, costs: Sequence[str] = (), trace: bool = False) -> str:
    """The text of NAME.h. `costs` are lines for its opening comment.

    With `trace`, it calls `NAME_trace(cells, count)`, which the includer defines first, on each stage's output.
    """
    writer = CodeWriter(name)
    statements = [writer.statement(stage) for stage in model.stages]
    stream = stream_code(model, name, statements, writer.render)
    if trace:
        calls = [f"{name}_trace({writer.at(stage.out)}, {stage.out.size});" for stage in model.stages]
        statements = [text for pair in zip(statements, calls, strict=True) for text in pair]
    values = {"model": model.fields, "code": writer, "decision": model.stages[-1].out.at, "costs": costs}
    return writer.render("c/model.h.j2", statements=statements, stream=stream, **values)
