"""The command line. Each command imports what is slow only when it runs, so that `--help` answers at once."""

import gc
import io
import os
import sys
from importlib import import_module

import typer

from edge_runtime.errors import MoteletError

COMMANDS = ["demo", "record", "inspect", "train", "search", "evaluate", "predict", "report", "info", "export"]
COMMANDS += ["profile", "verify", "deploy"]

app = typer.Typer(
    help="Turn labelled motion recordings into a classifier of a few kilobytes for a microcontroller.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name in COMMANDS:
    _command = getattr(import_module(f"motelet.cli.{_name}"), _name)
    app.command(_name, short_help=(_command.__doc__ or "").partition(". ")[0].rstrip(".") + ".")(_command)


def main() -> None:
    gc.set_threshold(100_000)  # importing numba and scikit-learn makes many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected on Windows, it could not hold every label
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="motelet")
    except MoteletError as error:
        sys.exit(f"motelet: {error}")
    except MemoryError:
        sys.exit("motelet: this computer ran out of memory; give fewer recordings at a time")
    except OSError as error:  # such as a full disk under redirected output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(f"motelet: {error}")
    finally:
        gc.freeze()  # nor is there any to look for at exit
