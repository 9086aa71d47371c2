"""Which kind of file an input is, and opening it as a `Source`."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from termvec.runtime.errors import InputError
from termvec.tables.columns import distinct_names, folded
from termvec.tables.delimited import SAMPLE_LINES, Dialect, delimited_source, find_dialect
from termvec.tables.header import is_column_name
from termvec.tables.input_file import InputFile, TextFile, format_suffix
from termvec.tables.json_records import is_json_record, json_source
from termvec.tables.plain_text import LABEL_PREFIX, fasttext_source, files_below, folder_source, lines_source
from termvec.tables.sniffing import header_by_types
from termvec.tables.source import PIECE_BYTES, Layout, Piece, Source
from termvec.tables.workbook import workbook_source

FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx", "lines", "fasttext")
_BY_SUFFIX = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "xlsx"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    ".csv": "csv",
}
_BY_FIRST_BYTES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}


def open_sources(input: InputFile | Path, layout: Layout) -> Iterator[Source]:
    """The source for a file or a folder of texts, or one for each file in a folder of tables."""
    if isinstance(input, InputFile):
        yield _file_source(input, layout)
        return
    files = files_below(input)
    texts = [path for path in files if format_suffix(path) not in _BY_SUFFIX]
    if files and (layout.format or not texts):
        yield from (_file_source(InputFile(path), layout) for path in files)
    elif len(texts) < len(files) <= 2 * (len(files) - len(texts)):
        raise InputError(f"{input} holds both tables and other files. Give a pattern, such as '{input / '*.csv'}'.")
    else:
        source = folder_source(input, texts, layout)
        source.left_out["table file"] = len(files) - len(texts)
        yield source


def _file_source(file: InputFile, layout: Layout) -> Source:
    with file.open() as stream:
        start = stream.read(4)
    if not start:
        raise InputError(f"{file.name} is empty. Check that it was saved in full.")
    by_suffix = _BY_SUFFIX.get(file.suffix)
    # A file named .xls is often text, so for workbooks only the first bytes count.
    format = layout.format or _BY_FIRST_BYTES.get(start) or (by_suffix if by_suffix != "xlsx" else "csv")
    if format == "parquet":
        return _parquet_source(file)
    if format == "xlsx":
        return workbook_source(file, layout)
    text = TextFile(file, layout.encoding)
    if format == "lines":
        return lines_source(text, layout)
    head = text.head()[: SAMPLE_LINES + (layout.skip or 0)]
    first = next((line for line in head if line.strip()), "")
    if format == "jsonl" or (format is None and (is_json_record(first) or first in ("[\n", "{\n"))):
        return json_source(text)
    if format == "fasttext" or (format is None and LABEL_PREFIX in first):
        return fasttext_source(text, layout)
    layout = dataclasses.replace(layout, format=format)
    dialect = find_dialect(head, layout)
    if format is None and not _is_table(head, dialect, layout):
        return lines_source(text, layout)
    return delimited_source(text, layout, dialect)


def _is_table(lines: list[str], dialect: Dialect, layout: Layout) -> bool:
    """For a file whose name does not say. Commas alone make no table, since sentences have them too."""
    if layout.separator or layout.quote or any(folded(name) != "text" for name in layout.asked):
        return True
    records = [record for record in dialect.sample(lines[layout.skip or 0 :]) if any(map(str.strip, record))]
    if not records:
        return False
    width = len(records[0])
    is_even = [len(record) == width for record in records]
    if width == 1:
        return bool(layout.asked) and folded(records[0][0]) == "text"
    if dialect.separator == "\t" and all(is_even) and any(record[0] for record in records):
        return len(records) > 1
    if any(is_column_name(cell, layout) for cell in records[0]):
        return 2 * sum(is_even) > len(records)
    return all(is_even) and (layout.header is not None or header_by_types(records) is not None)


def _parquet_source(file: InputFile) -> Source:
    import pyarrow.parquet as pq

    def unreadable(error: Exception) -> InputError:
        return InputError(f"{file.name} is not a whole Parquet file ({str(error).strip()}). Get a new copy.")

    try:
        with file.open() as stream:
            stored = pq.read_schema(stream).names
    except pa.ArrowException as error:
        raise unreadable(error) from error
    # pandas stores the index of a filtered frame as a column that its user never made.
    names = [name for name in stored if not name.startswith("__index_level_")]

    def pieces(positions: list[int]) -> Iterator[Piece]:
        wanted, seen = [names[position] for position in positions], 0
        try:
            with file.open() as stream:
                parquet = pq.ParquetFile(stream, buffer_size=PIECE_BYTES, pre_buffer=False)
                groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
                row_bytes = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
                rows = min(max(4 * PIECE_BYTES // (row_bytes + 1), 1), 2**14)
                for batch in parquet.iter_batches(rows, columns=wanted, use_threads=False):
                    batch.validate(full=True)
                    yield Piece([batch.column(name) for name in wanted], np.arange(len(batch)) + seen + 1)
                    seen += len(batch)
        except (pa.ArrowException, OSError) as error:
            raise unreadable(error) from error

    return Source(file.name, distinct_names(names), pieces, ["Parquet"])
