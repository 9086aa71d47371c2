"""CSV and its relatives. DuckDB's sniffer names the dialect, and the csv module parses it strictly.

DuckDB's own parser passes over blank lines without a count, and either stops at a line of spaces or, if told to pad
short rows, silently loses every row after a quote that is not closed.
"""

import csv
from collections.abc import Iterator

from termvec.runtime.errors import InputError
from termvec.tables.grid import grid_source
from termvec.tables.header import is_column_name
from termvec.tables.input_file import TextFile
from termvec.tables.sniffing import Record, Sniffed, sniff
from termvec.tables.source import Layout, Source, shortened

_NONE = "\uffff"  # a noncharacter, which as a separator or a quote matches nothing
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "none": _NONE}
_SAMPLE_LINES = 2000
_LONGEST_SAMPLE_LINE = 2**18
_REMEDY = (
    "Put quotes around a text that holds the separator, or set --separator ('none' for one column), --quote, or "
    "--skip for rows above the table."
)


def delimited_source(text: TextFile, layout: Layout, separator: str | None) -> Source:
    """`separator` is the one that the format implies, if any."""
    separator = _character("--separator", layout.separator) or separator
    quote = _character("--quote", layout.quote)
    if (separator or ",") == (quote or '"') != _NONE:
        raise InputError("The separator and the quote must be different characters. Check --separator and --quote.")
    top = text.head(layout.skip or 0)[:_SAMPLE_LINES]
    lines = [line for line in top if len(line) < _LONGEST_SAMPLE_LINE and not line.isspace()]
    found = _sniffed(lines, layout, separator, quote)
    separator = separator or (_NONE if len(found.types) == 1 else found.separator)
    # A first quoted cell may come after the sample. But tab-separated files often hold quotes that are just text.
    quote = quote or found.quote or (_NONE if separator == "\t" and any('"' in line for line in lines) else '"')
    first = next((line for line in lines if separator in line), "")

    def records() -> Iterator[Record]:
        csv.field_size_limit(2**31 - 1)
        parser = csv.reader(
            text.lines(),
            delimiter=separator,
            quotechar=None if quote == _NONE else quote,
            quoting=csv.QUOTE_NONE if quote == _NONE else csv.QUOTE_MINIMAL,
            escapechar="\\" if found.escape == "\\" else None,
            skipinitialspace=separator != " " and 0 < first.count(separator) == first.count(f"{separator} "),
            strict=True,
        )
        number = 0
        try:
            for number, record in enumerate(parser, 1):  # noqa: B007
                yield record
        except csv.Error as error:
            raise InputError(
                f"{text.name}: a quote opened in row {number + 1:,} is not closed at the end of its cell, or the file "
                "is cut short. Correct that row, or if quotes are just text here, use --quote none. "
                f"It was read as {', '.join(details)}: if that is wrong, set --separator."
            ) from error

    if quote == "'" and layout.quote is None:
        _check_apostrophes(text.name, lines, separator)
    name = next((name for name, mark in _NAMED.items() if mark == separator), repr(separator))
    details = ["one column" if separator == _NONE else f"{name}-separated"]
    details += {'"': [], _NONE: ["unquoted"]}.get(quote, [f"quoted with {quote}"])
    details += ["backslash escapes"] * (found.escape == "\\")
    source = grid_source(text.name, records, layout, [*details, text.encoding], _REMEDY, found.titles)
    header, *others = source.names
    if not (others or layout.separator) and set(header) & set(",;|\t") and header in map(str.strip, lines):
        raise InputError(
            f"{text.name}: cannot tell whether {shortened(header)!r} names one column or several. "
            "Say which with --separator ('none' for one column)."
        )
    return source


def _sniffed(lines: list[str], layout: Layout, separator: str | None, quote: str | None) -> Sniffed:
    # The sniffer takes only marks of one byte, so a control character that text lacks stands in for the others.
    delim = separator and (separator if separator.isascii() else "\x1f")
    settings = {"delim": delim, "quote": quote and (quote if quote.isascii() else "")}
    sample = "".join(lines)
    found = sniff(sample, **settings, skip=None if layout.skip is None else "0")
    if found and len(found.types) > 1 and not _skips_data(found, lines, layout):
        return found
    # One ragged row makes it see a single column, or a title in all the rows above. Told to pass over such rows, it
    # describes the others, and the parser then names the one that does not fit.
    return sniff(sample, **settings, skip="0", ignore_errors=True) or Sniffed(",", None, None, 0, True, [])


def _skips_data(found: Sniffed, lines: list[str], layout: Layout) -> bool:
    """Whether the title is most of the sample, over half as wide as the table, or the header of a single column."""
    return 2 * found.titles > len(lines) or any(
        2 * (line.count(found.separator) + 1) > len(found.types) or is_column_name(line.strip('"\n'), layout)
        for line in lines[: found.titles]
    )


def _check_apostrophes(name: str, lines: list[str], separator: str) -> None:
    """An apostrophe that starts one text and another that ends a later one would join the rows between them."""
    is_regular_unquoted = len({line.count(separator) for line in lines}) == 1
    if is_regular_unquoted and any(line.count("'") % 2 and f"{separator}'" in separator + line for line in lines):
        raise InputError(f"""{name}: cannot tell whether ' is a quote or text. Use --quote "'" or --quote none.""")


def _character(flag: str, setting: str | None) -> str | None:
    mark = setting and _NAMED.get(setting.lower(), setting)
    if mark is not None and (len(mark) != 1 or mark in "\r\n"):
        raise InputError(f"{flag} takes one character, or a name such as tab or none; got {setting!r}.")
    return mark
