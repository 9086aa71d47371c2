"""Messages go to standard error and results to standard output. Users' text is never run as markup."""

import sys
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from termvec.tables.escaping import printable
from termvec.tables.paths import is_standard_output

LONGEST_CELL = 240
MOST_ROWS = 200
NARROWEST_TEXT, COLUMN_GAP = 10, 3


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def show(line: str = "") -> None:
    """Print a line of the result."""
    print(printable(line))


def print_table(frame: Any, title: str | None = None) -> None:
    """Print a small DataFrame for people to read, without its index. Long cells are cut short.

    If the columns cannot fit side by side, each row becomes a list of names and values.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    names = [Text(_cell(name)) for name in frame.columns]
    filled = frame.astype(object).where(frame.notna(), "")
    rows = [[Text(_cell(value)) for value in row] for row in filled.itertuples(index=False)]
    table, needed = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), -COLUMN_GAP
    for dtype, cells in zip(frame.dtypes, zip(names, *rows, strict=True), strict=True):
        is_number, width = dtype.kind in "iuf", max(cell.cell_len for cell in cells)
        table.add_column(cells[0], justify="right" if is_number else "left", no_wrap=is_number, overflow="fold")
        needed += COLUMN_GAP + (width if is_number else min(width, NARROWEST_TEXT))

    console = Console(highlight=False)
    if needed > console.width:
        table = Table.grid(Column(style="bold", overflow="fold"), Column(overflow="fold"), padding=(0, COLUMN_GAP))
        rows = [list(pair) for row in rows for pair in (*zip(names, row, strict=True), ())]
    for row in rows:
        table.add_row(*row)
    if title:
        show(title)
    console.print(table)


def is_on_screen(output: Path | None) -> bool:
    """Whether the result goes to a terminal, which has no room for every column of the user's file."""
    return output is None and sys.stdout.isatty()


def deliver(result: Any, output: Path | None) -> None:
    """Give a command's result: to the file `output`, else as a table on a terminal, else as CSV down the pipe.

    `result` is a DataFrame or an Arrow table, or an iterable of them.
    """
    from termvec.tables.source import counted
    from termvec.tables.table_writer import as_tables, write_table

    if is_on_screen(output):
        import pyarrow as pa

        count, shown = 0, []
        for table in as_tables(result):
            if count < MOST_ROWS:
                shown.append(table.slice(0, MOST_ROWS - count))
            count += len(table)
        print_table(pa.concat_tables(shown).to_pandas())
        if count > MOST_ROWS:
            say(f"These are the first {MOST_ROWS} of {count:,} rows. For all of them, add -o results.csv.")
        return
    count = write_table(result, output)
    if not is_standard_output(output):
        say(f"Wrote {counted(count, 'row')} to {output}.")


def _cell(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):.3f}"
    text = " ".join(str(value).split())
    return printable(text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…")
