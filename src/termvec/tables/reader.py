"""The one reader behind every command."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termvec.runtime.errors import InputError, check_choice, check_integer
from termvec.tables.columns import as_text, choose_label, choose_text, find_column, folded, is_blank, is_list
from termvec.tables.formats import FORMATS, find_inputs, open_source
from termvec.tables.paths import PathLike, expand
from termvec.tables.rows import Rows, concatenate
from termvec.tables.source import TEXT, Layout, Piece, Source, counted, shortened
from termvec.tables.table_writer import joined

Column = str | int

BATCH_BYTES = 32 * 2**20
_ROWS_NAMED = 3
_SEAM = "\n\n"  # between joined columns: no n-gram crosses a blank line


class Reader:
    """Reads documents, with their labels and other columns, from files as people save them.

    A column is given by its name in any letter case, by the start of its name, or by its number from 1.

    Args:
        paths: a file, a folder, a pattern such as "parts/*.csv", "-" for standard input, or a list of them.
        text: the column of text, or several to join. By default, the only plausible one.
        label: the column of labels, or True for the one that the format or its name marks.
        columns: more columns to read.
        all_columns: keep every column in `Rows.table`.
        format: "csv", "tsv", "jsonl", "parquet", "xlsx", "lines" or "fasttext".
        encoding: any of Python's text encodings.
        separator: the character between cells, "tab", or "none" for one column.
        quote: the character around cells, or "none".
        header: whether the table's first row names the columns.
        skip: how many rows above the table to leave out.
        sheet: a workbook's sheet, by name or number.

    The settings from `format` on are detected where they are None.
    """

    def __init__(
        self,
        paths: PathLike | Iterable[PathLike],
        text: Column | Sequence[Column] | None = None,
        label: Column | bool | None = None,
        columns: Sequence[Column] = (),
        all_columns: bool = False,
        *,
        format: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        quote: str | None = None,
        header: bool | None = None,
        skip: int | None = None,
        sheet: str | int | None = None,
    ) -> None:
        if format is not None:
            check_choice("The input format", format, FORMATS)
        if skip is not None:
            check_integer("skip", skip, 0, 2**31)
        self.paths = expand(paths)
        self.text = [text] if isinstance(text, str | int) else list(text or ())
        self.label = None if label is False else label
        self.columns = [columns] if isinstance(columns, str) else list(columns)
        self.all_columns = all_columns
        asked = [column for column in (*self.text, self.label, *self.columns) if column is not None]
        named = tuple(column for column in asked if isinstance(column, str) and not column.isdecimal())
        needs_columns = any(folded(str(column)) not in ("text", "1") for column in asked if column is not True)
        self._layout = Layout(format, encoding, separator, quote, header, skip, sheet, named, needs_columns)
        self._inputs = [input for path in self.paths for input in find_inputs(path, self._layout)]
        self._model: Rows | None = None  # in a part of a larger reader, the columns that all its parts give
        self._tally = _Tally()

    def read(self) -> Rows:
        """Every row."""
        return concatenate([*([] if self._model is None else [self._model]), *self._pieces()])

    def batches(self, size: int = BATCH_BYTES) -> Iterator[Rows]:
        """Every row, about `size` bytes at a time and always with the same columns. Each call starts from the top."""
        held: list[Rows] = []
        held_bytes = 0
        for rows in self._pieces():
            held.append(rows)
            held_bytes += rows.table.nbytes
            if held_bytes >= size:
                yield concatenate(held)
                held, held_bytes = [], 0
        if held:
            yield concatenate(held)

    def split(self) -> list["Reader"]:
        """A reader for each file, which another process can use. Their batches, in order, are this reader's rows."""
        if piped := [input.name for input in self._inputs if getattr(input, "is_copy", False)]:
            raise InputError(f"Other processes cannot read {piped[0]}. Save it to a file first.")
        first = next(self._pieces())
        model = replace(
            first, texts=pa.chunked_array([], TEXT), table=first.table.schema.empty_table(), numbers=np.arange(0)
        )
        parts = [copy.copy(self) for _ in self._inputs]
        for part, input in zip(parts, self._inputs, strict=True):
            part.paths, part._inputs, part._model = [input.path], [input], model
        return parts

    def summary(self) -> str:
        """What the last pass read, in a sentence."""
        return str(self._tally)

    def _pieces(self) -> Iterator[Rows]:
        tally = self._tally = _Tally()
        first = self._model
        for input in self._inputs:
            source = open_source(input, self._layout)
            choice = self._choose(source, first)
            for piece in source.pieces(choice.read):
                rows = _as_rows(source, choice, piece)
                if first is None:
                    first = rows
                elif rows.table.schema != first.table.schema:
                    rows = _like(first, rows, source.name)
                tally.text_columns, tally.label_column = rows.text_columns, rows.label_column
                tally.rows += len(rows)
                empty = rows.numbers[is_blank(rows.texts)]
                tally.empty += len(empty)
                tally.first_empty = [*tally.first_empty, *empty[:_ROWS_NAMED]][:_ROWS_NAMED]
                yield rows
            tally.names.append(source.name)
            tally.details |= dict.fromkeys(source.details)
            tally.left_out += Counter(source.left_out)
        if not tally.rows and self._model is None:
            hint = "If its only row is data, use --no-header." if tally.names else "Give at least one file."
            raise InputError(f"There are no rows to read in {', '.join(tally.names[:3]) or 'no files'}. {hint}")

    def _choose(self, source: Source, first: Rows | None) -> "_Choice":
        found = {column: find_column(source, column) for column in self.columns}
        label = None
        if self.label is not None:
            label = choose_label(source) if self.label is True else find_column(source, self.label)
        others = [*found.values(), *([] if label is None else [label])]
        wanted = self.text or ([] if first is None else first.text_columns)
        texts = [find_column(source, column) for column in wanted] or [choose_text(source, others)]
        if label in texts:
            raise InputError(f"The column {source.names[label]!r} cannot be both the text and the label. Change one.")
        read = range(len(source.names)) if self.all_columns else dict.fromkeys([*texts, *others])
        return _Choice(list(read), list(dict.fromkeys(texts)), label, found)


class _Choice(NamedTuple):
    """Positions among a source's columns."""

    read: list[int]
    texts: list[int]
    label: int | None
    found: dict[Column, int]


@dataclass
class _Tally:
    names: list[str] = field(default_factory=list)
    details: dict[str, None] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    text_columns: list[str] = field(default_factory=list)
    label_column: str | None = None
    rows: int = 0
    empty: int = 0
    first_empty: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        where = self.names[0] if len(self.names) == 1 else counted(len(self.names), "file")
        facts = [f"text from {' + '.join(repr(shortened(name)) for name in self.text_columns)}"]
        if self.label_column is not None:
            facts.append(f"labels from {shortened(self.label_column)!r}")
        facts.append(counted(self.empty, "empty text"))
        if self.empty and len(self.names) == 1:
            numbers = ", ".join([*map(str, self.first_empty), *["..."] * (self.empty > _ROWS_NAMED)])
            facts[-1] += f" (row{'s' * (self.empty > 1)} {numbers})"
        facts += [f"{counted(count, what)} left out" for what, count in self.left_out.items()]
        return f"Read {counted(self.rows, 'row')} from {where} ({', '.join(self.details)}): {', '.join(facts)}."


def _as_rows(source: Source, choice: _Choice, piece: Piece) -> Rows:
    cells, names = dict(zip(choice.read, piece.columns, strict=True)), source.names
    if choice.label is not None and is_list(labels := cells[choice.label]):
        several = np.flatnonzero(pc.list_value_length(labels).fill_null(0).to_numpy() > 1)
        if len(several):
            example = shortened(", ".join(map(str, labels[several[0]].as_py())))
            raise InputError(
                f"{source.name} has several labels a row, as in row {piece.numbers[several[0]]:,} ({example}). "
                "termvec learns one label a row: keep one, or train a yes/no model for each label."
            )
    texts, *more = (as_text(cells[position]).fill_null("") for position in choice.texts)
    for other in more:
        seam = pc.if_else(is_blank(texts) | is_blank(other), "", _SEAM).cast(TEXT)
        texts = joined(texts, seam, other)
    return Rows(
        texts=pa.chunked_array([texts]),
        table=pa.table(piece.columns, names=[names[position] for position in choice.read]),
        numbers=piece.numbers,
        text_columns=[names[position] for position in choice.texts],
        label_column=None if choice.label is None else names[choice.label],
        found={column: names[position] for column, position in choice.found.items()},
    )


def _like(first: Rows, rows: Rows, name: str) -> Rows:
    """A later file's rows, with the first file's names, order and types of columns."""
    wanted, names = first.table.column_names, rows.table.column_names
    if sorted(map(folded, wanted)) != sorted(map(folded, names)):
        raise InputError(
            f"{name} has the columns {shortened(', '.join(names), 200)}, but the first file has "
            f"{shortened(', '.join(wanted), 200)}. Files that are read together need the same columns."
        )
    by_name = dict(zip(map(folded, names), names, strict=True))
    table = rows.table.select([n if n in names else by_name[folded(n)] for n in wanted]).rename_columns(wanted)
    try:
        table = table.cast(first.table.schema)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InputError(f"The columns of {name} differ in type from those of the first file ({error}).") from error
    return Rows(rows.texts, table, rows.numbers, first.text_columns, first.label_column, first.found)
