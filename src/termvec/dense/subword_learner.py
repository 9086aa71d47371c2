"""Training fastText with word2vec's kernels.

A word's vector is the mean of some twenty rows, and each takes its whole gradient. Rather than visit them for every
pair, a block's distinct words are composed once and trained as plain vectors, and their movement is then handed back.
"""

from typing import NamedTuple

import numpy as np

from termvec.dense.lanes import add_row, padded_rows, prefetch_row
from termvec.dense.learner import Job, Learner
from termvec.dense.windows import Passage
from termvec.linalg.matrices import SparseRows
from termvec.runtime.jit import kernel
from termvec.runtime.simd import prefetch
from termvec.runtime.threads import thread_count
from termvec.text.stream import END

BLOCK = 1024  # words
LOOKAHEAD = 8  # rows
MOST_MOVERS = 5.0


class Block(NamedTuple):
    """Scratch space for the distinct words of a block, each of which has a slot."""

    slot_of: np.ndarray  # by word; -1 between blocks
    words: np.ndarray  # by slot
    offsets: np.ndarray  # by slot: its range of `parts`
    parts: np.ndarray  # rows of the inputs
    dampings: np.ndarray  # for each of `parts`
    vectors: np.ndarray  # by slot
    origins: np.ndarray  # the vectors before training


def damped(parts: np.ndarray, offsets: np.ndarray, shares: np.ndarray) -> SparseRows:
    """Each word's rows, with the share of its gradient that each takes. `shares` are the words' shares of the text.

    The words of the blocks in training move a row unaware of each other. If many share it, their sum is scaled down, or the
    row would overshoot.
    """
    movers = thread_count() * np.bincount(parts, np.repeat(-np.expm1(-BLOCK * shares), np.diff(offsets)))
    return SparseRows(offsets, parts, (MOST_MOVERS / np.maximum(movers, MOST_MOVERS)).astype(np.float32)[parts])


class SubwordLearner(Learner):
    def __init__(self, job: Job, parts: SparseRows) -> None:
        super().__init__(job)
        self.parts = parts._replace(indices=self.inputs.rows(parts.indices))
        lengths = np.diff(parts.indptr)
        slots = min(BLOCK + 2 * job.window, len(lengths))
        most_parts = np.sort(lengths)[-slots:].sum() + LOOKAHEAD
        self.block = Block(
            slot_of=np.full(len(lengths), -1, np.int32),
            words=np.empty(slots, np.int32),
            offsets=np.zeros(slots + 1, np.int64),
            parts=np.zeros(most_parts, np.int32),
            dampings=np.empty(most_parts, np.float32),
            vectors=padded_rows(slots, self.inputs.table.shape[1]),
            origins=padded_rows(slots, self.inputs.table.shape[1]),
        )

    def _train(self, words: np.ndarray, start: int, stop: int, rate: float) -> None:
        window, targets, slots = self.job.window, self.outputs.rows(words), np.empty_like(words)
        for first in range(start, stop, BLOCK):
            last = min(first + BLOCK, stop)
            span = slice(max(first - window, 0), last + window)
            count = _assign_slots(words[span], self.parts, self.block, slots[span])
            _compose(self.inputs.table, self.block, count)
            passage = Passage(targets[span], slots[span], first - span.start, last - span.start, window, rate)
            self.job.train(self.block.vectors, self.contrast, passage, self.batch)
            _hand_back(self.inputs.table, self.block, count)


@kernel
def _assign_slots(words: np.ndarray, parts: SparseRows, block: Block, slots: np.ndarray) -> int:
    """Fill `slots` with each word's slot, list each slot's parts, and return the number of slots."""
    count = 0
    for position, word in enumerate(words):
        if word != END and block.slot_of[word] < 0:
            block.slot_of[word], block.words[count] = count, word
            count += 1
            prefetch(parts.indices, parts.indptr[word])
            prefetch(parts.data, parts.indptr[word])
        slots[position] = block.slot_of[word]
    listed = np.uint64(0)
    for slot in range(count):
        word = block.words[slot]
        block.slot_of[word] = -1
        for part in range(np.uint64(parts.indptr[word]), np.uint64(parts.indptr[word + 1])):
            block.parts[listed], block.dampings[listed] = parts.indices[part], parts.data[part]
            listed += np.uint64(1)
        block.offsets[slot + 1] = listed
    return count


@kernel
def _compose(inputs: np.ndarray, block: Block, count: int) -> None:
    for slot in range(count):
        start, stop = block.offsets[slot], block.offsets[slot + 1]
        for column in range(inputs.shape[1]):
            block.vectors[slot, column] = 0
        for part in range(start, stop):
            prefetch_row(inputs, block.parts[part + LOOKAHEAD])
            add_row(block.vectors, slot, inputs, block.parts[part], 1 / (stop - start))
        for column in range(inputs.shape[1]):
            block.origins[slot, column] = block.vectors[slot, column]


@kernel
def _hand_back(inputs: np.ndarray, block: Block, count: int) -> None:
    for slot in range(count - 1, -1, -1):  # the rows read last are the likeliest to be in the cache
        add_row(block.vectors, slot, block.origins, slot, -1.0)
        for part in range(block.offsets[slot + 1] - 1, block.offsets[slot] - 1, -1):
            prefetch_row(inputs, block.parts[part - LOOKAHEAD])
            add_row(inputs, block.parts[part], block.vectors, slot, block.dampings[part])
