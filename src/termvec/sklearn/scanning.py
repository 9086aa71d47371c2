"""A scikit-learn vectorizer's documents as token ids. Only the steps that the user wrote run in Python."""

import functools
import re
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from termvec.runtime.errors import InputError
from termvec.sklearn.rule import sklearn_rule
from termvec.sparse.grams import MAX_NGRAM_LENGTH, Grams
from termvec.sparse.vocabulary import SINGLE_TOKENS
from termvec.text.documents import Documents, as_arrow_strings
from termvec.text.folding import fold
from termvec.text.scanner import scan_characters, scan_words
from termvec.text.stream import GAP, TokenStream, number_tokens
from termvec.text.strings import Strings
from termvec.text.token_lists import stream_of_tokens

_NGRAM_HOOKS = frozenset({"build_analyzer", "_word_ngrams", "_char_ngrams", "_char_wb_ngrams", "_white_spaces"})
_HOOKS = _NGRAM_HOOKS | {"decode", "build_preprocessor", "build_tokenizer"}
_RUN_OF_WORD_CHARACTERS = re.compile(r"(?:\(\?u\))?(?:\\b)?(?:((?:\\w)+)\+|\\w\{([1-9]\d*),\})(?:\\b)?")


class Scan(NamedTuple):
    """Where features are not all strings, the stream has no words, and id i stands for `objects[i]`."""

    stream: TokenStream
    grams: Grams
    objects: list[Any] | None = None


def check_documents(documents: Any) -> None:
    if isinstance(documents, str):
        raise InputError("Iterable over raw text documents expected, string object received.")
    if hasattr(type(documents), "columns"):
        raise InputError(
            "Iterable over raw text documents expected, but a table would be read as its column names. "
            'Select the column that holds the text, as in frame["text"].'
        )


def scan(vectorizer: Any, documents: Any) -> Scan:
    overridden = _overridden_hooks(type(vectorizer)) | _HOOKS.intersection(vectorizer.__dict__)
    if callable(vectorizer.analyzer) or overridden & _NGRAM_HOOKS or not _is_plain_range(vectorizer.ngram_range):
        return scan_features(vectorizer, documents)
    vectorizer.build_analyzer()  # for its errors and warnings
    grams = Grams(vectorizer.analyzer, *map(int, vectorizer.ngram_range))
    min_length: int | None = 1
    if grams.unit == "word":
        has_tokenizer = vectorizer.tokenizer is not None or "build_tokenizer" in overridden
        min_length = None if has_tokenizer else _min_length(vectorizer.token_pattern)

    if min_length is not None:
        stream = _scan_text(vectorizer, documents, grams.unit, min_length > 1, overridden)
    elif grams.longest == 1:
        return scan_features(vectorizer, documents)
    else:
        preprocess, tokenize = vectorizer.build_preprocessor(), vectorizer.build_tokenizer()
        stream = stream_of_tokens(tokenize(preprocess(vectorizer.decode(document))) for document in documents)
    if grams.unit == "word":
        stream = _drop_words(stream, vectorizer.get_stop_words() or (), min_length or 0)
    return Scan(stream, grams)


def scan_features(vectorizer: Any, documents: Any) -> Scan:
    """Each feature that scikit-learn's own analyzer yields, as one token."""
    ids, offsets, features = number_tokens(map(vectorizer.build_analyzer(), documents))
    if all(isinstance(feature, str) for feature in features):
        return Scan(TokenStream(ids, offsets, Strings.of(features)), SINGLE_TOKENS)
    return Scan(TokenStream(ids, offsets, Strings.of([])), SINGLE_TOKENS, features)


def _scan_text(
    vectorizer: Any, documents: Any, unit: str, skip_singles: bool, overridden: frozenset[str]
) -> TokenStream:
    texts: Any
    decodes = vectorizer.input != "content" or "decode" in overridden
    if vectorizer.preprocessor is not None or callable(vectorizer.strip_accents) or "build_preprocessor" in overridden:
        rule = sklearn_rule(unit, False, None)
        texts = _strings(list(map(vectorizer.build_preprocessor(), map(vectorizer.decode, documents))))
    else:
        rule = sklearn_rule(unit, bool(vectorizer.lowercase), vectorizer.strip_accents or None)
        texts = None if decodes or type(documents) is list else as_arrow_strings(documents)
        if texts is None or texts.null_count:
            texts = documents if type(documents) is list else list(documents)
            if decodes or not set(map(type, texts)) <= {str}:
                texts = _strings(list(map(vectorizer.decode, texts)))
    if unit == "char":
        return scan_characters(Documents(texts), lambda batch: fold(batch, rule))
    return scan_words(Documents(texts), lambda batch: fold(batch, rule), skip_singles)


class NotTextError(InputError, TypeError, AttributeError):
    """scikit-learn raises one of the last two here, depending on its options."""


def _strings(documents: list[Any]) -> list[str]:
    for number, document in enumerate(documents):
        if not isinstance(document, str):
            raise NotTextError(
                f"Document {number} is {document!r:.60}, of type {type(document).__name__}, not a string. "
                'Fill in missing values, as with column.fillna(""), or give a tokenizer for such objects.'
            )
    return documents


def _drop_words(stream: TokenStream, stop_words: Any, min_length: int) -> TokenStream:
    if not stop_words and min_length <= 2:  # the scanner itself skips single characters
        return stream
    is_dropped = [word in stop_words or len(word) < min_length for word in stream.words.to_list()]
    return stream.rename(np.where(is_dropped, GAP, np.arange(len(is_dropped))), stream.words).close_gaps()


def _is_plain_range(ngram_range: Any) -> bool:
    shortest, longest = ngram_range
    is_whole = (type(shortest), type(longest)) == (int, int) or all(isinstance(n, Integral) for n in ngram_range)
    return is_whole and 1 <= shortest <= longest <= MAX_NGRAM_LENGTH


@functools.lru_cache
def _min_length(token_pattern: Any) -> int | None:
    """For a pattern that matches whole runs of word characters, the shortest run it accepts."""
    found = isinstance(token_pattern, str) and _RUN_OF_WORD_CHARACTERS.fullmatch(token_pattern)
    if not found:
        return None
    return len(found[1]) // 2 if found[1] else int(found[2])


def _overridden_hooks(cls: type) -> frozenset[str]:
    return frozenset([name for name, stock in _STOCK_HOOKS if getattr(cls, name) is not stock])


_STOCK_HOOKS = [(name, getattr(CountVectorizer, name)) for name in _HOOKS]
