"""Cosines of sparse unit rows summed in float64, for the pairs whose last digits matter."""

import numpy as np

from termvec.linalg.hits import Hits, key_of, row_of, score_of
from termvec.linalg.matrices import SparseRows
from termvec.runtime.jit import inline, kernel


def rescore_edges(hits: Hits, queries: SparseRows, rows: SparseRows, width: int, floor: float, error: float) -> Hits:
    """Score again, in place, the hits within `error` of the floor or of 1, and drop those that fall below the floor."""
    _rescore_edges(*hits, queries, rows, np.float32(floor), error, np.zeros(width, np.float32))
    return Hits(hits.offsets, hits.keys[: hits.offsets[-1]])


@kernel
def _rescore_edges(
    offsets: np.ndarray,
    keys: np.ndarray,
    queries: SparseRows,
    rows: SparseRows,
    floor: float,
    error: float,
    spread: np.ndarray,
) -> None:
    kept, start = 0, 0
    for query in range(len(offsets) - 1):
        is_spread = False
        for key in keys[start : offsets[query + 1]]:
            score, row = score_of(key), row_of(key)
            if score < floor + error or score > 1 - error:
                if not is_spread:
                    spread_row(queries, query, np.float32(1), spread)
                is_spread, score = True, dot_with_row(spread, rows, row)
            keys[kept] = key_of(score, row)
            kept += score >= floor
        if is_spread:
            spread_row(queries, query, np.float32(0), spread)
        start, offsets[query + 1] = offsets[query + 1], kept


@inline
def spread_row(matrix: SparseRows, row: int, scale: float, dense: np.ndarray) -> None:
    for entry in range(matrix.indptr[row], matrix.indptr[row + 1]):
        dense[matrix.indices[entry]] = scale * matrix.data[entry]


@inline
def dot_with_row(dense: np.ndarray, matrix: SparseRows, row: int) -> float:
    """Summed in float64, so that it is right to float32's precision however long the row."""
    total = 0.0
    for entry in range(np.uint64(matrix.indptr[row]), np.uint64(matrix.indptr[row + 1])):
        total += np.float64(dense[np.uint32(matrix.indices[entry])]) * np.float64(matrix.data[entry])
    return np.float32(total)  # type: ignore[return-value]
