"""N-grams as paths of word ids, with no string for any of them."""

from typing import NamedTuple

import numpy as np

from termvec.runtime.arrays import offsets_of
from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import prefetch
from termvec.text.stream import END, TokenStream
from termvec.text.strings import Strings

_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_LOOK_AHEAD = 16
_PARENT, _WORD, _NODE = range(3)


class Trie(NamedTuple):
    """Node i is node `parent[i]` followed by word `word[i]`. Parents come before their children.

    The first `len(words)` nodes are the words themselves, and have parent -1.
    """

    words: Strings
    parent: np.ndarray
    word: np.ndarray

    @staticmethod
    def of_documents(stream: TokenStream) -> tuple["Trie", np.ndarray]:
        """The trie that has each document of a stream as a path, and each document's node. None may be empty."""
        word_count = len(stream.words)
        capacity = word_count + len(stream.ids) - 2 * stream.document_count
        parent, word = np.full(capacity, -1, np.int32), np.arange(capacity, dtype=np.int32)
        nodes = np.empty(stream.document_count, np.int32)
        size = _add_paths(
            stream.ids, stream.offsets, _empty_index(capacity - word_count), word_count, parent, word, nodes
        )
        return Trie(stream.words, parent[:size], word[:size]), nodes

    def in_text_order(self, chosen: np.ndarray) -> np.ndarray:
        """The nodes of a mask, sorted by their text, given that words and siblings are in that order."""
        ordered = np.empty(np.count_nonzero(chosen) + 1, np.int32)
        _list_depth_first(self.parent, chosen, np.zeros(len(chosen) + 1, np.int32), ordered)
        return ordered[:-1]

    def keep_only(self, nodes: np.ndarray) -> tuple["Trie", np.ndarray]:
        """The trie with nothing but the paths to these nodes, and their numbers in it."""
        if len(nodes) == len(self.parent):
            return self, nodes
        needed = np.zeros(len(self.parent) + 1, bool)
        needed[nodes] = True
        _mark_paths(self.parent, self.word, needed)
        kept = needed[:-1].nonzero()[0]
        renumbered = np.full(len(needed), -1, np.int32)
        renumbered[kept] = np.arange(len(kept), dtype=np.int32)
        words = self.words.take(kept[: np.searchsorted(kept, len(self.words))])
        return Trie(words, renumbered[self.parent[kept]], renumbered[self.word[kept]]), renumbered[nodes]

    def spell(self, nodes: np.ndarray, separator: str) -> Strings:
        paths = self.parent, self.word, self.words.offsets, len(separator)
        sizes = np.empty(len(nodes), np.int64)
        _measure_paths(nodes, *paths, sizes)
        offsets = offsets_of(sizes)
        data = np.full(offsets[-1], ord(" "), np.uint8)
        _spell_paths(nodes, *paths, self.words.data, offsets, data)
        return Strings(data, offsets)

    def index(self) -> np.ndarray:  # type: ignore[override]
        """A hash table for `find_children`."""
        slots = _empty_index(len(self.parent) - len(self.words))
        _index_nodes(self.parent, self.word, len(self.words), slots)
        return slots


def _empty_index(nodes: int) -> np.ndarray:
    """Rows of parent, word and node. No child is node 0, so that marks a free slot."""
    return np.zeros((2 * nodes + min(2 * nodes, 1 << 17) + 1, 3), np.int32)


@inline
def _home(slots: np.ndarray, parent: int, word: int) -> np.uint64:
    digest = (np.uint64(parent) << _HALF | np.uint64(np.uint32(word))) * _MIX
    return ((digest ^ digest >> _HALF) * _MIX >> _HALF) * np.uint64(len(slots)) >> _HALF


@inline
def _slot_of(slots: np.ndarray, parent: int, word: int) -> np.uint64:
    """The slot that holds this child, or the free one where it belongs."""
    slot = _home(slots, parent, word)
    while (slots[slot, _NODE] != 0) & ((slots[slot, _PARENT] != parent) | (slots[slot, _WORD] != word)):
        slot = slot + np.uint64(1) if slot + np.uint64(1) < np.uint64(len(slots)) else np.uint64(0)
    return slot


@kernel
def find_children(slots: np.ndarray, parents: np.ndarray, words: np.ndarray, length: int, children: np.ndarray) -> None:
    """At each position, the node that extends the n-gram of this `length` there by the next word, or END."""
    last = len(words) - length
    for position in range(len(children)):
        ahead = position + _LOOK_AHEAD
        if ahead < last:
            prefetch(slots, np.uint64(3) * _home(slots, parents[np.uint64(ahead)], words[np.uint64(ahead + length)]))
        child = 0
        if position < last and parents[position] | words[np.uint64(position + length)] >= 0:
            child = slots[_slot_of(slots, parents[position], words[np.uint64(position + length)]), _NODE]
        children[position] = child - (child == 0) * -END


@kernel
def _index_nodes(parent: np.ndarray, word: np.ndarray, first: int, slots: np.ndarray) -> None:
    for node in range(first, len(parent)):
        if node + _LOOK_AHEAD < len(parent):
            prefetch(slots, np.uint64(3) * _home(slots, parent[node + _LOOK_AHEAD], word[node + _LOOK_AHEAD]))
        slot = _slot_of(slots, parent[node], word[node])
        slots[slot, _PARENT], slots[slot, _WORD], slots[slot, _NODE] = parent[node], word[node], node


@kernel
def _add_paths(
    ids: np.ndarray,
    offsets: np.ndarray,
    slots: np.ndarray,
    size: int,
    parent: np.ndarray,
    word: np.ndarray,
    nodes: np.ndarray,
) -> int:
    for path in range(len(nodes)):
        node = ids[offsets[path]]
        for position in range(offsets[path] + 1, offsets[path + 1] - 1):
            slot = _slot_of(slots, node, ids[position])
            if not slots[slot, _NODE]:
                slots[slot, _PARENT] = parent[size] = node
                slots[slot, _WORD] = word[size] = ids[position]
                slots[slot, _NODE] = size
                size += 1
            node = slots[slot, _NODE]
        nodes[path] = node
    return size


@kernel
def _list_depth_first(parent: np.ndarray, chosen: np.ndarray, places: np.ndarray, ordered: np.ndarray) -> None:
    """`places` first sums the chosen nodes under each node, then holds its next child's place; -1 is the root."""
    for node in range(len(parent) - 1, -1, -1):
        places[node] += chosen[node]
        places[parent[node]] += places[node]
    places[-1] = 0
    for node in range(len(parent)):
        place = places[parent[node]]
        places[parent[node]] = place + places[node]
        places[node] = place + chosen[node]
        ordered[place if chosen[node] else -1] = node


@kernel
def _mark_paths(parent: np.ndarray, word: np.ndarray, needed: np.ndarray) -> None:
    for node in range(len(parent) - 1, -1, -1):
        needed[parent[node]] |= needed[node]
        needed[word[node]] |= needed[node]


@kernel
def _measure_paths(
    nodes: np.ndarray, parent: np.ndarray, word: np.ndarray, word_offsets: np.ndarray, gap: int, sizes: np.ndarray
) -> None:
    for path in range(len(nodes)):
        node, size = nodes[path], -gap
        while node >= 0:
            size += word_offsets[word[node] + 1] - word_offsets[word[node]] + gap
            node = parent[node]
        sizes[path] = size


@kernel
def _spell_paths(
    nodes: np.ndarray,
    parent: np.ndarray,
    word: np.ndarray,
    word_offsets: np.ndarray,
    gap: int,
    word_data: np.ndarray,
    offsets: np.ndarray,
    data: np.ndarray,
) -> None:
    for path in range(len(nodes)):
        node, end = nodes[path], offsets[path + 1]
        while node >= 0:
            for source in range(word_offsets[word[node] + 1] - 1, word_offsets[word[node]] - 1, -1):
                end -= 1
                data[end] = word_data[source]
            node, end = parent[node], end - gap
