"""Questions put to DuckDB's CSV sniffer.

Only its answers about a sample are used. Left to read a whole file, it takes every row above a ragged one for a title.
"""

import csv
import functools
import io
import os
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

Record = list[str]

_NOTHING = "(empty)"
_LONGEST_CELL = 100


class Sniffed(NamedTuple):
    separator: str
    quote: str | None
    escape: str | None
    has_header: bool
    has_typed_column: bool


def sniff(sample: str, separator: str | None = None, **settings: str | bool) -> Sniffed | None:
    """DuckDB's view of a sample, or None if it has none."""
    import duckdb

    settings = {"comment": "", "skip": "0", "max_line_size": str(4 * len(sample) + 1024), **settings}
    if separator:
        settings["delim"] = separator
    arguments = "".join(f", {name} = ${name}" for name in settings)
    query = f"SELECT Delimiter, Quote, Escape, HasHeader, Columns FROM sniff_csv($path{arguments})"
    with tempfile.TemporaryDirectory(prefix="termvec-") as folder, _database(os.getpid()).cursor() as cursor:
        path = Path(folder, "sample.csv")
        path.write_bytes(sample.encode(errors="replace"))
        try:
            *marks, has_header, columns = cursor.execute(query, {"path": str(path), **settings}).fetchall()[0]
        except duckdb.InvalidInputException:
            return None
    quote, escape = (None if mark == _NOTHING else mark for mark in marks[1:])
    return Sniffed(marks[0], quote, escape, has_header, any(column["type"] != "VARCHAR" for column in columns))


def header_by_types(records: list[Record]) -> bool | None:
    """Whether the first record is a header, going by columns of numbers or dates. None if there are none."""
    filled = [position for position, cell in enumerate(records[0]) if cell.strip()]
    sample = io.StringIO()
    writer = csv.writer(sample, lineterminator="\n", quoting=csv.QUOTE_ALL)
    # Each column is only asked about its type, which an empty cell does not tell.
    writer.writerows([record[position].strip()[:_LONGEST_CELL] for position in filled] for record in records)
    found = sniff(sample.getvalue(), ",", quote='"', escape='"') if filled and len(records) > 1 else None
    return found.has_header if found and found.has_typed_column else None


@functools.cache
def _database(process_id: int) -> Any:
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return duckdb.connect(config={"threads": 1, **offline})
