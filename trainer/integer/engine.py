"""Runs the device's own kernels on batches of windows, compiled by numba."""

import pkgutil
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

from edge_runtime import arithmetic, stages
from edge_runtime.listing import Span, Stage, kernel_functions, to_record
from edge_runtime.program import stage_module
from trainer.integer.graph import Value
from trainer.integer.layout import lay_out

# Arguments are int64 here because numba would wrap differences of unsigned ones.
_KERNEL = types.void(types.CPointer(types.int16), types.CPointer(types.int64), types.int64, types.CPointer(types.int16))
_CALLS_WORTH_A_THREAD = 20_000

# numba renews a cached function only when its own file changes, so cache names also carry a sum of what others call.
_ROOT = Path(__file__).parents[2]
_CALLED = [
    *sorted(_ROOT.glob("edge_runtime/**/*.py")),
    *(_ROOT / f"trainer/{n}.py" for n in ("information", "matching")),
]
_CALLED_SUM = zlib.crc32(b"".join(path.read_bytes() for path in _CALLED))


def compiled(function: Callable | None = None, *, using: Callable = numba.njit, **options: Any) -> Any:
    """`numba.njit` that releases the GIL and caches on disk, unless no cache folder can be written."""
    if function is None:
        return lambda function: compiled(function, using=using, **options)
    options = {"error_model": "numpy"} | ({"nogil": True} if using is numba.njit else {}) | options
    function.__qualname__ = f"{function.__name__}_{_CALLED_SUM:x}"
    try:
        return using(cache=True, **options)(function)
    except RuntimeError:
        return using(**options)(function)


def _let_compiled_code_call_the_runtime() -> None:
    modules = [import_module(module.name) for module in pkgutil.iter_modules(stages.__path__, f"{stages.__name__}.")]
    for module in (arithmetic, *modules):
        for function in kernel_functions(module):
            register_jitable(error_model="numpy", forceinline=True)(function)


_let_compiled_code_call_the_runtime()


@cache
def _kernel(name: str) -> Any:
    return compiled(stage_module(name).run, using=lambda **options: numba.cfunc(_KERNEL, **options))


def _call_by_address(_typing: Any, address: Any, work: Any, args: Any, at: Any, table: Any) -> Any:
    """Call a kernel by address, so that one cached loop serves every model."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kernel = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * 4)
        builder.call(builder.inttoptr(values[0], kernel.as_pointer()), values[1:])
        return context.get_dummy_value()

    return types.void(*[types.int64] * 5), generate


_call: Any = intrinsic(_call_by_address)


@compiled
def _run_rows(
    program: np.ndarray, args: np.ndarray, work: np.ndarray, windows: int, stride: int, out: np.ndarray
) -> None:
    for row in range(len(out)):
        column = 0
        for stage in range(len(program)):
            table = program[stage, 2] if program[stage, 2] >= 0 else windows + row * stride
            _call(program[stage, 0], np.int64(work.ctypes.data), np.int64(args.ctypes.data), program[stage, 1], table)
            for cell in range(program[stage, 3], program[stage, 3] + program[stage, 4]):
                out[row, column] = work[cell]
                column += 1


def interleave(counts: np.ndarray) -> np.ndarray:
    """(cases, channels, time) as a sensor delivers it: contiguous (cases, time, channels). Free if it is so already."""
    return np.ascontiguousarray(counts.transpose(0, 2, 1)).astype(np.int16, casting="safe", copy=False)


def run_stages(stages: Sequence[Stage], cells: int, counts: np.ndarray, keep: dict[int, Span]) -> np.ndarray:
    """For each window of int16 (cases, channels, time), the spans `keep[i]` as they stood after stage i."""
    windows = interleave(counts)
    tables = [np.frombuffer(stage.table, "<i2") for stage in stages]
    args: list[int] = []
    program = np.empty((len(stages), 5), np.int64)
    for i, stage in enumerate(stages):
        table = tables[i].ctypes.data
        if stage.name == "condition":
            table = -1
            if stage.params[1] != windows.shape[2] or stage.params[2] * stage.out.size > windows.shape[1]:
                raise ValueError(f"these stages do not take windows of shape {counts.shape[1:]}")
        program[i] = _kernel(stage.name).address, len(args), table, *keep.get(i, (0, 0))
        args += to_record(stage)[1]
    flat_args = np.array(args, np.int64)
    out = np.empty((len(windows), program[:, 4].sum()), np.int16)
    stride = windows.itemsize * windows.shape[1] * windows.shape[2]

    def run_rows(rows: tuple[int, int]) -> None:
        first = windows.ctypes.data + rows[0] * stride
        _run_rows(program, flat_args, np.zeros(cells, np.int16), first, stride, out[rows[0] : rows[1]])

    effort = len(windows) * (len(stages) + sum(map(len, tables)) // 16)
    threads = min(numba.config.NUMBA_NUM_THREADS, effort // _CALLS_WORTH_A_THREAD)  # type: ignore[attr-defined]
    if threads < 2:
        run_rows((0, len(windows)))
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run_rows, pairwise(np.linspace(0, len(windows), threads + 1).astype(int).tolist())))
    return out


def evaluate(value: Value, counts: np.ndarray) -> np.ndarray:
    """Exactly the cells that a device would compute for each window: int16 (cases, value.size)."""
    layout = lay_out(value)
    return run_stages(layout.stages, layout.cells, counts, {len(layout.stages) - 1: layout.result})
