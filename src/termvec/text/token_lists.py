"""Numbering tokens that the user's own code has cut."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from termvec.runtime.errors import InputTypeError
from termvec.text.documents import Documents
from termvec.text.folding import ROOM
from termvec.text.scanner import scan_words
from termvec.text.stream import TokenStream, number_tokens
from termvec.text.strings import SEPARATOR, Strings

_JOINT = "\0"


def stream_of_lists(rows: list[Any]) -> TokenStream:
    """Joined and scanned, which is several times quicker than a dict, unless a token is empty or holds the joint."""
    try:
        texts = list(map(_JOINT.join, rows))
    except TypeError:
        return stream_of_tokens(rows)  # which names the token
    stream, lengths = scan_words(Documents(texts), _separate), np.fromiter(map(len, rows), np.int64)
    joints = sum(text.count(_JOINT) for text in texts)
    is_exact = joints + np.count_nonzero(lengths) == lengths.sum() == len(stream.ids) - len(rows)
    return stream if is_exact else stream_of_tokens(rows)


def stream_of_tokens(documents: Iterable[Iterable[Any]]) -> TokenStream:
    try:
        ids, offsets, words = number_tokens(documents)
    except TypeError as error:
        if "unhashable" not in str(error):
            raise
        raise InputTypeError(f"Tokens must be strings, but one is of {error}. Flatten each document.") from error
    for word in words:
        if not isinstance(word, str):
            raise InputTypeError(f"Tokens must be strings, but one is of type {type(word).__name__}: {word!r:.60}.")
    return TokenStream(ids, offsets, Strings.of(words))


def _separate(texts: Strings) -> Strings:
    data = np.concatenate([texts.data, np.zeros(ROOM, np.uint8)])
    data |= (data == ord(_JOINT)) * np.uint8(SEPARATOR)
    return Strings(data, texts.offsets)
