"""Factorising the co-occurrence matrix by stochastic gradient descent.

Words are dealt into groups, which cut the matrix into tiles. Tiles with no group in common are trained at the same
time. So no two threads touch one vector, a tile's vectors stay in the cache, and any thread count gives one result.
"""

from typing import NamedTuple

import numpy as np

from termvec.dense.training.lanes import constant, prefetch_row
from termvec.linalg.matrices import SparseRows
from termvec.runtime.arrays import offsets_of
from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import FLOAT_LANES, load, store, total

WEIGHT_EXPONENT = 0.75
LARGEST_STEP = 0.1
LOOKAHEAD = 4


class Tile(NamedTuple):
    """The counts between two groups' words, which are numbered within their groups."""

    rows: np.ndarray
    columns: np.ndarray
    logs: np.ndarray  # of the counts


class Group(NamedTuple):
    vectors: np.ndarray  # (2 * words, width): each word's vector as a word, then as a context
    biases: np.ndarray  # (2 * words,)


def cut_tiles(rows: SparseRows, groups: int) -> list[Tile]:
    """One group's rows, split by the group of the column. `groups` is a power of two."""
    starts = offsets_of(np.bincount(rows.indices & (groups - 1), minlength=groups))
    whole = Tile(np.empty_like(rows.indices), np.empty_like(rows.indices), np.empty_like(rows.data))
    _deal(rows, groups.bit_length() - 1, starts[:-1].copy(), whole)
    np.log(whole.logs, out=whole.logs)
    return [Tile(*(field[start:stop] for field in whole)) for start, stop in zip(starts, starts[1:], strict=False)]


@kernel
def _deal(rows: SparseRows, group_bits: int, cursors: np.ndarray, whole: Tile) -> None:
    for row in range(len(rows.indptr) - 2, -1, -1):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            group = rows.indices[entry] & (len(cursors) - 1)
            at = cursors[group]
            whole.rows[at], whole.columns[at], whole.logs[at] = row, rows.indices[entry] >> group_bits, rows.data[entry]
            cursors[group] += 1


def train_tile(tile: Tile, rows: Group, columns: Group, x_max: float, rate: float) -> float:
    """Take a step on each count, in both directions, and return the sum of the weighted squared errors."""
    weights = np.exp(WEIGHT_EXPONENT * np.minimum(tile.logs - np.float32(np.log(x_max)), 0))
    return _descend(tile, weights, rows, columns, np.float32(rate))


@kernel
def _descend(tile: Tile, weights: np.ndarray, rows: Group, columns: Group, rate: np.float32) -> float:
    loss = 0.0
    for entry in range(len(weights)):
        coming = min(entry + LOOKAHEAD, len(weights) - 1)
        prefetch_row(columns.vectors, 2 * tile.columns[coming])
        prefetch_row(columns.vectors, 2 * tile.columns[coming] + 1)
        if tile.rows[coming] != tile.rows[coming - 1]:
            prefetch_row(rows.vectors, 2 * tile.rows[coming])
            prefetch_row(rows.vectors, 2 * tile.rows[coming] + 1)
        row, column = 2 * tile.rows[entry], 2 * tile.columns[entry]
        forward = _predict(rows, row, columns, column + 1) - tile.logs[entry]
        backward = _predict(rows, row + 1, columns, column) - tile.logs[entry]
        _move(rows, row, columns, column + 1, forward * weights[entry] * rate)
        _move(rows, row + 1, columns, column, backward * weights[entry] * rate)
        loss += weights[entry] * (forward * forward + backward * backward)
    return loss


@inline
def _predict(left: Group, row: int, right: Group, column: int) -> np.float32:
    width = left.vectors.shape[1]
    products = constant(0.0)
    for lane in range(0, width, FLOAT_LANES):
        products += load(left.vectors, row * width + lane) * load(right.vectors, column * width + lane)
    return total(products) + (left.biases[row] + right.biases[column])


@inline
def _move(left: Group, row: int, right: Group, column: int, step: np.float32) -> None:
    width = left.vectors.shape[1]
    step = min(max(step, np.float32(-LARGEST_STEP)), np.float32(LARGEST_STEP))
    for lane in range(0, width, FLOAT_LANES):
        ours, theirs = load(left.vectors, row * width + lane), load(right.vectors, column * width + lane)
        store(left.vectors, row * width + lane, ours - constant(step) * theirs)
        store(right.vectors, column * width + lane, theirs - constant(step) * ours)
    left.biases[row] -= step
    right.biases[column] -= step
