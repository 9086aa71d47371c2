"""Removing HTML, URLs and numbers. What is removed leaves a blank line, unless it is an inline tag such as `<b>`."""

import html
from typing import Any

import numpy as np
import regex

from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import VECTOR_BYTES, bitmask, load, splat, store, trailing_zeros
from termvec.text.strings import Strings

INLINE_TAGS = (
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp small span strike strong sub sup "
    "time tt u var wbr"
)
URL = r"""(?i)\b(?:https?://|ftp://|www\.)[^\s\p{Z}<>"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}，。、]+"""

_TAG_OR_URL = {"html": regex.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;"), "urls": regex.compile(URL)}
_ENDLESS_NUMBER = regex.compile(r"&#\d{20,};?")  # which Python would refuse to read
_COMMENT, _QUOTED, _IN_SCRIPT, _IN_STYLE = 1, 2, 4, 8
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
    return stripped.replace(rows, Strings.of(list(map(_unescape, stripped.take(rows).to_list()))))


def _unescape(text: str) -> str:
    return html.unescape(_ENDLESS_NUMBER.sub("\ufffd", text))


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
        unclosed: Any = np.int64(0)
        while position < end:
            if position + VECTOR_BYTES <= end:
                block = load(data, position)
                store(out, written, block)
                special = (block == splat(np.uint8(_LESS))) | (block == splat(np.uint8(_AMPERSAND)))
                run: Any = np.int64(trailing_zeros(bitmask(special)))
                position += run
                written += run
                if run == VECTOR_BYTES:
                    continue
            if data[position] == _LESS:
                after, name, unclosed = _skip_markup(data, position, end, unclosed)
                if position < after:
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
def _skip_markup(data: np.ndarray, start: int, end: int, unclosed: int) -> tuple[int, int, int]:
    """Where the markup at `start` ends (`start` if there is none), and its name.

    `unclosed` has a flag for each construct whose end was sought in vain. Seeking it again would take quadratic time.
    """
    if start + 3 > end:
        return start, 0, unclosed
    second = data[start + 1]
    if second == _BANG and start + 3 < end and data[start + 2] == data[start + 3] == _DASH:
        for position in range(end if unclosed & _COMMENT else start + 4, end):
            if data[position] == _GREATER and data[position - 1] == data[position - 2] == _DASH:
                return position + 1, _INLINE_KEYS[0], unclosed
        return start, 0, unclosed | _COMMENT

    name, position = _read_name(data, start + 1 + (second in (_SLASH, _BANG, _QUESTION)), end)
    if not name or position == end or not (data[position] <= _SPACE or data[position] in (_SLASH, _GREATER)):
        return start, 0, unclosed
    after, met_quote = _skip_attributes(data, position, end, not unclosed & _QUOTED)
    if not after and met_quote:
        unclosed |= _QUOTED
        after, met_quote = _skip_attributes(data, position, end, not unclosed & _QUOTED)
    if not after:
        return start, 0, unclosed
    if name in (_SCRIPT, _STYLE) and second != _SLASH:
        construct = _IN_SCRIPT if name == _SCRIPT else _IN_STYLE
        for closing in range(end if unclosed & construct else after, end - 2):
            if data[closing] == _LESS and data[closing + 1] == _SLASH and _read_name(data, closing + 2, end)[0] == name:
                return closing, name, unclosed
        unclosed |= construct
    return after, name, unclosed


@inline
def _skip_attributes(data: np.ndarray, start: int, end: int, heed_quotes: bool) -> tuple[int, bool]:
    """The position after the tag, or 0 if another starts first, as in "x<y, so<br>"; and whether a value was quoted."""
    quote = previous = 0
    met_quote = False
    for position in range(start, end):
        byte = data[position]
        if quote:
            quote = 0 if byte == quote else quote
        elif byte in (_GREATER, _LESS):
            return position + 1 if byte == _GREATER else 0, met_quote
        elif heed_quotes and previous == _EQUALS and byte in (_QUOTE, _APOSTROPHE):
            quote, met_quote = byte, True
        previous = byte if byte > _SPACE else previous
    return 0, met_quote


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
