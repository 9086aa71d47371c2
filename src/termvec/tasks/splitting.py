"""Holding rows out, so that a model is never scored on a copy of a text that it was fitted on."""

from typing import Any

import numpy as np

from termvec.linalg.estimator import seed_of
from termvec.runtime.arrays import kernel_array
from termvec.runtime.errors import InputError
from termvec.runtime.jit import kernel
from termvec.tasks.labels import NO_LABEL
from termvec.text.corpus import Corpus, as_corpus

_MULTIPLIER, _FOLD = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def split_rows(
    documents: Any, codes: np.ndarray, test_size: float = 0.2, random_state: Any = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the training rows and of the test rows, each rising, with about `test_size` of each class tested.

    `codes` are from `read_labels`. Rows without a label are on neither side, and texts with the same tokens on one.
    Every class keeps a training row, so tiny data may leave no test rows.
    """
    if not 0 < test_size < 1:
        raise InputError(f"test_size must be a share between 0 and 1; got {test_size!r}.")
    shares = shuffled_shares(copy_groups(as_corpus(documents)), codes, random_state, test_size)
    return np.flatnonzero(shares >= test_size), np.flatnonzero(shares < test_size)


def copy_groups(corpus: Corpus) -> np.ndarray:
    """A number for each document, shared by those with the same tokens."""
    hashes = np.empty(len(corpus), np.uint64)
    _hash_documents(kernel_array(corpus.tokens.ids), kernel_array(corpus.tokens.offsets), hashes)
    return np.unique(hashes, return_inverse=True)[1]  # a collision would only keep two texts together


def shuffled_shares(groups: np.ndarray, codes: np.ndarray, random_state: Any, largest: float) -> np.ndarray:
    """Shuffle each class's groups, and give each row the share of its class that comes before its group's middle.

    Rows below any share are thus a stratified sample. Rows without a label get NaN. Infinity, for never held out, goes
    to the last group of each class, and to any group of copies that makes up more than `largest` of its class.
    """
    shares = np.full(len(codes), np.nan)
    rows = np.flatnonzero(codes != NO_LABEL)
    codes = codes[rows]
    _, first_rows, groups, sizes = np.unique(groups[rows], return_index=True, return_inverse=True, return_counts=True)
    ranks = np.random.default_rng(seed_of(random_state)).permutation(len(sizes))
    group_codes = codes[first_rows]
    class_sizes = np.bincount(group_codes, sizes)[group_codes]
    is_bulky = sizes > np.maximum(largest * class_sizes, 1)
    ranks[is_bulky] += len(sizes)

    order = np.lexsort((ranks, group_codes))
    starts = np.cumsum(sizes[order]) - sizes[order]
    starts -= starts[np.searchsorted(group_codes[order], group_codes[order])]
    group_shares = np.empty(len(sizes))
    group_shares[order] = (starts + sizes[order] / 2) / class_sizes[order]

    last_ranks = np.full(codes.max(initial=0) + 1, -1)
    np.maximum.at(last_ranks, codes, ranks[groups])
    group_shares[is_bulky | np.isin(ranks, last_ranks)] = np.inf
    shares[rows] = group_shares[groups]
    return shares


@kernel
def _hash_documents(ids: np.ndarray, offsets: np.ndarray, hashes: np.ndarray) -> None:
    for document in range(len(hashes)):
        state = np.uint64(0)
        for token in ids[offsets[document] : offsets[document + 1]]:
            if token >= 0:
                state = (state + np.uint64(token + 1)) * _MULTIPLIER
                state ^= state >> _FOLD
        hashes[document] = state
