"""The command line, run in this process so that nothing is imported or compiled twice."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from motelet.cli import main


@dataclass
class Outcome:
    code: int
    out: str
    err: str


def run_cli(*arguments):
    """Any exception but an exit escapes, and fails the test as the traceback would fail a user."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    with patch.object(sys, "argv", ["motelet", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    if isinstance(code, str):
        return Outcome(1, out.getvalue(), f"{err.getvalue()}{code}\n")
    return Outcome(code, out.getvalue(), err.getvalue())
