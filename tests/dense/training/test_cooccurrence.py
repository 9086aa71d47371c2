import numpy as np
import pytest
from scipy import sparse

from termvec.dense.training import cooccurrence
from termvec.text.stream import END, GAP


@pytest.mark.parametrize("window", [1, 4, 50])
@pytest.mark.parametrize(("shard", "groups"), [(3, 1), (64, 4), (1000, 16)])
def test_counts_equal_brute_force(window, shard, groups, monkeypatch):
    monkeypatch.setattr(cooccurrence, "LONGEST_SHARD", shard)
    ids = np.random.default_rng(0).integers(GAP, 12, 400, np.int32)
    ranks = np.int32([3, 0, -1, 9, 1, 2, 8, -1, 4, 7, 5, 6])
    words = [END if token == END else ranks[token] for token in ids if token == END or token >= 0 <= ranks[token]]
    expected = np.zeros((10, 10))
    for position, word in enumerate(words):
        for distance, other in enumerate(words[position + 1 : position + 1 + window], 1):
            if END in (word, other):
                break
            expected[word, other] += 1 / distance
            expected[other, word] += 1 / distance

    counted = np.zeros((10, 10))
    for group, rows in enumerate(cooccurrence.count_pairs(ids, ranks, window, groups)):
        counted[group::groups] = sparse.csr_array(rows[::-1], (len(rows.indptr) - 1, 10)).toarray()
    assert np.allclose(counted, np.tril(expected))
