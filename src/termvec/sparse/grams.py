"""Which n-grams a model takes from a stream of tokens."""

from typing import NamedTuple

import numpy as np

from termvec.runtime.jit import kernel
from termvec.text.stream import TokenStream, number_tokens
from termvec.text.strings import Strings

UNITS = ("word", "char", "char_wb")
MAX_NGRAM_LENGTH = 1000


class Grams(NamedTuple):
    """For "char_wb", the stream holds the runs between white space, and the n-grams are of their characters."""

    unit: str
    shortest: int
    longest: int

    @property
    def separator(self) -> str:
        return " " if self.unit == "word" else ""

    def at_most(self, length: int) -> "Grams":
        return self._replace(longest=max(min(self.longest, length), self.shortest))

    def are_ambiguous(self, words: Strings) -> bool:
        """Whether a token holds a space or a lower character, so that token order is not the n-grams' order as text."""
        return self.longest > 1 and self.unit == "word" and len(words.data) > 0 and words.data.min() <= ord(" ")

    def spell_out(self, stream: TokenStream) -> TokenStream:
        """A stream in which each n-gram is one token. It is slow, and serves where n-grams are ambiguous."""
        words = stream.words.to_list()

        def ngrams(document: int) -> list[str]:
            ids = stream.ids[stream.offsets[document] : stream.offsets[document + 1]].tolist()
            sizes = range(self.shortest, min(self.longest, len(ids)) + 1)
            windows = (ids[start : start + size] for size in sizes for start in range(len(ids) - size + 1))
            return [" ".join(words[id] for id in window) for window in windows if min(window) >= 0]

        ids, offsets, terms = number_tokens(map(ngrams, range(stream.document_count)))
        return TokenStream(ids, offsets, Strings.of(terms))

    def lengths(self, stream: TokenStream) -> np.ndarray:
        """The number of n-grams in each document, whether or not a vocabulary knows them."""
        lengths = np.empty(stream.document_count, np.int64)
        if self.unit != "char_wb":
            _count_windows(stream.ids, stream.offsets, self.shortest, self.longest, lengths)
            return lengths
        starts_character = np.append(0, np.cumsum(stream.words.data & 0xC0 != 0x80))
        padded = np.diff(starts_character[stream.words.offsets]) + 2
        sizes = np.clip(np.minimum(padded, self.longest) - self.shortest + 1, 0, None)
        per_word = np.maximum(sizes * (padded - self.shortest + 1) - sizes * (sizes - 1) // 2, 1)
        return np.add.reduceat(np.append(per_word, [0, 0])[stream.ids], stream.offsets[:-1], out=lengths)


@kernel
def _count_windows(ids: np.ndarray, offsets: np.ndarray, shortest: int, longest: int, lengths: np.ndarray) -> None:
    for document in range(len(lengths)):
        total = run = 0
        for position in range(offsets[document], offsets[document + 1]):
            run = (run + (run < longest)) * (ids[np.uint64(position)] >= 0)
            total += (run - shortest + 1) * (run >= shortest)
        lengths[document] = total
