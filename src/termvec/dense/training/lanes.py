"""Arithmetic on 16 floats at a time, for the kernels that train word vectors."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from termvec.runtime.arrays import aligned_zeros
from termvec.runtime.jit import inline
from termvec.runtime.simd import FLOAT_LANES, REGISTER_LANES, Vector, maximum, select, splat


def padded_rows(count: int, size: int) -> np.ndarray:
    """Rows of at least `size` zeros, each a whole number of cache lines. Training leaves the padding at zero."""
    return aligned_zeros((count, -(-size // FLOAT_LANES) * FLOAT_LANES))


@inline
def constant(value: float) -> Any:
    return splat(np.float32(value))


@intrinsic
def prefetch_to_write(typing_context: Any, array: Any, index: Any) -> Any:
    """Unlike a plain prefetch, this also takes the cache line away from other cores. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        hints = [ir.IntType(32)(hint) for hint in (1, 3, 1)]  # to write, into the nearest cache, as data
        function_type = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        builder.call(
            cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0"), [address, *hints]
        )
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@inline
def prefetch_row(table: np.ndarray, row: int) -> None:
    width = table.shape[1]
    for column in range(0, width, FLOAT_LANES):
        prefetch_to_write(table, row * width + column)


@intrinsic
def divide(typing_context: Any, left: Any, right: Any) -> Any:
    return left(left, left), lambda context, builder, signature, args: builder.fdiv(*args)


@intrinsic
def totals(typing_context: Any, vectors: Any) -> Any:
    """From a tuple of 16 registers, the vector of their sums: a fraction of the work of summing each alone."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def pick(left: Any, right: Any, lanes: Any) -> Any:
            picks = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
            return builder.shuffle_vector(left, right, picks)

        level = [builder.extract_value(args[0], index) for index in range(FLOAT_LANES)]
        evens, odds = (range(first, 2 * REGISTER_LANES, 2) for first in (0, 1))
        while len(level) * REGISTER_LANES > FLOAT_LANES:
            couples = zip(level[::2], level[1::2], strict=True)
            level = [builder.fadd(pick(*couple, evens), pick(*couple, odds)) for couple in couples]
        return pick(level[0], level[-1], range(FLOAT_LANES))

    return Vector(types.float32)(vectors), generate


@inline
def logistic(x: Any) -> tuple[Any, Any]:
    """`1 / (1 + exp(-x))` and `log(1 + exp(x))`, each to within 0.0001, with no table and no branch."""
    zero, one = constant(0.0), constant(1.0)
    part = maximum(x, zero - x) * constant(1 / 16)
    growth = one + part * (one + part * (constant(1 / 2) + part * (constant(1 / 6) + part * constant(1 / 24))))
    for _ in range(4):  # exp(|x|) = exp(|x| / 16) ** 16
        growth *= growth
    tail = divide(one, one + growth)
    ratio = divide(one, one + growth + growth)  # log(1 + 1 / growth) = 2 atanh(ratio)
    square = ratio * ratio
    excess = ratio * (
        constant(2.0) + square * (constant(2 / 3) + square * (constant(2 / 5) + square * constant(2 / 7)))
    )
    return select(x > zero, one - tail, tail), maximum(x, zero) + excess
