"""Finding collocations."""

from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from termvec.runtime.errors import InputError, check_integer
from termvec.runtime.state import State, checked_array, require
from termvec.sparse.counting import count_ngrams
from termvec.text.analyzer import Analyzer
from termvec.text.corpus import Corpus, as_corpus
from termvec.text.phrase_table import PhraseTable
from termvec.text.word_rule import is_pair_or_emoji

if TYPE_CHECKING:
    import pandas as pd


class Phrases(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Finds pairs of words that belong together, such as "new york", and makes each pair one token.

    A pair's score is gensim's: (count(a b) - min_count) / (count(a) * count(b)) * (distinct words and pairs).
    `transform` gives a Corpus whose analyzer joins the pairs, so a model fitted on it joins them in new text too.
    Fit a second Phrases on that Corpus for longer phrases.

    Parameters
    ----------
    min_count : a pair must occur more often than this.
    threshold : a pair must score above this.
    delimiter : what stands between the words in a phrase's token.
    analyzer : how text becomes tokens; by default a Corpus's own, or `Analyzer()`.

    Examples
    --------
    >>> phrases = Phrases(min_count=1, threshold=1).fit(["in New York", "New York is big", "to New York"])
    >>> phrases.analyzer_("I like New York")
    ['i', 'like', 'new_york']
    """

    analyzer_: Analyzer
    _source: Analyzer
    _counts: np.ndarray
    _scores: np.ndarray

    def __init__(
        self, min_count: int = 5, threshold: float = 10.0, delimiter: str = "_", analyzer: Analyzer | None = None
    ) -> None:
        self.min_count = min_count
        self.threshold = threshold
        self.delimiter = delimiter
        self.analyzer = analyzer

    def fit(self, documents: Any, y: Any = None) -> Self:
        """Find the phrases."""
        check_integer("min_count", self.min_count, 1)
        if not isinstance(self.threshold, Real) or not float(self.threshold) > 0:
            raise InputError(f"threshold must be a number above 0; got {self.threshold!r}.")
        if not isinstance(self.delimiter, str):
            raise InputError(f'delimiter must be a string such as "_"; got {self.delimiter!r}.')
        corpus = as_corpus(documents, self.analyzer)
        (words, parent, word), (count, _), lengths, _ = count_ngrams(corpus.tokens, 2)
        pairs = np.flatnonzero((lengths == 2) & (count > self.min_count))
        chance = count[parent[pairs]].astype(float) * count[word[pairs]]
        scores = (count[pairs] - self.min_count) / chance * np.count_nonzero(count)
        best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > self.threshold)]
        # Overlapping pairs of characters follow each other by construction, and are no phrase.
        best = best[[not is_pair_or_emoji(first) for first in words.take(parent[pairs[best]]).to_list()]]
        table = PhraseTable(words.take(parent[pairs[best]]), words.take(word[pairs[best]]), self.delimiter)
        self._source, self.analyzer_ = corpus.analyzer, corpus.analyzer.with_phrases(table)
        self._counts, self._scores = count[pairs[best]], scores[best]
        return self

    def transform(self, documents: Any) -> Corpus:
        """The documents with their phrases joined."""
        check_is_fitted(self)
        if isinstance(documents, Corpus) and documents.analyzer == self.analyzer_:
            return documents
        corpus = as_corpus(documents, self._source)
        joined = self.analyzer_.phrases[-1].join(corpus.tokens)
        return Corpus.assemble(corpus.documents, self.analyzer_, joined.sort_words())

    def fit_transform(self, documents: Any, y: Any = None) -> Corpus:
        corpus = as_corpus(documents, self.analyzer)
        return self.fit(corpus).transform(corpus)

    def terms(self) -> "pd.DataFrame":
        """Each phrase's token, count and score, best first."""
        import pandas as pd

        check_is_fitted(self)
        tokens = self.analyzer_.phrases[-1].tokens.to_list()
        return pd.DataFrame({"term": tokens, "count": self._counts, "score": self._scores})

    def _to_state(self) -> State:
        check_is_fitted(self)
        found = {"table": self.analyzer_.phrases[-1], "counts": self._counts, "scores": self._scores}
        return {"params": self.get_params(deep=False), "source": self._source} | found

    @classmethod
    def _from_state(cls, state: State) -> Self:
        phrases, table = cls(**state["params"]), state["table"]
        require(isinstance(table, PhraseTable) and isinstance(state["source"], Analyzer), "it holds no phrases")
        phrases._source, phrases.analyzer_ = state["source"], state["source"].with_phrases(table)
        phrases._counts = checked_array(state, "counts", np.int64, (len(table.firsts),))
        phrases._scores = checked_array(state, "scores", np.float64, (len(table.firsts),))
        return phrases
