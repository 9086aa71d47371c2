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
_SAMPLE_STRIDE, _SAMPLES_PER_BLOCK = 31, 128  # blocks of about 4,000 rows
_NEARBY = 16
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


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
    rows = np.full(len(wanted), -1, np.int32)
    if len(keys):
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
    """Sum one block of keys at a time in a hash table that stays in cache, then sort only what is kept."""
    rows = np.empty((3, sum(map(len, tables))), np.int64)
    for column, parts in zip(rows, zip(*((t.keys, *t.totals) for t in tables), strict=True), strict=True):
        np.concatenate(parts, out=column)
    cuts = np.sort(rows[_KEY, ::_SAMPLE_STRIDE])[_SAMPLES_PER_BLOCK::_SAMPLES_PER_BLOCK]
    edges = np.zeros((len(cuts) + 2, len(tables)), np.int64)
    for number, table in enumerate(tables):
        edges[1:-1, number], edges[-1, number] = table.keys.searchsorted(cuts), len(table)
    edges += offsets_of(edges[-1])[:-1]
    largest = int(np.diff(edges.sum(axis=1)).max())
    slots, sums = np.zeros(4 << largest.bit_length(), np.uint32), np.zeros((largest + 2, 3), np.int64)
    kept = np.empty((rows.shape[1] + 1, 3), np.int64)
    kept = kept[: _sum_blocks(rows, edges, min_df, slots, sums, kept)]
    keys, count, df = kept.take(kept[:, _KEY].argsort(), axis=0).T
    return TermTable(keys.copy(), Totals(count.copy(), df.astype(np.int32)))


@kernel
def _sum_blocks(
    rows: np.ndarray, edges: np.ndarray, min_df: int, slots: np.ndarray, sums: np.ndarray, kept: np.ndarray
) -> int:
    """Block b of table t is the rows from `edges[b, t]` to `edges[b + 1, t]`. A slot holds a row of `sums`, or 0."""
    mask, size = np.uint64(len(slots) - 1), 0
    for block in range(len(edges) - 1):
        unused = np.uint64(1)
        for table in range(edges.shape[1]):
            for row in range(np.uint64(edges[block, table]), np.uint64(edges[block + 1, table])):
                key = rows[_KEY, row]
                digest = np.uint64(key) * _MIX
                slot = (digest ^ digest >> _HALF) * _MIX >> _HALF & mask
                while (slots[slot] != 0) & (sums[slots[slot], _KEY] != key):
                    slot = slot + np.uint64(1) & mask
                is_new = np.uint64(slots[slot] == 0)
                slots[slot] = place = slots[slot] + unused * is_new
                unused += is_new
                sums[place, _KEY] = key
                sums[place, _COUNT] += rows[_COUNT, row]
                sums[place, _DF] += rows[_DF, row]
        for place in range(np.uint64(1), unused):
            for column in range(3):
                kept[np.uint64(size), column] = sums[place, column]
            size += sums[place, _DF] >= min_df
            sums[place, _COUNT] = sums[place, _DF] = 0
        for used in range(len(slots)):
            slots[used] = 0
    return size


@kernel
def _find_by_galloping(keys: np.ndarray, wanted: np.ndarray, rows: np.ndarray) -> None:
    """Leap on from the last match in doubling strides, then count the smaller keys nearby without a branch."""
    place, last = 0, len(keys) - 1  # every key before `place` is smaller
    for row in range(len(wanted)):
        key = wanted[row]
        while place + _NEARBY <= last and keys[np.uint64(place + _NEARBY - 1)] < key:
            stride = _NEARBY
            while place + stride <= last and keys[np.uint64(place + stride - 1)] < key:
                place += stride
                stride *= 2
        smaller = 0
        if place + _NEARBY <= last:
            for offset in range(_NEARBY):
                smaller += keys[np.uint64(place + offset)] < key
        else:
            for offset in range(last - place):
                smaller += keys[np.uint64(place + offset)] < key
        place += smaller
        rows[row] = place | np.int64(keys[np.uint64(place)] == key) - 1
