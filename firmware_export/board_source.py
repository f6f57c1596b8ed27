"""Python source as a board gets it: without what would only fill its heap."""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from string import ascii_letters
from types import ModuleType

from edge_runtime import centres, ring, shapes
from edge_runtime.program import stage_module
from firmware_export.viper import viper_definitions

_IMPORTED = re.compile(r'^from edge_runtime\.([\w.]+) import|\bborrow\("([\w.]*\w)"\)', re.MULTILINE)
_CHECKS = ("possible", "classes", "_")


class _DropComments(ast.NodeTransformer):
    """Drops docstrings and types."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        node.body = node.body or [ast.Pass()]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.Assign([node.target], node.value, lineno=node.lineno)

    def visit_If(self, node: ast.If) -> ast.AST | None:
        return None if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        return None if ast.unparse(node.targets[0]) == "TYPE_CHECKING" else node


class _SplitAssignments(ast.NodeTransformer):
    """Unparsing puts brackets round the right of `a, b = c, d`, and MicroPython then allocates a tuple."""

    def visit_Assign(self, node: ast.Assign) -> list[ast.Assign]:
        left, right = node.targets[0], node.value
        if not (isinstance(left, ast.Tuple) and isinstance(right, ast.Tuple)):
            return [node]
        read = {name.id for name in ast.walk(right) if isinstance(name, ast.Name)}
        if not all(isinstance(name, ast.Name) and name.id not in read for name in left.elts):
            return [node]
        return [ast.Assign([name], value, lineno=0) for name, value in zip(left.elts, right.elts, strict=True)]


def _shorten_locals(function: ast.FunctionDef, with_arguments: bool) -> None:
    """MicroPython keeps every distinct name that it ever compiled, so all functions get to share a few letters."""
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    arguments = [node for node in ast.walk(function) if isinstance(node, ast.arg)]
    shared = {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}
    own = [arg.arg for arg in arguments] + [name.id for name in names if isinstance(name.ctx, ast.Store)]
    kept = shared | (set() if with_arguments else {arg.arg for arg in arguments})
    changed = [name for name in dict.fromkeys(own) if name not in kept]
    taken = ({name.id for name in names} | kept) - set(changed)
    letters = dict(zip(changed, (letter for letter in ascii_letters if letter not in taken), strict=False))
    for name in names:
        name.id = letters.get(name.id, name.id)
    for arg in arguments:
        arg.arg = letters.get(arg.arg, arg.arg)


class _InlineConstants(ast.NodeTransformer):
    def __init__(self, module: ModuleType) -> None:
        self.names = vars(module)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        known = isinstance(node.ctx, ast.Load) and isinstance(self.names.get(node.id), int)
        return ast.Constant(self.names[node.id]) if known and node.id.isupper() else node


def _pieces(nodes: list[ast.stmt]) -> list[str]:
    """With a mark before each definition, where `edge_runtime.heap` may cut."""
    return ["# --\n" * isinstance(node, ast.FunctionDef | ast.ClassDef) + ast.unparse(node) for node in nodes]


def _file(origin: str, lines: list[str]) -> bytes:
    return "\n".join([f"# Made by motelet from {origin}, where it is documented.", *lines, ""]).encode()


def plain_source(module: ModuleType) -> bytes:
    """A stage's checks come first and import nothing, so that the loader can stop before its kernels."""
    tree = _SplitAssignments().visit(_DropComments().visit(ast.parse(inspect.getsource(module))))
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        _shorten_locals(function, with_arguments=function.name in ("run", *_CHECKS))
    if not hasattr(module, "SPANS"):
        return _file(module.__name__, _pieces(tree.body))
    body = _InlineConstants(module).visit(tree).body
    checks = [node for node in body if isinstance(node, ast.Assign) or getattr(node, "name", "").startswith(_CHECKS)]
    kernels = [node for node in body if node not in checks]
    return _file(module.__name__, [*_pieces(checks), "# Kernels", *_pieces(kernels)])


def viper_source(functions: Mapping[str, Callable], origin: str) -> bytes:
    definitions = viper_definitions(functions)
    for definition in definitions:
        _shorten_locals(definition, with_arguments=True)
    return _file(origin, sorted(_pieces(list(definitions)), key=len, reverse=True))  # the largest while there is room


def viper_files(stage_names: Iterable[str]) -> dict[str, bytes]:
    """The modules that `edge_runtime.program.viper` looks for, by relative path."""
    kernels: dict[str, tuple[dict[str, Callable[..., object]], str]] = {
        "stages": ({name: stage_module(name).run for name in stage_names}, "stages"),
        "ring": ({"unroll": ring.unroll, "survey": ring.survey}, "ring"),
        "centres": ({"strangeness": centres.strangeness}, "centres"),
        "shapes": ({"outline": shapes.outline, "likeness": shapes.likeness}, "shapes"),
        "lens": ({"run": stage_module("project").run}, "stages.project"),
    }
    return {
        f"edge_runtime/viper_{name}.py": viper_source(functions, f"edge_runtime.{origin}")
        for name, (functions, origin) in kernels.items()
    }


def modules_needed(names: Iterable[str]) -> list[ModuleType]:
    """These modules of the runtime, their packages, and all that they import or borrow by name."""
    found, pending = {}, list(names)
    while pending:
        if (name := pending.pop()) and name not in found:
            found[name] = import_module(name)
            pending += [f"edge_runtime.{''.join(each)}" for each in _IMPORTED.findall(inspect.getsource(found[name]))]
            pending.append(name.rpartition(".")[0])
    return list(found.values())
