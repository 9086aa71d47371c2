"""The kernel behind sparse search, which is exact although it skips most of the work of frequent terms.

A query's rare terms are summed into one score for each row of a block. Its frequent terms, which hold most of the
postings and little of the weight, are kept as dense columns, and are added only to those spans of rows where
the most that they could add would lift a row into the best k. A batch of queries goes through one block
before the next, which keeps its postings and columns in the cache.
"""

from typing import NamedTuple

import numpy as np

from termvec.linalg.hits import key_of, offer, score_to_reach
from termvec.linalg.matrices import SparseRows
from termvec.linalg.postings import Lists
from termvec.runtime.arrays import aligned_zeros
from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import (
    FLOAT_LANES,
    Vector,
    bitmask,
    load,
    maximum,
    prefetch,
    splat,
    store,
    trailing_zeros,
)

RUNS = 4
SPAN = RUNS * FLOAT_LANES  # rows that are ruled out, or finished, together
SLACK = np.float32(1e-4)  # bounds are loosened by this share, to outweigh float32 rounding
WIDENED = np.float32(1 + SLACK)
FEW_FREQUENT = 8  # up to this many terms, their peaks bound a score about as well as row lengths do
ALL_LANES = np.uint64((1 << FLOAT_LANES) - 1)
EXCLUDED = np.float32(-np.inf)


class Columns(NamedTuple):
    """The frequent terms."""

    slots: np.ndarray  # int32 for each term: where positive, one more than its column
    values: np.ndarray  # (columns, rows padded to whole spans)
    peaks: np.ndarray  # each column's largest magnitude
    lane_peaks: np.ndarray  # the same for each lane of each span: a quarter as wide as `values`
    lengths: np.ndarray  # each row's Euclidean length over the columns


class Workspace(NamedTuple):
    """Scratch arrays for a batch of queries."""

    scores: np.ndarray  # for each row of a block; zero between uses
    ceilings: np.ndarray  # a vector for each span, and one more: the most that any of its rows can score
    spans: np.ndarray  # those that are worth finishing
    cursors: np.ndarray  # for each term of each query: its next posting, or the start of its column
    weights: np.ndarray
    terms: np.ndarray  # for each query, the first three fields of its `Query`
    bounds: np.ndarray  # and the other two

    @classmethod
    def make(cls, block_rows: int, queries: int, terms: int) -> "Workspace":
        return cls(
            aligned_zeros(block_rows),
            np.empty((block_rows // SPAN + 1) * FLOAT_LANES, np.float32),
            np.empty(block_rows // SPAN, np.int64),
            np.empty((terms, 3), np.int64),
            np.empty(terms, np.float32),
            np.empty((queries, 3), np.int64),
            np.empty((queries, 2), np.float32),
        )


CURRENT, END, ENTERED = range(3)  # a cursor's posting, the end of its list, and its first posting in this block


class Query(NamedTuple):
    first_rare: int  # places in the workspace's cursors and weights
    first_frequent: int
    end: int
    most_added: float  # by the frequent terms, to any row
    length: float  # Euclidean, over the frequent terms


class Eligible(NamedTuple):
    """What a hit must be."""

    alive: np.ndarray
    left_out: int
    floor: float


@kernel
def fill_columns(lists: Lists, terms: np.ndarray, first_column: int, columns: Columns) -> None:
    for number, term in enumerate(terms):
        column, lane_peaks = columns.values[first_column + number], columns.lane_peaks[first_column + number]
        peak = np.float32(0)
        for entry in range(lists.starts[term], lists.stops[term]):
            row, value = lists.rows[entry], lists.values[entry]
            column[row], peak = value, max(peak, abs(value))
            lane = row // SPAN * FLOAT_LANES + row % FLOAT_LANES
            lane_peaks[lane] = max(lane_peaks[lane], abs(value))
            columns.lengths[row] = np.sqrt(np.float64(columns.lengths[row]) ** 2 + np.float64(value) ** 2)
        columns.peaks[first_column + number] = peak


@kernel
def scan_queries(
    queries: SparseRows,
    lists: Lists,
    columns: Columns,
    alive: np.ndarray,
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
    batch = min(last - first, len(keys) // k)
    _split_terms(queries, first, batch, lists, columns, space)
    for number in range(batch):
        counts[number] = 0
    for base in range(0, len(alive), len(space.scores)):
        rows = min(len(space.scores), len(columns.lengths) - base)
        for number in range(batch):
            query, heap, size = _query(space, number), keys[number * k : (number + 1) * k], counts[number]
            eligible = Eligible(alive, left_out[first + number], floor)
            postings = _add_rare_terms(query, lists, space, base, base + rows)
            if postings < rows // SPAN and query.most_added < _loosened(score_to_reach(heap, size, floor)):
                counts[number] = _finish_touched(query, lists, columns, space, base, eligible, heap, size)
            else:
                counts[number] = _finish_block(query, columns, space, base, rows, eligible, heap, size)
    used = 0
    for number in range(batch):
        for key in keys[number * k : number * k + counts[number]]:
            keys[used] = key
            used += 1
    return batch


@kernel
def score_rows(
    queries: SparseRows, lists: Lists, columns: Columns, space: Workspace, first: int, out: np.ndarray
) -> None:
    """Fill `out` with every score of the queries from `first` on."""
    _split_terms(queries, first, len(out), lists, columns, space)
    for base in range(0, out.shape[1], len(space.scores)):
        for number in range(len(out)):
            query, block = _query(space, number), out[number, base : base + len(space.scores)]
            _add_rare_terms(query, lists, space, base, base + len(block))
            for at in range(0, len(block), SPAN):
                _add_frequent_terms(query, columns, space, base, at)
            for place in range(len(block)):
                block[place], space.scores[place] = space.scores[place], 0


@inline
def _split_terms(queries: SparseRows, first: int, count: int, lists: Lists, columns: Columns, space: Workspace) -> None:
    """Lay out each query's rare terms, then its frequent ones."""
    end = 0
    for number in range(count):
        entries = range(queries.indptr[first + number], queries.indptr[first + number + 1])
        rare, frequent, end = end, end + len(entries), end + len(entries)
        most_added = squares = 0.0
        for entry in entries:
            term, weight = queries.indices[entry], queries.data[entry]
            column = columns.slots[term] - 1
            if column >= 0:
                frequent -= 1
                space.cursors[frequent, CURRENT], space.weights[frequent] = column * columns.values.shape[1], weight
                most_added += abs(weight) * columns.peaks[column]
                squares += np.float64(weight) ** 2
            else:
                space.cursors[rare, CURRENT], space.cursors[rare, END] = lists.starts[term], lists.stops[term]
                space.weights[rare] = weight
                rare += 1
        space.terms[number, 0], space.terms[number, 1], space.terms[number, 2] = end - len(entries), frequent, end
        space.bounds[number, 0], space.bounds[number, 1] = most_added * WIDENED, np.sqrt(squares) * WIDENED


@inline
def _query(space: Workspace, number: int) -> Query:
    terms, bounds = space.terms[number], space.bounds[number]
    return Query(terms[0], terms[1], terms[2], bounds[0], bounds[1])


@inline
def _add_rare_terms(query: Query, lists: Lists, space: Workspace, base: int, stop: int) -> int:
    """Sum the postings of the rows from `base` to `stop`, and return their number."""
    rows, values, scores, one = lists.rows, lists.values, space.scores, np.uint64(1)
    postings = 0
    for term in range(query.first_rare, query.first_frequent):
        start, weight = space.cursors[term, CURRENT], space.weights[term]
        upcoming = space.cursors[min(term + 2, query.first_frequent - 1), CURRENT]
        prefetch(rows, upcoming)
        prefetch(values, upcoming)
        entry, end = np.uint64(start), np.uint64(space.cursors[term, END])
        while entry + np.uint64(4) <= end and rows[entry + np.uint64(3)] < stop:
            for _ in range(4):
                scores[np.uint64(rows[entry] - base)] += weight * values[entry]
                entry += one
        while entry < end and rows[entry] < stop:
            scores[np.uint64(rows[entry] - base)] += weight * values[entry]
            entry += one
        space.cursors[term, ENTERED], space.cursors[term, CURRENT] = start, entry
        postings += np.int64(entry) - start
    return postings


@inline
def _finish_touched(
    query: Query,
    lists: Lists,
    columns: Columns,
    space: Workspace,
    base: int,
    eligible: Eligible,
    heap: np.ndarray,
    size: int,
) -> int:
    """When only rows with a rare term can be hits, and they are few, go back over those alone."""
    for term in range(query.first_rare, query.first_frequent):
        for entry in range(space.cursors[term, ENTERED], space.cursors[term, CURRENT]):
            at = (lists.rows[entry] - base) & -SPAN
            if _reaching(
                _ceiling(query, columns, space, base, at), _loosened(score_to_reach(heap, size, eligible.floor))
            ):
                size = _finish_span(query, columns, space, base, at, eligible, heap, size)
            _clear(space.scores, at)
    return size


@inline
def _finish_block(
    query: Query,
    columns: Columns,
    space: Workspace,
    base: int,
    rows: int,
    eligible: Eligible,
    heap: np.ndarray,
    size: int,
) -> int:
    """Finish every span that might hold a hit. The most promising go first, which rules out more of the others."""
    promising = _measure_ceilings(query, columns, space, base, rows)
    for cutoff in (promising, EXCLUDED):
        needed = max(cutoff, _loosened(score_to_reach(heap, size, eligible.floor)))
        count = 0
        for span in range(rows // SPAN):
            space.spans[count] = span
            count += _reaching(load(space.ceilings, span * FLOAT_LANES), needed) != 0
        for number in range(count):
            span = space.spans[number]
            _prefetch_span(query, columns, space, base + space.spans[min(number + 2, count - 1)] * SPAN)
            if _reaching(load(space.ceilings, span * FLOAT_LANES), needed):
                size = _finish_span(query, columns, space, base, span * SPAN, eligible, heap, size)
                store(space.ceilings, span * FLOAT_LANES, splat(EXCLUDED))
                needed = max(cutoff, _loosened(score_to_reach(heap, size, eligible.floor)))
        if needed > cutoff:
            break
    for at in range(0, rows, SPAN):
        _clear(space.scores, at)
    return size


@inline
def _measure_ceilings(query: Query, columns: Columns, space: Workspace, base: int, rows: int) -> np.float32:
    """Fill in each span's ceilings, and return a value that at least one row in every lane can reach."""
    overall, spans = splat(EXCLUDED), rows // SPAN
    for span in range(spans):
        ceiling = _ceiling(query, columns, space, base, span * SPAN)
        store(space.ceilings, span * FLOAT_LANES, ceiling)
        overall = maximum(overall, ceiling)
    store(space.ceilings, spans * FLOAT_LANES, overall)
    lowest = np.float32(np.inf)
    for lane in range(FLOAT_LANES):
        lowest = min(lowest, space.ceilings[spans * FLOAT_LANES + lane])
    return lowest


@inline
def _ceiling(query: Query, columns: Columns, space: Workspace, base: int, at: int) -> Vector:
    """For each lane, the most that a row of the span can score."""
    highest = splat(EXCLUDED)
    if query.end - query.first_frequent > FEW_FREQUENT:
        for run in range(RUNS):  # by the Cauchy-Schwarz inequality
            added = splat(query.length) * load(columns.lengths, base + at + run * FLOAT_LANES)
            highest = maximum(highest, load(space.scores, at + run * FLOAT_LANES) + added)
        return highest
    for run in range(RUNS):
        highest = maximum(highest, load(space.scores, at + run * FLOAT_LANES))
    for term in range(np.uint64(query.first_frequent), np.uint64(query.end)):
        start = (space.cursors[term, CURRENT] + base + at) // RUNS
        highest += splat(abs(space.weights[term]) * WIDENED) * load(columns.lane_peaks, start)
    return highest


@inline
def _finish_span(
    query: Query,
    columns: Columns,
    space: Workspace,
    base: int,
    at: int,
    eligible: Eligible,
    heap: np.ndarray,
    size: int,
) -> int:
    """Complete the scores of a span, and offer the rows that score enough."""
    _add_frequent_terms(query, columns, space, base, at)
    needed, lanes = score_to_reach(heap, size, eligible.floor), np.uint64(0)
    for run in range(RUNS):
        lanes |= _reaching(load(space.scores, at + run * FLOAT_LANES), needed) << np.uint64(run * FLOAT_LANES)
    while lanes:
        place = at + np.int64(trailing_zeros(lanes))
        lanes &= lanes - np.uint64(1)
        row = base + place
        if row < len(eligible.alive) and eligible.alive[row] and row != eligible.left_out:
            size = offer(heap, size, key_of(space.scores[place], row))
    return size


@inline
def _add_frequent_terms(query: Query, columns: Columns, space: Workspace, base: int, at: int) -> None:
    scores, values, lanes = space.scores, columns.values, FLOAT_LANES
    sum0, sum1 = load(scores, at), load(scores, at + lanes)
    sum2, sum3 = load(scores, at + 2 * lanes), load(scores, at + 3 * lanes)
    for term in range(np.uint64(query.first_frequent), np.uint64(query.end)):
        weight, start = splat(space.weights[term]), space.cursors[term, CURRENT] + base + at
        sum0 += weight * load(values, start)
        sum1 += weight * load(values, start + lanes)
        sum2 += weight * load(values, start + 2 * lanes)
        sum3 += weight * load(values, start + 3 * lanes)
    store(scores, at, sum0)
    store(scores, at + lanes, sum1)
    store(scores, at + 2 * lanes, sum2)
    store(scores, at + 3 * lanes, sum3)


@inline
def _prefetch_span(query: Query, columns: Columns, space: Workspace, first_row: int) -> None:
    if query.end - query.first_frequent <= FEW_FREQUENT:
        for term in range(np.uint64(query.first_frequent), np.uint64(query.end)):
            for run in range(RUNS):
                prefetch(columns.values, space.cursors[term, CURRENT] + first_row + run * FLOAT_LANES)


@inline
def _clear(scores: np.ndarray, at: int) -> None:
    for run in range(RUNS):
        store(scores, at + run * FLOAT_LANES, splat(np.float32(0)))


@inline
def _reaching(scores: Vector, needed: float) -> int:
    """A bit for each lane whose score is at least `needed`."""
    return bitmask(scores < splat(needed)) ^ ALL_LANES


@inline
def _loosened(score: np.float32) -> np.float32:
    return score - abs(score) * SLACK
