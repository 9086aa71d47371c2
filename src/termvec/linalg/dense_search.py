"""The best dot products between dense rows of unit length.

BLAS scores one tile at a time. Its rounding depends on where in a tile a row lies, so it only picks candidates,
which are then scored in float64: equal rows tie exactly, and no result depends on the threads or the batch.
"""

import contextlib

import numpy as np

from termvec.linalg.blas import one_blas_thread
from termvec.linalg.hits import NO_ROW, Hits, gather_hits, key_of, offer, score_to_reach
from termvec.runtime.arrays import kernel_array
from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import FLOAT_LANES, bitmask, load, splat, trailing_zeros
from termvec.runtime.threads import thread_count

TILE_SCORES = 1 << 20
QUERIES_PER_TASK = 512
FEW_QUERIES = 32  # up to this many make one task, which BLAS shares among its own threads
ROUNDING = 2.0**-24


def rounding_error(terms: int) -> float:
    """The most that a dot product of unit rows can be off, when this many terms are summed in float32."""
    return (terms + 2) * ROUNDING


def dense_top_k(queries: np.ndarray, rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `min(k, len(rows))` best rows and their scores, best first, as two matrices.

    Both inputs are finite float32 matrices of one width, whose rows have length 1 or 0.
    """
    shape = len(queries), min(k, len(rows))
    found, scores = search_dense(queries, rows, k, -np.inf).unpack(best_first=True)
    return found.reshape(shape), scores.reshape(shape)


def search_dense(
    queries: np.ndarray,
    rows: np.ndarray,
    k: int,
    floor: float,
    left_out: np.ndarray | None = None,
    description: str | None = None,
) -> Hits:
    """Each query's `k` best rows that score at least `floor`, other than the row `left_out[query]`."""
    if not (len(queries) and len(rows) and k):
        return Hits.none(len(queries))
    queries, rows = kernel_array(queries, np.float32), kernel_array(rows, np.float32)
    skipped = np.full(len(queries), NO_ROW) if left_out is None else kernel_array(left_out, np.int64)
    search = _search_best if k < len(rows) else _search_all
    step = min(QUERIES_PER_TASK, TILE_SCORES // k + 1) if k < len(rows) else QUERIES_PER_TASK

    def run(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        return search(queries[first:last], rows, k, floor, skipped[first:last])

    shared = len(queries) > FEW_QUERIES
    step = min(step, max(-(-len(queries) // thread_count()), FEW_QUERIES))
    with one_blas_thread() if shared or thread_count() == 1 else contextlib.nullcontext():
        return gather_hits(run, len(queries), step, min(k, len(rows)), description)


def _search_best(
    queries: np.ndarray, rows: np.ndarray, k: int, floor: float, left_out: np.ndarray, tiles: range | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """How many hits each query has in the tiles of `rows` that start at `tiles`, and their keys."""
    tiles = tiles or _tiles(queries, rows)
    heaps, sizes = np.empty((len(queries), k), np.int64), np.zeros(len(queries), np.int64)
    buffer = np.empty(len(queries) * min(tiles.step, len(rows)) + FLOAT_LANES, np.float32)
    error = np.float32(rounding_error(rows.shape[1]))
    for start in tiles:
        tile = rows[start : start + tiles.step]
        np.matmul(queries, tile.T, out=buffer[: len(queries) * len(tile)].reshape(len(queries), len(tile)))
        offer_tile(queries, tile, buffer, error, start, np.float32(floor), left_out, heaps, sizes)
    return sizes, heaps[np.arange(k) < sizes[:, None]]


def _search_all(
    queries: np.ndarray, rows: np.ndarray, k: int, floor: float, left_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """With no limit on the hits, those of each tile are set aside, so that no query needs room for every row."""
    tiles = _tiles(queries, rows)
    width = min(tiles.step, len(rows))
    parts = [_search_best(queries, rows, width, floor, left_out, tiles[at : at + 1]) for at in range(len(tiles))]
    owners = np.concatenate([np.repeat(np.arange(len(queries), dtype=np.int16), sizes) for sizes, _ in parts])
    keys = np.concatenate([keys for _, keys in parts])
    return np.bincount(owners, minlength=len(queries)), keys[np.argsort(owners, kind="stable")]


def _tiles(queries: np.ndarray, rows: np.ndarray) -> range:
    return range(0, len(rows), TILE_SCORES // len(queries))


@kernel
def offer_tile(
    queries: np.ndarray,
    tile: np.ndarray,
    estimates: np.ndarray,
    error: float,
    first_row: int,
    floor: float,
    left_out: np.ndarray,
    heaps: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """`estimates` is `queries @ tile.T` to within `error`, flattened, with a vector's room after it."""
    for query in range(len(queries)):
        heap, size = heaps[query], sizes[query]
        if _dot(queries[query], queries[query]) == 0 and (floor > 0 or size == len(heap)):
            continue  # every row ties at zero
        too_low = splat(score_to_reach(heap, size, floor) - error)
        for start in range(0, len(tile), FLOAT_LANES):
            candidates = ~bitmask(load(estimates, query * len(tile) + start) < too_low) & np.uint64(0xFFFF)
            while candidates:
                row = start + np.int64(trailing_zeros(candidates))
                candidates &= candidates - np.uint64(1)
                if row < len(tile) and first_row + row != left_out[query]:
                    score = np.float32(_dot(queries[query], tile[row]))
                    if score >= floor:
                        size = offer(heap, size, key_of(score, first_row + row))
                        too_low = splat(score_to_reach(heap, size, floor) - error)
        sizes[query] = size


@inline(fastmath={"reassoc", "contract"})
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = np.float64(0)
    for column in range(len(left)):
        total += np.float64(left[column]) * np.float64(right[column])
    return total
