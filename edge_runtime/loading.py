"""Reads a model file and puts it through every check."""

from io import BytesIO

from edge_runtime.errors import ModelError
from edge_runtime.heap import borrow, forget
from edge_runtime.program import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def checked(source: "Any", name: str) -> tuple:
    in_memory = isinstance(source, (bytes, bytearray))
    program = Program()
    try:
        with BytesIO(source) if in_memory else open(source, "rb") as stream:
            size = borrow("envelope").checked_size(stream)
            fields = borrow("reading").read(stream, size, program)
        borrow("field_checks").check_fields(fields)
        del fields["levels"]  # only the desktop uses them, through `listing`
        borrow("stage_checks").check_stages(program, fields)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ModelError("cannot load %s: %s" % (name if in_memory else source, cause))
    forget("arithmetic")
    return fields, program
