"""Vectors of character n-grams, from which fastText builds a vector for any spelling."""

import numpy as np

from termvec.dense.subword_hashing import subword_buckets
from termvec.linalg.matrices import SparseRows
from termvec.linalg.product import product
from termvec.runtime.arrays import kernel_array
from termvec.runtime.errors import InputError, check_integer
from termvec.runtime.state import State, checked_array, require
from termvec.text.strings import Strings

LONGEST_NGRAM = 64
MAX_BUCKETS = 2**31 - 1


class Subwords:
    """The vectors of `bucket` hash buckets, shared by the n-grams of `min_n` to `max_n` characters.

    With `used`, a sorted array of buckets, `vectors` has a row for each of those and all others are zero.
    """

    def __init__(self, vectors: np.ndarray, min_n: int, max_n: int, bucket: int, used: np.ndarray | None = None):
        check_integer("min_n", min_n, 0, LONGEST_NGRAM)
        check_integer("max_n", max_n, 0, LONGEST_NGRAM)
        check_integer("bucket", bucket, 1, MAX_BUCKETS)
        self.vectors = kernel_array(vectors, np.float32)
        self.min_n, self.max_n, self.bucket = int(min_n), int(max_n), int(bucket)
        self.used = None if used is None else np.asarray(used, np.int32)
        if self.vectors.ndim != 2 or len(self.vectors) != (bucket if used is None else len(used)):
            raise InputError(f"Subwords need one row for each bucket; the vectors' shape is {self.vectors.shape}.")

    def sums(self, words: Strings) -> tuple[np.ndarray, np.ndarray]:
        """The sum of each word's n-gram vectors, and a column of how many n-grams each has."""
        rows, offsets = subword_buckets(words, self.min_n, self.max_n, self.bucket)
        counts = np.diff(offsets).astype(np.float32)[:, None]
        if self.used is not None:
            places = np.searchsorted(self.used, rows).astype(np.int32)
            is_used = places < len(self.used)
            is_used[is_used] = self.used[places[is_used]] == rows[is_used]
            rows, offsets = places[is_used], np.searchsorted(np.flatnonzero(is_used), offsets)
        return product(SparseRows(offsets, rows, np.ones(len(rows), np.float32)), self.vectors), counts

    def means(self, words: Strings) -> np.ndarray:
        """The vectors of words outside the vocabulary."""
        sums, counts = self.sums(words)
        return sums / np.maximum(counts, 1)

    def of_buckets(self, buckets: slice) -> np.ndarray:
        """The vectors of a run of buckets, used or not."""
        if self.used is None:
            return self.vectors[buckets]
        vectors = np.zeros((buckets.stop - buckets.start, self.vectors.shape[1]), np.float32)
        held = slice(*np.searchsorted(self.used, np.array([buckets.start, buckets.stop], np.int32)))
        vectors[self.used[held] - buckets.start] = self.vectors[held]
        return vectors

    def _to_state(self) -> State:
        return {name: getattr(self, name) for name in ("vectors", "min_n", "max_n", "bucket", "used")}

    @classmethod
    def _from_state(cls, state: State) -> "Subwords":
        used = state["used"]
        if used is not None:
            checked_array(state, "used", np.int32, within=range(state["bucket"]))
            require((used[1:] > used[:-1]).all(), "the buckets are out of order")
        vectors = checked_array(state, "vectors", np.float32, (None, None))
        return cls(vectors, state["min_n"], state["max_n"], state["bucket"], used)
