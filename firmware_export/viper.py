"""Rewrites the runtime's kernels for MicroPython's viper compiler, so that no second copy is kept by hand.

Arrays become raw pointers, with the sign restored on each load; constants and one-line helpers are written in place,
since a global or a call costs viper as much as it costs bytecode.
"""

import ast
import copy
import inspect
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType

from edge_runtime.listing import kernel_functions

_ARRAYS = ("Int16s", "UInt16s")


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def _definition(function: object) -> ast.FunctionDef:
    definition = ast.parse(inspect.getsource(function)).body[0]  # type: ignore[arg-type]
    assert isinstance(definition, ast.FunctionDef)
    if ast.get_docstring(definition):
        del definition.body[0]
    return definition


def _viper_name(module: str) -> str:
    return f"edge_runtime.viper.{module.rpartition('.')[2]}"


class _Substitute(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return copy.deepcopy(self.values.get(node.id, node))


class _Rewrite(ast.NodeTransformer):
    """Rewrites one function's body, and notes which others it calls."""

    def __init__(self, module: ModuleType, arrays: dict[str, str]) -> None:
        self.names = vars(module)
        self.arrays = arrays
        self.indexed: set[str] = set()
        self.calls: list[tuple[str, str]] = []

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return _expression(f"({self.names[node.id]})") if node.id.isupper() else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        array = ast.unparse(node.value)
        self.indexed.add(array)
        element = ast.Subscript(ast.Name(f"{array}_p"), self.visit(node.slice), node.ctx)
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
            body = _Rewrite(import_module(function.__module__), {}).visit(helper.body[0].value)
            return _Substitute(dict(zip([arg.arg for arg in helper.args.args], node.args, strict=True))).visit(body)
        self.calls.append((function.__module__, function.__name__))
        returns_int = helper.returns is not None and ast.unparse(helper.returns) == "int"
        return ast.Call(ast.Name("int"), [node], []) if returns_int else node


def _rewritten(module: ModuleType, definition: ast.FunctionDef) -> tuple[str, list[tuple[str, str]]]:
    arrays = {}
    for arg in definition.args.args:
        if arg.annotation and (kind := ast.unparse(arg.annotation)) in _ARRAYS:
            arrays[arg.arg], arg.annotation = kind, None
    rewrite = _Rewrite(module, arrays)
    body = [rewrite.visit(statement) for statement in definition.body]
    definition.body = [ast.parse(f"{array}_p = ptr16({array})").body[0] for array in sorted(rewrite.indexed)] + body
    definition.decorator_list = [_expression("micropython.viper")]
    if definition.returns and ast.unparse(definition.returns) == "None":
        definition.returns = None
    return ast.unparse(ast.fix_missing_locations(definition)), rewrite.calls


def viper_modules(names: Iterable[str]) -> dict[str, str]:
    """By dotted name, the viper source of these modules and of those that they call."""
    sources, pending = {}, list(names)
    while pending:
        module = import_module(pending.pop())
        if _viper_name(module.__name__) in sources:
            continue
        definitions = [_definition(function) for function in kernel_functions(module)]
        functions = [_rewritten(module, each) for each in definitions if not isinstance(each.body[0], ast.Return)]
        foreign = sorted({call for _, calls in functions for call in calls if call[0] != module.__name__})
        head = [f"# Made by motelet from {module.__name__}.", "import micropython"]
        head += [f"from {_viper_name(home)} import {name}" for home, name in foreign]
        sources[_viper_name(module.__name__)] = "\n\n".join(["\n".join(head), *(text for text, _ in functions)]) + "\n"
        pending += [home for home, _ in foreign]
    return sources
