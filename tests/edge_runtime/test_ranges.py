"""No intermediate reaches 2**30, where a 32-bit MicroPython would allocate and C would be close to overflow."""

import ast
import inspect
from array import array

from edge_runtime import arithmetic, load
from edge_runtime.listing import kernel_functions
from edge_runtime.program import stage_module
from firmware_export.runners.process import window_bytes
from tests.support.models import every_stage, hard_windows


class WatchEveryOperation(ast.NodeTransformer):
    def visit_BinOp(self, node):
        return ast.Call(ast.Name("watch", ast.Load()), [self.generic_visit(node)], [])

    def visit_AugAssign(self, node):
        old = ast.parse(ast.unparse(node.target), mode="eval").body
        return ast.Assign([node.target], self.visit(ast.BinOp(old, node.op, node.value)))


def test_intermediates_stay_under_30_bits_and_cells_under_12():
    largest = 0

    def watch(value):
        nonlocal largest
        largest = max(largest, abs(value))
        return value

    model = every_stage()
    watched = {}
    for module in {arithmetic, *(stage_module(stage.name) for stage in model.stages)}:
        watched[module] = dict(vars(module), watch=watch)
        for function in kernel_functions(module):
            tree = ast.fix_missing_locations(WatchEveryOperation().visit(ast.parse(inspect.getsource(function))))
            exec(compile(tree, module.__name__, "exec"), watched[module])
    for names in watched.values():
        for name, value in list(names.items()):
            if (
                inspect.getmodule(value) in watched
                and inspect.isfunction(value)
                and name in watched[inspect.getmodule(value)]
            ):
                names[name] = watched[inspect.getmodule(value)][name]

    program = load(model.data).program
    program.kernels = [watched[stage_module(stage.name)]["run"] for stage in model.stages]
    for window in hard_windows():
        for stage in range(len(model.stages)):
            program.run(array("h", window_bytes(window)), stage, stage + 1)
            assert max(map(abs, program.work)) <= arithmetic.LIMIT
    assert 2**29 < largest < 2**30
