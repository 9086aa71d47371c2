"""Cosines between the rows of matrices: the best few for each row, or all of them."""

from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from termvec.linalg.blas import one_blas_thread
from termvec.linalg.copies import FEW_COPIES, surplus_copies
from termvec.linalg.dense_search import ROUNDING, rounding_error, search_dense
from termvec.linalg.hits import ABOVE_ZERO, NO_ROW, Hits
from termvec.linalg.matrices import Matrix, SparseRows, as_matrix, row_norms, sparse_rows, unit_rows
from termvec.linalg.postings import Postings
from termvec.linalg.prefix_join import PrefixJoin
from termvec.linalg.rescoring import rescore_edges
from termvec.linalg.sparse_search import SparseSearch
from termvec.runtime.errors import InputError, check_integer
from termvec.runtime.memory import check_memory
from termvec.runtime.threads import parallel_map

TOLERANCE = 4 * ROUNDING  # rows are rounded to float32, so a cosine this far below the threshold may really equal it
JOIN_FROM_THRESHOLD = 0.45
JOIN_FROM_QUERIES = 200
ROWS_PER_TASK = 512
DENSE_COLUMNS = 96


def top_k(X: Any, Y: Any = None, k: int | None = 10, threshold: float = 0.0) -> Any:
    """The best cosines of each row of `X` with the rows of `Y`, found exactly and in little memory.

    Parameters
    ----------
    X, Y : sparse or dense matrices of equal width
        Rows may have any length. With `Y=None`, `X` is compared with itself and no row is its own neighbour.
    k : int or None
        The most cosines to keep for each row. Ties go to the lowest row of `Y`. None keeps all that qualify.
    threshold : float from -1 to 1
        The least cosine to keep. The default, 0, keeps only positive ones.

    Returns
    -------
    A float32 CSR matrix of shape (rows of X, rows of Y), with sorted indices.
    """
    hits, n_rows = best_cosines(X, Y, k, threshold)
    rows, scores = hits.unpack(best_first=False)
    result = sparse.csr_matrix((scores.clip(-1, 1, out=scores), rows, hits.offsets), (len(hits.offsets) - 1, n_rows))
    result.sort_indices()
    return result


def similarity(X: Any, Y: Any = None) -> np.ndarray:
    """Every cosine between the rows of `X` and those of `Y`, as a dense float32 matrix.

    Parameters
    ----------
    X, Y : sparse or dense matrices of equal width
        With `Y=None`, `X` is compared with itself. A zero row has a cosine of 0 with every row, itself included.
    """
    queries, rows = _unit_pair(X, Y)
    height, width = queries.shape[0], rows.shape[0]
    remedy = "Use termvec.top_k, which keeps only each row's best k, or those above a threshold."
    check_memory(4 * height * width, f"All {height:,} x {width:,} cosines", remedy)
    result = np.empty((height, width), np.float32)
    if not result.size:
        return result
    if isinstance(rows, np.ndarray):
        with one_blas_thread():
            parallel_map(
                lambda first: _multiply_band(queries, rows, first, result), range(0, len(result), ROWS_PER_TASK)
            )
    else:
        _searcher(sparse_rows(rows), rows.shape[1]).score_all(sparse_rows(queries), result)
    if Y is None:
        np.fill_diagonal(result, row_norms(rows) > 0)
    return result.clip(-1, 1, out=result)


def check_limits(k: int | None, threshold: float) -> None:
    if k is not None:
        check_integer("k", k, 1)
    if not isinstance(threshold, Real) or not -1 <= threshold <= 1:
        raise InputError(f"threshold is a cosine, so it must be a number from -1 to 1; got {threshold!r}.")


def best_cosines(X: Any, Y: Any, k: int | None, threshold: float) -> tuple[Hits, int]:
    """The hits that `top_k` describes, and the number of rows that they were chosen from."""
    check_limits(k, threshold)
    queries, rows = _unit_pair(X, Y)
    count, n_rows = queries.shape[0], rows.shape[0]
    if not (count and n_rows):
        return Hits.none(count), n_rows
    left_out = np.arange(count) if Y is None else np.full(count, NO_ROW)
    search = search_dense if isinstance(rows, np.ndarray) else _search_sparse
    k, floor = min(int(k or n_rows), n_rows), _floor(threshold)
    if min(count, n_rows - k) <= FEW_COPIES or not len(surplus := surplus_copies(rows, k + (Y is None))):
        return search(queries, rows, k, floor, left_out, "Comparing"), n_rows
    kept, places = np.delete(np.arange(n_rows), surplus), np.full(n_rows, NO_ROW)
    places[kept] = np.arange(len(kept))
    hits = search(queries, rows[kept], k, floor, places if Y is None else left_out, "Comparing")
    return hits.renumbered(kept), n_rows


def _floor(threshold: float) -> float:
    return max(threshold - TOLERANCE, ABOVE_ZERO) if threshold >= 0 else threshold - TOLERANCE


def _unit_pair(X: Any, Y: Any) -> tuple[Matrix, Matrix]:
    """Both matrices with unit rows, and both sparse if either is. With no `Y`, they are the same object."""
    pair = [as_matrix(X)]
    if Y is not None:
        pair.append(as_matrix(Y, "Y", pair[0].shape[1]))
    pair = [unit_rows(matrix) for matrix in pair]
    if any(sparse.issparse(matrix) for matrix in pair):
        pair = _without_empty_columns([sparse.csr_matrix(matrix) for matrix in pair])
    return pair[0], pair[-1]


def _without_empty_columns(matrices: list[Matrix]) -> list[Matrix]:
    """Searching takes memory for every column, and a hashed matrix may have far more columns than values."""
    if matrices[0].shape[1] <= 4 * sum(matrix.nnz for matrix in matrices):
        return matrices
    used, columns = np.unique(np.concatenate([matrix.indices for matrix in matrices]), return_inverse=True)
    parts = np.split(columns, [matrices[0].nnz])
    return [
        sparse.csr_matrix((matrix.data, part, matrix.indptr), (matrix.shape[0], len(used)))
        for matrix, part in zip(matrices, parts, strict=False)
    ]


def _searcher(rows: SparseRows, width: int) -> SparseSearch:
    postings = Postings.of(rows, width)
    return SparseSearch(postings.lists, np.ones(postings.n_rows, bool), DENSE_COLUMNS)


def _search_sparse(X: Matrix, Y: Matrix, k: int, floor: float, left_out: np.ndarray, description: str) -> Hits:
    rows, width = sparse_rows(Y), Y.shape[1]
    queries = rows if X is Y else sparse_rows(X)
    if floor >= JOIN_FROM_THRESHOLD and X.shape[0] >= JOIN_FROM_QUERIES:
        join = PrefixJoin(queries, rows, width, floor)
        if join.is_quicker_than_scanning():
            return join.search(k, left_out, description)
    error = rounding_error(int(np.diff(queries.indptr).max()))  # the scan looks this much lower at first
    lowered = floor - error if floor < 0 else max(floor - error, ABOVE_ZERO)
    hits = _searcher(rows, width).search(queries, k, lowered, left_out, description)
    return rescore_edges(hits, queries, rows, width, floor, error)


def _multiply_band(queries: np.ndarray, rows: np.ndarray, first: int, out: np.ndarray) -> None:
    """Fill a band of rows. Within one matrix, cosines are mirrored, which halves the work and makes them symmetric."""
    band = slice(first, first + ROWS_PER_TASK)
    if queries is not rows:
        np.matmul(queries[band], rows.T, out=out[band])
        return
    later = slice(band.stop, None)
    out[band, band] = rows[band] @ rows[band].T
    np.matmul(rows[band], rows[later].T, out=out[band, later])
    for start in range(band.stop, len(rows), ROWS_PER_TASK):
        square = slice(start, start + ROWS_PER_TASK)
        out[square, band] = out[band, square].T
