"""From counts to weights."""

from typing import Any, NamedTuple

import numpy as np

from termvec.runtime.jit import kernel

BM25_K1 = 1.5
BM25_B = 0.75
NORMS = (None, "l1", "l2")

_NO_IDF = {np.dtype(dtype): np.empty(0, dtype) for dtype in (np.float32, np.float64)}


def tfidf_idf(df: np.ndarray, documents: int, smooth: bool = True, dtype: Any = np.float64) -> np.ndarray:
    """scikit-learn's: ln((documents + 1) / (df + 1)) + 1, or without the ones in the fraction."""
    idf = np.add(df, smooth, dtype=dtype, casting="unsafe")
    np.log(np.divide(documents + smooth, idf, out=idf), out=idf)
    return np.add(idf, 1, out=idf)


def textbook_idf(df: np.ndarray, documents: int) -> np.ndarray:
    return np.log10(documents / np.where(df > 0, df, documents))


def bm25_idf(df: Any, documents: int) -> Any:
    """Lucene's."""
    return np.log(1 + (documents - df + 0.5) / (df + 0.5))


def bm25_weight(count: Any, relative_length: Any) -> Any:
    """Lucene's term weight before the idf, given the document's length over the mean length."""
    return count / (count + BM25_K1 * (1 - BM25_B + BM25_B * relative_length))


class Weighting(NamedTuple):
    """The steps, in this order. `idf` must have the dtype of the values, and one weight for each column."""

    binary: bool = False
    sublinear: bool = False
    by_length: bool = False
    bm25_mean_length: float | None = None
    idf: np.ndarray | None = None
    norm: str | None = None

    @property
    def needs_lengths(self) -> bool:
        return self.by_length or self.bm25_mean_length is not None

    def apply(
        self, row_starts: np.ndarray, indices: np.ndarray, values: np.ndarray, lengths: np.ndarray | None = None
    ) -> None:
        """Turn the counts in some CSR rows into weights, in place."""
        if self.binary:
            values.fill(1)
        if self.sublinear:
            np.log(values, out=values)
            values += 1
        if lengths is not None:
            scaled = (lengths / (self.bm25_mean_length or 1)).astype(values.dtype)
            per_value = np.repeat(scaled, row_starts[1:] - row_starts[:-1])
            values[:] = values / per_value if self.by_length else bm25_weight(values, per_value)
        if self.idf is not None or self.norm:
            idf = _NO_IDF[values.dtype] if self.idf is None else self.idf
            _scale_rows(row_starts, indices, values, idf, NORMS.index(self.norm))


@kernel(fastmath={"reassoc", "contract"})
def _scale_rows(row_starts: np.ndarray, indices: np.ndarray, values: np.ndarray, idf: np.ndarray, norm: int) -> None:
    """Multiply by `idf` unless it is empty, then give each row unit L1 or L2 length, unless `norm` is 0."""
    if len(idf):
        for position in range(len(values)):
            values[position] *= idf[np.uint32(indices[position])]
    if not norm:
        return
    for row in range(len(row_starts) - 1):
        start, end = np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])
        total = 0.0
        for position in range(start, end):
            value = np.float64(values[position])
            total += value * value if norm == 2 else abs(value)
        if total > 0:
            length = total**0.5 if norm == 2 else total
            for position in range(start, end):
                values[position] /= length
