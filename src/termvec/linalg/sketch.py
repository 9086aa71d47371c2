"""Dense unit rows in one byte a number, for searching with one query at a time.

Such a search waits on memory, so reading a quarter of it is that much quicker. The bytes only pick candidates, with a
known error, and the result is still exact.
"""

import numpy as np

from termvec.linalg.dense_search import offer_tile, rounding_error
from termvec.linalg.hits import NO_ROW, Hits
from termvec.runtime.jit import kernel
from termvec.runtime.simd import FLOAT_LANES

BLOCK_ROWS = 512
LEVELS = 127


class Sketch:
    """`rows` is a finite float32 matrix in C order, whose rows have length 1 or 0."""

    def __init__(self, rows: np.ndarray) -> None:
        self._rows = rows
        self._steps = np.maximum(rows.max(axis=0), -rows.min(axis=0)).clip(1e-6) / np.float32(LEVELS)
        self._codes = np.zeros((-(-len(rows) // BLOCK_ROWS), rows.shape[1], BLOCK_ROWS), np.int8)
        self._error = np.float32(_encode(rows, self._steps, self._codes) + 2 * rounding_error(rows.shape[1]))

    def search(self, query: np.ndarray, k: int, limit: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """As `dense_top_k` among the first `limit` rows, for a matrix of one query."""
        rows = self._rows[:limit]
        codes = self._codes[: -(-len(rows) // BLOCK_ROWS)]
        estimates = np.empty(len(codes) * BLOCK_ROWS + FLOAT_LANES, np.float32)
        _estimate(query[0] * self._steps, codes, estimates)
        heap, offsets = np.empty((1, min(k, len(rows))), np.int64), np.zeros(2, np.int64)
        offer_tile(query, rows, estimates, self._error, 0, np.float32(-np.inf), np.array([NO_ROW]), heap, offsets[1:])
        found, scores = Hits(offsets, heap[0]).unpack(best_first=True)
        return found[None], scores[None]


@kernel(fastmath=True)
def _encode(rows: np.ndarray, steps: np.ndarray, codes: np.ndarray) -> float:
    """Fill `codes`, which is (blocks, columns, rows of a block). Return the furthest that any row was moved."""
    furthest = 0.0
    for row in range(len(rows)):
        squares = 0.0
        for column in range(len(steps)):
            code = np.rint(rows[row, column] / steps[column])
            codes[row // BLOCK_ROWS, column, row % BLOCK_ROWS] = code
            squares += (np.float64(code) * steps[column] - rows[row, column]) ** 2
        furthest = max(furthest, squares)
    return np.sqrt(furthest)


@kernel(fastmath=True)
def _estimate(weights: np.ndarray, codes: np.ndarray, estimates: np.ndarray) -> None:
    for block in range(len(codes)):
        sums = estimates[block * BLOCK_ROWS : (block + 1) * BLOCK_ROWS]
        for row in range(BLOCK_ROWS):
            sums[row] = 0
        for column in range(len(weights)):
            weight, own = weights[column], codes[block, column]
            for row in range(BLOCK_ROWS):
                sums[row] += weight * np.float32(own[row])
