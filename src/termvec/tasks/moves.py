"""Hartigan's method for cosine k-means: move one row at a time to the cluster where it adds most.

With unit rows, the sum of every row's cosine to its centre is the sum of the lengths of the clusters' sums. Judging a
move by that change discounts a row's likeness to itself, which on sparse text holds Lloyd's method in poor optima.
"""

from typing import NamedTuple

import numpy as np

from termvec.linalg.matrices import SparseRows
from termvec.linalg.product import sum_rows
from termvec.runtime.jit import inline, kernel

UNASSIGNED = -1
_LEAST_GAIN = 1e-6  # a smaller one may be rounding error, and would send a row back and forth


class Partition(NamedTuple):
    labels: np.ndarray  # (rows,) int32
    sums: np.ndarray  # (columns, clusters or more) float32: each cluster's rows added up, padded to whole vectors
    squares: np.ndarray  # (clusters,) float64: the squared length of each sum
    sizes: np.ndarray  # (clusters,) int64


@kernel
def move_rows(rows: SparseRows, order: np.ndarray, partition: Partition, dots: np.ndarray, gains: np.ndarray) -> None:
    """Give each row in `order` to its best cluster. Scratch space: `dots` as wide as the sums, `gains` (clusters,)."""
    labels, sums, squares, sizes = partition
    for row in order:
        columns, values = _entries(rows, row)
        sum_rows(columns, values, sums, dots)
        own = labels[row]
        best, gain = _best_move(dots, own, partition, gains)
        if gain > _LEAST_GAIN:
            if own != UNASSIGNED:
                _add(columns, values, np.float32(-1), sums, own)
                squares[own] += 1 - 2 * dots[own]
                sizes[own] -= 1
            _add(columns, values, np.float32(1), sums, best)
            squares[best] += 1 + 2 * dots[best]
            sizes[best] += 1
            labels[row] = best


@kernel
def rate_moves(dots: np.ndarray, labels: np.ndarray, partition: Partition, gains: np.ndarray, out: np.ndarray) -> None:
    """What each row's best move would gain, given its dot products with the sums: `dots` (rows, width)."""
    for row in range(len(labels)):
        out[row] = _best_move(dots[row], labels[row], partition, gains)[1]


@kernel
def add_rows(rows: SparseRows, order: np.ndarray, clusters: np.ndarray, sign: np.float32, sums: np.ndarray) -> None:
    """Add each row in `order`, times `sign`, to the column of `sums` that `clusters` gives at the same place."""
    for place in range(len(order)):
        columns, values = _entries(rows, order[place])
        _add(columns, values, sign, sums, clusters[place])


@inline
def _best_move(dots: np.ndarray, own: int, partition: Partition, gains: np.ndarray) -> tuple[int, float]:
    squares = partition.squares
    for cluster in range(len(gains)):
        gains[cluster] = _length(squares[cluster] + 2 * dots[cluster] + 1) - _length(squares[cluster])
    best, most = 0, -np.inf
    for cluster in range(len(gains)):
        if gains[cluster] > most and cluster != own:
            best, most = cluster, gains[cluster]
    if own == UNASSIGNED:
        return best, np.inf
    if partition.sizes[own] == 1:
        return best, -np.inf
    return best, most - (_length(squares[own]) - _length(squares[own] - 2 * dots[own] + 1))


@inline
def _length(square: float) -> float:
    return np.sqrt(max(square, 0.0))


@inline
def _entries(rows: SparseRows, row: int) -> tuple[np.ndarray, np.ndarray]:
    """A row's columns and values. Dense rows all share one list of columns."""
    start, stop = rows.indptr[row], rows.indptr[row + 1]
    first = start if len(rows.indices) == len(rows.data) else 0
    return rows.indices[first : first + stop - start], rows.data[start:stop]


@inline
def _add(columns: np.ndarray, values: np.ndarray, sign: np.float32, sums: np.ndarray, cluster: int) -> None:
    for entry in range(len(columns)):
        sums[np.uint32(columns[entry]), np.uint32(cluster)] += sign * values[entry]
