"""JSON Lines, or one JSON document. Numbers are kept as they were typed."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from termvec.runtime.errors import InputError
from termvec.tables.columns import distinct_names
from termvec.tables.input_file import TextFile
from termvec.tables.source import TEXT, TEXTS, Piece, Source, grouped

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False)
_NOT_SPACE = re.compile(r"\S")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")

Numbered = tuple[int, int, dict[str, Any]]  # a record's row number, its size, and its fields


def json_source(text: TextFile) -> Source:
    first = next((line.strip() for line in text.head() if line.strip()), "")
    is_one_document = len(text.head()) == 1 and text.file.suffix == ".json"
    by_line = not is_one_document and (is_json_record(first) or not first.startswith(("[", "{")))
    records = _line_records if by_line else _document_records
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

    return Source(text.name, distinct_names(order), pieces, ["JSON Lines" if by_line else "JSON", text.encoding])


def is_json_record(line: str) -> bool:
    try:
        return isinstance(_DECODER.decode(line), dict)
    except (ValueError, RecursionError):
        return False


def _line_records(text: TextFile) -> Iterator[Numbered]:
    number = 0
    with _explained(text.name, lambda: number):
        for number, line in enumerate(text.lines(), 1):
            if not line.isspace():
                yield number, len(line), _fields(_DECODER.decode(line.lstrip("\ufeff")))


def _document_records(text: TextFile) -> Iterator[Numbered]:
    """The items of an array, bare or as the only one in an object, or else objects spread over several lines."""
    source, values, end = "".join(text.lines()), [], 0
    with _explained(text.name, lambda: 1):
        while start := _NOT_SPACE.search(source, end):
            value, end = _DECODER.raw_decode(source, start.start())
            values.append(value)
    if len(values) == 1:
        inner = values[0].values() if type(values[0]) is dict else ()
        arrays = [field for field in inner if type(field) is list and field and type(field[0]) is dict]
        values = values[0] if type(values[0]) is list else arrays[0] if len(arrays) == 1 else values
    for number, value in enumerate(values, 1):
        yield number, len(source) // len(values), _fields(value)


@contextlib.contextmanager
def _explained(name: str, first_line: Callable[[], int]) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        line = first_line() + error.doc.rstrip().count("\n", 0, error.pos)
        raise InputError(
            f"{name}: line {line:,} is not valid JSON ({error.msg.removesuffix(' at')}). "
            "The file must hold one object on each line, or one array of objects."
        ) from error
    except RecursionError:
        raise InputError(f"{name}: line {first_line():,} is nested too deeply to read. Flatten it.") from None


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
