"""The rows that were read."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from termvec.tables.columns import as_text, distinct_names
from termvec.tables.table_writer import as_table


@dataclass(frozen=True)
class Rows:
    """Rows of a file, in order.

    Attributes:
        texts: the documents, as an Arrow array without nulls. A blank line joins several columns.
        table: the input's columns: those asked for, or all of them.
        numbers: each row's number in its own file, as a spreadsheet or an editor shows it.
        text_columns, label_column: the real names of those columns.
        found: the real name for each column as it was asked for.
    """

    texts: pa.ChunkedArray
    table: pa.Table
    numbers: np.ndarray
    text_columns: list[str]
    label_column: str | None
    found: dict[str | int, str]

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def labels(self) -> list[str | None]:
        """The labels as they were typed, with None for a row that has none."""
        return [None] * len(self) if self.label_column is None else self._cells(self.label_column)

    def column(self, wanted: str | int) -> list[str | None]:
        """The cells of a column that was asked for, as typed but trimmed, with None for an empty one."""
        return self._cells(self.found.get(wanted, str(wanted)))

    def beside(self, results: Any) -> pa.Table:
        """The input's columns, then those of the DataFrame or Arrow table `results`, which has a row for each row."""
        results = as_table(results)
        names = distinct_names([*self.table.column_names, *results.column_names])
        return pa.table([*self.table.columns, *results.columns], names=names)

    def _cells(self, name: str) -> list[str | None]:
        # Each distinct cell is spelled once. Composing its accents makes a label typed on a Mac equal to the others.
        cells = as_text(self.table[name].combine_chunks()).fill_null("").dictionary_encode()
        distinct = [unicodedata.normalize("NFC", cell.strip()) or None for cell in cells.dictionary.to_pylist()]
        return np.array(distinct, object)[cells.indices.to_numpy()].tolist()


def concatenate(parts: Sequence[Rows]) -> Rows:
    return replace(
        parts[0],
        texts=pa.chunked_array([chunk for part in parts for chunk in part.texts.chunks], parts[0].texts.type),
        table=pa.concat_tables(part.table for part in parts),
        numbers=np.concatenate([part.numbers for part in parts]),
    )
