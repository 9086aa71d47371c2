"""Columns by MurmurHash3 of each n-gram's text, as in scikit-learn, with no vocabulary."""

from collections.abc import Iterator

import numpy as np

from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import VECTOR_BYTES, load, load_uint32, store
from termvec.sparse.bags import AS_IS, BagSource, ngram_bags, word_bags
from termvec.sparse.grams import Grams
from termvec.text.scanner import characters_of
from termvec.text.stream import END, TokenStream, translate

MAX_FEATURES = 2**31 - 2

_LOW = np.uint64(0xFFFFFFFF)
_PADDING = np.zeros(VECTOR_BYTES, np.uint8)
_WORDS_ALONE = np.empty(0, np.int32)


def hashed_bags(stream: TokenStream, grams: Grams, columns: int, signed: bool = False) -> BagSource:
    """If `signed`, an entry is twice its column, plus one where the hash is negative."""
    if grams.unit == "char_wb":
        return word_bags(stream, _hash(characters_of(stream.words, pad=True), grams, columns, signed))
    return _hash(stream, grams, columns, signed)


def _hash(stream: TokenStream, grams: Grams, columns: int, signed: bool) -> BagSource:
    word_data, word_offsets = np.concatenate([stream.words.data, _PADDING]), stream.words.offsets
    gap = len(grams.separator)
    of_words = np.empty(len(stream.words) + 2, np.int32)
    of_words[-2:] = END
    _hash_windows(word_data, word_offsets, _WORDS_ALONE, 1, 0, columns, signed, of_words[:-2])

    def levels(start: int, end: int) -> Iterator[np.ndarray]:
        ids, entries = stream.ids[start:end], np.empty(end - start, np.int32)
        translate(ids, of_words, entries)
        yield entries
        places, runs = np.empty(len(ids) + 1, np.int64), np.empty(len(ids), np.int32)
        _lay_out(ids, word_offsets, gap, places, runs)
        text = np.empty(places[-1] + VECTOR_BYTES, np.uint8)
        _write_out(ids, word_data, word_offsets, places, text)
        for length in range(2, grams.longest + 1):
            if length >= grams.shortest or grams.unit == "char_wb":
                _hash_windows(text, places, runs, length, gap, columns, signed, entries)
            yield entries

    return ngram_bags(stream, grams, levels, AS_IS)


@kernel
def _lay_out(ids: np.ndarray, word_offsets: np.ndarray, gap: int, places: np.ndarray, runs: np.ndarray) -> None:
    """Where each token stands when all are joined, and how many follow from it on before a break."""
    place = places[0] = 0
    for position in range(len(ids)):
        id = ids[position]
        if id >= 0:
            place += word_offsets[np.uint32(id + 1)] - word_offsets[np.uint32(id)] + gap
        places[position + 1] = place
    run = 0
    for position in range(len(ids) - 1, -1, -1):
        runs[np.uint64(position)] = run = (run + 1) * (ids[np.uint64(position)] >= 0)


@kernel
def _write_out(
    ids: np.ndarray, word_data: np.ndarray, word_offsets: np.ndarray, places: np.ndarray, text: np.ndarray
) -> None:
    for position in range(len(ids)):
        id = ids[position]
        if id >= 0:
            source = word_offsets[np.uint32(id)]
            size = word_offsets[np.uint32(id + 1)] - source
            for offset in range(0, size, VECTOR_BYTES):
                store(text, places[position] + offset, load(word_data, source + offset))
            text[np.uint64(places[position] + size)] = 32  # where there is no gap, the next word overwrites it


@kernel
def _hash_windows(
    text: np.ndarray,
    places: np.ndarray,
    runs: np.ndarray,
    length: int,
    gap: int,
    columns: int,
    signed: bool,
    entries: np.ndarray,
) -> None:
    """The entry for the `length` tokens from each position on, or END. With no `runs`, there are no breaks."""
    for position in range(len(entries)):
        if len(runs) and runs[position] < length:
            entries[position] = END
            continue
        digest = np.int64(np.int32(_murmur3(text, places[position], places[np.uint64(position + length)] - gap)))
        column = np.int64(np.uint32(abs(digest)) % np.uint32(columns))
        entries[position] = 2 * column + (digest < 0) if signed else column


@inline
def _murmur3(text: np.ndarray, start: int, end: int) -> np.uint64:
    """The 32-bit hash with seed 0, in the low half of the result. Reads up to four bytes past `end`."""
    digest = np.uint64(0)
    tail = end - ((end - start) & 3)
    for position in range(start, tail, 4):
        digest = _rotate(digest ^ _scramble(np.uint64(load_uint32(text, position))), 13)
        digest = digest * np.uint64(5) + np.uint64(0xE6546B64)
    digest ^= _scramble(np.uint64(load_uint32(text, tail)) & ~(_LOW << np.uint64(8 * (end - tail))))
    digest = (digest ^ np.uint64(end - start)) & _LOW
    digest = (digest ^ digest >> np.uint64(16)) * np.uint64(0x85EBCA6B) & _LOW
    digest = (digest ^ digest >> np.uint64(13)) * np.uint64(0xC2B2AE35) & _LOW
    return digest ^ digest >> np.uint64(16)


@inline
def _scramble(block: np.uint64) -> np.uint64:
    return _rotate(block * np.uint64(0xCC9E2D51), 15) * np.uint64(0x1B873593)


@inline
def _rotate(value: np.uint64, bits: int) -> np.uint64:
    return value << np.uint64(bits) | (value & _LOW) >> np.uint64(32 - bits)
