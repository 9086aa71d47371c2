"""Where a table starts, and whether its first row names the columns. In doubt, the user is asked."""

from collections import Counter

from termvec.runtime.errors import InputError
from termvec.tables.columns import LABEL_NAMES, TEXT_NAMES, folded, matches
from termvec.tables.sniffing import Record, header_by_types
from termvec.tables.source import Layout, shortened

TOP_ROWS = 30  # a header is looked for this far down
_ENOUGH_ROWS = 8  # to call a cell unlike those below it
_USUAL_NAMES = {*TEXT_NAMES, *LABEL_NAMES, "id", "name", "title", "date"}


def is_column_name(cell: str, layout: Layout) -> bool:
    return len(cell) < 1000 and folded(cell) in {*_USUAL_NAMES, *map(folded, layout.asked)}


def find_header(name: str, sample: list[Record], layout: Layout) -> tuple[int, bool]:
    """The position of the table's first row among records of equal length, and whether it is a header."""
    filled = [position for position, record in enumerate(sample) if any(map(str.strip, record))]
    rows = [sample[position] for position in filled]
    first = 0 if layout.skip is not None else _first_row(name, rows, filled, layout)
    if layout.header is not None:
        return filled[first], layout.header
    verdict = _names_the_asked(rows[first], layout) or _is_header(rows[first:], layout)
    if verdict is None:
        raise InputError(
            f"{name}: cannot tell whether row {filled[first] + 1 + (layout.skip or 0)} ({_quoted(rows[first])}) names "
            "the columns or is data. Say which with --header or --no-header."
        )
    return filled[first], verdict


def _first_row(name: str, rows: list[Record], positions: list[int], layout: Layout) -> int:
    """Which of the rows that are not blank starts the table. Any above it are a title."""
    # The first column is exempt because the header of an index is often empty.
    usual = [c for c, cells in enumerate(zip(*rows, strict=True)) if 2 * sum(map(bool, cells)) >= len(rows)]
    spanning = [r for r, row in enumerate(rows[:TOP_ROWS]) if all(row[c].strip() for c in usual[1:] or usual)] or [0]
    for r, row in enumerate(rows[:TOP_ROWS]):
        if (r in spanning or sum(map(bool, row)) > 1) and _spells_out_the_asked(row, rows, layout):
            return r
    first = spanning[0]
    if _names_the_asked(rows[first], layout):
        return first
    after_gap = [r for r in spanning[1:] if positions[r] > positions[r - 1] + 1]
    if after_gap and rows[after_gap[0]] != rows[first] and header_by_types(rows[after_gap[0] :]):
        other = after_gap[0]
    elif first == 0 or positions[first] > positions[first - 1] + 1 or _is_header(rows[first:], layout):
        return first
    elif sum(map(bool, rows[0])) > 1 and positions[first] == positions[0] + first:
        return 0  # no title, just a first row with empty cells
    else:
        other = first
    raise InputError(
        f"{name}: cannot tell whether the table starts at row {positions[0] + 1} ({_quoted(rows[0])}) or at row "
        f"{positions[other] + 1} ({_quoted(rows[other])}). Say which with --skip {positions[0]} or "
        f"--skip {positions[other]}."
    )


def _names_the_asked(row: Record, layout: Layout) -> bool:
    return bool(layout.asked) and all(matches(row, name) for name in layout.asked)


def _spells_out_the_asked(row: Record, rows: list[Record], layout: Layout) -> bool:
    """Whether the row holds every name in full, and not as one of its column's values."""
    asked = set(map(folded, layout.asked))
    holding = [c for c, cell in enumerate(row) if folded(cell) in asked]
    is_value = any(other[c] == row[c] and other != row for c in holding for other in rows)
    return bool(asked) and {folded(row[c]) for c in holding} == asked and not is_value


def _is_header(rows: list[Record], layout: Layout) -> bool | None:
    first, below = rows[0], [row for row in rows[1:] if row != rows[0]]
    columns = [[row[c] for row in below if row[c]] for c in range(len(first))]
    if any(is_column_name(cell, layout) and cell not in column for cell, column in zip(first, columns, strict=True)):
        return True
    if by_types := header_by_types([first, *below]):
        return True
    # Of a table that is all text, the sniffer always says that it has a header.
    votes = sum(_vote(cell, column) for cell, column in zip(first, columns, strict=True) if cell)
    if by_types is False:
        return None if votes > 0 else False  # columns may be named by numbers, such as years
    return votes > 0 if votes else None


def _vote(cell: str, column: list[str]) -> int:
    """-1 if the cell is one of its column's values, 1 if it is the odd one out, else 0."""
    counts = Counter(column)
    if cell in counts:
        return -1
    if len(column) < _ENOUGH_ROWS:
        return 0
    all_others_repeat = min(counts.values()) > 1
    only_single_word = " " not in cell.strip() and all(" " in other for other in counts)
    return int(all_others_repeat or only_single_word)


def _quoted(row: Record) -> str:
    return shortened(" | ".join(filter(None, row)))
