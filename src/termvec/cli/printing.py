"""Messages go to standard error and results to standard output. Users' text is never run as markup."""

import sys
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from termvec.tables.escaping import printable

LONGEST_CELL = 240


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


def deliver(frame: Any, output: Path | None) -> None:
    """Give a command's result: to the file `output`, else as a table on a terminal, else as CSV down the pipe."""
    from termvec.tables.table_writer import write_table

    if output is None and sys.stdout.isatty():
        print_table(frame)
        return
    count = write_table(frame, output)
    if output is not None and output.stem != "-":
        say(f"Wrote {count:,} row{'s' * (count != 1)} to {output}.")


def _cell(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):.3f}"
    text = " ".join(str(value).split())
    return printable(text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…")
