"""Removing HTML, URLs and numbers. What is removed leaves a blank line, unless it is an inline tag such as `<b>`."""

import html

import numpy as np
import regex

from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import VECTOR_BYTES, bitmask, load, splat, store, trailing_zeros
from termvec.text.strings import Strings

INLINE_TAGS = (
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp small span strike strong sub sup "
    "time tt u var wbr"
)
URL = r"""(?i)\b(?:https?://|ftp://|www\.)[^\s<>"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}，。、\xa0]+"""

_TAG_OR_URL = {"html": regex.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;"), "urls": regex.compile(URL)}
_INLINE_KEYS = np.array([int.from_bytes(name.encode()) for name in INLINE_TAGS.split()])
_SCRIPT, _STYLE = int.from_bytes(b"script"), int.from_bytes(b"style")
_LESS, _GREATER, _SLASH, _BANG, _QUESTION, _DASH, _EQUALS, _AMPERSAND, _QUOTE, _APOSTROPHE, _SPACE = b"<>/!?-=&\"' "


def strip_html(texts: Strings) -> Strings:
    """The text that a browser would show. A `<` that starts no complete tag is text."""
    out = np.empty(len(texts.data) + VECTOR_BYTES, np.uint8)
    offsets = np.empty(len(texts.offsets), np.int64)
    has_entities = np.zeros(len(texts), bool)
    _strip_tags(texts.data, texts.offsets, out, offsets, has_entities)
    stripped = Strings(out[: offsets[-1]], offsets)
    rows = has_entities.nonzero()[0]
    if not len(rows):
        return stripped
    return stripped.replace(rows, Strings.of(list(map(html.unescape, stripped.take(rows).to_list()))))


def strip_urls(texts: Strings) -> Strings:
    return _remove(texts, URL)


def strip_numbers(texts: Strings) -> Strings:
    return _remove(texts, r"\p{Nd}+(?:[.,]\p{Nd}+)*")


def _remove(texts: Strings, pattern: str) -> Strings:
    import pyarrow.compute as pc

    return Strings.of(pc.replace_substring_regex(texts.to_arrow(), pattern, "\n\n"))


def blank_out(text: str, kinds: tuple[str, ...]) -> str:
    """`text` with spaces over its tags or URLs, so that everything else keeps its position."""
    for kind in _TAG_OR_URL.keys() & kinds:
        text = _TAG_OR_URL[kind].sub(lambda found: " " * len(found[0]), text)
    return text


@kernel
def _strip_tags(
    data: np.ndarray, offsets: np.ndarray, out: np.ndarray, out_offsets: np.ndarray, has_entities: np.ndarray
) -> None:
    written = out_offsets[0] = 0
    for document in range(len(offsets) - 1):
        position, end = offsets[document], offsets[document + 1]
        may_have_tags = True
        while position < end:
            if position + VECTOR_BYTES <= end:
                block = load(data, position)
                store(out, written, block)
                special = (block == splat(np.uint8(_LESS))) | (block == splat(np.uint8(_AMPERSAND)))
                run = np.int64(trailing_zeros(bitmask(special)))
                position += run
                written += run
                if run == VECTOR_BYTES:
                    continue
            if data[position] == _LESS and may_have_tags:
                after, name = _skip_markup(data, position, end)
                may_have_tags = after <= end  # one search to the end in vain is enough
                if position < after <= end:
                    position = after
                    if not _is_inline(name):
                        out[written] = out[written + 1] = 10
                        written += 2
                    continue
            if data[position] == _AMPERSAND and position + 1 < end and data[position + 1] > _SPACE:
                has_entities[document] = True
            out[written] = data[position]
            position += 1
            written += 1
        out_offsets[document + 1] = written


@inline
def _skip_markup(data: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """Where the markup at `start` ends (`start` if there is none, past `end` if it is unclosed), and its name."""
    if start + 2 >= end:
        return start, 0
    second = data[start + 1]
    if second == _BANG and start + 3 < end and data[start + 2] == _DASH and data[start + 3] == _DASH:
        position = start + 4
        while position < end and not (data[position] == _GREATER and data[position - 1] == data[position - 2] == _DASH):
            position += 1
        return position + 1, _INLINE_KEYS[0]

    name, position = _read_name(data, start + 1 + (second in (_SLASH, _BANG, _QUESTION)), end)
    if not name or position == end or not (data[position] <= _SPACE or data[position] in (_SLASH, _GREATER)):
        return start, 0
    quote = 0
    while position < end and (quote or data[position] != _GREATER):
        if data[position] == quote:
            quote = 0
        elif not quote and data[position] == _LESS:
            return start, 0  # as in "x<y, they said<br>"
        elif not quote and data[position] in (_QUOTE, _APOSTROPHE) and data[position - 1] == _EQUALS:
            quote = data[position]
        position += 1
    if name in (_SCRIPT, _STYLE) and second != _SLASH:
        for closing in range(position, end - 2):
            if data[closing] == _LESS and data[closing + 1] == _SLASH and _read_name(data, closing + 2, end)[0] == name:
                return closing, name
        return end + 1, name
    return position + 1, name


@inline
def _read_name(data: np.ndarray, position: int, end: int) -> tuple[int, int]:
    """A tag's name in lower case as a number, or 0, and the position after it."""
    name = 0
    while position < end and (
        97 <= data[position] | 0x20 <= 122 or (name != 0 and (48 <= data[position] <= 58 or data[position] == _DASH))
    ):
        name = name << 8 | data[position] | 0x20
        position += 1
    return name, position


@inline
def _is_inline(name: int) -> bool:
    found = False
    for tag in range(len(_INLINE_KEYS)):
        found |= name == _INLINE_KEYS[tag]
    return found
