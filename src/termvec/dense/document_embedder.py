"""Document vectors pooled from word vectors."""

import os
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import NotFittedError

from termvec.dense.embedder import Embedder
from termvec.dense.pooling import count_groups, pool
from termvec.dense.word_list import WordList, distinct_lower_case, lower_case
from termvec.dense.word_vectors import WordVectors
from termvec.linalg.estimator import check_positive
from termvec.linalg.matrices import unit_rows
from termvec.runtime.errors import InputError, InputTypeError, check_choice, warn
from termvec.runtime.state import State, checked_array, require
from termvec.text.analyzer import Analyzer, analyzer_or_default
from termvec.text.corpus import Corpus, analyzer_for
from termvec.text.stream import TokenStream
from termvec.text.strings import Strings

POOLINGS = ("mean", "frequency", "tfidf", "sif")
_NEED_FITTING = ("tfidf", "sif")

_PLAIN, _CASED = Analyzer(), Analyzer(lowercase=False)


@dataclass(frozen=True)
class Coverage:
    """How many of the documents' `tokens` were `known`, and the `unknown_documents` with tokens but none known."""

    tokens: int
    known: int
    unknown_documents: int

    @property
    def share(self) -> float:
        return self.known / self.tokens if self.tokens else 0.0

    def __str__(self) -> str:
        count = self.unknown_documents
        lost = f" {count:,} document{' has' if count == 1 else 's have'} no known word, and only zeros for a vector."
        return f"The vectors know {self.known:,} of {self.tokens:,} tokens ({self.share:.1%}).{lost * bool(count)}"


class _Learned(NamedTuple):
    pooling: str
    terms: WordList  # in lower case
    weights: np.ndarray  # for each term, and last for any other
    component: np.ndarray  # that SIF takes out of every vector


class DocumentEmbedder(Embedder):
    """Embed each document as a weighted mean of its words' vectors.

    Parameters
    ----------
    word_vectors : `WordVectors`, a trained `Word2Vec`, `FastText` or `GloVe`, or a name for `WordVectors.read`.
    pooling : "mean" needs no fitting. Nor does "frequency", which weighs a word by `a / (a + its share of the tokens
        that the vectors were trained on)`. "sif" takes those shares from the fitted documents, and takes out the
        direction that their vectors have most in common. "tfidf" weighs a word by its idf in the fitted documents.
    analyzer : how text becomes tokens. By default it is the one given to a `Corpus`, else the one that the vectors
        were trained with, else one that keeps letter case if the vectors do.
    sif_smoothing : the `a` above.
    normalize : whether to scale each vector to length 1.

    After `fit`, `coverage_` tells how many of those documents' tokens were known.
    """

    def __init__(
        self,
        word_vectors: Any,
        pooling: str = "mean",
        analyzer: Analyzer | None = None,
        sif_smoothing: float = 1e-3,
        normalize: bool = False,
    ) -> None:
        self.word_vectors = word_vectors
        self.pooling = pooling
        self.analyzer = analyzer
        self.sif_smoothing = sif_smoothing
        self.normalize = normalize

    @property
    def wv(self) -> WordVectors:
        source = self.word_vectors
        if isinstance(source, str | os.PathLike):
            if getattr(self, "_file", (None,))[0] != source:
                self._file = source, WordVectors.read(source)
            return self._file[1]
        if not isinstance(wv := getattr(source, "wv", source), WordVectors):
            raise InputTypeError(
                f"word_vectors must be WordVectors, a fitted model or a file name; got {type(source).__name__}. "
                "Fit a Word2Vec first, or convert gensim's with WordVectors(kv.index_to_key, kv.vectors)."
            )
        return wv

    @property
    def vector_size(self) -> int:
        return self.wv.vector_size

    def fit(self, documents: Any, y: Any = None) -> "DocumentEmbedder":
        self.fit_transform(documents)
        return self

    def fit_transform(self, documents: Any, y: Any = None) -> np.ndarray:
        self._check_parameters()
        analyzer = analyzer_or_default(self._choose_analyzer(documents))
        tokens = self._scan(documents, analyzer)
        learned = self._learn_weights(tokens) if self.pooling in _NEED_FITTING else None
        vectors, self.coverage_ = self._pool(tokens, learned)
        if learned and self.pooling == "sif":
            learned = learned._replace(component=_common_direction(vectors))
        self.analyzer_, self._learned = analyzer, learned
        return self._finish(vectors, self.coverage_, learned)

    def transform(self, documents: Any) -> np.ndarray:
        """A float32 row for each document. One with no known word gets zeros, and a warning gives the coverage."""
        self._check_parameters()
        learned = getattr(self, "_learned", None) if self.pooling in _NEED_FITTING else None
        if self.pooling in _NEED_FITTING and not (learned and learned.pooling == self.pooling):
            raise NotFittedError(f"{self.pooling} pooling learns its weights from documents. Call fit first.")
        return self._finish(*self._pool(self._scan(documents), learned), learned)

    def coverage(self, documents: Any) -> Coverage:
        """How many of these documents' tokens have vectors."""
        return self._pool(self._scan(documents), None)[1]

    def _check_parameters(self) -> None:
        check_choice("pooling", self.pooling, POOLINGS)
        check_positive("sif_smoothing", self.sif_smoothing)

    def _choose_analyzer(self, documents: Any) -> Analyzer:
        if self.analyzer is not None or (isinstance(documents, Corpus) and documents.analyzer != _PLAIN):
            return analyzer_for(documents, self.analyzer)
        return self.wv.analyzer or (_CASED if self.wv._list.is_cased else _PLAIN)

    def _scan(self, documents: Any, analyzer: Analyzer | None = None) -> TokenStream:
        analyzer = analyzer or getattr(self, "analyzer_", None) or self._choose_analyzer(documents)
        if isinstance(documents, Corpus) and self.analyzer is None and documents.analyzer == _PLAIN != analyzer:
            documents = documents.documents  # its tokens would miss the vectors' capitals, stems or phrases
        return analyzer.scan(documents)

    def _learn_weights(self, tokens: TokenStream) -> _Learned:
        terms, term_of_word = distinct_lower_case(tokens.words)
        counts, df = count_groups(tokens, term_of_word, len(terms) + 1)
        if not counts.any():
            raise InputError(f"The documents hold no word, so {self.pooling} pooling has no weights to learn.")
        if self.pooling == "tfidf":
            weights = np.log((1 + tokens.document_count) / (1 + df)) + 1
        else:
            weights = self._weigh_shares(counts / counts.sum())
        seen = np.flatnonzero(counts)
        weights = np.append(weights[seen], weights[-1]).astype(np.float32)
        return _Learned(self.pooling, WordList(terms.words.take(seen)), weights, np.zeros(self.vector_size, np.float32))

    def _weigh_shares(self, shares: np.ndarray) -> np.ndarray:
        return self.sif_smoothing / (self.sif_smoothing + shares)

    def _pool(self, tokens: TokenStream, learned: _Learned | None) -> tuple[np.ndarray, Coverage]:
        weights = np.ones(len(tokens.words), np.float32)
        if learned:
            weights = learned.weights[learned.terms.find(lower_case(tokens.words))]
        elif self.pooling == "frequency":
            weights = self._weigh_shares(self.wv._shares_of(tokens.words))
        rows, table = self.wv._table_for(tokens.words)
        vectors, tallies = pool(tokens, rows, weights, table, by_count=self.pooling == "sif")
        seen, known = tallies.T
        return vectors, Coverage(int(seen.sum()), int(known.sum()), int(np.count_nonzero(seen[known == 0])))

    def _finish(self, vectors: np.ndarray, coverage: Coverage, learned: _Learned | None) -> np.ndarray:
        if coverage.unknown_documents:
            warn(str(coverage))
        if learned and learned.component.any():
            vectors -= np.outer(vectors @ learned.component, learned.component)
        return unit_rows(vectors) if self.normalize else vectors

    def __sklearn_clone__(self) -> "DocumentEmbedder":
        """A clone shares the word vectors, which cloning a trained model would lose."""
        return type(self)(**self.get_params(deep=False))

    def _to_state(self) -> State:
        state = {"params": self.get_params(deep=False) | {"word_vectors": self.wv}}
        if hasattr(self, "coverage_"):
            state |= {"analyzer": self.analyzer_, "coverage": vars(self.coverage_)}
        if learned := getattr(self, "_learned", None):
            state |= learned._replace(terms=learned.terms.spellings)._asdict()
        return state

    @classmethod
    def _from_state(cls, state: State) -> "DocumentEmbedder":
        embedder = cls(**state["params"])
        embedder._check_parameters()
        require(isinstance(embedder.word_vectors, WordVectors), "the word vectors are missing")
        analyzers = embedder.analyzer, state.get("analyzer")
        require(all(isinstance(analyzer, Analyzer | None) for analyzer in analyzers), "the analyzer is missing")
        if "coverage" in state:
            embedder.analyzer_, embedder.coverage_ = state["analyzer"], Coverage(**state["coverage"])
        if "terms" in state:
            require(isinstance(state["terms"], Strings), "the terms are missing")
            weights = checked_array(state, "weights", np.float32, (len(state["terms"]) + 1,))
            component = checked_array(state, "component", np.float32, (embedder.vector_size,))
            embedder._learned = _Learned(state["pooling"], WordList(state["terms"]), weights, component)
        return embedder


def _common_direction(vectors: np.ndarray) -> np.ndarray:
    """The first right singular vector, or zeros if it is the only direction and nothing would be left."""
    strengths, directions = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    has_another = len(strengths) > 1 and strengths[-2] > 1e-6 * strengths[-1]
    return (directions[:, -1] * has_another).astype(np.float32)
