"""Weighted means of the vectors of documents' tokens."""

import numpy as np

from termvec.linalg.product import multiply_rows
from termvec.runtime.arrays import kernel_array, split_by_size
from termvec.runtime.jit import kernel
from termvec.runtime.threads import parallel_map
from termvec.text.stream import TokenStream

TOKENS_PER_TASK = 1 << 16


def pool(
    tokens: TokenStream, rows: np.ndarray, weights: np.ndarray, table: np.ndarray, by_count: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each document's mean vector, and its numbers of tokens and of known tokens as two columns.

    `rows` gives each distinct word's row of `table`, or -1, and `weights` its weight. A sum is divided by its
    weights' total, or `by_count` by the number of known tokens.
    """
    ids, offsets, table = kernel_array(tokens.ids), kernel_array(tokens.offsets), kernel_array(table)
    rows, weights = kernel_array(rows, np.int32), kernel_array(weights, np.float32)
    means = np.empty((len(offsets) - 1, table.shape[1]), np.float32)
    tallies = np.empty((len(means), 2), np.int64)

    def pool_some(task: tuple[int, int]) -> None:
        start, stop = task
        size = offsets[stop] - offsets[start]
        terms = np.zeros(stop - start + 1, np.int64), np.empty(size, np.int32), np.empty(size, np.float32)
        _list_terms(ids, offsets[start : stop + 1], rows, weights, by_count, *terms, tallies[start:stop])
        multiply_rows(*terms, table, means[start:stop], 0, stop - start)

    parallel_map(pool_some, split_by_size(offsets, TOKENS_PER_TASK), "Pooling")
    return means, tallies


def count_groups(tokens: TokenStream, groups: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The occurrences of each of `size` groups of words, and the documents it is in. `groups` gives each word's."""
    counts, df, last_seen = np.zeros(size, np.int64), np.zeros(size, np.int64), np.full(size, -1, np.int64)
    arrays = kernel_array(tokens.ids), kernel_array(tokens.offsets), kernel_array(groups, np.int32)
    _count_groups(*arrays, counts, df, last_seen)
    return counts, df


@kernel
def _list_terms(
    ids: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    by_count: bool,
    indptr: np.ndarray,
    indices: np.ndarray,
    shares: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Write each document as a sparse row: its known tokens' rows, and the share of each in the mean."""
    end = 0
    for document in range(len(offsets) - 1):
        start, seen, total = end, 0, 0.0
        for word in ids[offsets[document] : offsets[document + 1]]:
            if word >= 0:
                seen += 1
                if rows[word] >= 0:
                    indices[end], shares[end] = rows[word], weights[word]
                    total += weights[word]
                    end += 1
        own = shares[start:end]
        scale = np.float32(1 / (end - start if by_count else total))
        for entry in range(len(own)):
            own[entry] *= scale
        indptr[document + 1] = end
        tallies[document, 0], tallies[document, 1] = seen, end - start


@kernel
def _count_groups(
    ids: np.ndarray, offsets: np.ndarray, groups: np.ndarray, counts: np.ndarray, df: np.ndarray, last_seen: np.ndarray
) -> None:
    for document in range(len(offsets) - 1):
        for word in ids[offsets[document] : offsets[document + 1]]:
            if word >= 0:
                group = groups[word]
                counts[group] += 1
                df[group] += last_seen[group] != document
                last_seen[group] = document
