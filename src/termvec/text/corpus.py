"""Documents scanned once, for any number of models."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from termvec.text.analyzer import Analyzer, analyzer_or_default
from termvec.text.documents import Documents, as_documents, row_positions
from termvec.text.stream import GAP, TokenStream


class Corpus:
    """Documents with their tokens. A model fitted on a Corpus adopts its analyzer and does not scan the text again.

    Parameters
    ----------
    documents : strings in any iterable, a pandas, Polars or Arrow column, or lists of tokens, which are used as given.
    analyzer : how text becomes tokens; `Analyzer()` by default.
    max_memory : a budget such as "1GB". The documents are then read in batches, and their text and tokens are kept in
        temporary files, which last as long as the Corpus. Only the distinct words stay in memory.

    Examples
    --------
    >>> corpus = Corpus(["Red fox", "A hen", "Red hen"])
    >>> corpus[1:].token_lists()
    [['a', 'hen'], ['red', 'hen']]
    """

    def __init__(self, documents: Any, analyzer: Analyzer | None = None, max_memory: str | int | None = None) -> None:
        self.analyzer = analyzer_for(documents, analyzer)
        if max_memory is not None:
            from termvec.text.disk_corpus import scan_to_disk

            self._documents, self.tokens = scan_to_disk(documents, self.analyzer, max_memory)
            return
        self._documents = as_documents(documents)
        self.tokens = sorted_tokens(documents if isinstance(documents, Corpus) else self._documents, self.analyzer)

    @classmethod
    def assemble(cls, documents: Documents, analyzer: Analyzer, tokens: TokenStream) -> Self:
        """A Corpus from what `analyzer` made of `documents`, with the words sorted."""
        corpus = object.__new__(cls)
        corpus._documents, corpus.analyzer, corpus.tokens = documents, analyzer, tokens
        return corpus

    @property
    def documents(self) -> Documents:
        return self._documents

    @property
    def shape(self) -> tuple[int]:
        """With this, scikit-learn's splitters select rows in one step and get a Corpus back."""
        return (len(self),)

    def texts(self) -> list[str]:
        return self._documents.texts()

    def token_lists(self) -> list[list[str]]:
        return self.tokens.to_lists()

    def excerpt(self, start: int, end: int) -> "Corpus":
        """As `self[start:end]`, but with only the words that it uses, and without reading the other rows."""
        ids, offsets, words = self.tokens
        ids, offsets = ids[offsets[start] : offsets[end]].copy(), offsets[start : end + 1] - offsets[start]
        is_used = np.zeros(len(words) + 2, bool)  # the last two are for GAP and END
        is_used[ids] = True
        used = np.flatnonzero(is_used[:GAP])
        new_ids = np.empty(len(words), np.int32)
        new_ids[used] = np.arange(len(used))
        documents = Documents(self._documents.rows[start:end], self._documents.tokenized)
        return Corpus.assemble(
            documents, self.analyzer, TokenStream(ids, offsets, words).rename(new_ids, words.take(used))
        )

    def __len__(self) -> int:
        return self.tokens.document_count

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts())

    def __getitem__(self, rows: Any) -> "Corpus":
        positions = row_positions(rows, len(self))
        return Corpus.assemble(self._documents[positions], self.analyzer, self.tokens.take(positions))

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} documents, prepared by {self.analyzer!r}>"


def as_corpus(documents: Any, analyzer: Analyzer | None = None) -> Corpus:
    if isinstance(documents, Corpus):
        analyzer_for(documents, analyzer)
        return documents
    return Corpus(documents, analyzer)


def analyzer_for(documents: Any, analyzer: Analyzer | None) -> Analyzer:
    """The analyzer that a model fitted on these documents must keep."""
    if not isinstance(documents, Corpus):
        return analyzer_or_default(analyzer)
    if analyzer is not None:
        analyzer_or_default(analyzer).require_same(documents.analyzer)
    return documents.analyzer


def sorted_tokens(documents: Any, analyzer: Analyzer, unit: str = "word") -> TokenStream:
    """The stream that counting needs: with its words or characters in code point order."""
    stream = analyzer.scan(documents, unit)
    return stream.sort_words() if unit == "word" and not isinstance(documents, Corpus) else stream
