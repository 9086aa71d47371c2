from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termvec.sparse.tally import Totals
from termvec.sparse.term_table import TermTable, find_sorted
from termvec.text.strings import Strings

NUMBERS = st.integers(0, 30) | st.integers(0, 2**62)
TEXTS = st.text("ab é\0😀", max_size=3) | st.text("ab", min_size=17, max_size=18)
quick = settings(derandomize=True, deadline=None, max_examples=40)


def table_of(counts):
    keys = sorted(counts)
    df = np.array([counts[key] for key in keys], np.int32)
    is_text = keys and isinstance(keys[0], str)
    return TermTable(Strings.of(keys) if is_text else np.array(keys, np.int64), Totals(df * np.int64(2**31), df))


def rows_of(table):
    keys = table.keys.to_list() if table.is_spelled else table.keys.tolist()
    return list(zip(keys, table.totals.count.tolist(), table.totals.df.tolist(), strict=True))


@pytest.mark.parametrize("keys", [NUMBERS, TEXTS], ids=["numbers", "texts"])
@quick
@given(st.data(), st.integers(1, 4))
def test_merging_sums_then_prunes(keys, data, min_df):
    parts = data.draw(st.lists(st.dictionaries(keys, st.integers(1, 3)), max_size=7))
    total = sum(map(Counter, parts), Counter())
    merged = TermTable.merge(list(map(table_of, parts)), min_df)
    assert rows_of(merged) == [(key, df * 2**31, df) for key, df in sorted(total.items()) if df >= min_df]
    if len(merged):
        middle = merged.key(len(merged) // 2)
        halves = merged.between(None, middle), merged.between(middle, None)
        assert len(halves[0]) == len(merged) // 2
        assert rows_of(TermTable.chain(halves)) == rows_of(merged)


def test_merging_many_blocks():
    random = np.random.default_rng(0)
    parts = [Counter((random.zipf(1.1, size) % 2**40).tolist()) for size in (30_000, 5, 9_000, 30_000)]
    merged = TermTable.merge(list(map(table_of, parts)), 2)
    assert rows_of(merged) == [(key, df * 2**31, df) for key, df in sorted(sum(parts, Counter()).items()) if df >= 2]


@quick
@given(st.integers(0, 300), st.sets(st.integers(0, 1000)))
def test_find_sorted(length, wanted):
    keys, wanted = list(range(2, 3 * length, 3)), sorted(wanted)
    rows = find_sorted(np.array(keys, np.int64), np.array(wanted, np.int64))
    assert rows.tolist() == [keys.index(key) if key in keys else -1 for key in wanted]
