"""Which kind of file an input is, and opening it as a `Source`."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from termvec.runtime.errors import InputError
from termvec.tables.columns import distinct_names, folded
from termvec.tables.delimited import Dialect, delimited_source, find_dialect
from termvec.tables.header import TOP_ROWS, is_column_name
from termvec.tables.input_file import InputFile, TextFile, format_suffix
from termvec.tables.json_records import is_json_record, json_source
from termvec.tables.paths import STANDARD_STREAM
from termvec.tables.plain_text import LABEL_PREFIX, Folder, fasttext_source, files_below, folder_source, lines_source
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
_SAMPLE_LINES = 2000
_LONGEST_SAMPLE_LINE = 2**18
_BY_FIRST_BYTES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}


def find_inputs(path: Path, layout: Layout) -> list[InputFile | Folder]:
    """A file, a folder of texts, or each file in a folder of tables."""
    if str(path) == STANDARD_STREAM or not path.is_dir():
        return [InputFile(path)]
    files = files_below(path)
    texts = [file for file in files if format_suffix(file) not in _BY_SUFFIX]
    tables = len(files) - len(texts)
    if files and (layout.format or not texts):
        return [InputFile(file) for file in files]
    if texts and tables >= len(texts):
        raise InputError(f"{path} holds both tables and other files. Give a pattern, such as '{path / '*.csv'}'.")
    return [Folder(str(path), path.absolute(), [file.absolute() for file in texts], tables)]


def open_source(file: InputFile | Folder, layout: Layout) -> Source:
    if isinstance(file, Folder):
        return folder_source(file, layout)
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
    top = text.head()[layout.skip or 0 :]
    head = [line for line in top if len(line) < _LONGEST_SAMPLE_LINE][:_SAMPLE_LINES]
    first = next((line for line in top if line.strip()), "")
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
    if layout.separator or layout.quote or layout.needs_columns:
        return True
    records = [record for record in dialect.sample(lines) if any(map(str.strip, record))]
    if not records:
        return False
    width = Counter(map(len, records)).most_common(1)[0][0]
    if width == 1:
        return bool(layout.asked) and folded(records[0][0]) == "text"
    even = [record for record in records if len(record) == width]
    if even[0] in records[:TOP_ROWS] and any(is_column_name(cell, layout) for cell in even[0]):
        return 2 * len(even) > len(records)
    if len(even) < max(len(records), 2):
        return False
    if dialect.separator == "\t":
        return any(record[0] for record in records)  # and not just indented
    return layout.header is not None or header_by_types(records) is not None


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
