"""Scoring one row and adding it to the weights, where a feature's weights for all classes lie side by side.

`weights` is (features + 1, width), with `width` from `padded_width`. The spare row keeps whole-vector reads in bounds.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from termvec.runtime.jit import inline
from termvec.runtime.simd import FLOAT_LANES, Vector, load, splat, store

HALF_LANES = FLOAT_LANES // 2


def padded_width(n_outputs: int) -> int:
    if n_outputs == 1:
        return 1
    return HALF_LANES if n_outputs <= HALF_LANES else -(-n_outputs // FLOAT_LANES) * FLOAT_LANES


@inline(fastmath=True)
def score_row(columns: np.ndarray, values: np.ndarray, weights: np.ndarray, scores: np.ndarray) -> None:
    """scores = row @ weights"""
    width = weights.shape[1]
    if width == 1:
        score = np.float32(0)
        for entry in range(len(values)):
            score += values[entry] * weights[np.uint32(columns[entry]), 0]
        scores[0] = score
    elif width == HALF_LANES:
        half = _lower_half(splat(np.float32(0)))
        for entry in range(len(values)):
            half += _lower_half(splat(values[entry])) * _lower_half(load(weights, columns[entry] * HALF_LANES))
        store(scores, 0, half)
    else:
        for first in range(0, width, FLOAT_LANES):
            sums = splat(np.float32(0))
            for entry in range(len(values)):
                sums += splat(values[entry]) * load(weights, columns[entry] * width + first)
            store(scores, first, sums)


@inline(fastmath=True)
def add_row(columns: np.ndarray, values: np.ndarray, steps: np.ndarray, weights: np.ndarray) -> None:
    """weights += outer(row, steps)"""
    width = weights.shape[1]
    if width == 1:
        step = steps[0]
        for entry in range(len(values)):
            weights[np.uint32(columns[entry]), 0] += values[entry] * step
    elif width == HALF_LANES:
        half = _lower_half(load(steps, 0))
        for entry in range(len(values)):
            at = columns[entry] * HALF_LANES
            store(weights, at, _lower_half(load(weights, at)) + _lower_half(splat(values[entry])) * half)
    else:
        for first in range(0, width, FLOAT_LANES):
            part = load(steps, first)
            for entry in range(len(values)):
                at = columns[entry] * width + first
                store(weights, at, load(weights, at) + splat(values[entry]) * part)


@intrinsic
def _lower_half(typing_context: Any, vector: Any) -> Any:
    """The first eight lanes. LLVM then narrows the load or splat that made the vector."""
    lanes = ir.Constant(ir.VectorType(ir.IntType(32), HALF_LANES), list(range(HALF_LANES)))
    half = Vector(vector.element, HALF_LANES)
    return half(vector), lambda context, builder, signature, args: builder.shuffle_vector(args[0], args[0], lanes)
