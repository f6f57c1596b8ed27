"""Rewrites the runtime's kernels for MicroPython's viper compiler, so that no second copy is kept by hand.

Arrays become raw pointers, with the sign restored on each load; constants and one-line helpers are written in place,
since a global or a call costs viper as much as it costs bytecode.
"""

import ast
import copy
import inspect
from importlib import import_module
from types import ModuleType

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


def _rewritten(module: str, name: str) -> tuple[str, list[tuple[str, str]]]:
    definition = _definition(getattr(import_module(module), name))
    arrays = {}
    for arg in definition.args.args:
        if arg.annotation and (kind := ast.unparse(arg.annotation)) in _ARRAYS:
            arrays[arg.arg], arg.annotation = kind, None
    rewrite = _Rewrite(import_module(module), arrays)
    body = [rewrite.visit(statement) for statement in definition.body]
    definition.body = [ast.parse(f"{array}_p = ptr16({array})").body[0] for array in sorted(rewrite.indexed)] + body
    definition.decorator_list = [_expression("micropython.viper")]
    if definition.returns and ast.unparse(definition.returns) == "None":
        definition.returns = None
    return ast.unparse(ast.fix_missing_locations(definition)), rewrite.calls


def viper_modules(functions: list[tuple[str, str]]) -> dict[str, str]:
    """The source of each module, by dotted name, that holds these (module, function) pairs and all that they call."""
    pending, done = list(functions), set()
    imports: dict[str, set[str]] = {}
    bodies: dict[str, list[str]] = {}
    while pending:
        module, name = function = pending.pop()
        if function not in done:
            done.add(function)
            source, calls = _rewritten(module, name)
            bodies.setdefault(module, []).append(source)
            lines = {f"from {_viper_name(home)} import {callee}" for home, callee in calls if home != module}
            imports.setdefault(module, set()).update(lines)
            pending += calls
    return {
        _viper_name(module): "\n\n".join(
            ["\n".join([f"# Made by motelet from {module}.", "import micropython", *sorted(imports[module])]), *sources]
        )
        + "\n"
        for module, sources in bodies.items()
    }
