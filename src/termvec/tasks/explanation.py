"""Which terms make up a linear score."""

import numpy as np

from termvec.linalg.matrices import Matrix
from termvec.runtime.arrays import split_by_size
from termvec.runtime.threads import parallel_map

ENTRIES_PER_TASK = 1 << 16


def contributions(
    matrix: Matrix, coef: np.ndarray, classes: np.ndarray, n: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, column and value x weight of each row's `n` largest entries, under its class's row of `coef`."""

    def of_rows(span: tuple[int, int]) -> tuple[np.ndarray, ...]:
        offsets = matrix.indptr[span[0] : span[1] + 1]
        entries = slice(offsets[0], offsets[-1])
        rows, columns = np.repeat(np.arange(*span), np.diff(offsets)), matrix.indices[entries]
        values = matrix.data[entries] * coef[classes[rows], columns]
        order = np.argsort((rows << 32) - _in_float_order(values))
        if n is not None:
            order = order[np.arange(offsets[0], offsets[-1]) - matrix.indptr[rows] < n]
        return rows[order], columns[order], values[order]

    parts = parallel_map(of_rows, split_by_size(matrix.indptr.astype(np.int64), ENTRIES_PER_TASK))
    rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
    return rows, columns, values.astype(np.float64)


def _in_float_order(values: np.ndarray) -> np.ndarray:
    """Integers that sort as these float32 do, so that row and value make one key: far faster than `lexsort`."""
    bits = values.view(np.int32)
    return bits ^ ((bits >> 31) & np.iinfo(np.int32).max)
