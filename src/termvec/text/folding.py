"""The scanner's first pass: rewrite text by a rule, so that only separator bytes stand between its tokens."""

import numpy as np

from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import VECTOR_BYTES, bitmask, load, load_uint32, load_uint64, select, splat, store
from termvec.runtime.simd import trailing_zeros as first_set_bit
from termvec.text.rule import (
    CAPITAL,
    CASE_IGNORABLE,
    CASED,
    COMBINING,
    COMPOSES_BACKWARD,
    COMPOSES_FORWARD,
    LENGTH_SHIFT,
    OFFSET_SHIFT,
    Kind,
    Rule,
)
from termvec.text.strings import BREAK, SEPARATOR, Strings

# Words whose full stop does not end a sentence.
ABBREVIATIONS = "mr mrs ms dr prof st mt ft jr sr sra mme mlle rev capt lt col sgt gov sen vs cf ph approx bzw nr"

ROOM = 4 * VECTOR_BYTES  # spare bytes after the output, for wide reads and writes

_UNKNOWN_CHARACTERS, _NOT_NORMALIZED, _OUT_OF_ROOM = 1, 2, 4
_JOINS, _SEPARATES, _BREAKS = 0, 1, 2
_BREAK_TOKEN = np.uint32(SEPARATOR | BREAK << 8 | SEPARATOR << 16)
_FINAL_SIGMA = np.uint16(int.from_bytes("ς".encode(), "little"))
_ABBREVIATION_KEYS = np.array([int.from_bytes(word.encode(), "little") for word in ABBREVIATIONS.split()])
(
    _OTHER, _LETTER, _DIGIT, _PAIRED, _EMOJI, _HALF_FLAG, _EMOJI_JOINER, _WORD_JOINER, _MARK, _EMOJI_MODIFIER,
    _IGNORED, _INFIX, _COMMA, _PERIOD, _SENTENCE_END, _LINE_END, _SIGMA,
) = map(int, Kind)  # fmt: skip


def fold(texts: Strings, rule: Rule) -> Strings:
    """The texts as the rule spells them, with BREAK bytes at sentence ends and `ROOM` spare bytes at the end."""
    capacity = 2 * len(texts.data) + 2 * ROOM
    offsets = np.empty(len(texts.offsets), np.int64)
    normalize = rule.normalize
    while True:
        out = np.empty(capacity, np.uint8)
        trouble = _fold(
            texts.data,
            texts.offsets,
            rule.table,
            rule.spellings,
            rule.wanted,
            rule.case_shift,
            rule.space,
            out,
            offsets,
        )
        if trouble & _UNKNOWN_CHARACTERS:
            rule.learn_wanted()
        elif trouble & _OUT_OF_ROOM:
            capacity *= 2
        elif trouble & _NOT_NORMALIZED and normalize:
            texts, normalize = Strings.of(list(map(normalize, texts.to_list()))), None
        else:
            return Strings(out, offsets)


@kernel
def _fold(
    data: np.ndarray,
    offsets: np.ndarray,
    table: np.ndarray,
    spellings: np.ndarray,
    wanted: np.ndarray,
    case_shift: int,
    space: int,
    out: np.ndarray,
    out_offsets: np.ndarray,
) -> int:
    """Returns flags for whatever makes another attempt necessary."""
    trouble = written = out_offsets[0] = 0
    for document in range(len(offsets) - 1):
        start, end = offsets[document], offsets[document + 1]
        position, previous, last_entry = start, _OTHER, 0
        pair_start = pair_middle = 0
        while position < end:
            if written + ROOM > len(out):
                return trouble | _OUT_OF_ROOM
            if previous < _PAIRED and position + VECTOR_BYTES <= len(data) and not load_uint32(data, position) & 0x8080:
                copied = _copy_plain_ascii(data, position, end, case_shift, space, out, written)
                position += copied
                written += copied
                if copied:
                    last_entry = table[data[np.uint64(position - 1)]]
                    previous = last_entry & 0xFF
                if copied == VECTOR_BYTES or position == end:
                    continue

            code, after = decode(data, position)
            entry = table[np.uint64(code)]
            kind = entry & 0xFF
            if entry & (COMBINING | COMPOSES_BACKWARD) and _may_need_normalizing(last_entry, entry):
                trouble |= _NOT_NORMALIZED
            role = _JOINS

            if kind <= _DIGIT:
                if not entry:
                    wanted[code] = True
                    trouble |= _UNKNOWN_CHARACTERS
                out[np.uint64(written)] = SEPARATOR
                written += previous >= _PAIRED
            elif kind == _PAIRED:
                if previous != _PAIRED:
                    out[written] = SEPARATOR
                    pair_start = written = written + 1
                elif pair_middle > pair_start:  # the pair is full: its second half starts the next one
                    length = written - pair_middle
                    if written + length + ROOM > len(out):
                        return trouble | _OUT_OF_ROOM
                    for offset in range(0, length, 8):
                        store(out, written + 1 + offset, load_uint64(out, pair_middle + offset))
                    out[written] = SEPARATOR
                    pair_start = written + 1
                    written = pair_start + length
                pair_middle = written
            elif kind == _MARK or kind == _IGNORED:
                if kind == _IGNORED or previous == _OTHER:
                    entry &= ~(0xFF << LENGTH_SHIFT)
                kind = previous
            elif kind == _LINE_END:
                after, role = _skip_blank_lines(data, position, end)
                kind = _OTHER
            elif kind == _SIGMA:
                out[written] = SEPARATOR
                written += previous >= _PAIRED
                kind = _LETTER
                if _ends_word(data, position, after, start, end, table):
                    store(out, written, _FINAL_SIGMA)
                    written += 2
                    entry &= ~(0xFF << LENGTH_SHIFT)
            else:
                following = table[decode(data, after)[0]] if after < end else 0
                if kind == _PERIOD:
                    role = _role_of_period(data, position, start, end, table, previous, following)
                elif kind == _SENTENCE_END:
                    role = _BREAKS
                elif kind >= _INFIX:
                    lowest = _DIGIT if kind == _COMMA else _LETTER
                    joins = lowest <= previous <= _DIGIT and lowest <= following & 0xFF <= _DIGIT
                    role = _JOINS if joins else _SEPARATES
                elif kind == _EMOJI_JOINER and previous == _EMOJI and following & 0xFF == _EMOJI:
                    pass
                elif kind in (_EMOJI_JOINER, _WORD_JOINER):
                    if previous != _LETTER or following & 0xFF not in (_LETTER, _MARK):
                        entry &= ~(0xFF << LENGTH_SHIFT)
                    kind = previous
                elif previous == _EMOJI_JOINER or previous == (_EMOJI if kind == _EMOJI_MODIFIER else -1):
                    kind = _EMOJI
                elif kind == _HALF_FLAG and previous == _HALF_FLAG:
                    kind = _EMOJI
                else:
                    out[written] = SEPARATOR
                    written += 1
                    kind = kind if kind == _HALF_FLAG else _EMOJI
                if kind >= _INFIX:
                    kind = _OTHER

            if role == _JOINS:
                length, spelling = entry >> LENGTH_SHIFT & 0xFF, entry >> OFFSET_SHIFT
                store(out, written, load(spellings, spelling))
                written += length
            else:
                store(out, written, _BREAK_TOKEN)
                written += 3 if role == _BREAKS else 1
            position, previous, last_entry = after, kind, entry
        out_offsets[document + 1] = written
    return trouble if written + ROOM <= len(out) else trouble | _OUT_OF_ROOM


@inline
def decode(data: np.ndarray, position: int) -> tuple[int, int]:
    """The code point at a position in valid UTF-8, and the position after it."""
    lead = np.int64(data[np.uint64(position)])
    if lead < 0x80:
        return lead, position + 1
    second = data[np.uint64(position + 1)] & 0x3F
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second, position + 2
    third = data[np.uint64(position + 2)] & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | second << 6 | third, position + 3
    return (lead & 0x07) << 18 | second << 12 | third << 6 | data[np.uint64(position + 3)] & 0x3F, position + 4


@inline
def _copy_plain_ascii(
    data: np.ndarray, position: int, end: int, case_shift: int, space: int, out: np.ndarray, written: int
) -> int:
    """Copy the run of ASCII letters, digits and spaces that starts a block, and return its length."""
    block = load(data, position)
    is_capital = block - splat(np.uint8(65)) < splat(np.uint8(26))
    is_small = block - splat(np.uint8(97)) < splat(np.uint8(26))
    is_digit = block - splat(np.uint8(48)) < splat(np.uint8(10))
    is_space = block == splat(np.uint8(32))
    cased = select(is_capital, block + splat(np.uint8(case_shift)), block)
    store(out, written, select(is_space, splat(np.uint8(space)), cased))
    run = np.int64(first_set_bit(~bitmask(is_capital | is_small | is_digit | is_space)))
    return run if run < end - position else end - position


@inline
def _may_need_normalizing(last_entry: int, entry: int) -> bool:
    composes = entry & COMPOSES_BACKWARD != 0 and last_entry & (COMPOSES_FORWARD | COMBINING) != 0
    return composes or 0 < entry & COMBINING < last_entry & COMBINING


@inline
def _skip_blank_lines(data: np.ndarray, position: int, end: int) -> tuple[int, int]:
    """The position after the white space at a line end, and its role: two line ends make a break."""
    line_feeds = carriage_returns = 0
    while position < end and (data[position] == 32 or 9 <= data[position] <= 13):
        line_feeds += data[position] == 10
        carriage_returns += data[position] == 13
        position += 1
    return position, _BREAKS if (line_feeds or carriage_returns) > 1 else _JOINS


@inline
def _step_back(data: np.ndarray, position: int) -> int:
    position -= 1
    while data[position] & 0xC0 == 0x80:
        position -= 1
    return position


@inline
def _ends_word(data: np.ndarray, position: int, after: int, start: int, end: int, table: np.ndarray) -> bool:
    """Unicode's test for a final sigma: a cased letter before it, and none after."""
    before = following = CASE_IGNORABLE
    while before & CASE_IGNORABLE and position > start:
        position = _step_back(data, position)
        before = table[decode(data, position)[0]]
    while following & CASE_IGNORABLE and after < end:
        code, after = decode(data, after)
        following = table[code]
    return before & CASED != 0 and following & CASED == 0


@inline
def _role_of_period(
    data: np.ndarray, position: int, start: int, end: int, table: np.ndarray, previous: int, following: int
) -> int:
    if following & 0xFF == _DIGIT:
        return _JOINS if previous == _DIGIT else _SEPARATES
    if previous != _LETTER:
        return _BREAKS

    letters = key = entry = 0
    word_start, before = position, 0
    while word_start > start and letters < 7:
        word_start = _step_back(data, word_start)
        before = decode(data, word_start)[0]
        if table[before] & 0xFF not in (_LETTER, _DIGIT, _MARK, _INFIX, _SIGMA):
            break
        letters, key, entry = letters + 1, key << 8 | data[word_start] | 0x20, table[before]

    if letters == 1 and entry & CASED:
        if following & 0xFF == _LETTER:
            beyond = decode(data, position + 1)[1]
            if beyond == end or table[decode(data, beyond)[0]] & 0xFF not in (_LETTER, _DIGIT, _MARK, _INFIX):
                return _JOINS  # U.S, e.g
        if before == 46 or (entry & CAPITAL and key != 105):
            return _SEPARATES  # the last stop of U.S., or an initial other than the word "I"
    for abbreviation in range(len(_ABBREVIATION_KEYS)):
        if key == _ABBREVIATION_KEYS[abbreviation]:
            return _SEPARATES
    return _SEPARATES if following & 0xFF == _LETTER and not following & CAPITAL else _BREAKS  # example.com
