"""A hash table from strings to ids."""

from typing import Any

import numpy as np

from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import load_uint64, prefetch, store
from termvec.text.stream import END
from termvec.text.strings import BREAK, SEPARATOR, Strings

KEY_BYTES = 16
SLOTS_PER_WORD = 4  # so sparse that nearly every look-up ends at its first slot

_LOCATED_AT_ONCE, _LOOK_AHEAD = 64, 8
_ALL_BITS = np.uint64(2**64 - 1)
_BREAK_KEY = np.uint64(2**64 - 1 - SEPARATOR + BREAK)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_REMIX = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
# _PADDING[n] sets every byte of a key from the nth on. No text has such bytes, so a short key implies its length.
_PADDING = np.triu(np.full((KEY_BYTES + 1, KEY_BYTES), SEPARATOR, np.uint8)).view(np.uint64)


class Lexicon:
    """Numbers strings from 0 in the order they are first added. `find` may be called from many threads."""

    def __init__(self, words: Strings | None = None) -> None:
        self._count = 0
        if words is None:
            self._allocate(256, 4096)
        else:
            self._allocate(len(words), len(words.data))
            self.add(words)

    def __len__(self) -> int:
        return self._count

    @property
    def words(self) -> Strings:
        offsets = self._offsets[: self._count + 1]
        return Strings(self._data[: offsets[-1]], offsets)

    def add(self, strings: Strings) -> np.ndarray:
        """The id of each string, adding those that are new."""
        return self._number(strings.data, strings.offsets, 1, len(strings), True)

    def add_spans(self, data: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """As `add`, for the strings `data[edges[2 * i]:edges[2 * i + 1]]`. A lone BREAK byte gives END."""
        return self._number(data, edges, 2, len(edges) // 2, True)

    def find(self, strings: Strings) -> np.ndarray:
        """The id of each string, or -1."""
        return self._number(strings.data, strings.offsets, 1, len(strings), False)

    def _number(self, data: np.ndarray, edges: np.ndarray, stride: int, total: int, insert: bool) -> np.ndarray:
        ids = np.empty(total, np.int32)
        done = 0
        while True:
            table = self._slots, self._keys, self._data, self._offsets
            done, self._count = _number_spans(data, edges, stride, ids, done, insert, self._count, *table)
            if done == total:
                return ids
            words, self._count = self.words, 0
            blocked_length = edges[done * stride + 1] - edges[done * stride]
            self._allocate(4 * len(words) + 4, 4 * len(words.data) + 64 * len(words) + blocked_length)
            self.add(words)

    def _allocate(self, words: int, size: int) -> None:
        self._slots = np.zeros(1 << (SLOTS_PER_WORD * words).bit_length() - 1 if words else 1, np.uint32)
        self._keys = np.empty((words, 2), np.uint64)
        self._data = np.empty(size + KEY_BYTES, np.uint8)
        self._offsets = np.zeros(words + 1, np.int64)


@kernel
def _number_spans(
    data: np.ndarray,
    edges: np.ndarray,
    stride: int,
    ids: np.ndarray,
    first: int,
    insert: bool,
    count: int,
    slots: np.ndarray,
    keys: np.ndarray,
    word_data: np.ndarray,
    word_offsets: np.ndarray,
) -> tuple[int, int]:
    """Fill `ids` from span `first` on, until the table is full. Returns the next span and the number of words.

    A slot holds a word's id plus one, and `keys[id]` the word's first 16 bytes. Ahead of the current span,
    `ids` holds each span's first slot, so that slots and keys are fetched before they are needed.
    """
    mask, located = np.uint64(len(slots) - 1), first
    for span in range(first, len(ids)):
        if span + _LOOK_AHEAD >= located and located < len(ids):
            located = _locate(data, edges, stride, ids, located, slots)
        if span + _LOOK_AHEAD < len(ids):
            prefetch(keys, 2 * np.int64(slots[np.uint32(ids[np.uint64(span + _LOOK_AHEAD)])]) - 2)
        start, length = _span_at(edges, stride, span)
        low, high = _key_of(data, start, length)
        if low == _BREAK_KEY:
            ids[span] = END
            continue
        slot = np.uint64(np.uint32(ids[np.uint64(span)]))
        id: Any = np.int64(slots[slot]) - 1
        while id >= 0:
            same_key = (keys[np.uint64(id), 0] == low) & (keys[np.uint64(id), 1] == high)
            if same_key and (length < KEY_BYTES or _same_tail(data, start, length, word_data, word_offsets, id)):
                break
            slot = (slot + np.uint64(1)) & mask
            id = np.int64(slots[slot]) - 1
        if id < 0 and insert:
            used = word_offsets[count]
            if count == len(keys) or used + length + KEY_BYTES > len(word_data):
                return span, count
            store(word_data, used, low)
            store(word_data, used + 8, high)
            for offset in range(KEY_BYTES, length):
                word_data[used + offset] = data[start + offset]
            keys[count, 0] = low
            keys[count, 1] = high
            id = count
            count += 1
            slots[slot] = count
            word_offsets[count] = used + length
        ids[np.uint64(span)] = id
    return len(ids), count


@inline
def _locate(data: np.ndarray, edges: np.ndarray, stride: int, ids: np.ndarray, first: int, slots: np.ndarray) -> int:
    """Put the next few spans' first slots in `ids`, and start fetching them. Returns the span after them."""
    last = first + _LOCATED_AT_ONCE if first + _LOCATED_AT_ONCE < len(ids) else len(ids)
    for span in range(first, last):
        start, length = _span_at(edges, stride, span)
        low, high = _key_of(data, start, length)
        digest = low * _MIX + high * _REMIX
        for offset in range(KEY_BYTES, length, 8):
            chunk = load_uint64(data, start + (offset if offset + 8 < length else length - 8))
            digest = (digest ^ (digest >> _HALF) ^ chunk) * _MIX
        ids[np.uint64(span)] = slot = ((digest ^ (digest >> _HALF)) * _REMIX >> _HALF) & np.uint64(len(slots) - 1)
        prefetch(slots, slot)
    return last


@inline
def _span_at(edges: np.ndarray, stride: int, span: int) -> tuple[int, int]:
    start = edges[np.uint64(span * stride)]
    return start, edges[np.uint64(span * stride + 1)] - start


@inline
def _key_of(data: np.ndarray, start: int, length: int) -> tuple[np.uint64, np.uint64]:
    kept = np.uint64(length if length < KEY_BYTES else KEY_BYTES)
    if start + KEY_BYTES <= len(data):
        return load_uint64(data, start) | _PADDING[kept, 0], load_uint64(data, start + 8) | _PADDING[kept, 1]
    low = high = _ALL_BITS
    for position in range(start + length - 1, start - 1, -1):
        high = (high << np.uint64(8)) | (low >> np.uint64(56))
        low = (low << np.uint64(8)) | np.uint64(data[position])
    return low, high


@inline
def _same_tail(
    data: np.ndarray, start: int, length: int, word_data: np.ndarray, word_offsets: np.ndarray, id: int
) -> bool:
    word_start = word_offsets[id]
    if word_offsets[id + 1] - word_start != length:
        return False
    for offset in range(length - 8, KEY_BYTES - 8, -8):
        if load_uint64(data, start + offset) != load_uint64(word_data, word_start + offset):
            return False
    return True
