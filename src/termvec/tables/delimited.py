"""CSV and its relatives."""

import contextlib
import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from termvec.runtime.errors import InputError
from termvec.tables.grid import grid_source
from termvec.tables.header import TOP_ROWS, is_column_name
from termvec.tables.input_file import TextFile
from termvec.tables.sniffing import Record, sniff
from termvec.tables.source import Layout, Source

SAMPLE_LINES = 2000
_NO_SEPARATOR = "\uffff"  # a noncharacter, so that every line is one cell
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

    remedy = "Put quotes around a text that holds the separator, or set --separator ('none' for one column) or --quote."
    return grid_source(text.name, records, layout, [str(dialect), text.encoding], remedy)


def find_dialect(lines: list[str], layout: Layout) -> Dialect:
    """The user's settings, then the sniffer's, where they fit the first lines better than standard quoting does."""
    lines = lines[layout.skip or 0 :][:SAMPLE_LINES]
    separator = _character("--separator", layout.separator)
    if separator is None and layout.format == "tsv" and any("\t" in line for line in lines):
        separator = "\t"
    if separator is None and _has_lone_header(lines, layout):
        separator = _NO_SEPARATOR
    sample = "".join(line for line in lines if not line.isspace())
    sniffed = sniff(sample, None if separator == _NO_SEPARATOR else separator, ignore_errors=True)
    separator = separator or (sniffed.separator if sniffed else ",")
    first = next((line for line in lines if separator in line), "")
    standard = Dialect(separator, padded=0 < first.count(separator) == first.count(f"{separator} "))
    if layout.quote is not None:
        quote = _character("--quote", layout.quote)
        return standard._replace(quote=None if quote == _NO_SEPARATOR else quote)
    candidates = [standard]
    if sniffed and sniffed.quote:
        escape = sniffed.escape if sniffed.escape == "\\" else None
        proposed = standard._replace(quote=sniffed.quote, escape=escape)
        candidates.insert(0 if sniffed.quote != standard.quote and not escape else 1, proposed)
    if separator == "\t":  # tab-separated files are often written with no quoting at all
        candidates.append(standard._replace(quote=None))
    return max(candidates, key=lambda dialect: _lines_that_fit(dialect, lines))


def _lines_that_fit(dialect: Dialect, lines: list[str]) -> int:
    """How many of the lines belong to records of the usual width."""
    lines_by_width: Counter[int] = Counter()
    for record in dialect.sample(lines):
        # An apostrophe at the start of one text and the end of another is no reason to join their rows.
        lines_by_width[len(record)] += 1 + (sum(cell.count("\n") for cell in record) if dialect.quote == '"' else 0)
    return max(lines_by_width.values(), default=0)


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
