"""A rule tells the scanner what each character is and what to write for it."""

import threading
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from termvec.text.strings import SEPARATOR

CODE_POINTS = 0x110000


class Kind(IntEnum):
    """How a character joins its neighbours. The order matters: the scanner compares kinds."""

    OTHER = 1  # written as spelled, and ends any word before it
    LETTER = 2
    DIGIT = 3
    PAIRED = 4  # of a script without spaces, which is cut into overlapping pairs
    EMOJI = 5
    HALF_FLAG = 6
    EMOJI_JOINER = 7
    WORD_JOINER = 8
    MARK = 9
    EMOJI_MODIFIER = 10
    IGNORED = 11
    INFIX = 12  # part of a word only between two of its characters
    COMMA = 13
    PERIOD = 14
    SENTENCE_END = 15
    LINE_END = 16
    SIGMA = 17  # a capital sigma, whose lower case depends on its place in the word


# A table entry holds, from its lowest byte: kind, flags, combining class, spelling's length, spelling's offset.
CASED = 1 << 8
CASE_IGNORABLE = 1 << 9
CAPITAL = 1 << 10
COMPOSES_FORWARD = 1 << 11
COMPOSES_BACKWARD = 1 << 12
COMBINING_SHIFT = 16
COMBINING = 0xFF << COMBINING_SHIFT
LENGTH_SHIFT = 24
OFFSET_SHIFT = 32

# The places in `Rule.bulk`. Bytes below the lowest ordinary one, and the special ones, are taken one at a time.
CASE_SHIFT, SPACE, KEEPS_PUNCTUATION, LOWEST_ORDINARY, FIRST_SPECIAL = range(5)
SPECIALS = 8


class Character(NamedTuple):
    kind: Kind
    spelling: bytes
    flags: int = 0


class Rule:
    """A table with an entry for each code point, filled in as the scanner meets them.

    The scanner takes ASCII in bulk, so a rule must write all but a few letters and digits as they are or in lower
    case, and all but a few other printable characters alike: either as they are, or as it writes a space.
    """

    def __init__(self, describe: Callable[[str], Character], normalize: Callable[[str], str] | None = None) -> None:
        self.describe = describe
        self.normalize = normalize
        self.table = np.zeros(CODE_POINTS, np.int64)
        self.spellings = np.zeros(5 * CODE_POINTS, np.uint8)
        self.wanted = np.zeros(CODE_POINTS, bool)
        self.bulk = _bulk_settings(describe)
        self._used = 0
        self._lock = threading.Lock()
        self.wanted[:128] = self.wanted[ord("ς")] = True
        self.learn_wanted()

    def learn_wanted(self) -> None:
        with self._lock:
            for code in np.flatnonzero(self.wanted).tolist():
                self.wanted[code] = False
                if not self.table[code]:
                    kind, spelling, flags = self.describe(chr(code))
                    start, self._used = self._used, self._used + len(spelling)
                    self.spellings[start : self._used] = np.frombuffer(spelling, np.uint8)
                    self.table[code] = kind | flags | len(spelling) << LENGTH_SHIFT | start << OFFSET_SHIFT


def _bulk_settings(describe: Callable[[str], Character]) -> np.ndarray:
    space = describe(" ").spelling
    keeps_punctuation = describe("#").spelling == b"#"

    def is_ordinary(character: str) -> bool:
        spelling = character.encode() if keeps_punctuation and character != " " else space
        if character.isalnum():
            return describe(character).spelling.isascii()
        return describe(character)[:2] == (Kind.OTHER, spelling)

    special = [code for code in range(128) if not is_ordinary(chr(code))]
    printable = [code for code in special if code >= ord(" ")]
    settings = np.full(FIRST_SPECIAL + SPECIALS, SEPARATOR, np.uint8)
    settings[CASE_SHIFT] = describe("A").spelling[0] - ord("A")
    settings[SPACE], settings[KEEPS_PUNCTUATION] = space[0], keeps_punctuation
    settings[LOWEST_ORDINARY] = 0 if special == printable else ord(" ")
    settings[FIRST_SPECIAL : FIRST_SPECIAL + len(printable)] = printable
    return settings


def spell(text: str, keep: Callable[[str], bool] | None = None) -> bytes:
    """`text` in UTF-8, with a separator in place of each character not to `keep`."""
    return b"".join(
        character.encode("utf-8", "surrogatepass") if keep is None or keep(character) else bytes([SEPARATOR])
        for character in text
    )


def case_flags(character: str) -> int:
    """How a character bears on whether a capital sigma ends a word, as `str.lower` sees it."""
    if (character + "Σ").lower().endswith("ς"):
        return CASED
    return CASE_IGNORABLE if ("A" + character + "Σ").lower().endswith("ς") else 0
