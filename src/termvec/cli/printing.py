"""Messages go to standard error and results to standard output. Users' text is never run as markup."""

import sys
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from termvec.tables.escaping import printable
from termvec.tables.paths import is_standard_output

LONGEST_CELL = 240
MOST_ROWS = 200


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def show(line: str = "") -> None:
    """Print a line of the result."""
    print(printable(line))


def print_table(frame: Any, title: str | None = None) -> None:
    """Print a small DataFrame for people to read, without its index. Long cells are cut short."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, dtype in frame.dtypes.items():
        is_number = dtype.kind in "iuf"
        table.add_column(
            Text(_cell(name)), justify="right" if is_number else "left", no_wrap=is_number, overflow="fold"
        )
    for row in frame.astype(object).where(frame.notna(), "").itertuples(index=False):
        table.add_row(*(Text(_cell(value)) for value in row))
    if title:
        show(title)
    Console(highlight=False).print(table)


def deliver(result: Any, output: Path | None) -> None:
    """Give a command's result: to the file `output`, else as a table on a terminal, else as CSV down the pipe.

    `result` is a DataFrame or an Arrow table, or an iterable of them.
    """
    from termvec.tables.source import counted
    from termvec.tables.table_writer import as_tables, write_table

    if output is None and sys.stdout.isatty():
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
