"""Distances from shapelets to series, exactly as the stages find them, but for sixteen positions at once.

Two neighbouring points share an int32, so that a processor's multiply-and-add-pairs instruction does the work. Numba
does not find that form by itself, and is over ten times slower without it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from edge_runtime.arithmetic import FAR, LIMIT, ONE, average
from trainer.integer.engine import compiled

_LANES = 16
_STRIDE = 4  # pairs summed between chances to abandon

_WORD = ir.IntType(32)
_WORDS = ir.VectorType(_WORD, _LANES)


def _spread(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_WORDS(None), word, _WORD(0))
    return builder.shuffle_vector(first, first, _WORDS(None))


def _squared_pairs(builder: Any, first: Any, second: Any) -> Any:
    """In each lane, the sum of its two squared differences."""
    points = ir.VectorType(ir.IntType(16), 2 * _LANES)
    differences = builder.sub(builder.bitcast(first, points), builder.bitcast(second, points))
    wide = builder.sext(differences, ir.VectorType(_WORD, 2 * _LANES))
    squares = builder.mul(wide, wide)
    even, odd = (builder.shuffle_vector(squares, squares, _WORDS(list(range(i, 2 * _LANES, 2)))) for i in (0, 1))
    return builder.add(even, odd)


def _block_code(_typing: Any, stretches: Any, shapelet: Any, strides: Any, limit: Any) -> Any:
    """The least sum of squares of _LANES stretches, or `limit` as soon as all have reached that.

    `stretches` and `shapelet` are the addresses of int32 arrays, (pairs, _LANES) and (pairs,). Sums are
    unsigned: a hopeless lane goes on beside a hopeful one, and may pass 2**31.
    """

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        stretches, shapelet, strides, limit = arguments
        stretches = builder.inttoptr(stretches, _WORDS.as_pointer())
        shapelet = builder.inttoptr(shapelet, _WORD.as_pointer())
        limits = _spread(builder, builder.trunc(limit, _WORD))
        totals, result = cgutils.alloca_once_value(builder, _WORDS(None)), cgutils.alloca_once_value(builder, limit)
        done = builder.append_basic_block()
        with cgutils.for_range(builder, strides) as loop:
            sums = builder.load(totals)
            for step in range(_STRIDE):
                pair = [builder.add(builder.mul(loop.index, strides.type(_STRIDE)), strides.type(step))]
                own = _spread(builder, builder.load(builder.gep(shapelet, pair)))
                theirs = builder.load(builder.gep(stretches, pair), align=4)
                sums = builder.add(sums, _squared_pairs(builder, theirs, own))
            builder.store(sums, totals)
            hopeful = builder.bitcast(builder.icmp_unsigned("<", sums, limits), ir.IntType(_LANES))
            with builder.if_then(cgutils.is_null(builder, hopeful)):
                builder.branch(done)
        name = f"llvm.vector.reduce.umin.v{_LANES}i32"
        least = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORD, [_WORDS]), name)
        builder.store(builder.zext(builder.call(least, [builder.load(totals)]), limit.type), result)
        builder.branch(done)
        builder.position_at_end(done)
        return builder.load(result)

    return types.int64(*[types.int64] * 4), generate


_least_of_block: Any = intrinsic(_block_code)


@compiled
def _normalisers(
    series: np.ndarray, length: int, norm: int, mean: np.ndarray, gain: np.ndarray, shift: np.ndarray
) -> None:
    """What `z_normalise` finds for each stretch, from running sums."""
    reciprocal = ONE // length
    total = squares = 0
    for end in range(len(series)):
        total += series[end]
        squares += series[end] * series[end]
        start = end - length + 1
        if start >= 0:
            mean[start] = average(total, reciprocal)
            residue = total - mean[start] * length
            energy = squares - mean[start] * (total + residue) - average(residue * residue, reciprocal)
            gain[start], shift[start] = 0, 15
            if energy >= length:
                while energy < 1 << 28:
                    energy <<= 2
                    shift[start] -= 1
                gain[start] = (norm << 15) // int(np.sqrt(energy))
            total -= series[start]
            squares -= series[start] * series[start]


@compiled
def least_squares(series: np.ndarray, shapelets: np.ndarray, norm: int, abandon: bool) -> np.ndarray:
    """The least squared distance, up to FAR, from each shapelet to any stretch of each series; both are rows of int16.

    Stretches are z-normalised to `norm` unless that is 0. `abandon` is Wang and Wang's SDEA.
    """
    count, length = shapelets.shape
    positions = series.shape[1] - length + 1
    strides, blocks = -(-length // (2 * _STRIDE)), -(-positions // _LANES)
    pairs = strides * _STRIDE
    padded = np.zeros((count, 2 * pairs), np.int16)
    for k in range(count):
        for j in range(length):
            padded[k, j] = shapelets[k, j]
    # The last block overlaps the one before it, or repeats a position, rather than run past the end.
    points = np.zeros((2 * pairs, max(positions, _LANES)), np.int32)
    stretches = np.empty((blocks, pairs, _LANES), np.int32)
    mean, gain, shift = np.zeros(positions, np.int32), np.full(positions, 2, np.int32), np.ones(positions, np.int32)
    likeliest = np.zeros(count, np.int64)  # a good match found early lets more be abandoned
    out = np.empty((count, len(series)), np.int32)
    for i in range(len(series)):
        if norm:
            _normalisers(series[i], length, norm, mean, gain, shift)
        for j in range(length):
            for at in range(positions):
                scaled = np.int32(np.int32(series[i, np.uint64(at + j)] - mean[at]) * gain[at])
                value = np.int32(np.int32(scaled >> np.uint32(shift[at] - 1 & 31)) + 1) >> 1
                points[j, at] = min(max(np.int32(value), np.int32(-LIMIT)), np.int32(LIMIT))
            for at in range(positions, _LANES):
                points[j, at] = points[j, 0]
        for block in range(blocks):
            first = np.uint64(min(block * _LANES, points.shape[1] - _LANES))
            for pair in range(pairs):
                for lane in range(_LANES):
                    own = first + np.uint64(lane)
                    stretches[block, pair, lane] = points[2 * pair, own] & 0xFFFF | points[2 * pair + 1, own] << 16
        for k in range(count):
            best = FAR
            shapelet = np.int64(padded.ctypes.data) + k * padded.strides[0]
            block = likeliest[k]
            for _ in range(blocks):
                address = np.int64(stretches.ctypes.data) + block * stretches.strides[0]
                least = _least_of_block(address, shapelet, strides, best if abandon else FAR)
                if least < best:
                    best, likeliest[k] = least, block
                block = block + 1 if block + 1 < blocks else 0
            out[k, i] = best
    return out
