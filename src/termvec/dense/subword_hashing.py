"""The buckets of words' character n-grams, hashed exactly as fastText hashes them."""

from typing import TYPE_CHECKING

import numpy as np

from termvec.runtime.arrays import kernel_array
from termvec.runtime.jit import inline, kernel

if TYPE_CHECKING:
    from termvec.text.strings import Strings

FNV_BASIS = np.uint32(2166136261)
FNV_PRIME = np.uint32(16777619)
WORD_START, WORD_END = ord("<"), ord(">")


def subword_buckets(words: "Strings", min_n: int, max_n: int, bucket: int) -> tuple[np.ndarray, np.ndarray]:
    """The int32 buckets of every word's n-grams, back to back, and the int64 offsets of each word's share."""
    spelling = (kernel_array(words.data), kernel_array(words.offsets), int(min_n), int(max_n), int(bucket))
    offsets = np.zeros(len(words.offsets), np.int64)
    _hash_ngrams(*spelling, np.empty(0, np.int32), offsets)  # with no room for buckets, it only counts them
    buckets = np.empty(offsets[-1], np.int32)
    _hash_ngrams(*spelling, buckets, offsets)
    return buckets, offsets


@inline
def _marked_byte(data: np.ndarray, start: int, end: int, position: int) -> int:
    """A byte of `<word>`, where the word is `data[start:end]`."""
    if position < start:
        return WORD_START
    return WORD_END if position >= end else data[position]


@inline
def _starts_character(byte: int) -> bool:
    return byte & 0xC0 != 0x80


@kernel
def _hash_ngrams(
    data: np.ndarray, edges: np.ndarray, min_n: int, max_n: int, bucket: int, buckets: np.ndarray, offsets: np.ndarray
) -> None:
    found = 0
    for word in range(len(edges) - 1):
        start, end = edges[word], edges[word + 1]
        for first in range(start - 1, end + 1):
            if not _starts_character(_marked_byte(data, start, end, first)):
                continue
            digest, length, last = FNV_BASIS, 0, first
            while last <= end and length < max_n:
                # fastText widens each byte as a signed number, so its hash of non-ASCII text is not FNV-1a's.
                byte = np.uint32(np.int8(_marked_byte(data, start, end, last)))
                digest = np.uint32((digest ^ byte) * FNV_PRIME)
                last += 1
                if _starts_character(_marked_byte(data, start, end, last)):
                    length += 1
                    is_lone_mark = length == 1 and (first < start or last > end)
                    if length >= min_n and not is_lone_mark:
                        if found < len(buckets):
                            buckets[found] = digest % np.uint32(bucket)
                        found += 1
        offsets[word + 1] = found
