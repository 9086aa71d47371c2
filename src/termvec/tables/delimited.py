"""CSV and its relatives."""

import contextlib
import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from termvec.runtime.errors import InputError
from termvec.tables.grid import grid_source
from termvec.tables.header import TOP_ROWS, is_column_name
from termvec.tables.input_file import TextFile
from termvec.tables.regular_csv import regular_blocks
from termvec.tables.sniffing import Record, sniff_dialects
from termvec.tables.source import Layout, Source

_NO_SEPARATOR = "\uffff"  # a noncharacter, so that every line is one cell
_UNIT_SEPARATOR = "\x1f"  # the same for the sniffer, in one byte
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "none": _NO_SEPARATOR}


class Dialect(NamedTuple):
    separator: str
    quote: str | None = '"'
    escape: str | None = None
    padded: bool = False  # a space follows each separator

    def parse(self, lines: Iterable[str]) -> Iterator[Record]:
        """Strictly, since a lenient parser lets one stray quote swallow the rows after it."""
        csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.padded,
            strict=True,
        )

    def sample(self, lines: list[str]) -> list[Record]:
        """The records in `lines`, up to the first that cannot be parsed."""
        records: list[Record] = []
        with contextlib.suppress(csv.Error):
            records.extend(self.parse(lines))
        return records

    def __str__(self) -> str:
        name = next((name for name, mark in _NAMED.items() if mark == self.separator), repr(self.separator))
        separated = "one column" if self.separator == _NO_SEPARATOR else f"{name}-separated"
        return separated + {'"': "", None: ", unquoted"}.get(self.quote, f", quoted with {self.quote}")


def delimited_source(text: TextFile, layout: Layout, dialect: Dialect) -> Source:
    def records() -> Iterator[Record]:
        try:
            yield from dialect.parse(text.lines())
        except csv.Error as error:
            raise InputError(
                f"{text.name}: a quote opened in row {_first_bad_row(text, dialect):,} is not closed at the end of its "
                "cell, or the file is cut short. Correct that row, or if quotes are just text here, use --quote none."
            ) from error

    def blocks(rows_above: int, width: int) -> Iterator[list[pa.Array] | None]:
        with text.file.open() as stream:
            yield from regular_blocks(stream, dialect.separator, dialect.quote, rows_above, width)

    marks = dialect.separator + (dialect.quote or "")
    is_plain = text.encoding.startswith("utf-8") and marks.isascii() and not (dialect.escape or dialect.padded)
    remedy = "Put quotes around a text that holds the separator, or set --separator ('none' for one column) or --quote."
    return grid_source(text.name, records, layout, [str(dialect), text.encoding], remedy, blocks if is_plain else None)


def find_dialect(lines: list[str], layout: Layout) -> Dialect:
    """The user's settings; for the rest, whichever of the standard and the sniffer's proposals fits the first lines."""
    separator, quote = _character("--separator", layout.separator), _character("--quote", layout.quote)
    if separator is None and layout.format == "tsv" and any("\t" in line for line in lines):
        separator = "\t"
    if separator is None and _has_lone_header(lines, layout):
        separator = _NO_SEPARATOR
    candidates = [Dialect(separator or ("\t" if layout.format == "tsv" else ","))]
    if separator is None and lines and "\t" in lines[0]:
        candidates.append(Dialect("\t"))
    for sniffed in sniff_dialects(lines, _UNIT_SEPARATOR if separator == _NO_SEPARATOR else separator):
        candidates.append(Dialect(separator or sniffed.separator))
        if sniffed.quote:
            escape = sniffed.escape if sniffed.escape != sniffed.quote else None
            candidates.append(Dialect(separator or sniffed.separator, sniffed.quote, escape))
    # Tab-separated files are often written with no quoting at all.
    candidates += [Dialect(d.separator, None) for d in candidates if d.separator == "\t" or layout.format == "tsv"]
    if quote is not None:
        candidates = [dialect._replace(quote=None if quote == _NO_SEPARATOR else quote) for dialect in candidates]
    padded = (dialect._replace(padded=_is_padded(lines, dialect.separator)) for dialect in candidates)
    usable = [dialect for dialect in dict.fromkeys(padded) if dialect.separator not in (dialect.quote, dialect.escape)]
    if not usable:
        raise InputError("The separator and the quote must be different characters. Check --separator and --quote.")
    return max(usable, key=lambda dialect: _fit(dialect, lines))


def _fit(dialect: Dialect, lines: list[str]) -> tuple[float, bool, bool]:
    """How many of the lines belong to records of the usual width, and then what settles a tie."""
    records = dialect.sample(lines)
    lines_by_width: Counter[int] = Counter()
    for record in filter(None, records):
        lines_by_width[len(record)] += 1 + "".join(record).count("\n")
    width, fitting = next(iter(lines_by_width.most_common(1)), (0, 0))
    # Any text is one column under a separator that it lacks, so that counts for less.
    share = fitting if width > 1 else fitting / 2
    # Sentences hold commas but no tabs. And an apostrophe that starts one text and ends another must not join rows.
    keeps_rows = len(records) == len(lines)
    return share, width > 1 and dialect.separator != ",", dialect.quote == "'" and keeps_rows


def _is_padded(lines: list[str], separator: str) -> bool:
    first = next((line for line in lines if separator in line), "")
    return separator != " " and 0 < first.count(separator) == first.count(f"{separator} ")


def _has_lone_header(lines: list[str], layout: Layout) -> bool:
    """Whether the first line is one column's name, so that any commas below it are only text."""
    if not lines or not is_column_name(lines[0].strip().strip('"'), layout):
        return False
    below = (
        cell.strip('"') for line in lines[1:TOP_ROWS] for mark in ",;\t|" if mark in line for cell in line.split(mark)
    )
    return not any(is_column_name(cell, layout) for cell in below)


def _character(flag: str, setting: str | None) -> str | None:
    mark = setting and _NAMED.get(setting.lower(), setting)
    if mark is not None and (len(mark) != 1 or mark in "\r\n"):
        raise InputError(f"{flag} takes one character, or a name such as tab or none; got {setting!r}.")
    return mark


def _first_bad_row(text: TextFile, dialect: Dialect) -> int:
    number = 1
    with contextlib.suppress(csv.Error):
        for _ in dialect.parse(text.lines()):
            number += 1
    return number
