"""Sliding a window over the kept words, to make skip-gram's and CBOW's pairs."""

from typing import Any, NamedTuple

import numpy as np

from termvec.dense.training.lanes import constant, prefetch_row
from termvec.dense.training.negative_sampling import BATCH, Batch, Contrast, descend
from termvec.dense.training.sampling import below, random_bits
from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import FLOAT_LANES, load, store
from termvec.text.stream import END

LOOKAHEAD = 4  # positions between asking for a row and using it


class Passage(NamedTuple):
    """A run of kept words. Those from `start` to `stop` are predicted; the rest are only their context."""

    words: np.ndarray  # each word's row of the outputs, with END between sentences
    rows: np.ndarray  # each word's row of the inputs
    start: int
    stop: int
    window: int
    rate: float


@kernel
def train_skipgram(inputs: np.ndarray, contrast: Contrast, passage: Passage, batch: Batch) -> None:
    """Predict each word from each of its neighbours."""
    count = 0
    sentence = (0, 0)
    for centre in range(passage.start, passage.stop):
        _prefetch_ahead(inputs, contrast.outputs, passage, centre)
        sentence = _sentence_of(passage.words, centre, sentence)
        low, high = _draw_window(passage, centre, sentence, batch)
        for neighbour in range(low, high - 1):
            batch.sources[count] = passage.rows[neighbour + (neighbour >= centre)]
            batch.targets[count] = passage.words[centre]
            count += 1
            if count == BATCH:
                descend(inputs, inputs, contrast, batch, BATCH, passage.rate)
                count = 0
    descend(inputs, inputs, contrast, batch, count, passage.rate)


@kernel
def train_cbow(inputs: np.ndarray, contrast: Contrast, passage: Passage, batch: Batch) -> None:
    """Predict each word from the mean of its neighbours."""
    sentence = (0, 0)
    centre = passage.start
    while centre < passage.stop:
        count = 0
        while count < BATCH and centre < passage.stop:
            _prefetch_ahead(inputs, contrast.outputs, passage, centre)
            sentence = _sentence_of(passage.words, centre, sentence)
            low, high = _draw_window(passage, centre, sentence, batch)
            if high - low > 1:
                batch.spans[count, 0], batch.spans[count, 1], batch.spans[count, 2] = low, centre, high
                _average(inputs, passage.rows, batch, count)
                batch.sources[count], batch.targets[count] = count, passage.words[centre]
                count += 1
            centre += 1
        descend(batch.means, batch.moves, contrast, batch, count, passage.rate)
        for pair in range(count):
            _spread(inputs, passage.rows, batch, pair)


@inline
def _prefetch_ahead(inputs: np.ndarray, outputs: np.ndarray, passage: Passage, centre: int) -> None:
    last = len(passage.words) - 1
    prefetch_row(outputs, passage.words[min(centre + LOOKAHEAD, last)])
    prefetch_row(inputs, passage.rows[min(centre + passage.window + LOOKAHEAD, last)])


@inline
def _sentence_of(words: np.ndarray, position: int, previous: tuple[int, int]) -> tuple[int, int]:
    """The start and stop of the sentence at `position`; empty at an END."""
    if position < previous[1]:
        return previous
    start = stop = position
    while stop < len(words) and words[stop] != END:
        stop += 1
    while stop > position and start > 0 and words[start - 1] != END:
        start -= 1
    return start, stop


@inline
def _draw_window(passage: Passage, centre: int, sentence: tuple[int, int], batch: Batch) -> tuple[int, int]:
    """A span of random reach around `centre`, so that near words weigh more than far ones."""
    reach = 1 + below(random_bits(batch.random), passage.window)
    return max(sentence[0], centre - reach), min(sentence[1], centre + reach + 1)


@inline
def _average(inputs: np.ndarray, rows: np.ndarray, batch: Batch, pair: int) -> None:
    low, centre, high = batch.spans[pair, 0], batch.spans[pair, 1], batch.spans[pair, 2]
    width, share = inputs.shape[1], constant(1 / (high - low - 1))
    for neighbour in range(low, high - 1, 2):
        a, b, has_b = _two_neighbours(rows, neighbour, centre, high)
        so_far = constant(neighbour > low)  # the first pass overwrites the last batch's mean
        for column in range(0, width, FLOAT_LANES):
            at = pair * width + column
            both = load(inputs, a * width + column) + load(inputs, b * width + column) * has_b
            store(batch.means, at, load(batch.means, at) * so_far + both * share)


@inline
def _spread(inputs: np.ndarray, rows: np.ndarray, batch: Batch, pair: int) -> None:
    """As in the original word2vec, every neighbour takes the whole of the mean's gradient. That is then cleared."""
    low, centre, high = batch.spans[pair, 0], batch.spans[pair, 1], batch.spans[pair, 2]
    width = inputs.shape[1]
    for neighbour in range(low, high - 1, 2):
        a, b, has_b = _two_neighbours(rows, neighbour, centre, high)
        for column in range(0, width, FLOAT_LANES):
            move = load(batch.moves, pair * width + column)
            store(inputs, a * width + column, load(inputs, a * width + column) + move)
            store(inputs, b * width + column, load(inputs, b * width + column) + move * has_b)
    for at in range(pair * width, (pair + 1) * width, FLOAT_LANES):
        store(batch.moves, at, constant(0.0))


@inline
def _two_neighbours(rows: np.ndarray, first: int, centre: int, high: int) -> tuple[int, int, Any]:
    """The next two rows of a window, stepping over its centre, and zeros if there is no second one."""
    second = min(first + 1, high - 2)
    return rows[first + (first >= centre)], rows[second + (second >= centre)], constant(second > first)
