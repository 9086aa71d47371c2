"""Joining known pairs of words into single tokens."""

from functools import cached_property
from typing import Self

import numpy as np

from termvec.runtime.arrays import offsets_of, split_by_size
from termvec.runtime.jit import kernel
from termvec.runtime.state import State, require
from termvec.runtime.threads import parallel_map
from termvec.text.lexicon import Lexicon
from termvec.text.stream import IDS_PER_TASK, TokenStream
from termvec.text.strings import Strings


class PhraseTable:
    """Phrase i is `firsts[i]` followed by `seconds[i]`, and its token is the two with `delimiter` between."""

    def __init__(self, firsts: Strings, seconds: Strings, delimiter: str) -> None:
        self.firsts = firsts
        self.seconds = seconds
        self.delimiter = delimiter

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, PhraseTable) and self._to_state() == other._to_state())

    def __repr__(self) -> str:
        return f"<{len(self.firsts):,} phrases>"

    @cached_property
    def tokens(self) -> Strings:
        pairs = zip(self.firsts.to_list(), self.seconds.to_list(), strict=True)
        return Strings.of(list(map(self.delimiter.join, pairs)))

    @cached_property
    def _index(self) -> tuple[Lexicon, np.ndarray, np.ndarray, np.ndarray]:
        """The phrases' words and, grouped by first word and sorted by second, their second words and numbers."""
        parts = Lexicon()
        firsts, seconds = parts.add(self.firsts), parts.add(self.seconds)
        order = np.lexsort((seconds, firsts))
        return parts, offsets_of(np.bincount(firsts, minlength=len(parts))), seconds[order], order

    def join(self, stream: TokenStream) -> TokenStream:
        """A new stream with each phrase as one token. Where two overlap, the left one wins."""
        parts, groups, seconds, numbers = self._index
        part_of_word = parts.find(stream.words)
        used = np.zeros(len(numbers), bool)
        ids = np.empty_like(stream.ids)
        lengths = np.empty(stream.document_count, np.int64)

        def join_batch(span: tuple[int, int]) -> np.ndarray:
            offsets = stream.offsets[span[0] : span[1] + 1]
            end = _join_pairs(stream.ids, offsets, part_of_word, groups, seconds, used, ids, lengths[span[0] :])
            return ids[offsets[0] : end]

        pieces = parallel_map(join_batch, split_by_size(stream.offsets, IDS_PER_TASK))
        lexicon = Lexicon(stream.words)
        new_ids = np.arange(len(stream.words) + len(numbers), dtype=np.int32)
        new_ids[len(stream.words) :][used] = lexicon.add(self.tokens.take(numbers[used]))
        return TokenStream(np.concatenate(pieces), offsets_of(lengths), stream.words).rename(new_ids, lexicon.words)

    def _to_state(self) -> State:
        return {"firsts": self.firsts, "seconds": self.seconds, "delimiter": self.delimiter}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        table = cls(**state)
        holds_pairs = isinstance(table.firsts, Strings) and isinstance(table.seconds, Strings)
        require(holds_pairs and len(table.firsts) == len(table.seconds), "its phrases are not pairs")
        require(isinstance(table.delimiter, str), "its phrases have no delimiter")
        return table


@kernel
def _join_pairs(
    ids: np.ndarray,
    offsets: np.ndarray,
    part_of_word: np.ndarray,
    groups: np.ndarray,
    seconds: np.ndarray,
    used: np.ndarray,
    out: np.ndarray,
    lengths: np.ndarray,
) -> int:
    """Write the documents from `out[offsets[0]]` on, with ids after the words' for phrases. Returns where they end."""
    written = position = offsets[0]
    for document in range(len(offsets) - 1):
        start = written
        while position < offsets[document + 1]:
            id = ids[position]
            position += 1
            if id >= 0 and ids[position] >= 0 and part_of_word[id] >= 0:
                first, second = part_of_word[id], part_of_word[ids[position]]
                low, high = groups[first], groups[first + 1]
                while high - low > 1:
                    middle = (low + high) >> 1
                    low, high = (middle, high) if seconds[middle] <= second else (low, middle)
                if low < high and seconds[low] == second:
                    used[low] = True
                    id = len(part_of_word) + low
                    position += 1
            out[written] = id
            written += 1
        lengths[document] = written - start
    return written
