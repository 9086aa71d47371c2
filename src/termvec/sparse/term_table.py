"""The table of term statistics that every way of counting in pieces shares: count each, merge, then prune."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np

from termvec.runtime.arrays import offsets_of
from termvec.runtime.jit import kernel
from termvec.sparse.tally import Totals
from termvec.text.lexicon import Lexicon
from termvec.text.strings import Strings

Key = int | bytes

_KEY, _COUNT, _DF = range(3)


class TermTable:
    """Distinct terms in order, each with its totals. The `keys` are `Strings`, or int64 numbers that stand for them."""

    def __init__(self, keys: Any, totals: Totals) -> None:
        self.keys = keys
        self.totals = totals

    @staticmethod
    def empty() -> "TermTable":
        return TermTable(np.empty(0, np.int64), Totals(np.empty(0, np.int64), np.empty(0, np.int32)))

    @staticmethod
    def merge(tables: Sequence["TermTable"], min_df: int = 1) -> "TermTable":
        """The sum of tables counted on different documents. A `min_df` is valid only when these are all there are."""
        tables = [table for table in tables if len(table)]
        if not tables:
            return TermTable.empty()
        return (_merge_spelled if tables[0].is_spelled else _merge_numbered)(tables, min_df)

    @staticmethod
    def chain(tables: Sequence["TermTable"]) -> "TermTable":
        """One table from those for consecutive ranges of keys."""
        tables = [table for table in tables if len(table)]
        if not tables:
            return TermTable.empty()
        totals = Totals(*map(np.concatenate, zip(*(table.totals for table in tables), strict=True)))
        if not tables[0].is_spelled:
            return TermTable(np.concatenate([table.keys for table in tables]), totals)
        offsets = offsets_of(np.concatenate([np.diff(table.keys.offsets) for table in tables]))
        data = np.concatenate([table.keys.data[: table.keys.offsets[-1]] for table in tables])
        return TermTable(Strings(data, offsets), totals)

    def __len__(self) -> int:
        return len(self.totals.df)

    @property
    def is_spelled(self) -> bool:
        return isinstance(self.keys, Strings)

    def key(self, row: int) -> Key:
        if not self.is_spelled:
            return int(self.keys[row])
        return self.keys.data[self.keys.offsets[row] : self.keys.offsets[row + 1]].tobytes()

    def take(self, rows: np.ndarray) -> "TermTable":
        return TermTable(self.keys.take(rows), self.totals.take(rows))

    def between(self, low: Key | None, high: Key | None) -> "TermTable":
        """A copy of the rows from key `low` up to but without `high`. None is no bound."""
        start, end = 0 if low is None else self._rank(low), len(self) if high is None else self._rank(high)
        keys = self.keys.take(np.arange(start, end)) if self.is_spelled else self.keys[start:end].copy()
        return TermTable(keys, Totals(*(column[start:end].copy() for column in self.totals)))

    def _rank(self, key: Any) -> int:
        return bisect_left(range(len(self)), key, key=self.key) if self.is_spelled else self.keys.searchsorted(key)


def find_sorted(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each of the `wanted` is among the `keys`, or -1. Both are sorted int64."""
    rows = np.empty(len(wanted), np.int32)
    _find_by_galloping(keys, wanted, rows)
    return rows


def _merge_spelled(tables: list[TermTable], min_df: int) -> TermTable:
    lexicon = Lexicon()
    rows_by_table = [lexicon.add(table.keys) for table in tables]
    count, df = np.zeros(len(lexicon), np.int64), np.zeros(len(lexicon), np.int32)
    for rows, table in zip(rows_by_table, tables, strict=True):
        count[rows] += table.totals.count
        df[rows] += table.totals.df
    kept = TermTable(lexicon.words, Totals(count, df)).take(np.flatnonzero(df >= min_df))
    return kept.take(kept.keys.argsort())


def _merge_numbered(tables: list[TermTable], min_df: int) -> TermTable:
    starts = offsets_of(np.array([len(table) for table in tables]))
    source, target = np.empty((2, 3, starts[-1]), np.int64)
    for column, parts in zip(source, zip(*((t.keys, *t.totals) for t in tables), strict=True), strict=True):
        np.concatenate(parts, out=column)
    while len(starts) > 2:
        merged_starts = np.zeros(len(starts) // 2 + 1, np.int64)
        _merge_in_pairs(source, starts, target, merged_starts)
        source, target, starts = target, source, merged_starts
    kept = np.flatnonzero(source[_DF, : starts[-1]] >= min_df)
    return TermTable(source[_KEY, kept], Totals(source[_COUNT, kept], source[_DF, kept].astype(np.int32)))


@kernel
def _merge_in_pairs(source: np.ndarray, starts: np.ndarray, target: np.ndarray, merged_starts: np.ndarray) -> None:
    """Merge each two neighbouring runs of keys, summing the totals of a key that is in both."""
    size, one = np.uint64(0), np.uint64(1)
    for pair in range(len(merged_starts) - 1):
        left, middle = np.uint64(starts[2 * pair]), np.uint64(starts[2 * pair + 1])
        right, end = middle, np.uint64(starts[min(2 * pair + 2, len(starts) - 1)])
        while left < middle and right < end:
            left_key, right_key = source[_KEY, left], source[_KEY, right]
            from_left, from_right = np.int64(left_key <= right_key), np.int64(right_key <= left_key)
            target[_KEY, size] = min(left_key, right_key)
            target[_COUNT, size] = (source[_COUNT, left] & -from_left) + (source[_COUNT, right] & -from_right)
            target[_DF, size] = (source[_DF, left] & -from_left) + (source[_DF, right] & -from_right)
            left += np.uint64(from_left)
            right += np.uint64(from_right)
            size += one
        for row in range(left if left < middle else right, middle if left < middle else end):
            for column in range(3):
                target[column, size] = source[column, row]
            size += one
        merged_starts[pair + 1] = size


@kernel
def _find_by_galloping(keys: np.ndarray, wanted: np.ndarray, rows: np.ndarray) -> None:
    """Step on from the last match in doubling strides, then back in halving ones."""
    below = -1  # the last key known to be smaller
    for row in range(len(wanted)):
        key, stride = wanted[row], 1
        while below + stride < len(keys) and keys[np.uint64(below + stride)] < key:
            below += stride
            stride *= 2
        while stride > 1:
            stride >>= 1
            if below + stride < len(keys):
                below += stride * (keys[np.uint64(below + stride)] < key)
        rows[row] = below + 1 if below + 1 < len(keys) and keys[np.uint64(below + 1)] == key else -1
