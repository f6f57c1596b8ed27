"""Proves that a model's stages stay inside their memory and their ranges, before any kernel runs."""

from edge_runtime.heap import borrow
from edge_runtime.program import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _args(program: Program, index: int) -> list:
    starts = program.starts
    return list(program.args[starts[index] : starts[index + 1] if index + 1 < len(starts) else len(program.args)])


def _spans_fit(args: list, spans: int, written: tuple, cells: int) -> bool:
    """Every span lies in the workspace, and none that is written overlaps another."""
    for i in range(0, 2 * spans, 2):
        if args[i + 1] == 0 or args[i] + args[i + 1] > cells:
            return False
        for j in written:
            if i != j and args[i] < args[j] + args[j + 1] and args[j] < args[i] + args[i + 1]:
                return False
    return True


def _possible(module: "Any", written: tuple, args: list, table: "Any", fields: dict) -> bool:
    sizes = [args[2 * i + 1] for i in range(module.SPANS)]
    params = args[2 * module.SPANS :]
    if not (_spans_fit(args, module.SPANS, written, fields["cells"]) and module.possible(sizes, params, table)):
        return False
    if table is None:
        return params[1] == len(fields["channels"]) and params[2] * sizes[0] <= fields["window"]
    if hasattr(module, "classes"):
        return all(0 <= label < len(fields["labels"]) for label in module.classes(sizes, params, table))
    return True


def _check_kind(name: str, program: Program, fields: dict) -> tuple:
    """Check all stages of one name. Returns which arguments start a span that they write, and whether they decide."""
    try:
        plain = name.replace("_", "").isalpha() and name[0] != "_"
        module = borrow("stages." + name, "# Kernels\n") if plain else None
    except (ImportError, OSError):
        module = None
    if module is None:
        raise ValueError("this runtime has no stage named %r" % name)
    written = (0, 2 * module.SPANS - 2) if hasattr(module, "SCRATCH") else (0,)
    for index, other in enumerate(program.kernels):
        try:
            possible = other != name or _possible(module, written, _args(program, index), program.tables[index], fields)
        except (ValueError, IndexError, ZeroDivisionError):  # too few or too many arguments
            possible = False
        if not possible:
            raise ValueError("stage %d (%s) has impossible sizes or indexes" % (index, name))
    return written, hasattr(module, "classes") or name == "vote"


def check_stages(program: Program, fields: dict) -> None:
    kinds: dict = {}
    decided: list = []  # cells that hold a valid class
    decides = False
    for index, name in enumerate(program.kernels):
        if name not in kinds:
            kinds[name] = _check_kind(name, program, fields)
        written, decides = kinds[name]
        args = _args(program, index)
        if name == "vote" and not all(at in decided for at in range(args[2], args[2] + args[3], 3)):
            raise ValueError("stage %d (vote) counts what is not a decision" % index)
        for j in written:
            decided = [at for at in decided if not args[j] - 2 <= at < args[j] + args[j + 1]]
        if decides:
            decided.append(args[0])
    if not decides:
        raise ValueError("its last stage makes no decision")
