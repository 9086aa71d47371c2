"""Rows of cells, from a CSV file or a sheet, as a table. No row goes missing or moves without a word."""

import functools
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termvec.runtime.errors import InputError, TermvecWarning
from termvec.tables.columns import distinct_names, is_blank
from termvec.tables.header import find_header
from termvec.tables.sniffing import Record
from termvec.tables.source import (
    BYTES_PER_OBJECT,
    TEXTS,
    Layout,
    Piece,
    Source,
    counted,
    grouped,
    shortened,
    without_blank_end,
)

_SAMPLE_ROWS = 1000
_SAMPLE_CELL = 2000


def grid_source(
    name: str,
    records: Callable[[], Iterable[Record]],
    layout: Layout,
    details: list[str],
    remedy: str = "",
    titles: int = 0,
) -> Source:
    """A table over `records()`, which starts at the file's row 1.

    `remedy` is advice for a row that is too wide, and `titles` is how many rows the sniffer puts above the table.
    """
    skip = layout.skip or 0
    sample = [[cell[:_SAMPLE_CELL] for cell in record] for record in islice(records(), skip, skip + _SAMPLE_ROWS)]
    if not any(map(str.strip, chain.from_iterable(sample))):
        raise InputError(f"{name} is empty{f' after row {skip:,}' if skip else ''}. Check that it was saved in full.")
    widest = max(map(len, sample))
    start, has_header = find_header(name, [record + [""] * (widest - len(record)) for record in sample], layout, titles)
    width = len(sample[start])
    if not has_header:
        width = max(width, Counter(map(len, sample[start:])).most_common(1)[0][0])
    header = sample[start] if has_header else [""] * width
    rows_above = skip + start + has_header
    if left_out := skip + sum(any(map(str.strip, record)) for record in sample[:start]):
        details = [*details, f"{counted(left_out, 'row')} above the table left out"]

    def pieces(positions: list[int]) -> Iterator[Piece]:
        table = _Table(name, header, rows_above, remedy)
        rows: Iterable[Record] = islice(records(), rows_above, None)
        if width == 1:  # here a blank row is an empty text, which keeps its place
            rows = without_blank_end(rows, lambda record: not "".join(record).strip())
        for group in grouped(rows, table.size):
            yield table.piece(group, positions)
        source.left_out |= {"blank row": table.blank_rows, "repeated header": table.repeated_headers}
        table.warn()

    names = distinct_names(header)
    source = Source(name, names, pieces, details if has_header else [*details, "no header"])
    return source


class _Table:
    """One pass down the records, making each as wide as the table."""

    def __init__(self, name: str, header: Record, rows_above: int, remedy: str) -> None:
        self.name, self.header, self.width, self.remedy = name, header, len(header), remedy
        self.rows_seen = rows_above
        self.blank_rows = self.repeated_headers = self.short_rows = 0
        self.first_short = self.last_short = self.last_short_width = 0

    def size(self, records: list[Record]) -> int:
        return sum(map(len, chain.from_iterable(records))) + BYTES_PER_OBJECT * self.width * len(records)

    def _by_column(self, records: list[Record]) -> Callable[[int], pa.Array]:
        for row in np.flatnonzero(np.fromiter(map(len, records), np.int64) != self.width):
            records[row] = self._fitted(records[row], self.rows_seen + int(row) + 1)
        cells, starts = pa.array(records, TEXTS).values, np.arange(len(records)) * self.width
        return functools.cache(lambda position: cells.take(starts + position))

    def piece(self, records: list[Record], positions: list[int]) -> Piece:
        """The next `count` rows, apart from blank ones and repeats of the header, as joined files have."""
        column, count = self._by_column(records), len(records)
        numbers = np.arange(count) + self.rows_seen + 1
        self.rows_seen += count
        columns = list(map(column, positions))
        if self.width == 1:
            return Piece(columns, numbers)
        blank = self._in_every_column(lambda position: is_blank(column(position)))
        repeat = ~blank & self._in_every_column(lambda position: _equals(column(position), self.header[position]))
        self.blank_rows += int(blank.sum())
        self.repeated_headers += int(repeat.sum())
        kept = np.flatnonzero(~(blank | repeat))
        return Piece(columns if len(kept) == count else [cells.take(kept) for cells in columns], numbers[kept])

    def _in_every_column(self, test: Callable[[int], np.ndarray]) -> np.ndarray:
        passing = test(self.width - 1)
        for position in range(self.width - 1):
            if not passing.any():
                break
            passing = passing & test(position)
        return passing

    def _fitted(self, record: Record, number: int) -> Record:
        if any(map(str.strip, record[self.width :])):
            raise InputError(
                f"{self.name}: row {number:,} has {len(record)} cells, but the table has "
                f"{counted(self.width, 'column')} ({shortened(' | '.join(record))}). {self.remedy}"
            )
        if len(record) < self.width and any(map(str.strip, record)):
            if self.last_short == number - 1 and self.last_short_width + len(record) == self.width + 1:
                raise InputError(
                    f"{self.name}: rows {number - 1:,} and {number:,} look like one row broken by a line end. Put "
                    "quotes around the text that holds it, or end both rows with separators for their empty cells."
                )
            self.short_rows += 1
            self.first_short = self.first_short or number
            self.last_short, self.last_short_width = number, len(record)
        return record[: self.width] + [""] * (self.width - len(record))

    def warn(self) -> None:
        if self.short_rows:
            message = (
                f"{self.name} has {counted(self.short_rows, 'row')} with fewer than {self.width} cells, starting at "
                f"row {self.first_short:,}. The cells missing from the end were read as empty."
            )
            warnings.warn(message, TermvecWarning, stacklevel=2)


def _equals(cells: pa.Array, name: str) -> np.ndarray:
    return pc.or_(pc.equal(cells, name), pc.equal(cells, f"\ufeff{name}")).to_numpy(zero_copy_only=False)
