"""The vocabulary that word vectors are trained on: frequent words, most frequent first."""

from typing import NamedTuple

import numpy as np

from termvec.runtime.arrays import kernel_array
from termvec.runtime.errors import InputError
from termvec.runtime.jit import kernel
from termvec.runtime.threads import PerThread, parallel_map
from termvec.text.stream import TokenStream
from termvec.text.strings import Strings

SMALL_CORPUS = 50_000  # tokens; below it, the usual settings would leave too little to learn from
USUAL_MIN_COUNT = 5
CHUNK = 1 << 20


class TrainingWords(NamedTuple):
    words: Strings
    counts: np.ndarray  # by rank
    ranks: np.ndarray  # by token id; -1 for a word left out
    is_small: bool


def choose_words(tokens: TokenStream, min_count: int | None) -> TrainingWords:
    """The words seen at least `min_count` times, which None leaves to the corpus's size. Ties keep their order."""
    counts = _count_tokens(tokens)
    if not counts.any():
        raise InputError("The documents hold no words to train on. Check the text column and the analyzer's options.")
    is_small = bool(counts.sum() < SMALL_CORPUS)
    if min_count is None:
        min_count = 1 if is_small else USUAL_MIN_COUNT
    frequent = np.flatnonzero(counts >= max(min_count, 1))
    if not len(frequent):
        raise InputError(
            f"No word occurs min_count={min_count:,} times: the most frequent occurs {counts.max():,}. Lower min_count."
        )
    chosen = frequent[np.argsort(-counts[frequent], kind="stable")]
    ranks = np.full(len(counts), -1, np.int32)
    ranks[chosen] = np.arange(len(chosen))
    return TrainingWords(tokens.words.take(chosen), counts[chosen], ranks, is_small)


def _count_tokens(tokens: TokenStream) -> np.ndarray:
    ids = kernel_array(tokens.ids)
    tallies = PerThread(lambda: np.zeros(len(tokens.words), np.int64))
    parallel_map(lambda start: tally(ids[start : start + CHUNK], tallies.get()), range(0, len(ids), CHUNK))
    return sum(tallies.all(), np.zeros(len(tokens.words), np.int64))


@kernel
def tally(ids: np.ndarray, counts: np.ndarray) -> None:
    for token in ids:
        if token >= 0:
            counts[token] += 1
