"""Rewrites the runtime's kernels for MicroPython's viper compiler, so that no second copy is kept by hand.

Arrays become raw pointers, with the sign restored on each load; constants and one-line helpers are written in place,
since a global or a call costs viper as much as it costs bytecode.
"""

import ast
import copy
import inspect
import re
from collections.abc import Callable, Mapping

_ARRAYS = ("Int16s", "UInt16s")


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def _definition(function: Callable) -> ast.FunctionDef:
    definition = ast.parse(inspect.getsource(function)).body[0]
    assert isinstance(definition, ast.FunctionDef)
    if ast.get_docstring(definition):
        del definition.body[0]
    return definition


class _Substitute(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return copy.deepcopy(self.values.get(node.id, node))


class _Rewrite(ast.NodeTransformer):
    """Rewrites one function's body, and notes which others it calls."""

    def __init__(self, function: Callable, arrays: dict[str, str], pointers: dict[str, str]) -> None:
        self.names = function.__globals__
        self.arrays, self.pointers = arrays, pointers
        self.indexed: set[str] = set()
        self.calls: list[Callable] = []

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return _expression(f"({self.names[node.id]})") if node.id.isupper() else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        array = ast.unparse(node.value)
        self.indexed.add(array)
        if array == "args":
            own = re.fullmatch(r"args\[at(?: \+ (\d+))?\]", ast.unparse(node))
            assert own, f"viper cannot take {ast.unparse(node)}"
            return _expression(f"args[{own[1] or 0}]")
        element = ast.Subscript(ast.Name(self.pointers[array], ast.Load()), self.visit(node.slice), node.ctx)
        if isinstance(node.ctx, ast.Load) and self.arrays[array] == "Int16s":
            return _expression(f"({ast.unparse(element)} ^ 0x8000) - 0x8000")
        return element

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        function = self.names.get(ast.unparse(node.func))
        if function is None:
            return node
        helper = _definition(function)
        if isinstance(helper.body[0], ast.Return) and helper.body[0].value:
            body = _Rewrite(function, {}, {}).visit(helper.body[0].value)
            return _Substitute(dict(zip([arg.arg for arg in helper.args.args], node.args, strict=True))).visit(body)
        self.calls.append(function)
        returns_int = helper.returns is not None and ast.unparse(helper.returns) == "int"
        return ast.Call(ast.Name("int", ast.Load()), [node], []) if returns_int else node


def _rewritten(function: Callable) -> tuple[ast.FunctionDef, list[Callable]]:
    definition = _definition(function)
    arrays = {}
    for arg in definition.args.args:
        if arg.annotation and (kind := ast.unparse(arg.annotation)) in _ARRAYS:
            arrays[arg.arg], arg.annotation = kind, None
    # An array that arrives as a pointer needs no cast and stays in a register. Passing a pointer on could allocate.
    calls = [node for node in ast.walk(definition) if isinstance(node, ast.Call)]
    passed = {ast.unparse(argument) for call in calls for argument in call.args}
    pointers = {array: f"{array}_p" if array in passed else array for array in arrays}
    rewrite = _Rewrite(function, arrays, pointers)
    body = [rewrite.visit(statement) for statement in definition.body]
    casts = [f"{array}_p = ptr16({array})" for array in sorted(rewrite.indexed & passed)]
    if "args" in rewrite.indexed:  # moved to the stage's own, so that each is one load
        casts.append("args = ptr16(int(args) + at + at)")
    for arg in definition.args.args:
        if arg.arg in rewrite.indexed - passed:
            arg.annotation = _expression("ptr16")
    definition.body = [ast.parse(cast).body[0] for cast in casts] + body
    definition.decorator_list = [_expression("micropython.viper")]
    if definition.returns and ast.unparse(definition.returns) == "None":
        definition.returns = None
    return definition, rewrite.calls


def viper_definitions(functions: Mapping[str, Callable]) -> list[ast.FunctionDef]:
    """Each of `functions` under its key, and all that they call."""
    named = dict(functions)
    pending = list(named)
    definitions = []
    for name in pending:
        definition, calls = _rewritten(named[name])
        definition.name = name
        definitions.append(ast.fix_missing_locations(definition))
        for called in calls:
            if called.__name__ not in named:
                pending.append(called.__name__)
            if named.setdefault(called.__name__, called) is not called:
                raise NameError(f"two of the runtime's kernels are named {called.__name__}")
    return definitions
