"""Questions put to DuckDB's CSV sniffer."""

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
_MOST_COLUMNS = 100


class Sniffed(NamedTuple):
    separator: str
    quote: str | None
    escape: str | None
    titles: int  # rows above the table
    has_header: bool
    types: list[str]


def sniff(sample: str, **settings: str | bool | None) -> Sniffed | None:
    """The sniffer's answer, or None if nothing fits. `settings` are those of `sniff_csv`; None leaves one open."""
    if not sample:
        return None
    import duckdb

    settings = {"comment": "", "max_line_size": str(4 * len(sample) + 1024), **settings}
    settings = {name: value for name, value in settings.items() if value is not None}
    arguments = "".join(f", {name} = ${name}" for name in settings)
    query = f"SELECT Delimiter, Quote, Escape, SkipRows, HasHeader, Columns FROM sniff_csv($path{arguments})"
    with tempfile.TemporaryDirectory(prefix="termvec-") as folder, _database(os.getpid()).cursor() as cursor:
        path = Path(folder, "sample.csv")
        path.write_bytes(sample.encode(errors="replace"))
        try:
            *answer, columns = cursor.execute(query, {"path": str(path), **settings}).fetchall()[0]
        except duckdb.InvalidInputException:
            return None
    return Sniffed._make([*(None if mark == _NOTHING else mark for mark in answer), [c["type"] for c in columns]])


def sniff_header(records: list[Record]) -> bool | None:
    """Whether the first record is a header. None if all columns are text, of which the sniffer always says yes."""
    # An empty cell fits any type, so the unnamed index that pandas writes would pass for data.
    filled = [position for position, cell in enumerate(records[0]) if cell.strip()][:_MOST_COLUMNS]
    sample = io.StringIO()
    writer = csv.writer(sample, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows([record[position].strip()[:_LONGEST_CELL] for position in filled] for record in records)
    found = sniff(sample.getvalue(), delim=",", quote='"', escape='"', skip="0") if len(records) > 1 else None
    return found.has_header if found and set(found.types) != {"VARCHAR"} else None


@functools.cache
def _database(process_id: int) -> Any:
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return duckdb.connect(config={"threads": 1, **offline})
