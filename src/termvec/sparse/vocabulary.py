"""The terms that a model knows, each with its column."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from termvec.runtime.arrays import kernel_array, offsets_of
from termvec.runtime.state import State, checked_array, require
from termvec.sparse.bags import BagSource, column_table, ngram_bags, word_bags
from termvec.sparse.grams import MAX_NGRAM_LENGTH, Grams
from termvec.sparse.trie import Trie, find_children
from termvec.text.lexicon import Lexicon
from termvec.text.scanner import characters_of
from termvec.text.stream import END, TokenStream, translate, translation_table
from termvec.text.strings import Strings

SINGLE_TOKENS = Grams("word", 1, 1)
_USUAL_LONGEST = 8


class Vocabulary:
    """Column i is the trie's node `nodes[i]`, whose words are joined by `separator`; None if each term is one word."""

    def __init__(self, trie: Trie, nodes: np.ndarray, separator: str | None) -> None:
        self.trie = trie
        self.nodes = nodes
        self.separator = separator

    @classmethod
    def of_terms(cls, terms: Strings, grams: Grams) -> Self:
        """With these distinct terms as its columns, in this order."""
        if grams.longest == 1 and grams.unit != "char_wb":
            nodes = np.arange(len(terms), dtype=np.int32)
            return cls(Trie(terms, np.full(len(terms), -1, np.int32), nodes), nodes, None)
        stream = _split_at_spaces(terms) if grams.unit == "word" else _split_characters(terms)
        return cls(*Trie.of_documents(stream), grams.separator)

    def __len__(self) -> int:
        return len(self.nodes)

    def names(self, columns: Any = slice(None)) -> Strings:
        return self.trie.spell(np.atleast_1d(self.nodes[columns]), self.separator or "")

    def bags(self, stream: TokenStream, grams: Grams) -> BagSource:
        """The columns of the known terms in each document."""
        if grams.unit == "char_wb":
            return word_bags(stream, self._walk(characters_of(stream.words, pad=True), grams))
        if grams.longest > 1 and (self.separator is None or grams.are_ambiguous(stream.words)):
            return self._of_whole_terms._walk(grams.spell_out(stream), SINGLE_TOKENS)
        return self._walk(stream, grams)

    def _walk(self, stream: TokenStream, grams: Grams) -> BagSource:
        if grams.longest > _USUAL_LONGEST:
            grams = grams.at_most(self._depth)
        own_ids = translation_table(self._lexicon.find(stream.words))
        index = self._index if grams.longest > 1 else None

        def levels(start: int, end: int) -> Iterator[np.ndarray]:
            nodes = words = np.empty(end - start, np.int32)
            translate(stream.ids[start:end], own_ids, words)
            for length in range(1, grams.longest + 1):
                yield nodes
                parents, nodes = nodes, np.empty(end - start, np.int32)
                find_children(index, parents, words, length, nodes)

        return ngram_bags(stream, grams, levels, self._column_of)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.trie.words)

    @cached_property
    def _depth(self) -> int:
        depth, nodes = 0, self.nodes
        while len(nodes) and depth < MAX_NGRAM_LENGTH:
            depth, nodes = depth + 1, np.unique(self.trie.parent[nodes])
            nodes = nodes[nodes >= 0]
        return depth

    @cached_property
    def _index(self) -> np.ndarray:
        return self.trie.index()

    @cached_property
    def _column_of(self) -> np.ndarray:
        return column_table(self.nodes, len(self.trie.parent))

    @cached_property
    def _of_whole_terms(self) -> "Vocabulary":
        return self if self.separator is None else Vocabulary.of_terms(self.names(), SINGLE_TOKENS)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_state, (self._to_state(),)

    def _to_state(self) -> State:
        return self.trie._asdict() | {"nodes": self.nodes, "separator": self.separator}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        words = state["words"]
        require(isinstance(words, Strings) and state["separator"] in (None, "", " "), "its vocabulary has no words")
        word = checked_array(state, "word", np.int32, within=range(len(words)))
        parent = checked_array(state, "parent", np.int32, word.shape, range(-1, len(word)))
        is_tree = len(word) >= len(words) and (parent < np.arange(len(parent), dtype=np.int32)).all()
        require(is_tree, "its terms do not form a tree")
        nodes = checked_array(state, "nodes", np.int32, within=range(len(word)))
        return cls(Trie(words, kernel_array(parent), kernel_array(word)), kernel_array(nodes), state["separator"])


def _split_at_spaces(terms: Strings) -> TokenStream:
    import pyarrow.compute as pc

    parts = pc.split_pattern(terms.to_arrow().view(pa.large_binary()), b" ")
    lexicon = Lexicon()
    ids, offsets = lexicon.add(Strings.of(parts.values.view(pa.large_string()))), parts.offsets.to_numpy()
    return TokenStream(np.insert(ids, offsets[1:], END), offsets + np.arange(len(offsets)), lexicon.words)


def _split_characters(terms: Strings) -> TokenStream:
    """The empty term, which no text matches, gets an empty character of its own."""
    ids, offsets, alphabet = characters_of(terms)
    is_empty = np.diff(terms.offsets) == 0
    if is_empty.any():
        ids = np.insert(ids, offsets[:-1][is_empty], len(alphabet))
        offsets, alphabet = offsets + offsets_of(is_empty), Strings.of([*alphabet.to_list(), ""])
    return TokenStream(ids, offsets, alphabet)
