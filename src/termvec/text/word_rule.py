"""termvec's own rule: words stay whole in every script, and spellings that look the same are the same."""

import functools
import unicodedata

import regex

from termvec.text.languages import ELIDING
from termvec.text.rule import (
    CAPITAL,
    CASE_IGNORABLE,
    COMBINING_SHIFT,
    COMPOSES_BACKWARD,
    COMPOSES_FORWARD,
    Character,
    Kind,
    Rule,
    case_flags,
    spell,
)
from termvec.text.strings import SEPARATOR

# The first pattern that matches a character gives its kind.
_PATTERNS = {
    Kind.LINE_END: r"[\n\r]",
    Kind.PERIOD: r"\.",
    Kind.COMMA: r"[,٫٬]",
    Kind.INFIX: r"['’‘ʼ´`_·׳״]",
    Kind.EMOJI_JOINER: r"\u200d",
    Kind.WORD_JOINER: r"\u200c",
    Kind.OTHER: r"[\u200b©®™]",
    Kind.SENTENCE_END: r"[\p{Sentence_Terminal}…\u2029]",
    Kind.EMOJI_MODIFIER: r"[\p{Emoji_Modifier}\U000e0020-\U000e007f]",
    Kind.IGNORED: r"[\p{Default_Ignorable_Code_Point}ـ]",
    Kind.HALF_FLAG: r"\p{Regional_Indicator}",
    Kind.EMOJI: r"[\p{Extended_Pictographic}★☆]",
    Kind.MARK: r"\p{M}",
    Kind.DIGIT: r"\p{Nd}",
    Kind.PAIRED: r"(?=[\p{L}\p{Nl}])[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}ー〆]",
    Kind.LETTER: r"[\p{L}\p{N}]",
}
_KIND = regex.compile("|".join(f"(?P<{kind.name}>{pattern})" for kind, pattern in _PATTERNS.items()))

# Full-width, half-width and styled forms, ligatures, and Arabic letters in positional shapes.
_VARIANT = regex.compile(r"[µ\uff01-\uffee\ufb00-\ufdef\ufe70-\ufefc\U0001d400-\U0001d7ff]")
_HALF_WIDTH_KANA = regex.compile(r"[\uff66-\uff9f]+")
_MAY_COMPOSE = regex.compile(r"[\p{NFC_Quick_Check=Maybe}\uff9e\uff9f]")
_ACCENT = regex.compile(r"[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u0652\u0670]")
_ACCENTED_ALPHABET = regex.compile(r"[\p{Latin}\p{Greek}\p{Hebrew}ёЁ]")
_STROKES = str.maketrans("øØłŁđĐħĦı", "oOlLdDhHi")
_LONG_RUN_OF_MARKS = regex.compile(r"\p{M}{30}(?=\p{M})")


@functools.cache
def word_rule(unit: str, lowercase: bool, strip_accents: bool, language: str | None = None) -> Rule:
    """The rule for a unit: "word", "char", "char_wb", or "text", which changes spellings and cuts nothing."""
    space = b" " if unit in ("char", "text") else bytes([SEPARATOR])

    def describe(character: str) -> Character:
        plain = unicodedata.normalize("NFKC" if _VARIANT.match(character) else "NFC", character)
        found = _KIND.match(plain)
        kind = Kind[found.lastgroup] if found and found.lastgroup else Kind.OTHER
        flags = _flags(character)
        if kind == Kind.INFIX and plain in "’‘ʼ´`":
            plain = "'"
        if lowercase:
            plain = plain.replace("I", "ı" if language == "turkish" else "i").replace("İ", "i").lower()
        if strip_accents:
            plain = _without_accents(plain)
        if "\ud800" <= character <= "\udfff":
            plain = "\ufffd"

        if lowercase and character == "Σ":
            return Character(Kind.SIGMA, spell(plain), flags)
        if unit == "text":
            return Character(Kind.OTHER, spell(plain), flags)
        if kind in (Kind.LINE_END, Kind.IGNORED):
            return Character(kind, space, flags)
        if unit != "word":
            return Character(Kind.OTHER, space if plain.isspace() else spell(plain, lambda part: part != " "), flags)
        if kind == Kind.OTHER or (language in ELIDING and plain == "'"):
            return Character(Kind.OTHER, space, flags)
        return Character(kind, spell(plain, lambda part: part != " "), flags)

    return Rule(describe, _normalize)


def is_pair_or_emoji(token: str) -> bool:
    found = _KIND.match(token)
    return found is not None and found.lastgroup in (Kind.PAIRED.name, Kind.EMOJI.name, Kind.HALF_FLAG.name)


def _flags(character: str) -> int:
    flags = case_flags(character) | unicodedata.combining(character) << COMBINING_SHIFT
    if unicodedata.category(character).startswith("P"):
        flags &= ~CASE_IGNORABLE  # a sigma before a full stop ends its word, whatever follows
    if character.isupper():
        flags |= CAPITAL
    if _MAY_COMPOSE.match(character):
        flags |= COMPOSES_BACKWARD
    if character.isascii() or unicodedata.decomposition(character) or character in _composition_bases():
        flags |= COMPOSES_FORWARD
    return flags


@functools.cache
def _composition_bases() -> frozenset[str]:
    """The characters that NFC can merge with a following one."""
    candidates = map(chr, (*range(0x3100), *range(0x10500, 0x12000), *range(0x16100, 0x16E00)))
    pairs = ((composed, unicodedata.decomposition(composed).split()) for composed in candidates)
    bases = [
        int(parts[0], 16)
        for composed, parts in pairs
        if len(parts) == 2 and parts[0][0] != "<" and unicodedata.is_normalized("NFC", composed)
    ]
    open_hangul_syllables = range(0xAC00, 0xD7A4, 28)
    return frozenset(map(chr, (*bases, *range(0x1100, 0x1176), *open_hangul_syllables)))


def _without_accents(text: str) -> str:
    """Only marks that writers treat as optional go: й and が are letters of their own, and so are vowel signs."""
    if _ACCENTED_ALPHABET.match(text):
        text = unicodedata.normalize("NFD", text)
    return _ACCENT.sub("", text).translate(_STROKES)


def _normalize(text: str) -> str:
    if "\uff9e" in text or "\uff9f" in text:
        text = _HALF_WIDTH_KANA.sub(lambda kana: unicodedata.normalize("NFKC", kana[0]), text)
    if len(text) > 2000:  # sorting marks takes quadratic time, so a joiner that the scanner ignores cuts long runs
        text = _LONG_RUN_OF_MARKS.sub("\\g<0>\u034f", text)
    return unicodedata.normalize("NFC", text.replace("i\u0307", "i"))  # which is what str.lower makes of İ
