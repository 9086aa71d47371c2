"""Text files of vectors: word2vec's and fastText's, which start with a header, and GloVe's, which do not."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np

from termvec.dense.vector_files.contents import BLOCK_BYTES, Contents, Malformed, as_vectors, check_dimensions
from termvec.dense.vector_files.line_parser import parse_lines
from termvec.runtime.arrays import kernel_array
from termvec.runtime.threads import parallel_map, thread_count

LONGEST_LINE = 4 << 20
BLOCKS_PER_THREAD = 4
MOST_BLOCKS = 64
SAMPLED_LINES = 25

_NUMBER = re.compile(rb"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


class Header(NamedTuple):
    words: int
    dimensions: int
    lines: int  # that come before the first vector


class _Parsed(NamedTuple):
    words: list[str]
    vectors: np.ndarray
    lines: int  # that were read without a problem
    problem: str | None


def read_text(file: IO[bytes], header: Header | None, limit: int, unicode_errors: str) -> Contents:
    """Read up to `limit` vectors from `file`, which stands just after its header."""
    batches = _batches(file)
    waiting = next(batches)
    dimensions = header.dimensions if header else _count_dimensions(b"".join(waiting[:1]))
    words: list[str] = []
    floats, line = bytearray(), 1 + (header.lines if header else 0)
    while waiting and len(words) < limit:
        steps: list[Callable[[], Any]] = [partial(_parse, block, dimensions, unicode_errors) for block in waiting]
        if len(waiting) == 1:
            results, waiting = [steps[0]()], next(batches)
        else:  # one thread reads and decompresses the next blocks while the others parse these
            steps.insert(0, partial(next, batches))
            waiting, *results = parallel_map(lambda step: step(), steps)
        for parsed in results:
            room = limit - len(words)
            words += parsed.words[:room]
            floats += parsed.vectors[:room].astype("<f4", copy=False).data
            line += parsed.lines
            if parsed.problem and len(words) < limit:
                raise Malformed(f"line {line:,}: {parsed.problem}")
    if header and len(words) != min(header.words, limit):
        raise Malformed(
            f"line {header.lines}: the header promises {header.words:,} words, but {len(words):,} follow. "
            "If the file is as you meant it, delete that line; if not, fetch the file again."
        )
    return Contents(words, as_vectors(floats, dimensions))


def _batches(file: IO[bytes]) -> Iterator[list[bytes]]:
    """Enough blocks to busy every thread, again and again. Past the file's end, none."""
    blocks, at_once = _blocks(file), min(BLOCKS_PER_THREAD * thread_count(), MOST_BLOCKS)
    return (list(itertools.islice(blocks, at_once)) for _ in itertools.count())


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Whole lines, about a megabyte at a time."""
    while block := file.read(BLOCK_BYTES):
        rest = file.readline(LONGEST_LINE)
        if len(rest) == LONGEST_LINE:
            raise Malformed(f"byte {file.tell():,}: a line is over {LONGEST_LINE >> 20} MB long. Are these vectors?")
        yield b"".join((block, rest, b"" if (rest or block).endswith(b"\n") else b"\n"))


def _count_dimensions(block: bytes) -> int:
    """The commonest count of numbers after a word, in the first lines."""
    lines = [line[0].split() for line in itertools.islice(re.finditer(rb"\S[^\r\n]*", block), SAMPLED_LINES)]
    widths = Counter(filter(None, map(_trailing_numbers, lines)))
    if not widths:
        raise Malformed(
            "line 1: expected a word, then numbers such as 0.25, with spaces between them. "
            "The formats read are those of word2vec, GloVe and fastText."
        )
    if all(b"." in fields[0] and _NUMBER.fullmatch(fields[0]) for fields in lines):
        raise Malformed("line 1: these are numbers with no words. Start each line with its word.")
    dimensions = widths.most_common(1)[0][0]
    check_dimensions(dimensions, "line 1")
    return dimensions


def _trailing_numbers(fields: list[bytes]) -> int:
    return sum(1 for _ in itertools.takewhile(_NUMBER.fullmatch, reversed(fields[1:])))


def _parse(block: bytes, dimensions: int, unicode_errors: str) -> _Parsed:
    most_rows = len(block) // (2 * dimensions) + 1  # a number takes a digit and a space
    vectors, spelling = np.empty((most_rows, dimensions), np.float32), np.empty(len(block), np.uint8)
    rows, written, lines, reached = parse_lines(kernel_array(np.frombuffer(block, np.uint8)), vectors, spelling)
    problem = _diagnose(block[reached : block.index(b"\n", reached)], dimensions) if reached < len(block) else None
    try:
        words = spelling[:written].tobytes().decode("utf-8", unicode_errors).split("\n")[:-1]
    except UnicodeDecodeError:
        return _parse_until_undecodable(block, dimensions)
    return _Parsed(words, vectors[:rows], lines, problem)


def _parse_until_undecodable(block: bytes, dimensions: int) -> _Parsed:
    readable = re.split("[\udc80-\udcff]", block.decode("utf-8", "surrogateescape"), maxsplit=1)[0].encode()
    return _parse(readable[: readable.rfind(b"\n") + 1], dimensions, "strict")._replace(
        problem='the word is not UTF-8. Save the file as UTF-8, or read it in Python with unicode_errors="replace".'
    )


def _diagnose(line: bytes, dimensions: int) -> str:
    fields = line.split()
    if b"\r" in line.strip():
        return "lines end in a carriage return alone. Save the file with Unix or Windows line ends."
    if len(fields) > dimensions:
        for field in fields[-dimensions:]:
            if not _NUMBER.fullmatch(field) or abs(float(field)) > float(np.finfo(np.float32).max):
                shown = field[:40].decode(errors="replace")
                return f"{shown!r} is not a finite float32 number such as 0.25. Correct or delete the line."
    found = _trailing_numbers(fields)
    return f"expected a word and {dimensions:,} numbers, but found {found:,}. Correct or delete the line."
