"""How often, and in how many documents, each id occurs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from termvec.runtime.arrays import split_by_size
from termvec.runtime.jit import kernel
from termvec.runtime.threads import PerThread, parallel_map
from termvec.text.stream import IDS_PER_TASK

Span = tuple[int, int]


class Bags(NamedTuple):
    """Document i holds the int32 values `entries[starts[i]:ends[i]]`, in no order."""

    entries: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


class Totals(NamedTuple):
    count: np.ndarray  # type: ignore[assignment]
    df: np.ndarray

    def take(self, indices: np.ndarray) -> "Totals":
        return Totals(self.count[indices], self.df[indices])


def tally(bags_of: Callable[[Span], Bags], spans: Sequence[Span], size: int) -> Totals:
    """The totals of the values below `size`, over these spans of documents. END and GAP are passed over."""
    tables = PerThread(lambda: np.zeros((size + 2, 2), np.int64))
    parallel_map(lambda span: _tally(*bags_of(span), span[0], tables.get()), spans, "Counting")
    count, df = np.zeros(size, np.int64), np.zeros(size, np.int32)
    for table in tables.all():
        count += table[:size, 0]
        df += table[:size, 1].astype(np.int32)
    return Totals(count, df)


def tally_runs(values: np.ndarray, offsets: np.ndarray, size: int) -> Totals:
    """As `tally`, where document i holds `values[offsets[i]:offsets[i + 1]]`."""

    def bags_of(span: Span) -> Bags:
        return Bags(values, offsets[span[0] : span[1]], offsets[span[0] + 1 : span[1] + 1])

    return tally(bags_of, split_by_size(offsets, IDS_PER_TASK), size)


@kernel
def _tally(entries: np.ndarray, starts: np.ndarray, ends: np.ndarray, first_document: int, table: np.ndarray) -> None:
    """A row of `table` holds a count, then the last document seen (high half) beside the number seen (low half)."""
    for document in range(len(starts)):
        stamp = first_document + document + 1
        for position in range(starts[document], ends[document]):
            value = entries[np.uint64(position)]
            seen = table[value, 1]
            table[value, 0] += 1
            table[value, 1] = stamp << 32 | (seen & 0xFFFFFFFF) + (seen >> 32 != stamp)
