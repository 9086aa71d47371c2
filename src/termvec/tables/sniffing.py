"""Questions put to DuckDB's CSV sniffer.

Only its answers about a sample are used. Left to read a whole file, it takes every row above a ragged one for a title.
"""

import csv
import functools
import io
import os
import tempfile
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

Record = list[str]

_NOTHING = "(empty)"
_LONGEST_CELL = 100
_MOST_COLUMNS = 100


class Sniffed(NamedTuple):
    separator: str
    quote: str | None
    escape: str | None
    has_header: bool
    has_typed_column: bool


def sniff_dialects(lines: list[str], separator: str | None) -> list[Sniffed]:
    """The sniffer's proposals when every line must fit, and when some need not."""
    lines = [line for line in lines if not line.isspace()]
    # The lines may stop within a quoted cell, which no dialect fits.
    quotes = accumulate(line.count('"') for line in lines)
    whole = max((end for end, count in enumerate(quotes, 1) if count % 2 == 0), default=len(lines))
    strict = _sniff("".join(lines[:whole]), separator)
    lenient = _sniff("".join(lines), separator, ignore_errors=True)
    return [proposal for proposal in (strict, lenient) if proposal]


def _sniff(sample: str, separator: str | None, **settings: str | bool) -> Sniffed | None:
    import duckdb

    settings = {"comment": "", "max_line_size": str(4 * len(sample) + 1024), **settings}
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
    # An empty cell fits any type, so the unnamed index that pandas writes would pass for data.
    filled = [position for position, cell in enumerate(records[0]) if cell.strip()][:_MOST_COLUMNS]
    sample = io.StringIO()
    writer = csv.writer(sample, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows([record[position].strip()[:_LONGEST_CELL] for position in filled] for record in records)
    found = _sniff(sample.getvalue(), ",", quote='"', escape='"', skip="0") if filled and len(records) > 1 else None
    return found.has_header if found and found.has_typed_column else None


@functools.cache
def _database(process_id: int) -> Any:
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return duckdb.connect(config={"threads": 1, **offline})
