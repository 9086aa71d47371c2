"""All pairs of sparse unit rows whose cosine reaches a high floor, found without looking at most other pairs.

Put every row's terms in one order, rarest first. Two rows score at most the product of their lengths from the first
term they share onwards. So that term lies in both rows' prefixes: the terms from which a row's remaining length
still reaches the floor. Only prefixes are indexed, and they hold the short lists.

Between short rows such as names, a 32-bit signature of each row's terms bounds how much of the query it can share,
which rules out nearly all remaining pairs without fetching them.
"""

import functools
from typing import NamedTuple

import numpy as np

from termvec.linalg.hits import Hits, drain, gather_hits, heapify, key_of, offer, sink
from termvec.linalg.matrices import SparseRows
from termvec.linalg.postings import Postings
from termvec.linalg.rescoring import dot_with_row, spread_row
from termvec.linalg.sparse_search import FREQUENT_SHARE
from termvec.runtime.arrays import offsets_of, split_by_size
from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import FLOAT_LANES, bitmask, load, minimum, prefetch, select, splat, trailing_zeros
from termvec.runtime.threads import PerThread, parallel_map

ENTRIES_PER_TASK = 1 << 18
QUERIES_PER_TASK = 1 << 10
MARGIN = 1e-5  # by which prefixes and bounds are loosened, to outweigh rounding
MOST_SIGNED_TERMS = 48  # longer rows set most bits of a signature
AHEAD = 4  # candidates between fetching a row and scoring it


class PrefixIndex(NamedTuple):
    """`Lists` of the rows' prefixes. The last two arrays have a vector's room at the end."""

    starts: np.ndarray
    stops: np.ndarray
    rows: np.ndarray
    remaining: np.ndarray  # the squared length of the row from this term on
    signatures: np.ndarray  # uint32


class Workspace(NamedTuple):
    """One thread's scratch arrays."""

    spread: np.ndarray  # the query as a dense vector; zero between queries
    seen_by: np.ndarray  # for each row, one more than the last query that had it as a candidate
    candidates: np.ndarray


class PrefixJoin:
    """Pass the same object as `queries` and `rows` for a self-join."""

    def __init__(self, queries: SparseRows, rows: SparseRows, n_terms: int, floor: float) -> None:
        self._queries, self._rows, self._floor, self._n_terms = queries, rows, np.float32(floor), n_terms
        self._frequencies = frequencies = np.bincount(rows.indices, minlength=n_terms)
        self._row_prefixes = _prefixes(rows, frequencies, floor - MARGIN)
        self._query_prefixes = (
            self._row_prefixes if queries is rows else _prefixes(queries, frequencies, floor - MARGIN)
        )
        self._postings = Postings.of(self._row_prefixes, n_terms)

    def is_quicker_than_scanning(self) -> bool:
        """Compare rough costs, in postings summed. Long rows or a low floor leave too many pairs to score."""
        n_rows, count = self._postings.n_rows, len(self._queries.indptr) - 1
        candidates = int(self._postings.sizes(self._query_prefixes.indices).sum())
        rare = np.where(self._frequencies * FREQUENT_SHARE > n_rows, 0, self._frequencies)
        scanning = int(rare[self._queries.indices].sum()) + count * n_rows // 8
        terms_per_row = max(len(self._rows.indices) / n_rows, len(self._queries.indices) / count)
        return candidates * terms_per_row * min(terms_per_row / MOST_SIGNED_TERMS, 1) / 2 < scanning

    def search(self, k: int, left_out: np.ndarray, description: str | None) -> Hits:
        n_rows, count = self._postings.n_rows, len(left_out)
        spaces = PerThread(
            lambda: Workspace(
                np.zeros(self._n_terms, np.float32), np.zeros(n_rows, np.int32), np.zeros(n_rows + 1, np.int32)
            )
        )
        inputs = (self._queries, self._query_prefixes, self._rows, self._index(), left_out, k, self._floor)

        def run(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
            return drain(functools.partial(_join, *inputs, spaces.get()), k, first, last)

        return gather_hits(run, count, QUERIES_PER_TASK, k, description)

    def _index(self) -> PrefixIndex:
        starts, stops, rows, remaining = self._postings.lists
        signatures = np.zeros(self._postings.n_rows, np.uint32)
        _sign_rows(self._rows, signatures)
        return PrefixIndex(
            starts, stops, rows, *(np.pad(part, (0, FLOAT_LANES)) for part in (remaining, signatures[rows]))
        )


def _prefixes(matrix: SparseRows, frequencies: np.ndarray, floor: float) -> SparseRows:
    """Each row's prefix, with the square of the row's remaining length at each term as its value."""
    sizes = np.diff(matrix.indptr)
    longest = int(sizes.max())

    def cut(task: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        room = matrix.indptr[task[1]] - matrix.indptr[task[0]]
        terms, lengths = np.empty(room, np.int32), np.empty(room, np.float32)
        used = _cut_prefixes(matrix, frequencies, floor, *task, np.empty(longest, np.int64), sizes, terms, lengths)
        return terms[:used].copy(), lengths[:used].copy()

    terms, lengths = zip(*parallel_map(cut, split_by_size(matrix.indptr, ENTRIES_PER_TASK)), strict=True)
    return SparseRows(offsets_of(sizes), np.concatenate(terms), np.concatenate(lengths))


@kernel
def _cut_prefixes(
    matrix: SparseRows,
    frequencies: np.ndarray,
    floor: float,
    first: int,
    last: int,
    heap: np.ndarray,
    sizes: np.ndarray,
    terms: np.ndarray,
    lengths: np.ndarray,
) -> int:
    used = 0
    for row in range(first, last):
        start, size = matrix.indptr[row], matrix.indptr[row + 1] - matrix.indptr[row]
        for place in range(size):  # places are in term order, which settles ties the same way in every row
            heap[place] = (frequencies[matrix.indices[start + place]] << 32) | place
        heapify(heap[:size])
        remaining, left = 1.0, size
        while left and remaining >= floor * floor:
            entry = start + (heap[0] & 0xFFFFFFFF)
            terms[used], lengths[used] = matrix.indices[entry], remaining
            remaining -= np.float64(matrix.data[entry]) ** 2
            used, left = used + 1, left - 1
            sink(heap, left, 0, heap[left])
        sizes[row] = size - left
    return used


@kernel
def _join(
    queries: SparseRows,
    prefixes: SparseRows,
    rows: SparseRows,
    index: PrefixIndex,
    left_out: np.ndarray,
    k: int,
    floor: float,
    space: Workspace,
    first: int,
    last: int,
    keys: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Search as `drain` asks."""
    used = 0
    for query in range(first, last):
        if used + k > len(keys):
            return query - first
        found = _gather_candidates(queries, prefixes, query, index, floor, space)
        heap, size = keys[used : used + k], 0
        spread_row(queries, query, np.float32(1), space.spread)
        for number in range(found):
            upcoming = rows.indptr[space.candidates[min(number + AHEAD, found - 1)]]
            prefetch(rows.indices, upcoming)
            prefetch(rows.data, upcoming)
            row = space.candidates[number]
            score = dot_with_row(space.spread, rows, row)
            if score >= floor and row != left_out[query]:
                size = offer(heap, size, key_of(score, row))
        spread_row(queries, query, np.float32(0), space.spread)
        counts[query - first] = size
        used += size
    return last - first


@kernel
def _sign_rows(matrix: SparseRows, signatures: np.ndarray) -> None:
    for row in range(len(signatures)):
        for term in matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]:
            signatures[row] |= _bit_of(term)


@inline
def _bit_of(term: int) -> int:
    return np.uint32(1 << ((term * 0x9E3779B1 >> 27) & 31))  # type: ignore[return-value]


@inline
def _gather_candidates(
    queries: SparseRows, prefixes: SparseRows, query: int, index: PrefixIndex, floor: float, space: Workspace
) -> int:
    """List the rows that may reach the floor, testing 16 postings at a time."""
    found, zero = 0, splat(np.float32(0))
    needed = splat(np.float32((floor - MARGIN) ** 2))
    own = slice(queries.indptr[query], queries.indptr[query + 1])
    terms, weights = queries.indices[own], queries.data[own]
    for entry in range(prefixes.indptr[query], prefixes.indptr[query + 1]):
        term, remaining = prefixes.indices[entry], splat(prefixes.data[entry])
        for start in range(index.starts[term], index.stops[term], FLOAT_LANES):
            shared = remaining
            if len(terms) <= MOST_SIGNED_TERMS:
                signatures, matched = load(index.signatures, start), zero
                for place in range(len(terms)):
                    bit = splat(_bit_of(terms[place]))
                    matched += select((signatures & bit) == bit, splat(weights[place] * weights[place]), zero)
                shared = minimum(shared, matched)
            lanes = bitmask(shared * load(index.remaining, start) > needed)
            lanes &= np.uint64((1 << min(index.stops[term] - start, FLOAT_LANES)) - 1)
            while lanes:
                row = index.rows[start + np.int64(trailing_zeros(lanes))]
                lanes &= lanes - np.uint64(1)
                space.candidates[found] = row
                found += space.seen_by[row] != query + 1
                space.seen_by[row] = query + 1
    return found
