"""Sparse × dense: each row of the result is a weighted sum of rows of the dense matrix, kept in registers."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from termvec.linalg.matrices import Matrix, SparseRows, sparse_rows
from termvec.runtime.arrays import aligned_zeros, kernel_array, split_by_size
from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import FLOAT_LANES, load, splat, store
from termvec.runtime.threads import parallel_map

BAND = 8 * FLOAT_LANES  # the columns summed in one pass over a sparse row
VECTORS_PER_TASK = 1 << 20  # about a millisecond, below which a second thread gains nothing


def product(matrix: Matrix | SparseRows, dense: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`matrix @ dense` in float32, on every thread. The result does not depend on their number.

    `matrix` comes from `as_matrix`, or is `SparseRows` whose indices, in any order and with any repeats, are all
    rows of `dense`. `dense` is copied unless it is float32 in C order, as `out` must be.
    """
    dense = kernel_array(dense, np.float32)
    if isinstance(matrix, np.ndarray):
        return np.matmul(matrix, dense, out=out)
    if not isinstance(matrix, SparseRows):
        if matrix.shape[1] != len(dense):
            raise ValueError(f"Cannot multiply shapes {matrix.shape} and {dense.shape}.")
        matrix = sparse_rows(matrix)
    shape = (len(matrix.indptr) - 1, dense.shape[1])
    # Rows of whole vectors are worth aligning: the result is often the dense side of the next product.
    result = out if out is not None else np.empty(shape, np.float32) if shape[1] % FLOAT_LANES else aligned_zeros(shape)
    tasks = split_by_size(matrix.indptr, VECTORS_PER_TASK // (max(dense.shape[1] - 1, 0) // FLOAT_LANES + 1) + 1)
    parallel_map(lambda task: multiply_rows(*matrix, dense, result, *task), tasks)
    return result


@kernel
def multiply_rows(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, dense: np.ndarray, out: np.ndarray, start: int, stop: int
) -> None:
    """Fill `out[start:stop]`. Shapes: `dense` (columns, width), `out` (rows, width)."""
    for row in range(start, stop):
        entries = slice(indptr[row], indptr[row + 1])
        sum_rows(indices[entries], data[entries], dense, out[row])


@inline
def sum_rows(indices: np.ndarray, weights: np.ndarray, dense: np.ndarray, out: np.ndarray) -> None:
    """`out[:] = weights @ dense[indices]`."""
    if len(out) < FLOAT_LANES:
        _sum_narrow(indices, weights, dense, out)
    else:
        for first in range(0, len(out), BAND):
            _sum_band(indices, weights, dense, out, first)


@inline
def _sum_band(indices: np.ndarray, weights: np.ndarray, dense: np.ndarray, out: np.ndarray, first: int) -> None:
    """Sum the columns from `first` on. Vectors that would pass the row's end overlap earlier ones instead."""
    width = len(out)
    last, left = width - FLOAT_LANES, width - first
    at0, at1 = min(first, last), min(first + FLOAT_LANES, last)
    at2, at3 = min(first + 2 * FLOAT_LANES, last), min(first + 3 * FLOAT_LANES, last)
    at4, at5 = min(first + 4 * FLOAT_LANES, last), min(first + 5 * FLOAT_LANES, last)
    at6, at7 = min(first + 6 * FLOAT_LANES, last), min(first + 7 * FLOAT_LANES, last)
    sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = sum6 = sum7 = splat(np.float32(0))
    for entry in range(len(indices)):
        weight, source = splat(weights[entry]), indices[entry] * width
        sum0 += weight * load(dense, source + at0)
        if left > FLOAT_LANES:
            sum1 += weight * load(dense, source + at1)
        if left > 2 * FLOAT_LANES:
            sum2 += weight * load(dense, source + at2)
            sum3 += weight * load(dense, source + at3)
        if left > 4 * FLOAT_LANES:
            sum4 += weight * load(dense, source + at4)
            sum5 += weight * load(dense, source + at5)
            sum6 += weight * load(dense, source + at6)
            sum7 += weight * load(dense, source + at7)
    store(out, at0, sum0)
    if left > FLOAT_LANES:
        store(out, at1, sum1)
    if left > 2 * FLOAT_LANES:
        store(out, at2, sum2)
        store(out, at3, sum3)
    if left > 4 * FLOAT_LANES:
        store(out, at4, sum4)
        store(out, at5, sum5)
        store(out, at6, sum6)
        store(out, at7, sum7)


@inline
def _sum_narrow(indices: np.ndarray, weights: np.ndarray, dense: np.ndarray, out: np.ndarray) -> None:
    """Rows narrower than a vector are read whole with whatever follows them, and the surplus lanes are dropped."""
    width = len(out)
    for column in range(width):
        out[column] = 0
    sums = splat(np.float32(0))
    for entry in range(len(indices)):
        source = indices[entry] * width
        if source + FLOAT_LANES <= dense.size:
            sums += splat(weights[entry]) * load(dense, source)
        else:
            for column in range(width):
                out[column] += weights[entry] * dense[indices[entry], column]
    for column in range(width):
        out[column] += _lane(sums, column)


@intrinsic
def _lane(typing_context: Any, vector: Any, index: Any) -> Any:
    return vector.element(vector, index), lambda context, builder, signature, args: builder.extract_element(*args)
