"""JSON Lines, or one JSON array. Numbers are kept as they were typed."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from termvec.runtime.errors import InputError
from termvec.tables.columns import distinct_names
from termvec.tables.input_file import TextFile
from termvec.tables.source import BYTES_PER_OBJECT, TEXT, TEXTS, Piece, Source, grouped

_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False).decode
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")

Numbered = tuple[int, int, dict[str, Any]]  # a record's row number, its size, and its fields


def json_source(text: TextFile) -> Source:
    is_array = "".join(text.head()).lstrip().startswith("[")
    records = _array_records if is_array else _line_records
    # A key may first appear in the last record, so the columns take a pass of their own.
    keys: dict[str, Any] = {}
    lists: set[str] = set()
    for _, _, record in records(text):
        keys.update(record)
        if list in map(type, record.values()):
            lists.update(key for key, value in record.items() if type(value) is list)
    if not keys:
        raise InputError(f"{text.name} is empty. Check that it was saved in full.")
    order = list(keys)

    def pieces(positions: list[int]) -> Iterator[Piece]:
        for group in grouped(records(text), lambda step: sum(size for _, size, _ in step)):
            wanted = (order[position] for position in positions)
            columns = [_column([record.get(key) for _, _, record in group], key in lists) for key in wanted]
            yield Piece(columns, np.array([number for number, _, _ in group]))

    return Source(text.name, distinct_names(order), pieces, ["JSON" if is_array else "JSON Lines", text.encoding])


def is_json_record(line: str) -> bool:
    try:
        return isinstance(_decode(line), dict)
    except (ValueError, RecursionError):
        return False


def _line_records(text: TextFile) -> Iterator[Numbered]:
    for number, line in enumerate(text.lines(), 1):
        if not line.isspace():
            yield number, len(line), _fields(_parse(text.name, line.lstrip("\ufeff"), number))


def _array_records(text: TextFile) -> Iterator[Numbered]:
    for number, value in enumerate(_parse(text.name, "".join(text.lines()), 1), 1):
        yield number, BYTES_PER_OBJECT, _fields(value)


def _parse(name: str, source: str, first_line: int) -> Any:
    try:
        return _decode(source)
    except json.JSONDecodeError as error:
        line = first_line + source.rstrip().count("\n", 0, error.pos)
        raise InputError(
            f"{name}: line {line:,} is not valid JSON ({error.msg.removesuffix(' at')}). "
            "The file must hold one object on each line, or one array of objects."
        ) from error
    except RecursionError:
        raise InputError(f"{name}: line {first_line:,} is nested too deeply to read. Flatten it.") from None


def _fields(value: Any) -> dict[str, Any]:
    """A record's fields, with those of nested objects under names such as user.name. A bare value is a text."""
    if type(value) is not dict:
        return {"text": value}
    while dict in map(type, value.values()):
        flat = {}
        for key, field in value.items():
            flat.update({f"{key}.{k}": v for k, v in field.items()} if type(field) is dict else {key: field})
        value = flat
    return value


def _column(values: list[Any], holds_lists: bool) -> pa.Array:
    if holds_lists:
        lists = (value if value is None or type(value) is list else [value] for value in values)
        return pa.array([items and [_cell(item) for item in items if item is not None] for items in lists], TEXTS)
    try:
        return pa.array(values, TEXT)
    except (pa.ArrowTypeError, UnicodeEncodeError):
        return pa.array([value if value is None else _cell(value) for value in values], TEXT)


def _cell(value: Any) -> str:
    """Text that Arrow can hold. Half an emoji, as cutting a text short leaves, becomes the replacement character."""
    return _HALF_A_PAIR.sub("\ufffd", value if type(value) is str else json.dumps(value, ensure_ascii=False))
