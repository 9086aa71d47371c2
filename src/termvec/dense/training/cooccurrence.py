"""Counting how often words occur near each other, for GloVe.

The matrix is symmetric, so a word's row holds only the words of its rank or a lower one. The stream is read a shard at
a time. A shard's positions are sorted by word, and each row is then summed in a dense array: pairs are never listed,
and memory follows the number of distinct ones.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from termvec.dense.training.sampling import keep_words, keeping_table
from termvec.dense.training.words import tally
from termvec.linalg.matrices import SparseRows, sparse_rows
from termvec.runtime.arrays import offsets_of
from termvec.runtime.jit import inline, kernel
from termvec.runtime.progress import progress
from termvec.runtime.simd import prefetch
from termvec.runtime.threads import parallel_map
from termvec.text.stream import END

SHORTEST_SHARD = 1 << 24  # tokens. Every shard copies the counts so far, so shards grow along with them
LONGEST_SHARD = 1 << 26
SHARD_WORK = 1 << 30  # tokens times window; wide windows get shorter shards, so that Ctrl-C is still prompt
LOOKAHEAD = 8
ABSENCES_PER_PAIR = 16
MOST_ABSENCES = 500_000
TRACE = 0.5  # of the least that a pair adds


class Shard(NamedTuple):
    words: np.ndarray  # ranks, with END between sentences
    positions: np.ndarray  # of the words to count, sorted by word
    starts: np.ndarray  # each word's range of `positions`
    weights: np.ndarray  # by distance, up to the window


class Row(NamedTuple):
    """The row being summed."""

    sums: np.ndarray  # by word; zero between rows
    words: np.ndarray  # those whose sum is not zero


def count_pairs(ids: np.ndarray, ranks: np.ndarray, window: int, groups: int) -> list[SparseRows]:
    """The sums of 1 / distance within sentences. Item g holds the rows of the words g, g + groups, and so on."""
    count = int(ranks.max()) + 1
    keeping = keeping_table(ranks, np.ones(count))
    nothing = np.empty(0, np.int32), np.empty(0, np.float32)
    matrix = [SparseRows(np.zeros(len(range(group, count, groups)) + 1, np.int64), *nothing) for group in range(groups)]
    padding = np.full(window, END, np.int32)
    carried, start = padding, 0

    def add_shard(group: int) -> None:
        matrix[group] = _add_shard(shard, np.arange(group, count, groups), matrix[group])
        advance(len(part) / groups)

    with progress("Counting", len(ids)) as advance:
        while start < len(ids):
            pairs = sum(len(rows.indices) for rows in matrix)
            part = ids[start : start + min(max(pairs, SHORTEST_SHARD), LONGEST_SHARD, SHARD_WORK // window)]
            start += len(part)
            words = np.full(len(carried) + len(part) + window, END, np.int32)
            words[: len(carried)] = carried
            length = keep_words(part, keeping, np.zeros(1, np.uint64), words, len(carried))
            words = words[: length + window * (start == len(ids))]
            carried = words[-2 * window :].copy()  # the words whose windows are not complete, and their context
            shard = _sort_positions(words, count, window)
            parallel_map(add_shard, range(groups))
    return matrix


def with_absences(rows: SparseRows, window: int, random: np.random.Generator) -> SparseRows:
    """A whole matrix, with a trace added to random pairs, as if they had been seen far outside the window.

    GloVe learns only from the pairs it is given. In a small corpus nearly all of those occur once, and what sets
    words apart is the pairs that never occur.
    """
    shape = (len(rows.indptr) - 1,) * 2
    first, second = random.integers(shape[0], size=(2, min(ABSENCES_PER_PAIR * len(rows.data), MOST_ABSENCES)))
    absences = sparse.csr_array(
        (np.ones(len(first), bool), (np.maximum(first, second), np.minimum(first, second))), shape
    )
    seen = sparse.csr_array((rows.data, rows.indices, rows.indptr), shape).sorted_indices()
    return sparse_rows(seen.maximum(absences * np.float32(TRACE / window)))


def _sort_positions(words: np.ndarray, count: int, window: int) -> Shard:
    centres, counts = words[window:-window], np.zeros(count, np.int64)
    tally(centres, counts)
    starts = offsets_of(counts)
    positions = np.zeros(starts[-1] + LOOKAHEAD, np.int32)
    _place(centres, window, starts.copy(), positions)
    return Shard(words, positions, starts, 1 / np.arange(1, window + 1))


@kernel
def _place(centres: np.ndarray, first: int, cursors: np.ndarray, positions: np.ndarray) -> None:
    for position, word in enumerate(centres):
        if word != END:
            positions[cursors[word]] = first + position
            cursors[word] += 1


def _add_shard(shard: Shard, words: np.ndarray, earlier: SparseRows) -> SparseRows:
    neighbours = 2 * len(shard.weights) * (shard.starts[words + 1] - shard.starts[words])
    room = np.minimum(words + 1, np.diff(earlier.indptr) + neighbours).sum()
    summed = SparseRows(np.zeros(len(words) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
    _sum_rows(shard, words, earlier, Row(np.zeros(len(shard.starts)), np.empty(len(shard.starts), np.int32)), summed)
    size = summed.indptr[-1]
    return SparseRows(summed.indptr, summed.indices[:size].copy(), summed.data[:size].copy())


@kernel
def _sum_rows(shard: Shard, words: np.ndarray, earlier: SparseRows, row: Row, summed: SparseRows) -> None:
    window = len(shard.weights)
    for index, word in enumerate(words):
        length = 0
        for entry in range(earlier.indptr[index], earlier.indptr[index + 1]):
            row.words[length] = earlier.indices[entry]
            row.sums[earlier.indices[entry]] = earlier.data[entry]
            length += 1
        for occurrence in range(shard.starts[word], shard.starts[word + 1]):
            prefetch(shard.words, shard.positions[occurrence + LOOKAHEAD] - window)
            prefetch(shard.words, shard.positions[occurrence + LOOKAHEAD] + window)
            length = _add_side(shard, shard.positions[occurrence], -1, word, row, length)
            length = _add_side(shard, shard.positions[occurrence], 1, word, row, length)
        start = summed.indptr[index]
        for entry in range(length):
            other = row.words[entry]
            summed.indices[start + entry], summed.data[start + entry] = other, row.sums[other]
            row.sums[other] = 0
        summed.indptr[index + 1] = start + length


@inline
def _add_side(shard: Shard, position: int, direction: int, word: int, row: Row, length: int) -> int:
    """Add the neighbours on one side to the row, with no branch on whether each belongs there."""
    for weight in shard.weights:
        position += direction
        other = shard.words[np.uint64(position)]
        if other == END:
            break
        belongs, before = other <= word, row.sums[np.uint32(other)]
        row.words[np.uint64(length)] = other
        length += belongs & (before == 0)
        row.sums[np.uint32(other)] = before + weight * belongs
    return length
