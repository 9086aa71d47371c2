"""Finding the columns that users mean, and reading their cells as text."""

import json
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termvec.runtime.errors import InputError
from termvec.tables.source import TEXT, TEXTS, Source, shortened

TEXT_NAMES = ("text", "review", "comment", "message", "body", "content", "sentence", "document", "tweet")
LABEL_NAMES = ("label", "labels", "class", "category", "target")

_MOST_LISTED = 60
_WORD_BREAK = r"\pL\pM*[\pP\pN]*[\s\pZ]+[\pP\pN]*\pL|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]{5}"


def folded(name: str) -> str:
    """A name without the differences that nobody sees or means: case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names trimmed, with a number for a missing one and a suffix for a repeated one."""
    taken: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = stem = name.strip() or f"column {number}"
        copies = 1
        while name in taken:
            copies += 1
            name = f"{stem}_{copies}"
        taken[name] = None
    return list(taken)


def matches(names: Sequence[str], wanted: str) -> list[int]:
    """The positions of the names equal to `wanted`; failing that, equal when folded; failing that, starting with it."""
    key, keys = folded(wanted), list(map(folded, names))
    return (
        [position for position, name in enumerate(names) if name == wanted]
        or [position for position, name in enumerate(keys) if name == key]
        or [position for position, name in enumerate(keys) if key and name.startswith(key)]
        or [position for position, name in enumerate(keys) if key and name.lstrip("[(").startswith(key)]
    )


def find_column(source: Source, wanted: str | int) -> int:
    """The position of a column given by name, by the start of its name, or by number from 1."""
    wanted, names = str(wanted), source.names
    if wanted.isdecimal() and wanted not in names and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    found = matches(names, wanted)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{wanted!r} could be any of these columns of {source.name}:{listing(source, found)}")
    raise InputError(
        f"{source.name} has no column {wanted!r}. It was read as {', '.join(source.details)}, "
        f"with these columns:{listing(source)}"
    )


def choose_text(source: Source, others: Sequence[int]) -> int:
    """The only column, apart from `others`, that plausibly holds the documents."""
    if source.text is not None:
        return source.text
    free = [position for position in range(len(source.names)) if position not in others]
    if len(free) == 1:
        return free[0]
    named = [position for position in free if folded(source.names[position]) == "text"]
    piece = next(source.pieces(free), None) if free and not named else None
    if free and not named and piece is None:
        return free[0]  # there are no rows, which the reader reports
    cells = dict(zip(free, piece.columns, strict=True)) if piece else {}
    worded = [position for position in cells if _share(cells[position], r"\pL") > 0.5]
    prose = [p for p in worded if _is_prose(cells[p]) or folded(source.names[p]) in TEXT_NAMES]
    candidates = named or prose or worded
    if len(candidates) == 1:
        return candidates[0]
    raise InputError(
        f"Choose the column of text in {source.name} with --text. "
        f"{'The likely ones' if candidates else 'Its columns'} are:{listing(source, candidates)}"
    )


def choose_label(source: Source) -> int:
    """The column that the format, or its name, marks as the labels."""
    if source.label is not None:
        return source.label
    named = [position for position, name in enumerate(source.names) if folded(name) in LABEL_NAMES]
    if len(named) == 1:
        return named[0]
    raise InputError(f"Choose the column of labels in {source.name} with --label. Its columns are:{listing(source)}")


def listing(source: Source, positions: Sequence[int] = ()) -> str:
    positions = positions or range(len(source.names))
    lines = [f"{position + 1:>4}  {shortened(source.names[position], 90)}" for position in positions[:_MOST_LISTED]]
    if len(positions) > _MOST_LISTED:
        lines.append(f"      and {len(positions) - _MOST_LISTED:,} more")
    return "".join(f"\n{line}" for line in lines) + "\nGive a column's name, the start of it, or its number."


def is_list(cells: pa.Array) -> bool:
    return isinstance(cells.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type as strings, with a list's items joined by spaces. Missing values, NaN included, are null."""
    if is_list(cells) and not pa.types.is_nested(cells.type.value_type):
        lists = cells.cast(TEXTS)
        filled = pa.LargeListArray.from_arrays(lists.offsets, lists.values.fill_null(""))
        return pc.if_else(lists.is_null(), None, pc.binary_join(filled, pa.scalar(" ", TEXT)))
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    try:
        return cells.cast(TEXT)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        values = cells.to_pylist()
        return pa.array([v if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in values], TEXT)


def is_blank(texts: pa.Array) -> np.ndarray:
    blank = pc.or_(pc.equal(pc.binary_length(texts), 0), pc.utf8_is_space(texts))
    return blank.fill_null(True).to_numpy(zero_copy_only=False)


def _share(cells: pa.Array, pattern: str) -> float:
    """The share of the cells that are filled in which `pattern` is found."""
    texts = as_text(cells)
    return pc.mean(pc.match_substring_regex(texts.filter(~is_blank(texts)), pattern)).as_py() or 0.0


def _is_prose(cells: pa.Array) -> bool:
    """Whether the cells are mostly several words, and are not a few categories over and over or a stray note."""
    return _share(cells, _WORD_BREAK) > 0.5 and 10 * pc.count_distinct(as_text(cells)).as_py() > len(cells)
