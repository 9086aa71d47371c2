"""What every kind of file is turned into: named columns, and their cells a piece at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

Item = TypeVar("Item")

TEXT = pa.large_string()
TEXTS = pa.large_list(TEXT)
PIECE_BYTES = 2**20
BYTES_PER_OBJECT = 64
_ITEMS_PER_STEP = 16


@dataclass(frozen=True)
class Layout:
    """What the user has said about a file. None is left to detection."""

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    header: bool | None = None
    skip: int | None = None
    sheet: str | int | None = None
    asked: tuple[str, ...] = ()  # the columns asked for by name, which point to the header
    needs_columns: bool = False  # whether more was asked for than plain lines can give


class Piece(NamedTuple):
    """Some rows: an array for each column that was asked for, and each row's number in the file."""

    columns: list[pa.Array]
    numbers: np.ndarray


@dataclass
class Source:
    """One opened input. `pieces(positions)` reads those columns from the top, and may be called again."""

    name: str
    names: list[str]
    pieces: Callable[[list[int]], Iterator[Piece]]
    details: list[str]  # how it was read, for the summary
    text: int | None = None  # where the format itself says which column is which
    label: int | None = None
    left_out: dict[str, int] = field(default_factory=dict)  # counts by what was left out, such as "blank row"


def grouped(items: Iterable[Item], size_of: Callable[[list[Item]], int]) -> Iterator[list[Item]]:
    """`items` in lists of about PIECE_BYTES."""
    items = iter(items)
    group: list[Item] = []
    size = 0
    while step := list(islice(items, _ITEMS_PER_STEP)):
        group += step
        size += size_of(step) + BYTES_PER_OBJECT * len(step)
        if size >= PIECE_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def without_blank_end(items: Iterable[Item], is_blank: Callable[[Item], bool]) -> Iterator[Item]:
    """`items` up to the last one that is not blank. Blank ones before it keep their places."""
    held: list[Item] = []
    for item in items:
        if is_blank(item):
            held.append(item)
            continue
        if held:
            yield from held
            held = []
        yield item


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, length: int = 60) -> str:
    """`text` on one short line, for a message."""
    text = " ".join(text[: 10 * length].split())
    return text if len(text) <= length else text[: length - 1] + "…"
