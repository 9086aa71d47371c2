"""Documents as integer token ids: the form that every model reads."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np

from termvec.runtime.arrays import offsets_of, split_by_size
from termvec.runtime.jit import kernel
from termvec.runtime.threads import parallel_map
from termvec.text.strings import Strings

END = -1  # closes each sentence, and always each document
GAP = -2  # stands where a word was removed

IDS_PER_TASK = 1 << 18
SENTENCE_END = object()  # stands for END in the lists given to `number_tokens`


class TokenStream(NamedTuple):
    """Document i is `ids[offsets[i]:offsets[i + 1]]`. An id is an index into `words`, or END or GAP."""

    ids: np.ndarray
    offsets: np.ndarray
    words: Strings

    @property
    def document_count(self) -> int:
        return len(self.offsets) - 1

    def rename(self, new_ids: np.ndarray, words: Strings) -> "TokenStream":
        """Give word i the id `new_ids[i]`, which may be GAP. This stream's ids are overwritten."""
        table = translation_table(new_ids)
        pieces = [self.ids[start : start + IDS_PER_TASK] for start in range(0, len(self.ids), IDS_PER_TASK)]
        parallel_map(lambda piece: translate(piece, table, piece), pieces)
        return TokenStream(self.ids, self.offsets, words)

    def sort_words(self) -> "TokenStream":
        """Number the words in code point order. This stream's ids are overwritten."""
        order = self.words.argsort()
        ranks = np.empty(len(order), np.int32)
        ranks[order] = np.arange(len(order), dtype=np.int32)
        return self.rename(ranks, self.words.take(order))

    def close_gaps(self) -> "TokenStream":
        """Make neighbours of the words around each GAP. This stream's arrays are overwritten."""
        _close_gaps(self.ids, self.offsets)
        return TokenStream(self.ids[: self.offsets[-1]], self.offsets, self.words)

    def take(self, rows: np.ndarray) -> "TokenStream":
        starts, lengths = self.offsets[rows], np.diff(self.offsets)[rows]
        offsets = offsets_of(lengths)
        ids = np.empty(offsets[-1], np.int32)
        for first, last in split_by_size(offsets, IDS_PER_TASK):
            shifts = np.repeat(starts[first:last] - offsets[first:last], lengths[first:last])
            ids[offsets[first] : offsets[last]] = self.ids[shifts + np.arange(offsets[first], offsets[last])]
        return TokenStream(ids, offsets, self.words)

    def to_lists(self) -> list[list[str]]:
        words, ids = self.words.to_list(), self.ids.tolist()
        return [[words[id] for id in ids[start:end] if id >= 0] for start, end in pairwise(self.offsets.tolist())]


def number_tokens(documents: Iterable[Iterable[Hashable]]) -> tuple[np.ndarray, np.ndarray, list[Any]]:
    """The ids, offsets and distinct tokens of documents that Python code has tokenized."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__, {SENTENCE_END: END})
    ids, offsets = array("i"), array("q", [0])
    for tokens in documents:
        ids.fromlist(list(map(numbers.__getitem__, tokens)))
        ids.append(END)
        offsets.append(len(ids))
    return np.frombuffer(ids, np.int32), np.frombuffer(offsets, np.int64), list(numbers)[1:]


def translation_table(new_ids: np.ndarray) -> np.ndarray:
    """`new_ids` extended so that GAP and END, as negative indices, map to themselves."""
    table = np.empty(len(new_ids) + 2, np.int32)
    table[:GAP] = new_ids
    table[GAP], table[END] = GAP, END
    return table


@kernel
def translate(ids: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    for position in range(len(ids)):
        out[position] = table[ids[position]]


@kernel
def _close_gaps(ids: np.ndarray, offsets: np.ndarray) -> None:
    kept = start = 0
    for document in range(1, len(offsets)):
        for position in range(start, offsets[document]):
            ids[kept] = id = ids[position]
            kept += id != GAP
        start = offsets[document]
        offsets[document] = kept
