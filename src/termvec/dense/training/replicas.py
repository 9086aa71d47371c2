"""A table of vectors that many threads train at once, without locks.

Threads that write the same rows spend much of their time passing cache lines to each other: two can be no faster than
one. So two threads each train a copy of the most used rows, which come first, and merge it now and then. Three or more
share every row, because that many stale corrections of one error overshoot it, and the vectors suffer.
"""

import itertools

import numpy as np

from termvec.dense.training.lanes import constant, padded_rows, prefetch_row
from termvec.runtime.jit import kernel
from termvec.runtime.simd import FLOAT_LANES, load, store, total

COPIED_ROWS = 8192
ALWAYS_MERGED = 256  # the next 256 rows are merged every second time, the next 512 every fourth, and so on


class SharedTable:
    """`count` shared rows, followed by each thread's copies."""

    def __init__(self, count: int, size: int, threads: int) -> None:
        self.copied = min(int(count), COPIED_ROWS) if threads == 2 else 0
        self.table = padded_rows(count + threads * self.copied, size)
        self.vectors = self.table[:count, :size]
        self._shifts = itertools.count(int(count), self.copied)

    def replica(self) -> "Replica":
        return Replica(self.table, self.copied, next(self._shifts))


class Replica:
    """One thread's view of the table: it finds each of the first `copied` rows `shift` rows further on."""

    def __init__(self, table: np.ndarray, copied: int, shift: int) -> None:
        self.table, self.copied, self.shift = table, copied, shift
        self._origins = padded_rows(copied, table.shape[1])
        self._merges = 0
        self.merge_all()

    def rows(self, shared_rows: np.ndarray) -> np.ndarray:
        """Where this thread finds these rows. Negative numbers are left alone."""
        return shared_rows + (shared_rows.view(np.uint32) < self.copied) * np.int32(self.shift)

    def merge_due(self) -> None:
        """Merge the rows whose turn it is. A row used half as often waits twice as long."""
        self._merges += 1
        due = ALWAYS_MERGED * (self._merges & -self._merges)
        _merge(self.table, self._origins[:due], self.shift)

    def merge_all(self) -> None:
        _merge(self.table, self._origins, self.shift)


@kernel
def _merge(table: np.ndarray, origins: np.ndarray, shift: int) -> None:
    """Add each copy's movement since `origins` to its shared row, and start both afresh from the result.

    Where the other thread has moved the same way, both were correcting one error, so that part counts half.
    """
    width = table.shape[1]
    for row in range(len(origins)):
        prefetch_row(table, row + 4)
        shared, own = row * width, (row + shift) * width
        agreement = length = constant(0.0)
        for column in range(0, width, FLOAT_LANES):
            origin = load(origins, shared + column)
            theirs = load(table, shared + column) - origin
            agreement += theirs * (load(table, own + column) - origin)
            length += theirs * theirs
        repeated = min(max(total(agreement) / (total(length) + np.float32(1e-30)), 0.0), 1.0)
        for column in range(0, width, FLOAT_LANES):
            theirs = load(table, shared + column) - load(origins, shared + column)
            merged = load(table, own + column) + theirs * constant(1 - repeated / 2)
            store(table, shared + column, merged)
            store(table, own + column, merged)
            store(origins, shared + column, merged)
