"""Users' matrices, checked and put in the one form that kernels take."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from termvec.runtime.arrays import kernel_array
from termvec.runtime.errors import InputError, InputTypeError
from termvec.runtime.jit import kernel

Matrix = Any  # what `as_matrix` returns: a canonical float32 CSR matrix, or a C-ordered 2-D float32 array

MAX_COLUMNS = np.iinfo(np.int32).max
_NUMBER_KINDS = "biuf"
_CANONICAL, _UNSORTED, _MALFORMED = range(3)


class SparseRows(NamedTuple):
    """The arrays of a CSR matrix, in the types that kernels are compiled for."""

    indptr: np.ndarray  # int64
    indices: np.ndarray  # int32
    data: np.ndarray  # float32


def sparse_rows(matrix: Matrix) -> SparseRows:
    return SparseRows(
        kernel_array(matrix.indptr, np.int64),
        kernel_array(matrix.indices, np.int32),
        kernel_array(matrix.data, np.float32),
    )


def as_matrix(X: Any, name: str = "X", columns: int | None = None) -> Matrix:
    """`X` with finite float32 values, as CSR with sorted, distinct indices if it is sparse, else as a 2-D array.

    The result may share memory with `X`, so never change it. `columns` is the width that a fitted model expects.
    """
    with np.errstate(over="ignore"):  # a value too large for float32 is refused below
        matrix = _as_csr(X, name) if sparse.issparse(X) else _as_dense(X, name)
    if columns is not None and matrix.shape[1] != columns:
        raise InputError(
            f"{name} has {matrix.shape[1]:,} columns where {columns:,} are expected. "
            "Make both matrices with the same fitted vectorizer."
        )
    if not _all_finite(matrix.reshape(-1) if isinstance(matrix, np.ndarray) else kernel_array(matrix.data)):
        raise InputError(f"{name} holds NaN, infinity or a value too large for float32. Replace or drop those values.")
    return matrix


def row_norms(matrix: Matrix) -> np.ndarray:
    """The Euclidean length of each row, in float64, where no square of a float32 overflows or vanishes."""
    norms = np.empty(matrix.shape[0])
    _measure_rows(*_row_values(matrix), norms)
    return norms


def column_norms(array: np.ndarray) -> np.ndarray:
    """The length of each column of a dense array, in float64."""
    return np.sqrt(np.einsum("ij,ij->j", array, array, dtype=np.float64))


def unit_rows(matrix: Matrix) -> Matrix:
    """A copy with each row scaled to length 1. Zero rows stay zero, and sparse indices are shared."""
    offsets, values = _row_values(matrix)
    scaled = np.empty_like(values)
    _divide_rows(offsets, values, row_norms(matrix), scaled)
    if isinstance(matrix, np.ndarray):
        return scaled.reshape(matrix.shape)
    return sparse.csr_matrix((scaled, matrix.indices, matrix.indptr), shape=matrix.shape)


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` largest values above zero, largest first; ties go to the lowest place."""
    places = np.flatnonzero(values > 0)
    if len(places) > count:
        places = places[values[places] >= np.partition(values[places], -count)[-count]]
    return places[np.argsort(-values[places], kind="stable")[:count]]


def _row_values(matrix: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Where each row starts among the stored values, and those values."""
    if isinstance(matrix, np.ndarray):
        offsets = np.arange(len(matrix) + 1, dtype=np.int64) * matrix.shape[1]
        return offsets, kernel_array(matrix, np.float32).reshape(-1)
    return kernel_array(matrix.indptr, np.int64), kernel_array(matrix.data, np.float32)


def _as_dense(X: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(X)
        if array.dtype == object:
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise _not_numbers(name) from error
    _check_table_of_numbers(array, name)
    return kernel_array(array, np.float32)


def _as_csr(X: Any, name: str) -> Matrix:
    _check_table_of_numbers(X, name)
    if X.format == "csc":  # SciPy's conversion trusts the indices too
        _layout_of(X, X.shape[1], X.shape[0], name)
    X = X.tocsr()
    is_canonical = _layout_of(X, X.shape[0], X.shape[1], name) == _CANONICAL
    if is_canonical and X.dtype == np.float32 and len(X.data) == X.indptr[-1]:
        return X
    matrix = sparse.csr_matrix((X.data.astype(np.float32), X.indices, X.indptr), X.shape, copy=not is_canonical)
    if not is_canonical:
        matrix.sum_duplicates()
    return matrix


def _check_table_of_numbers(X: Any, name: str) -> None:
    if X.dtype.kind not in _NUMBER_KINDS:
        raise _not_numbers(name)
    if X.ndim != 2:
        raise InputError(
            f"{name} must have two dimensions, one row for each document; its shape is {X.shape}. "
            f"Reshape your data: a single vector is {name}.reshape(1, -1)."
        )
    if X.shape[1] > MAX_COLUMNS:
        raise InputError(f"{name} has {X.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}. Use fewer features.")


def _not_numbers(name: str) -> InputTypeError:
    return InputTypeError(
        f"{name} must be a matrix of real numbers. To make one from text, use termvec.Vectorizer().fit_transform."
    )


def _layout_of(X: Any, rows: int, columns: int, name: str) -> int:
    indices = kernel_array(X.indices, np.int32 if X.indices.dtype == np.int32 else np.int64)
    if len(X.indptr) == rows + 1 and len(indices) == len(X.data):
        layout = _inspect_indices(kernel_array(X.indptr, np.int64), indices, columns)
        if layout != _MALFORMED:
            return layout
    raise InputError(f"{name} is a malformed sparse matrix: its indices do not fit its shape. Build it again.")


@kernel
def _inspect_indices(indptr: np.ndarray, indices: np.ndarray, columns: int) -> int:
    if indptr[0] != 0:
        return _MALFORMED
    falls_between_rows = 0
    for row in range(len(indptr) - 1):
        start, stop = indptr[row], indptr[row + 1]
        if stop < start or stop > len(indices):
            return _MALFORMED
        if 0 < start < stop:
            falls_between_rows += indices[start] <= indices[start - 1]
    # Counting over all rows at once, rather than row by row, lets these loops be vectorised.
    used = indices[: indptr[-1]]
    outside, falls = False, 0
    for entry in range(len(used)):
        outside |= (used[entry] < 0) | (used[entry] >= columns)
    for entry in range(len(used) - 1):
        falls += used[entry + 1] <= used[entry]
    if outside:
        return _MALFORMED
    return _CANONICAL if falls == falls_between_rows else _UNSORTED


@kernel
def _all_finite(values: np.ndarray) -> bool:
    finite = True
    for entry in range(len(values)):
        finite &= abs(values[entry]) < np.float32(np.inf)
    return finite


@kernel(fastmath={"reassoc", "contract"})
def _measure_rows(offsets: np.ndarray, values: np.ndarray, norms: np.ndarray) -> None:
    for row in range(len(norms)):
        own = values[offsets[row] : offsets[row + 1]]
        squares = 0.0
        for entry in range(len(own)):
            squares += np.float64(own[entry]) * np.float64(own[entry])
        norms[row] = np.sqrt(squares)


@kernel
def _divide_rows(offsets: np.ndarray, values: np.ndarray, norms: np.ndarray, scaled: np.ndarray) -> None:
    for row in range(len(norms)):
        scale = 1.0 / norms[row] if norms[row] > 0 else 0.0
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            scaled[entry] = values[entry] * scale
