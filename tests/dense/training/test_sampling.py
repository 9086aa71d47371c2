import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termvec.dense.training.sampling import CERTAIN, alias_table, keep_words, keeping_table
from termvec.text.stream import END, GAP


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=40))
def test_the_alias_table_gives_each_item_its_share(counts):
    weights = np.array(counts) ** 0.75
    chances, aliases = alias_table(weights).T
    shares = chances / CERTAIN + np.bincount(aliases, 1 - chances / CERTAIN, len(counts))
    assert shares / len(counts) == pytest.approx(weights / weights.sum(), abs=1e-8)


def test_words_are_kept_with_their_chances():
    ids = np.tile(np.int32([0, 1, 2, GAP, END]), 10_000)
    kept = np.empty_like(ids)
    count = keep_words(ids, keeping_table(np.int32([1, -1, 0]), np.array([0.25, 1])), np.zeros(1, np.uint64), kept, 0)
    assert np.bincount(kept[:count] - END).tolist() == [10_000, pytest.approx(2_500, abs=150), 10_000]
