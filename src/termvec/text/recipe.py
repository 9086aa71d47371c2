"""An analyzer's options, checked and turned into the steps that carry them out."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

import numpy as np
import regex

from termvec.runtime.errors import InputError, InputTypeError, check_choice, check_integer, warn
from termvec.text import languages, markup
from termvec.text.documents import Documents
from termvec.text.folding import fold
from termvec.text.lexicon import Lexicon
from termvec.text.phrase_table import PhraseTable
from termvec.text.rule import Rule
from termvec.text.scanner import scan_characters, scan_words
from termvec.text.stream import GAP, SENTENCE_END, TokenStream
from termvec.text.strings import Strings
from termvec.text.token_lists import stream_of_lists, stream_of_tokens
from termvec.text.word_rule import is_pair_or_emoji, word_rule

if TYPE_CHECKING:
    from termvec.text.analyzer import Analyzer

STRIPPABLE = ("html", "urls", "accents", "numbers")

_NUMBER = re.compile(r"\d[\d.,'_٫٬]*")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n|\r[ \t]*\r(?!\n)")


class Recipe:
    """Text is cleaned, folded and cut into tokens. Then each distinct token is refined, once."""

    def __init__(self, options: "Analyzer", stop_list: list[str] | None = None) -> None:
        language = options.language or (options.stop_words if isinstance(options.stop_words, str) else None)
        self.language = None if language is None else languages.language_name(language)
        self.strip = (options.strip,) if isinstance(options.strip, str) else tuple(options.strip or ())
        for what in self.strip:
            check_choice("strip", what, STRIPPABLE)
        for name in ("lowercase", "stem", "lemmatize"):
            check_choice(name, getattr(options, name), (True, False, np.True_, np.False_))
        check_integer("min_length", options.min_length, 1)
        if not all(isinstance(table, PhraseTable) for table in options.phrases):
            raise InputTypeError("phrases are learnt from documents. Use Phrases().fit(documents).analyzer_.")
        self.lowercase = bool(options.lowercase)
        self.min_length = options.min_length
        self.phrases = tuple(options.phrases)
        self.tokenize = _tokenizer_of(options.tokenizer)
        self.find_roots = self._root_finder(options.stem, options.lemmatize)
        # Stop lists, stemmers and dictionaries tell words apart by their accents, so with them the accents go last.
        needs_accents = self.find_roots is not None or not (options.stop_words is None or options.stop_words is False)
        self.accents_go_last = "accents" in self.strip and needs_accents and self.tokenize is None
        self._rules: dict[str, Rule] = {}
        self.stop_list = frozenset(self._stop_list(options.stop_words) if stop_list is None else stop_list)
        removes = self.stop_list or self.min_length > 1 or "numbers" in self.strip
        self.refines = bool(removes or self.find_roots or self.accents_go_last)

    def words(self, documents: Documents) -> TokenStream:
        if documents.tokenized:
            stream = stream_of_lists(documents.rows)
        else:
            stream = self.cut(documents)
            if self.refines:
                stream = stream.rename(*self.refine(stream.words))
        for table in self.phrases:
            stream = table.join(stream)
        return stream

    def pieces(self, documents: Documents, unit: str) -> TokenStream:
        """The characters for "char", or the runs between white space for "char_wb"."""
        scan = scan_characters if unit == "char" else scan_words
        return scan(documents, lambda texts: self._fold(texts, unit))

    def cut(self, documents: Documents) -> TokenStream:
        """The tokens as the text has them, before any is removed or changed."""
        if self.tokenize is None:
            return scan_words(documents, lambda texts: self._fold(texts, "word"))
        batches = documents.map_batches(lambda texts: self._fold(texts, "text"))
        return stream_of_tokens(self._tokenize_paragraphs(text) for batch in batches for text in batch.to_list())

    def refine(self, tokens: Strings) -> tuple[np.ndarray, Strings]:
        """The new id of each distinct token, GAP for those removed, and the words that the ids stand for."""
        words = tokens.to_list()
        strip_numbers = "numbers" in self.strip
        kept = [
            index
            for index, word in enumerate(words)
            if (len(word) >= self.min_length or is_pair_or_emoji(word))
            and (word if self.lowercase else word.lower()) not in self.stop_list
            and not (strip_numbers and _NUMBER.fullmatch(word))
        ]
        roots = [words[index] for index in kept]
        if self.find_roots:
            roots = [root or word for word, root in zip(roots, self.find_roots(roots), strict=True)]
        spelled = Strings.of(roots)
        if self.accents_go_last:
            spelled = _without_accents(spelled)
        lexicon = Lexicon()
        new_ids = np.full(len(words), GAP, np.int32)
        new_ids[kept] = lexicon.add(spelled)
        return new_ids, lexicon.words

    def rule(self, unit: str) -> Rule:
        if unit not in self._rules:
            strip_accents = "accents" in self.strip and not (self.accents_go_last and unit == "word")
            self._rules[unit] = word_rule(unit, self.lowercase, strip_accents, self.language)
        return self._rules[unit]

    def _fold(self, texts: Strings, unit: str) -> Strings:
        if "html" in self.strip:
            texts = markup.strip_html(texts)
        if "urls" in self.strip:
            texts = markup.strip_urls(texts)
        if "numbers" in self.strip and unit.startswith("char"):
            texts = markup.strip_numbers(texts)
        return fold(texts, self.rule(unit))

    def _tokenize_paragraphs(self, text: str) -> Iterator[Any]:
        assert self.tokenize is not None
        for paragraph in _BLANK_LINE.split(text):
            tokens = self.tokenize(paragraph)
            if isinstance(tokens, str) or not isinstance(tokens, Iterable):
                raise InputTypeError(f"The tokenizer must return a list of strings, not {type(tokens).__name__}.")
            yield from (token for token in tokens if token != "")
            yield SENTENCE_END

    def _root_finder(self, stem: bool, lemmatize: bool) -> languages.WordsToWords | None:
        if stem and lemmatize:
            raise InputError("stem and lemmatize do the same job in two ways. Choose one.")
        if stem:
            return languages.stemmer(self._required_language("stem"))
        if not lemmatize:
            return None
        find_lemmas = languages.lemmatizer(self._required_language("lemmatize"))
        return (lambda words: [lemma.lower() for lemma in find_lemmas(words)]) if self.lowercase else find_lemmas

    def _stop_list(self, stop_words: Any) -> set[str]:
        if stop_words is None or stop_words is False:
            return set()
        if stop_words is True or isinstance(stop_words, str):
            language = languages.language_name(
                self._required_language("stop_words") if stop_words is True else stop_words
            )
            is_protected = languages.protector(language)
            # A long entry of a script without spaces would become pairs that other words share.
            listed = [word for word in languages.stop_list(language) if len(word) <= 2 or not is_pair_or_emoji(word)]
            return {token for token in self._tokens_of(filterfalse(is_protected, listed)) if not is_protected(token)}
        words = list(stop_words) if isinstance(stop_words, Iterable) else [stop_words]
        if not all(isinstance(word, str) for word in words):
            raise InputTypeError("stop_words must be True, a language or a list of strings.")
        if self.tokenize is None and (phrases := {word for word in words if len(word.split()) > 1}):
            warn(f"Stop words are single words, so {len(phrases):,} with spaces, such as {min(phrases)!r}, do nothing.")
            words = [word for word in words if word not in phrases]
        return self._tokens_of(words)

    def _tokens_of(self, texts: Iterable[str]) -> set[str]:
        tokens = self.cut(Documents(list(texts))).words
        typed_without_accents = _without_accents(tokens).to_list() if self.accents_go_last else []
        return {token.lower() for token in tokens.to_list() + typed_without_accents}

    def _required_language(self, option: str) -> str:
        if self.language is None:
            raise InputError(f'{option} needs a language. Give one, such as language="english" (--language english).')
        return self.language


def _without_accents(words: Strings) -> Strings:
    return fold(words, word_rule("text", False, True))


def _tokenizer_of(tokenizer: Any) -> Callable[[str], Any] | None:
    if tokenizer is None or callable(tokenizer):
        return tokenizer
    try:
        pattern = tokenizer if isinstance(tokenizer, re.Pattern | regex.Pattern) else regex.compile(tokenizer)
    except (regex.error, TypeError) as error:
        raise InputError(f"tokenizer must be a function or a regular expression; {tokenizer!r}: {error}.") from error
    if pattern.groups > 1:
        raise InputError(
            f"The tokenizer {tokenizer!r} captures {pattern.groups} groups. Write (?:...) for all but one."
        )
    return pattern.findall
