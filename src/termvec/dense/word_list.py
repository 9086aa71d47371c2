"""The words that have vectors, and how a token finds its word."""

import difflib
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from termvec.runtime.errors import InputError
from termvec.text.folding import fold
from termvec.text.lexicon import Lexicon
from termvec.text.strings import Strings
from termvec.text.word_rule import word_rule

WORDS_TO_SUGGEST_FROM = 100_000


class WordList:
    """Distinct words in order. Each way of looking them up is built on first use."""

    def __init__(self, spellings: Strings) -> None:
        self.spellings = spellings

    def __reduce__(self) -> tuple[Any, ...]:
        return WordList, (self.spellings,)

    @cached_property
    def words(self) -> list[str]:
        return self.spellings.to_list()

    @cached_property
    def place_of(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.spellings.to_list())}

    @cached_property
    def is_cased(self) -> bool:
        return len(self._capitalized) > 0

    def find(self, tokens: Strings) -> np.ndarray:
        """Each token's place, or -1: as it is spelled, else in lower case, else in the commonest other case."""
        places = self._lexicon.find(tokens)
        missing = np.flatnonzero(places < 0)
        if len(missing):
            folded = lower_case(tokens.take(missing))
            found = self._lexicon.find(folded)
            if self.is_cased:
                lexicon, owners = self._other_cases
                other = lexicon.find(folded)
                found = np.where((found < 0) & (other >= 0), owners[other], found)
            places[missing] = found
        return places

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.spellings)

    @cached_property
    def _capitalized(self) -> np.ndarray:
        """The places of the spellings that are not in lower case."""
        return np.flatnonzero(pc.not_equal(self.spellings.to_arrow(), lower_case(self.spellings).to_arrow()))

    @cached_property
    def _other_cases(self) -> tuple[Lexicon, np.ndarray]:
        """The lower-case forms of those spellings, and the place of the first that gives each."""
        forms, form_of = distinct_lower_case(self.spellings.take(self._capitalized))
        return forms, self._capitalized[np.unique(form_of, return_index=True)[1]]


def lower_case(words: Strings) -> Strings:
    """As the analyzer spells them, which also composes accents and straightens apostrophes."""
    return fold(words, word_rule("text", lowercase=True, strip_accents=False))


def distinct_lower_case(words: Strings) -> tuple[Lexicon, np.ndarray]:
    """The distinct lower-case forms of `words`, and the index of each word's."""
    forms = Lexicon()
    form_of = forms.add(lower_case(words))
    return forms, form_of


class UnknownWordError(InputError, KeyError):
    """A word has no vector. Near spellings are sought only when the message is read, since callers often skip it."""

    def __init__(self, word: str, known: WordList | None = None) -> None:
        super().__init__(word)
        self._known = known

    def __reduce__(self) -> tuple[Any, ...]:
        return UnknownWordError, self.args

    def __str__(self) -> str:
        word = self.args[0]
        common = self._known.words[:WORDS_TO_SUGGEST_FROM] if self._known else []
        by_lower_case = {known.lower(): known for known in reversed(common)}
        near = [repr(by_lower_case[form]) for form in difflib.get_close_matches(word.lower(), by_lower_case)]
        remedy = f"Did you mean {' or '.join(near)}?" if near else "If it is rare, train with a lower minimum count."
        return f"There is no vector for {word!r}. {remedy}"
