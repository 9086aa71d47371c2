"""The quick way through a CSV file: Arrow's parser, for as long as the file is regular.

Arrow lets a stray quote swallow the rows after it, so it only gets blocks in which every quote is in its proper place.
"""

import codecs
from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from termvec.tables.source import TEXT

BLOCK_BYTES = 2**21
_LINE_FEED = ord("\n")


def regular_blocks(
    stream: IO[bytes], separator: str, quote: str | None, rows_above: int, width: int
) -> Iterator[list[pa.Array] | None]:
    """The columns of a UTF-8 file, a block of rows at a time. None means that the rest needs the careful parser."""
    names = list(map(str, range(width)))
    options = (
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator, quote_char=quote or False, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), null_values=[]),
    )
    unparsed = b""
    for lines in _blocks_of_lines(stream):
        block = unparsed + lines
        ends = _row_ends(np.frombuffer(block, np.uint8), separator, quote) if lines else np.arange(0)
        if len(ends) <= rows_above:
            yield None
            return
        rows = pa.py_buffer(block)[ends[rows_above - 1] if rows_above else 0 : ends[-1]]
        try:
            table = pyarrow.csv.read_csv(rows, *options)
        except pa.ArrowInvalid:
            yield None
            return
        yield [column.combine_chunks() if column.num_chunks > 1 else column.chunk(0) for column in table.columns]
        unparsed, rows_above = block[ends[-1] :], 0
    if unparsed:
        yield None


def _blocks_of_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Blocks in which every line ends in a line feed. An empty one stands for a line too long for a block."""
    mark = codecs.BOM_UTF8
    while block := stream.read(BLOCK_BYTES).removeprefix(mark):
        rest = stream.readline(BLOCK_BYTES)
        if len(rest) == BLOCK_BYTES:
            yield b""
            return
        block, mark = block + rest, b""
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield block if block.endswith(b"\n") else block + b"\n"


def _row_ends(block: np.ndarray, separator: str, quote: str | None) -> np.ndarray:
    """The position after each row; none at all if a quote is anywhere but at the edge of a cell, or doubled."""
    line_ends = np.flatnonzero(block == _LINE_FEED)
    if quote is None:
        return line_ends + 1
    quotes = np.flatnonzero(block == ord(quote))
    # The block ends in a line feed, which a quote at its very start finds at position -1.
    outer_neighbours = np.concatenate([block[quotes[::2] - 1], block[quotes[1::2] + 1]])
    if not np.isin(outer_neighbours, [ord(separator), ord(quote), _LINE_FEED]).all():
        return line_ends[:0]
    return line_ends[np.searchsorted(quotes, line_ends) % 2 == 0] + 1
