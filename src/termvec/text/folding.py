"""The scanner's first pass: rewrite text by a rule, so that only separator bytes stand between its tokens."""

from typing import Any

import numpy as np

from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import (
    VECTOR_BYTES,
    bitmask,
    load,
    load_uint32,
    select,
    splat,
    store,
    trailing_zeros,
)
from termvec.text.rule import (
    CAPITAL,
    CASE_IGNORABLE,
    CASE_SHIFT,
    CASED,
    COMBINING,
    COMPOSES_BACKWARD,
    COMPOSES_FORWARD,
    FIRST_SPECIAL,
    KEEPS_PUNCTUATION,
    LENGTH_SHIFT,
    LOWEST_ORDINARY,
    OFFSET_SHIFT,
    SPACE,
    SPECIALS,
    Kind,
    Rule,
)
from termvec.text.strings import BREAK, SEPARATOR, Strings

# Words whose full stop does not end a sentence.
ABBREVIATIONS = "mr mrs ms dr prof st mt ft jr sr sra mme mlle rev capt lt col sgt gov sen vs cf ph approx bzw nr"

ROOM = 4 * VECTOR_BYTES  # spare bytes after the output, for wide reads and writes

_UNKNOWN_CHARACTERS, _NOT_NORMALIZED, _OUT_OF_ROOM = 1, 2, 4
_WRITE, _START_TOKEN, _END_TOKEN, _END_SENTENCE, _SKIP = range(5)  # what to do for a character
_BREAK_TOKEN = np.uint32(SEPARATOR | BREAK << 8 | SEPARATOR << 16)
_FINAL_SIGMA, _FULL_STOP, _SMALL_I = map(ord, "ς.i")
_ALL_BUT_SPELLING = (1 << LENGTH_SHIFT) - 1
_ABBREVIATION_KEYS = np.array([int.from_bytes(word.encode()) for word in ABBREVIATIONS.split()])
(
    _OTHER, _LETTER, _DIGIT, _PAIRED, _EMOJI, _HALF_FLAG, _EMOJI_JOINER, _WORD_JOINER, _MARK, _EMOJI_MODIFIER,
    _IGNORED, _INFIX, _COMMA, _PERIOD, _SENTENCE_END, _LINE_END, _SIGMA,
) = map(int, Kind)  # fmt: skip


def fold(texts: Strings, rule: Rule) -> Strings:
    """The texts as the rule spells them, with BREAK bytes at sentence ends and `ROOM` spare bytes at the end."""
    folded, doubtful = _fold_as_it_is(texts, rule)
    if doubtful is None or rule.normalize is None:
        return folded
    normalized = Strings.of(list(map(rule.normalize, texts.take(doubtful).to_list())))
    folded = folded.replace(doubtful, _fold_as_it_is(normalized, rule)[0])
    return Strings(np.concatenate([folded.data, np.empty(ROOM, np.uint8)]), folded.offsets)


def _fold_as_it_is(texts: Strings, rule: Rule) -> tuple[Strings, np.ndarray | None]:
    """The folded texts, and the numbers of any that may not be in Unicode's composed form."""
    capacity = 5 * len(texts.data) // 2 + 2 * ROOM
    offsets, is_doubtful = np.empty(len(texts.offsets), np.int64), np.zeros(len(texts.offsets), bool)
    while True:
        out = np.empty(capacity, np.uint8)
        tables = rule.table, rule.spellings, rule.bulk, rule.wanted
        trouble = _fold(texts.data, texts.offsets, *tables, out, offsets, is_doubtful)
        if trouble & _UNKNOWN_CHARACTERS:
            rule.learn_wanted()
        elif trouble & _OUT_OF_ROOM:
            capacity *= 2
        else:
            return Strings(out, offsets), is_doubtful.nonzero()[0] if trouble & _NOT_NORMALIZED else None


@kernel
def _fold(
    data: np.ndarray,
    offsets: np.ndarray,
    table: np.ndarray,
    spellings: np.ndarray,
    bulk: np.ndarray,
    wanted: np.ndarray,
    out: np.ndarray,
    out_offsets: np.ndarray,
    is_doubtful: np.ndarray,
) -> int:
    """Returns flags for whatever makes another attempt necessary."""
    written: Any = np.int64(0)
    trouble = out_offsets[0] = 0
    for document in range(len(offsets) - 1):
        start, end = offsets[document], offsets[document + 1]
        position, previous, last_entry = start, _OTHER, 0
        pair_start = pair_middle = 0
        while position < end:
            if written + ROOM > len(out):
                return trouble | _OUT_OF_ROOM
            if previous < _PAIRED and position + VECTOR_BYTES <= len(data) and not load_uint32(data, position) & 0x8080:
                copied = _copy_ordinary_ascii(data, position, bulk, out, written)
                copied = copied if copied < end - position else end - position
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
                is_doubtful[document] = True
                trouble |= _NOT_NORMALIZED

            if kind <= _DIGIT:
                action = _START_TOKEN if previous >= _PAIRED else _WRITE
                if not entry:
                    wanted[code] = True
                    trouble |= _UNKNOWN_CHARACTERS
            elif kind == _PAIRED:
                action = _WRITE
                if previous != _PAIRED:
                    out[written] = SEPARATOR
                    pair_start = written = written + 1
                elif pair_middle > pair_start:  # the pair is full: its second half starts the next one
                    if 2 * written - pair_middle + ROOM > len(out):
                        return trouble | _OUT_OF_ROOM
                    pair_start, written = written + 1, _repeat_as_token(out, pair_middle, written)
                pair_middle = written
            elif kind in (_MARK, _IGNORED):
                action, kind = _WRITE if kind == _MARK and previous != _OTHER else _SKIP, previous
            elif kind == _LINE_END:
                after, action = _skip_blank_lines(data, position, end)
                kind = _OTHER
            elif kind == _SIGMA:
                action, kind = _START_TOKEN if previous >= _PAIRED else _WRITE, _LETTER
                if _ends_word(data, position, after, start, end, table):
                    entry = entry & _ALL_BUT_SPELLING | table[_FINAL_SIGMA] & ~_ALL_BUT_SPELLING
            else:
                following = table[decode(data, after)[0]] if after < end else 0
                if kind == _PERIOD and previous == _LETTER and following & 0xFF != _DIGIT:
                    word = _last_word(out, out_offsets[document], written)
                    action, kind = _action_at_period(data, after, end, table, last_entry, following, word), _OTHER
                elif kind >= _INFIX:
                    action, kind = _action_at_punctuation(kind, previous, following & 0xFF), _OTHER
                else:
                    action, kind = _action_at_emoji_or_joiner(kind, previous, following & 0xFF)

            if action <= _START_TOKEN:
                out[np.uint64(written)] = SEPARATOR
                written += action == _START_TOKEN
                length, spelling = entry >> LENGTH_SHIFT & 0xFF, entry >> OFFSET_SHIFT
                store(out, written, load_uint32(spellings, spelling))
                if length > 4:
                    store(out, written, load(spellings, spelling))
                written += length
            elif action != _SKIP:
                store(out, written, _BREAK_TOKEN)
                written += 3 if action == _END_SENTENCE else 1
            position, previous, last_entry = after, kind, entry
        out_offsets[document + 1] = written
    return trouble if written + ROOM <= len(out) else trouble | _OUT_OF_ROOM


@inline
def decode(data: np.ndarray, position: int) -> tuple[int, int]:
    """The code point at a position in valid UTF-8, and the position after it."""
    lead: Any = np.int64(data[np.uint64(position)])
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
def _copy_ordinary_ascii(data: np.ndarray, position: int, bulk: np.ndarray, out: np.ndarray, written: int) -> Any:
    """Fold a block as if no byte in it needed its neighbours or the table. Returns how many bytes that holds for."""
    block = load(data, position)
    is_capital = block - splat(np.uint8(ord("A"))) < splat(np.uint8(26))
    is_small = block - splat(np.uint8(ord("a"))) < splat(np.uint8(26))
    is_digit = block - splat(np.uint8(ord("0"))) < splat(np.uint8(10))
    cased, space = select(is_capital, block + splat(bulk[CASE_SHIFT]), block), splat(bulk[SPACE])
    if bulk[KEEPS_PUNCTUATION]:
        store(out, written, select(block == splat(np.uint8(ord(" "))), space, cased))
    else:
        store(out, written, select(is_capital | is_small | is_digit, cased, space))
    is_special = (block > splat(np.uint8(127))) | (block < splat(bulk[LOWEST_ORDINARY]))
    for place in range(FIRST_SPECIAL, FIRST_SPECIAL + SPECIALS):
        is_special = is_special | (block == splat(bulk[place]))
    return np.int64(trailing_zeros(bitmask(is_special)))


@inline
def _may_need_normalizing(last_entry: int, entry: int) -> bool:
    composes = entry & COMPOSES_BACKWARD != 0 and last_entry & (COMPOSES_FORWARD | COMBINING) != 0
    return composes or 0 < entry & COMBINING < last_entry & COMBINING


@inline
def _skip_blank_lines(data: np.ndarray, position: int, end: int) -> tuple[int, int]:
    """The position after the white space at a line end, and the action: two line ends make a break."""
    line_feeds = carriage_returns = 0
    while position < end and (data[position] == 32 or 9 <= data[position] <= 13):
        line_feeds += data[position] == 10
        carriage_returns += data[position] == 13
        position += 1
    return position, _END_SENTENCE if (line_feeds or carriage_returns) > 1 else _WRITE


@inline
def _repeat_as_token(out: np.ndarray, start: int, end: int) -> int:
    """Write a separator at `end` and then `out[start:end]` again. Returns the new end."""
    offset = 0
    while start + offset < end:  # these scripts' characters are three bytes, and reading them as written is quickest
        store(out, end + 1 + offset, load_uint32(out, start + offset))
        offset += 3
    out[end] = SEPARATOR
    return end + 1 + end - start


@inline
def _action_at_punctuation(kind: int, previous: int, following: int) -> int:
    if kind == _SENTENCE_END or (kind == _PERIOD and following != _DIGIT):
        return _END_SENTENCE
    lowest = _LETTER if kind == _INFIX else _DIGIT
    return _WRITE if lowest <= previous <= _DIGIT and lowest <= following <= _DIGIT else _END_TOKEN


@inline
def _action_at_emoji_or_joiner(kind: int, previous: int, following: int) -> tuple[int, int]:
    """The action, and the kind that the next character sees before it."""
    if kind == _EMOJI_JOINER and previous == following == _EMOJI:
        return _WRITE, _EMOJI_JOINER
    if kind in (_EMOJI_JOINER, _WORD_JOINER):
        return _WRITE if previous == _LETTER and following in (_LETTER, _MARK) else _SKIP, previous
    if previous == _EMOJI_JOINER or (kind == _EMOJI_MODIFIER and previous == _EMOJI) or kind == previous == _HALF_FLAG:
        return _WRITE, _EMOJI
    return _START_TOKEN, _HALF_FLAG if kind == _HALF_FLAG else _EMOJI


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
def _action_at_period(
    data: np.ndarray, after: int, end: int, table: np.ndarray, last_entry: int, following: int, word: int
) -> int:
    """For a full stop after a letter. `word` is what `_last_word` gives."""
    letter_bits = 8 * (last_entry >> LENGTH_SHIFT & 0xFF)
    before_letter = word >> letter_bits
    if last_entry & CASED and (before_letter == 0 or before_letter & 0xFF == _FULL_STOP):
        if following & 0xFF == _LETTER:
            beyond = decode(data, after)[1]
            if beyond == end or table[decode(data, beyond)[0]] & 0xFF not in (_LETTER, _DIGIT, _MARK, _INFIX):
                return _WRITE  # U.S, e.g
        if before_letter or (last_entry & CAPITAL and word != _SMALL_I):
            return _END_TOKEN  # the last stop of U.S., or an initial other than the word "I"
    goes_on = following & 0xFF == _LETTER and not following & CAPITAL  # example.com
    for abbreviation in range(len(_ABBREVIATION_KEYS)):
        goes_on |= word == _ABBREVIATION_KEYS[abbreviation]
    return _END_TOKEN if goes_on else _END_SENTENCE


@inline
def _last_word(out: np.ndarray, start: int, end: int) -> int:
    """Up to seven last bytes of the token just written, as a number, with ASCII letters in lower case."""
    word = shift = 0
    while end > start and shift < 56 and out[np.uint64(end - 1)] != SEPARATOR:
        word |= (out[np.uint64(end - 1)] | 0x20) << shift
        end, shift = end - 1, shift + 8
    return word
