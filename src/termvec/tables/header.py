"""Checks on where a table starts and whether it has a header. In doubt, the user is asked."""

from collections import Counter

from termvec.runtime.errors import InputError
from termvec.tables.columns import LABEL_NAMES, TEXT_NAMES, folded, matches
from termvec.tables.sniffing import Record, sniff_header
from termvec.tables.source import Layout, shortened

_TOP_ROWS = 30  # a header is looked for this far down
_USUAL_NAMES = {*TEXT_NAMES, *LABEL_NAMES, "id", "name", "title", "date"}


def is_column_name(cell: str, layout: Layout) -> bool:
    return len(cell) < 1000 and folded(cell) in {*_USUAL_NAMES, *map(folded, layout.asked)}


def find_header(name: str, sample: list[Record], layout: Layout, titles: int) -> tuple[int, bool]:
    """The position of the table's first row among records of equal length, and whether it is a header.

    `titles` is how many rows that are not blank the sniffer puts above the table.
    """
    positions = [position for position, record in enumerate(sample) if _filled(record)]
    rows = [sample[position] for position in positions]
    top = range(min(len(rows), _TOP_ROWS))
    first, rival = 0, None
    named = [r for r in top if layout.asked and all(_holds(rows[r], asked, rows) for asked in layout.asked)]
    if layout.skip is None and named:
        first = max(named, key=lambda r: _filled(rows[r]))
    elif layout.skip is None:
        # A spreadsheet pads its title to the table's width, which hides it from the sniffer.
        first = next((r for r in top[titles:] if _filled(rows[r]) > 1 or _is_index_header(rows[r], layout)), 0)
        rival = next((r for r in top[first + 1 :] if positions[r] > positions[r - 1] + 1), None)
    has_header = _has_header(rows[first:], layout) if layout.header is None else layout.header

    def row(r: int) -> str:
        return f"row {positions[r] + 1 + (layout.skip or 0)} ({shortened(' | '.join(filter(None, rows[r])))})"

    # What stands above data may be data, and what stands above a blank row and a second header may be a title.
    starts_again = rival and rows[rival] != rows[first] and _is_plainly_a_header(rows[rival:])
    if starts_again or (first and has_header is False):
        upper, lower = (first, rival) if rival and starts_again else (0, first)
        raise InputError(
            f"{name}: cannot tell whether the table starts at {row(upper)} or at {row(lower)}. "
            f"Say which with --skip {positions[upper]} or --skip {positions[lower]}."
        )
    if has_header is None:
        raise InputError(
            f"{name}: cannot tell whether {row(first)} names the columns or is data. Say which with --header or "
            "--no-header, or use --skip if the table starts at another row."
        )
    return positions[first], has_header


def _has_header(rows: list[Record], layout: Layout) -> bool | None:
    first, below = rows[0], [row for row in rows[1:] if row != rows[0]]
    columns = [(cell, Counter(row[c] for row in below if row[c])) for c, cell in enumerate(first) if cell]
    if layout.asked and all(matches(first, name) for name in layout.asked):
        return True
    if any(is_column_name(cell, layout) and cell not in values for cell, values in columns):
        return True
    if (sniffed := sniff_header([first, *below])) is not None:
        return sniffed if sniffed or any(map(str.isalpha, "".join(first))) else None  # numbers may be names
    # All is text. A cell that recurs in its column is data; the one exception in a column of repeats is a name.
    if any(cell in values for cell, values in columns):
        return False
    return any(values and min(values.values()) > 1 for _, values in columns) or None


def _is_plainly_a_header(rows: list[Record]) -> bool:
    return any(_holds(rows[0], name, rows) for name in TEXT_NAMES) or bool(sniff_header(rows))


def _holds(row: Record, name: str, rows: list[Record]) -> bool:
    """Whether the row holds the name in full, and not as one of its column's values."""
    key = folded(name)
    return any(folded(cell) == key and all(r == row or r[c] != cell for r in rows) for c, cell in enumerate(row))


def _is_index_header(row: Record, layout: Layout) -> bool:
    """pandas leaves the name of its index empty."""
    return len(row) == 2 and is_column_name(row[1], layout)


def _filled(record: Record) -> int:
    return sum(bool(cell.strip()) for cell in record)
