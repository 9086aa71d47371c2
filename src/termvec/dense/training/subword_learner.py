"""Training fastText with word2vec's kernels.

A word's vector is the mean of some twenty others, and each takes its whole gradient. Rather than visit them for every
pair, a block's distinct words are composed once and trained as plain vectors, and their movement is then handed back.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from termvec.dense.training.lanes import constant, padded_rows, prefetch_to_write
from termvec.dense.training.learner import Job, Learner
from termvec.dense.training.windows import Passage
from termvec.linalg.matrices import SparseRows, sparse_rows
from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import FLOAT_LANES, load, prefetch, store
from termvec.runtime.threads import thread_count
from termvec.text.stream import END

BLOCK = 4096  # words
LOOKAHEAD = 8  # rows
CORRECTION = 0.3  # roughly the share of a word's error that training on it once removes
MOST_CORRECTION = 1.5  # of a row's error in one block; past 2, the error would grow


class Layout(NamedTuple):
    """How words are made of the rows of the inputs."""

    row_of: np.ndarray  # by item: the words' own vectors, then the n-grams'
    parts: SparseRows  # each word's rows, and their weights in its mean
    dampings: np.ndarray  # for each part, the share of the word's gradient that it takes


def lay_out(ngrams: np.ndarray, offsets: np.ndarray, shares: np.ndarray, random: np.random.Generator) -> Layout:
    """Word i has the n-grams numbered `ngrams[offsets[i]:offsets[i + 1]]`, and is `shares[i]` of the text."""
    count = len(shares)
    items = np.insert(count + ngrams, offsets[:-1], np.arange(count))
    offsets = offsets + np.arange(count + 1)
    lengths = np.diff(offsets)

    # Items found in exactly the same words always take the same gradients, so one row can stand for them all.
    signatures = np.bincount(items, np.repeat(random.random(count), lengths))
    kinds = np.unique(signatures, return_inverse=True)[1]
    uses = np.zeros(kinds.max() + 1)
    uses[kinds] = np.bincount(items, np.repeat(shares, lengths))
    ranks = np.empty(len(uses), np.int32)
    ranks[np.argsort(-uses)] = np.arange(len(uses))  # a shared table wants its busiest rows first
    row_of = ranks[kinds]
    means = sparse.csr_array((np.repeat(1 / lengths, lengths).astype(np.float32), row_of[items], offsets))
    means.sum_duplicates()

    # The words of the blocks in training move a row unaware of each other. If many share it, it would overshoot.
    corrections = np.repeat(-np.expm1(-CORRECTION * BLOCK * shares), np.diff(means.indptr))
    summed = thread_count() * np.bincount(means.indices, corrections)
    dampings = (MOST_CORRECTION / np.maximum(summed, MOST_CORRECTION)).astype(np.float32)
    return Layout(row_of, sparse_rows(means), dampings[means.indices])


class Block(NamedTuple):
    """Scratch space for the distinct words of a block, each of which has a slot."""

    slot_of: np.ndarray  # by word; -1 between blocks
    words: np.ndarray  # by slot
    offsets: np.ndarray  # by slot: its range of `rows`
    rows: np.ndarray  # every slot's rows of the inputs, in one list so that they can be fetched ahead
    vectors: np.ndarray  # by slot
    origins: np.ndarray  # the vectors before training


class SubwordLearner(Learner):
    def __init__(self, job: Job, layout: Layout) -> None:
        super().__init__(job)
        self.parts = layout.parts._replace(indices=self.inputs.rows(layout.parts.indices))
        self.dampings = layout.dampings
        lengths = np.diff(self.parts.indptr)
        slots = min(BLOCK + 2 * job.window, len(lengths))
        self.block = Block(
            slot_of=np.full(len(lengths), -1, np.int32),
            words=np.empty(slots, np.int32),
            offsets=np.zeros(slots + 1, np.int64),
            rows=np.zeros(np.sort(lengths)[-slots:].sum() + LOOKAHEAD, np.int32),
            vectors=padded_rows(slots, self.inputs.table.shape[1]),
            origins=padded_rows(slots, self.inputs.table.shape[1]),
        )

    def _train(self, words: np.ndarray, start: int, stop: int, rate: float) -> None:
        window, targets, slots = self.job.window, self.outputs.rows(words), np.empty_like(words)
        for first in range(start, stop, BLOCK):
            last = min(first + BLOCK, stop)
            span = slice(max(first - window, 0), last + window)
            count = _assign_slots(words[span], self.parts, self.block, slots[span])
            _compose(self.inputs.table, self.parts, self.block, count)
            passage = Passage(targets[span], slots[span], first - span.start, last - span.start, window, rate)
            self.job.train(self.block.vectors, self.contrast, passage, self.batch)
            _hand_back(self.inputs.table, self.parts.indptr, self.dampings, self.block, count)


@kernel
def _assign_slots(words: np.ndarray, parts: SparseRows, block: Block, slots: np.ndarray) -> int:
    """Fill `slots` with each word's slot, list each slot's rows, and return the number of slots."""
    count = 0
    for position, word in enumerate(words):
        if word != END and block.slot_of[word] < 0:
            block.slot_of[word], block.words[count] = count, word
            count += 1
            prefetch(parts.indices, parts.indptr[word])
            prefetch(parts.data, parts.indptr[word])
        slots[position] = block.slot_of[word]
    listed = 0
    for slot, word in enumerate(block.words[:count]):
        block.slot_of[word] = -1
        for row in parts.indices[parts.indptr[word] : parts.indptr[word + 1]]:
            block.rows[np.uint64(listed)] = row
            listed += 1
        block.offsets[slot + 1] = listed
    return count


@kernel
def _compose(inputs: np.ndarray, parts: SparseRows, block: Block, count: int) -> None:
    for slot in range(count):
        start, weights = block.offsets[slot], parts.data[parts.indptr[block.words[slot]] :]
        for column in range(inputs.shape[1]):
            block.vectors[slot, column] = 0
        for part in range(start, block.offsets[slot + 1]):
            ahead = inputs[block.rows[part + LOOKAHEAD]]
            _add_row(block.vectors[slot], inputs[block.rows[part]], weights[part - start], ahead)
        for column in range(inputs.shape[1]):
            block.origins[slot, column] = block.vectors[slot, column]


@kernel
def _hand_back(inputs: np.ndarray, starts: np.ndarray, dampings: np.ndarray, block: Block, count: int) -> None:
    for slot in range(count - 1, -1, -1):  # the rows read last are the likeliest to be in the cache
        prefetch(dampings, starts[block.words[max(slot - 1, 0)]])
        start, shares = block.offsets[slot], dampings[starts[block.words[slot]] :]
        _add_row(block.vectors[slot], block.origins[slot], -1.0, block.origins[slot - 1])
        for part in range(block.offsets[slot + 1] - 1, start - 1, -1):
            ahead = inputs[block.rows[part - LOOKAHEAD]]
            _add_row(inputs[block.rows[part]], block.vectors[slot], shares[part - start], ahead)


@inline
def _add_row(row: np.ndarray, source: np.ndarray, scale: float, ahead: np.ndarray) -> None:
    """`row += scale * source`, while fetching the row `ahead`."""
    for column in range(0, len(row), FLOAT_LANES):
        prefetch_to_write(ahead, column)
        store(row, column, load(row, column) + constant(scale) * load(source, column))
