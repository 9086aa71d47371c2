"""A sparse matrix kept column by column, which takes new rows in time proportional to their size."""

from typing import NamedTuple

import numpy as np

from termvec.linalg.matrices import SparseRows
from termvec.runtime.arrays import kernel_array, offsets_of
from termvec.runtime.jit import kernel
from termvec.runtime.memory import with_room
from termvec.runtime.state import State, checked_array, checked_offsets, require


class Lists(NamedTuple):
    """Term t occurs in `rows[starts[t]:stops[t]]`, which rise, with those entries of `values`."""

    starts: np.ndarray  # int64
    stops: np.ndarray  # int64
    rows: np.ndarray  # int32
    values: np.ndarray  # float32


class Postings:
    """For each term, the rows that hold it. A list that outgrows its place moves to the end, with room to spare."""

    def __init__(self, offsets: np.ndarray, rows: np.ndarray, values: np.ndarray, n_rows: int) -> None:
        self.lists = Lists(offsets[:-1].copy(), offsets[1:].copy(), kernel_array(rows), kernel_array(values))
        self.n_rows, self.n_terms = n_rows, len(offsets) - 1
        self._limits = offsets[1:].copy()
        self._used = len(rows)
        self._arrivals = np.zeros(self.n_terms, np.int64)  # all zero between calls

    @classmethod
    def empty(cls) -> "Postings":
        return cls(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32), 0)

    @classmethod
    def of(cls, matrix: SparseRows, n_terms: int) -> "Postings":
        postings = cls.empty()
        postings.append(matrix, n_terms)
        return postings

    def append(self, matrix: SparseRows, n_terms: int) -> None:
        """Add rows, each of distinct terms below `n_terms`."""
        starts, stops, self._limits, self._arrivals = (
            with_room(array, n_terms) for array in (self.lists.starts, self.lists.stops, self._limits, self._arrivals)
        )
        terms = np.empty(min(len(matrix.indices), n_terms) + 1, np.int32)
        terms = terms[: _count_arrivals(matrix.indices, self._arrivals, terms)]
        arrivals, self._arrivals[terms] = self._arrivals[terms], 0

        outgrown = stops[terms] + arrivals > self._limits[terms]
        moving = terms[outgrown]
        places = self._used + offsets_of((stops[moving] - starts[moving]) * 3 // 2 + arrivals[outgrown])
        self._used, self._limits[moving] = int(places[-1]), places[1:]
        self.lists = Lists(starts, stops, *(with_room(array, self._used) for array in self.lists[2:]))
        _move_and_append(*self.lists, moving, places, *matrix, self.n_rows)
        self.n_rows, self.n_terms = self.n_rows + len(matrix.indptr) - 1, n_terms

    def sizes(self, terms: np.ndarray) -> np.ndarray:
        return self.lists.stops[terms] - self.lists.starts[terms]

    def select(self, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The offsets, rows and values, with no gaps, of the rows in the mask `kept`, numbered afresh."""
        numbers = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)
        offsets = np.zeros(self.n_terms + 1, np.int64)
        rows, values = np.empty(self._used, np.int32), np.empty(self._used, np.float32)
        _copy_renumbered(*self.lists, numbers, offsets, rows, values)
        return offsets, rows[: offsets[-1]], values[: offsets[-1]]

    def state_of(self, kept: np.ndarray) -> State:
        return dict(zip(("offsets", "rows", "values"), self.select(kept), strict=True))

    @classmethod
    def from_state(cls, state: State, n_rows: int, n_terms: int) -> "Postings":
        rows = checked_array(state, "rows", np.int32)
        offsets = checked_offsets(state, "offsets", len(rows))
        require(len(offsets) == n_terms + 1, "the index and its vocabulary differ in size")
        postings = cls(offsets, rows, checked_array(state, "values", np.float32, rows.shape), n_rows)
        require(_rows_rise(*postings.lists[:3], n_rows), "the index lists documents out of order")
        return postings


def values_at(lists: Lists, terms: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The value for each pair of a term and a row, or 0 where the row lacks the term."""
    found = np.zeros(len(terms), np.float32)
    _look_up(*lists, kernel_array(terms, np.int32), kernel_array(rows, np.int32), found)
    return found


@kernel
def _count_arrivals(indices: np.ndarray, arrivals: np.ndarray, distinct: np.ndarray) -> int:
    count = 0
    for term in indices:
        distinct[count] = term
        count += arrivals[np.uint32(term)] == 0
        arrivals[np.uint32(term)] += 1
    return count


@kernel
def _move_and_append(
    starts: np.ndarray,
    stops: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    moving: np.ndarray,
    places: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    first_row: int,
) -> None:
    for number, term in enumerate(moving):
        old, new, size = starts[term], places[number], stops[term] - starts[term]
        for entry in range(size):
            rows[new + entry], values[new + entry] = rows[old + entry], values[old + entry]
        starts[term], stops[term] = new, new + size
    for row in range(len(indptr) - 1):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            term = np.uint32(indices[entry])
            place = np.uint64(stops[term])
            rows[place], values[place] = first_row + row, data[entry]
            stops[term] += 1


@kernel
def _copy_renumbered(
    starts: np.ndarray,
    stops: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    numbers: np.ndarray,
    offsets: np.ndarray,
    kept_rows: np.ndarray,
    kept_values: np.ndarray,
) -> None:
    count = 0
    for term in range(len(offsets) - 1):
        for entry in range(np.uint64(starts[term]), np.uint64(stops[term])):
            number = numbers[np.uint32(rows[entry])]
            if number >= 0:
                kept_rows[count], kept_values[count] = number, values[entry]
                count += 1
        offsets[term + 1] = count


@kernel
def _rows_rise(starts: np.ndarray, stops: np.ndarray, rows: np.ndarray, n_rows: int) -> bool:
    rising = True
    for term in range(len(starts)):
        own = rows[starts[term] : stops[term]]
        if len(own):
            rising &= own[0] >= 0 and own[-1] < n_rows
        for entry in range(len(own) - 1):
            rising &= own[entry] < own[entry + 1]
    return rising


@kernel
def _look_up(
    starts: np.ndarray,
    stops: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    terms: np.ndarray,
    wanted: np.ndarray,
    found: np.ndarray,
) -> None:
    for pair, term in enumerate(terms):
        low, high = starts[term], stops[term]
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if rows[middle] < wanted[pair] else (low, middle)
        if low < stops[term] and rows[low] == wanted[pair]:
            found[pair] = values[low]
