"""Which kind of file an input is, and opening it as a `Source`."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from termvec.runtime.errors import InputError
from termvec.tables.columns import distinct_names
from termvec.tables.delimited import delimited_source
from termvec.tables.header import is_column_name
from termvec.tables.input_file import InputFile, TextFile, format_suffix
from termvec.tables.json_records import is_json_record, json_source
from termvec.tables.paths import STANDARD_STREAM
from termvec.tables.plain_text import LABEL_PREFIX, Folder, fasttext_source, files_below, folder_source, lines_source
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
        if not stream.read(1):
            raise InputError(f"{file.name} is empty. Check that it was saved in full.")
    format = layout.format or _BY_SUFFIX.get(file.suffix)
    if format == "parquet":
        return _parquet_source(file)
    if format == "xlsx":
        return workbook_source(file, layout)
    text = TextFile(file, layout.encoding)
    format = format or _by_first_line(text, layout)
    if format in ("csv", "tsv"):
        return delimited_source(text, layout, "\t" if format == "tsv" else None)
    if format == "jsonl":
        return json_source(text)
    return fasttext_source(text, layout) if format == "fasttext" else lines_source(text, layout)


def _by_first_line(text: TextFile, layout: Layout) -> str:
    """The format of standard input, or of a file whose name does not say."""
    first = next((line.strip() for line in text.head(layout.skip or 0) if line.strip()), "")
    if is_json_record(first):
        return "jsonl"
    if LABEL_PREFIX in first:
        return "fasttext"
    if "\t" in first:
        return "tsv"
    cells = re.split("[,;|]", first.replace('"', ""))
    is_header = (len(cells) > 1 or layout.asked) and any(is_column_name(cell, layout) for cell in cells)
    return "csv" if is_header or layout.separator or layout.quote or layout.needs_columns else "lines"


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
