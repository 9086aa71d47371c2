"""The search behind SphericalKMeans: spread seeds over a sample, settle the sample, then settle every row."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from termvec.linalg.matrices import Matrix, SparseRows, sparse_rows
from termvec.linalg.product import VECTORS_PER_TASK, product
from termvec.runtime.arrays import aligned_zeros
from termvec.runtime.progress import progress
from termvec.runtime.simd import FLOAT_LANES
from termvec.runtime.threads import parallel_map
from termvec.tasks.moves import UNASSIGNED, Partition, add_rows, move_rows, rate_moves

SAMPLE_ROWS = 4096
SAMPLE_ROWS_PER_CLUSTER = 16
_SEED_TRIALS = 8
_WATCHED_PER_MOVE = 6  # each move tips others, so rows near a border are revisited with those that gain
_SWEEPS_PER_ROUND = 2


class UnitRows:
    """A sparse or dense matrix whose rows all have length 1, in the forms that the kernels take."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.count, self.columns = matrix.shape
        if isinstance(matrix, np.ndarray):
            offsets = np.arange(self.count + 1, dtype=np.int64) * self.columns
            self.arrays = SparseRows(offsets, np.arange(self.columns, dtype=np.int32), matrix.reshape(-1))
        else:
            self.arrays = sparse_rows(matrix)

    def tasks(self, count: int, width: int) -> list[slice]:
        """Short stretches of `count` rows, each to be multiplied with `width` columns."""
        work = (len(self.arrays.data) // self.count + FLOAT_LANES) * math.ceil(width / FLOAT_LANES)
        step = VECTORS_PER_TASK // work + 1
        return [slice(start, min(start + step, count)) for start in range(0, count, step)]

    def map_dots(self, dense: np.ndarray, use: Callable[[slice, np.ndarray], Any]) -> list[Any]:
        """`use(rows, matrix[rows] @ dense)` for each stretch of rows, so that the whole product is never held."""

        def run(rows: slice) -> Any:
            if isinstance(self.matrix, np.ndarray):
                return use(rows, product(self.matrix[rows], dense))
            stretch = self.arrays._replace(indptr=self.arrays.indptr[rows.start : rows.stop + 1])
            return use(rows, product(stretch, dense))

        return parallel_map(run, self.tasks(self.count, dense.shape[1]))


def find_partition(
    rows: UnitRows, clusters: int, max_rounds: int, tol: float, random: np.random.Generator
) -> tuple[Partition, int]:
    """The partition, and the number of rounds over all the rows that it took."""
    order = random.permutation(rows.count)
    sampled = order[: max(SAMPLE_ROWS, SAMPLE_ROWS_PER_CLUSTER * clusters)]
    sample = UnitRows(rows.matrix[sampled])
    seeds = _choose_seeds(sample, clusters, random)

    labels = np.full(sample.count, UNASSIGNED, np.int32)
    labels[seeds] = range(clusters)
    partition = Partition(labels, empty_sums(rows.columns, clusters), np.ones(clusters), np.ones(clusters, np.int64))
    add_rows(sample.arrays, seeds, labels[seeds], np.float32(1), partition.sums)
    _sweep(sample, np.flatnonzero(labels == UNASSIGNED), partition)
    rounds = _settle(sample, partition, max_rounds, tol)

    partition = partition._replace(labels=np.full(rows.count, UNASSIGNED, np.int32))
    partition.labels[sampled] = labels
    if sample.count < rows.count:
        _sweep(rows, order[sample.count :], partition)
        rounds = _settle(rows, partition, max_rounds, tol)
    return partition, rounds


def empty_sums(columns: int, clusters: int) -> np.ndarray:
    return aligned_zeros((columns, clusters + -clusters % FLOAT_LANES))


def objective(partition: Partition) -> float:
    """The sum of each row's cosine to its cluster's centre."""
    return float(np.sqrt(partition.squares.clip(0)).sum())


def _choose_seeds(rows: UnitRows, clusters: int, random: np.random.Generator) -> np.ndarray:
    """Greedy k-means++: of several rows drawn by their distance from the seeds, keep the one that cuts it most."""
    seeds = np.empty(clusters, np.int64)
    distances = np.full(rows.count, 2, np.float32)
    candidates, trials = empty_sums(rows.columns, _SEED_TRIALS), np.arange(_SEED_TRIALS, dtype=np.int32)
    for cluster in range(clusters):
        odds = distances + np.finfo(np.float32).tiny  # when only copies of seeds are left, any of them will do
        odds[seeds[:cluster]] = 0
        edges = odds.cumsum(dtype=np.float64)
        drawn = edges.searchsorted(random.random(_SEED_TRIALS) * edges[-1], side="right")
        add_rows(rows.arrays, drawn, trials, np.float32(1), candidates)
        cosines = product(rows.matrix, candidates).T[:_SEED_TRIALS].copy()
        add_rows(rows.arrays, drawn, trials, np.float32(-1), candidates)
        outcomes = np.clip(1 - cosines, 0, distances)
        best = outcomes.sum(axis=1).argmin() if cluster else 0
        seeds[cluster], distances = drawn[best], outcomes[best]
    return seeds


def _settle(rows: UnitRows, partition: Partition, max_rounds: int, tol: float) -> int:
    """Each round rates every row on all threads, then moves, in turn, only those that gain or nearly do."""
    gains = np.empty(rows.count)

    def rate(stretch: slice, dots: np.ndarray) -> None:
        rate_moves(dots, partition.labels[stretch], partition, np.empty_like(partition.squares), gains[stretch])

    with progress("Clustering", max_rounds) as advance:
        for done in range(1, max_rounds + 1):
            before = objective(partition)
            rows.map_dots(partition.sums, rate)
            watched = min(_WATCHED_PER_MOVE * np.count_nonzero(gains > 0), rows.count)
            nearest = np.flatnonzero(gains >= np.partition(gains, -watched)[-watched]) if watched else np.arange(0)
            for _ in range(_SWEEPS_PER_ROUND):
                _sweep(rows, nearest, partition)
            advance()
            if objective(partition) - before <= tol * before:
                return done
    return max_rounds


def _sweep(rows: UnitRows, order: np.ndarray, partition: Partition) -> None:
    width = partition.sums.shape[1]
    scratch = np.empty(width, np.float32), np.empty_like(partition.squares)
    for stretch in rows.tasks(len(order), width):
        move_rows(rows.arrays, order[stretch], partition, *scratch)
