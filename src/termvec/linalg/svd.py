"""Truncated singular value decomposition of a sparse or dense matrix, with centring that keeps it sparse."""

from typing import NamedTuple

import numpy as np

from termvec.linalg.blas import one_blas_thread
from termvec.linalg.lanczos import leading_eigenvectors
from termvec.linalg.matrices import Matrix, column_norms, row_norms, sparse_rows
from termvec.linalg.product import product

# In float32, a singular value below these shares of the largest one, or of the matrix's norm, is rounding error.
_NOISE_OF_LARGEST = 1e-4
_NOISE_OF_NORM = 1e-6


class Decomposition(NamedTuple):
    axes: np.ndarray  # (columns, count): the right singular vectors; zero beyond the matrix's rank
    values: np.ndarray  # (count,), largest first
    scores: np.ndarray  # (rows, count): the rows along the axes
    mean: np.ndarray  # (columns,)
    variance: float  # summed over all columns


def truncated_svd(matrix: Matrix, count: int, center: bool, tol: float, random: np.random.Generator) -> Decomposition:
    """`matrix` comes from `as_matrix`, and `count` is at most its shorter side."""
    rows, columns = matrix.shape
    norm = float(np.linalg.norm(row_norms(matrix)))
    with one_blas_thread():
        sides = _Sides(matrix, center)
        first, second = (sides.left, sides.right) if rows < columns else (sides.right, sides.left)
        scale = 1 / max(norm, float(np.finfo(np.float32).tiny))  # keeps squares within float32's range
        axes = leading_eigenvectors(
            lambda block: second(first(block, scale), scale), min(rows, columns), count, tol, random
        )
        if rows < columns:  # those were the left vectors, which are shorter
            axes = sides.left(axes, scale)
            lengths = column_norms(axes)
            axes *= np.divide(1, lengths, out=np.zeros(count), where=~_is_noise(lengths * norm, norm)).astype("f4")
        scores = sides.right(axes)
    values = column_norms(scores)
    values[_is_noise(values, norm)] = 0
    # Signs are arbitrary. Making each axis's largest weight positive fixes them, as scikit-learn does.
    signs = np.where(axes.max(axis=0) >= -axes.min(axis=0), np.float32(1), np.float32(-1)) * (values > 0)
    axes *= signs
    scores *= signs
    if (np.diff(values) > 0).any():
        order = np.argsort(-values, kind="stable")
        axes, values, scores = axes.take(order, axis=1), values[order], scores.take(order, axis=1)
    return Decomposition(axes, values, scores, sides.mean, max(norm**2 / rows - sides.mean @ sides.mean, 0))


class _Sides:
    """Products with the matrix and with its transpose, less the column means if it is to be centred."""

    def __init__(self, matrix: Matrix, center: bool) -> None:
        self._shift = None
        if isinstance(matrix, np.ndarray):
            self.mean = matrix.mean(axis=0, dtype=np.float64)
            self._matrix = matrix - self.mean.astype(np.float32) if center else matrix
            self._transposed = self._matrix.T
        else:
            by_column = matrix.tocsc()
            self.mean = np.asarray(by_column.sum(axis=0), np.float64).ravel() / matrix.shape[0]
            self._matrix, self._transposed = sparse_rows(matrix), sparse_rows(by_column)
            if center:
                self._shift = self.mean.astype(np.float32)

    def right(self, block: np.ndarray, scale: float = 1) -> np.ndarray:
        result = product(self._matrix, block)
        if self._shift is not None:
            result -= self._shift @ block
        result *= scale
        return result

    def left(self, block: np.ndarray, scale: float = 1) -> np.ndarray:
        if self._shift is not None:
            block = block - np.full(len(block), 1 / len(block), np.float32) @ block
        result = product(self._transposed, block)
        result *= scale
        return result


def _is_noise(values: np.ndarray, norm: float) -> np.ndarray:
    return values <= max(_NOISE_OF_LARGEST * values.max(), _NOISE_OF_NORM * norm)
