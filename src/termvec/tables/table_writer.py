"""Writing tables of results."""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termvec.runtime.errors import InputError
from termvec.tables.columns import as_text, distinct_names
from termvec.tables.escaping import printable
from termvec.tables.paths import TABLE_SUFFIXES, PathLike, atomic_write, check_suffix, is_standard_output
from termvec.tables.source import TEXT

_ROWS_PER_WRITE = 2**13
_FORMULA = r"^[\s\pZ]*[=+\-@＝＋－＠]"
_NUMBER = r"^ *[+-]?((\d+([.,]\d+)*\.?|\.\d+)([eE][+-]?\d+)?%?)? *$"  # or a bare sign, which is no formula either


def write_table(data: Any, path: PathLike | None = None) -> int:
    """Write a DataFrame or an Arrow table, or an iterable of them with the same columns. Returns the number of rows.

    The suffix of `path` gives the format: .csv, .tsv, .jsonl or .parquet. None or "-" is CSV on standard output, and
    "-.jsonl" is JSON Lines there. A DataFrame's index is not written.
    """
    tables = as_tables(data)
    if (first := next(tables, None)) is None:
        raise InputError("There is no table to write.")
    count = 0

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal count
        for table in chain([first], tables):
            count += len(table)
            yield from table.to_batches(_ROWS_PER_WRITE)

    to_file = path is not None and not is_standard_output(path)
    suffix = check_suffix(path, TABLE_SUFFIXES) if path is not None and (to_file or Path(path).suffix) else ".csv"
    with _opened(path) as file:
        if suffix == ".parquet" and isinstance(file, _Terminal):
            raise InputError("Parquet cannot be shown on a terminal. Write it to a file or a pipe.")
        if suffix == ".parquet":
            _write_parquet(first.schema, batches(), file)
        elif suffix == ".jsonl":
            file.writelines(map(_json_lines, batches()))
        else:
            _write_delimited(first.schema, batches(), file, "," if suffix == ".csv" else "\t", marked=to_file)
    return count


def as_tables(data: Any) -> Iterator[pa.Table]:
    """One table or an iterable of them, as Arrow tables with the types of the first."""
    schema = None
    for table in map(as_table, [data] if hasattr(data, "columns") else data):
        schema = schema or table.schema
        yield table if table.schema == schema else table.cast(schema)


def as_table(data: Any) -> pa.Table:
    """An Arrow table for a DataFrame, a record batch or a table."""
    if hasattr(data, "iloc"):
        columns = [_as_array(data.iloc[:, position]) for position in range(data.shape[1])]
        return pa.table(columns, names=distinct_names(map(str, data.columns)))
    return pa.table(data)


def _as_array(series: Any) -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # numbers and words in one column
        return pa.array(series.map(str, na_action="ignore"), TEXT, from_pandas=True)


class _Terminal:
    """Standard output when someone is looking at it."""

    def writelines(self, chunks: Iterable[bytes]) -> None:
        sys.stdout.writelines(printable(str(chunk, "utf-8")) for chunk in chunks)


@contextlib.contextmanager
def _opened(path: PathLike | None) -> Iterator[Any]:
    if path is not None and not is_standard_output(path):
        with atomic_write(path) as temporary, temporary.open("wb") as file:
            yield file
        return
    sys.stdout.flush()
    yield _Terminal() if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer") else sys.stdout.buffer
    sys.stdout.flush()


def _write_parquet(schema: pa.Schema, batches: Iterable[pa.RecordBatch], file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _write_delimited(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], file: IO[bytes], separator: str, marked: bool
) -> None:
    if marked:
        file.write("\ufeff".encode())  # without it, Excel takes UTF-8 for the local code page
    header = [pa.array([name], TEXT) for name in schema.names]
    file.writelines(_lines(columns, separator) for columns in chain([header], (batch.columns for batch in batches)))


def _lines(columns: list[pa.Array], separator: str) -> Any:
    """The bytes of these rows."""
    cells = [_cells(column, alone=len(columns) == 1) for column in columns]
    return as_lines(pc.binary_join_element_wise(*cells, pa.scalar(separator, TEXT)))


def _cells(column: pa.Array, alone: bool) -> pa.Array:
    """Cells that a spreadsheet shows as they are: an apostrophe goes before what it would run as a formula."""
    cells = as_text(column).fill_null("")
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        is_formula = pc.match_substring_regex(cells, _FORMULA)
        if is_formula.true_count:
            is_formula = pc.and_not(is_formula, pc.match_substring_regex(cells, _NUMBER))
            cells = pc.if_else(is_formula, joined("'", cells), cells)
    # Any separator is quoted, since a spreadsheet may split on another one and so start a cell within the text.
    needs_quotes = pc.match_substring_regex(cells, r'[",;\t\r\n]' + ("|^ *$" if alone else ""))
    if not needs_quotes.true_count:
        return cells
    return pc.if_else(needs_quotes, joined('"', pc.replace_substring(cells, '"', '""'), '"'), cells)


def joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*(pa.scalar(p, TEXT) if isinstance(p, str) else p for p in (*parts, "")))


def joined_runs(texts: pa.Array, offsets: Any, separator: str) -> pa.Array:
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, texts), pa.scalar(separator, TEXT))


def as_lines(texts: pa.Array) -> pa.Buffer:
    return joined_runs(joined(texts, "\n"), [0, len(texts)], "")[0].as_buffer()


def _json_lines(batch: pa.RecordBatch) -> bytes:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    rows = zip(*map(_json_values, batch.columns), strict=True)
    names = batch.schema.names
    return "".join(encode(dict(zip(names, row, strict=True))) + "\n" for row in rows).encode()


def _json_values(column: pa.Array) -> list[Any]:
    if not pa.types.is_floating(column.type):
        return column.to_pylist()
    # By way of text, so that a float32 is 0.1 and not 0.10000000149. JSON has no NaN or infinity.
    values = column.cast(TEXT).cast(pa.float64())
    return pc.if_else(np.isfinite(values.to_numpy(zero_copy_only=False)), values, None).to_pylist()
