"""Documents to sparse matrices."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from termvec.runtime.errors import InputError
from termvec.runtime.state import State, checked_array, require
from termvec.sparse import options
from termvec.sparse.bags import BagSource
from termvec.sparse.grams import Grams
from termvec.sparse.hashing import hashed_bags
from termvec.sparse.learning import NoTermsError, learn_vocabulary
from termvec.sparse.matrix import build_matrix
from termvec.sparse.selection import Selection
from termvec.sparse.tally import Totals
from termvec.sparse.vocabulary import Vocabulary
from termvec.sparse.weighting import Weighting, bm25_idf, textbook_idf, tfidf_idf
from termvec.text.analyzer import Analyzer
from termvec.text.corpus import analyzer_for, sorted_tokens
from termvec.text.stream import GAP, TokenStream
from termvec.text.strings import Strings

if TYPE_CHECKING:
    import pandas as pd


class Statistics(NamedTuple):
    """All that fitting learns. Hashing has no vocabulary, and has totals only where it needs an idf."""

    vocabulary: Vocabulary | None
    totals: Totals | None
    documents: int
    total_length: int  # of all documents, in terms before pruning; counted only for BM25


class Vectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turns documents into a sparse matrix with a row for each document and a column for each term.

    Parameters
    ----------
    weighting : "binary", "count", "tf", "tfidf", "tfidf-textbook" or "bm25".
    ngram_range : the fewest and the most units in a term.
    unit : "word", "char", or "char_wb" for characters within words.
    analyzer : how text becomes tokens; by default a Corpus's own, or `Analyzer()`.
    min_df, max_df : keep terms found in this many documents (an integer) or this share of them (a float).
    max_features : keep only this many terms, the most frequent.
    vocabulary : the terms to use, spelled as the analyzer spells them. No others are learnt, and none is pruned.
    n_features : hash terms into this many columns, and keep no vocabulary.
    sublinear_tf : use 1 + ln(count) in place of each count.
    norm : "l2", "l1" or None; "auto" is "l2" for "tfidf" and None for the others.
    dtype : the type of the matrix's values.
    max_memory : a budget for fitting, such as "1GB".

    Examples
    --------
    >>> vectorizer = Vectorizer("count", dtype="int32")
    >>> vectorizer.fit_transform(["red red fox", "red hen"]).toarray().tolist()
    [[1, 0, 2], [0, 1, 1]]
    >>> vectorizer.get_feature_names_out().tolist()
    ['fox', 'hen', 'red']
    """

    def __init__(
        self,
        weighting: str = "tfidf",
        ngram_range: tuple[int, int] = (1, 1),
        unit: str = "word",
        analyzer: Analyzer | None = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | Mapping[str, int] | None = None,
        n_features: int | None = None,
        sublinear_tf: bool = False,
        norm: str | None = "auto",
        dtype: Any = "float32",
        max_memory: str | int | None = None,
    ) -> None:
        self.weighting = weighting
        self.ngram_range = ngram_range
        self.unit = unit
        self.analyzer = analyzer
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.n_features = n_features
        self.sublinear_tf = sublinear_tf
        self.norm = norm
        self.dtype = dtype
        self.max_memory = max_memory

    def fit(self, documents: Any, y: Any = None) -> Self:
        self._fit(documents)
        return self

    def fit_transform(self, documents: Any, y: Any = None) -> Any:
        stream, bags = self._fit(documents)
        return self._fitted.matrix(stream, bags)

    def transform(self, documents: Any) -> Any:
        fitted = self._fitted
        stream = fitted.analyzer.scan(documents, fitted.grams.unit)
        return fitted.matrix(stream, fitted.bags(stream))

    @property
    def analyzer_(self) -> Analyzer:
        return self._fitted.analyzer

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each term's column. It is built when first asked for, and changing it does not change the model."""
        return self._fitted.columns_by_term

    @property
    def idf_(self) -> np.ndarray:
        if (idf := self._fitted.weighting.idf) is None:
            raise AttributeError(f'The weighting "{self.weighting}" has no idf.')
        return idf

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(self.term_names(), dtype=object)

    def term_names(self, columns: Any = slice(None)) -> list[str]:
        return self._fitted.named_vocabulary().names(columns).to_list()

    def terms(self) -> "pd.DataFrame":
        """Each column's term, with its count and its number of documents in the training text."""
        import pandas as pd

        names, totals = self._fitted.named_vocabulary().names(), self._fitted.statistics.totals
        if totals is None:
            raise NotFittedError("Terms have no counts until the Vectorizer is fitted. Call fit first.")
        return pd.DataFrame({"term": names.to_arrow().to_pandas(), "count": totals.count, "df": totals.df})

    def to_frame(self, X: Any, index: Any = None, prefix: str = "", separator: str = " ") -> "pd.DataFrame":
        """A matrix from this vectorizer as a sparse DataFrame. `separator` joins the words in column names."""
        from termvec.sparse.frame import sparse_frame

        names = map(str, range(self.n_features)) if self.n_features else self.term_names()
        return sparse_frame(X, index, [prefix + name.replace(" ", separator) for name in names])

    def _fit(self, documents: Any) -> tuple[TokenStream, BagSource]:
        options.check_options(self)
        options.warn_of_likely_slips(self)
        analyzer, grams = analyzer_for(documents, self.analyzer), options.grams_of(self)
        stream = sorted_tokens(documents, analyzer, grams.unit)
        if not stream.document_count:
            raise InputError("There are no documents to fit on. If they come from an iterator, it is already used up.")
        totals = vocabulary = None
        if self.n_features is not None:
            bags = hashed_bags(stream, grams, self.n_features)
            totals = bags.tally(self.n_features) if self.weighting in options.IDF_WEIGHTINGS else None
        elif self.vocabulary is not None:
            vocabulary = self._fixed_vocabulary()
            bags = vocabulary.bags(stream, grams)
            totals = bags.tally(len(vocabulary))
        else:
            selection = Selection.of(self.min_df, self.max_df, self.max_features, stream.document_count)
            try:
                vocabulary, totals, bags = learn_vocabulary(stream, grams, selection)
            except NoTermsError:
                raise InputError(_why_no_terms(stream, grams)) from None
        total_length = int(grams.lengths(stream).sum()) if self.weighting == "bm25" else 0
        self._adopt(analyzer, Statistics(vocabulary, totals, stream.document_count, total_length))
        return stream, bags

    def _fixed_vocabulary(self) -> Vocabulary:
        return Vocabulary.of_terms(Strings.of(options.fixed_terms(self.vocabulary)), options.grams_of(self))

    def _adopt(self, analyzer: Analyzer, statistics: Statistics) -> None:
        self._model = FittedVectorizer(self.get_params(deep=False), analyzer, statistics)

    @property
    def _fitted(self) -> "FittedVectorizer":
        if model := self.__dict__.get("_model"):
            return model
        if not self._needs_no_fit():
            raise NotFittedError("This Vectorizer is not fitted yet. Call fit or fit_transform first.")
        options.check_options(self)
        statistics = Statistics(None if self.vocabulary is None else self._fixed_vocabulary(), None, 0, 0)
        return FittedVectorizer(self.get_params(deep=False), analyzer_for(None, self.analyzer), statistics)

    def _needs_no_fit(self) -> bool:
        has_columns = self.n_features is not None or self.vocabulary is not None
        return has_columns and self.weighting not in options.IDF_WEIGHTINGS

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__ or self._needs_no_fit()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _to_state(self) -> State:
        fitted = self._fitted
        params, (vocabulary, totals, documents, total_length) = fitted.params, fitted.statistics
        if params["vocabulary"] is not None:
            params = params | {"vocabulary": self.term_names()}
        state = {"params": params, "analyzer": fitted.analyzer, "vocabulary": vocabulary}
        return state | {"documents": documents, "total_length": total_length} | (totals._asdict() if totals else {})

    @classmethod
    def _from_state(cls, state: State) -> Self:
        vectorizer, vocabulary, totals = cls(**state["params"]), state["vocabulary"], None
        options.check_options(vectorizer)
        require(isinstance(state["analyzer"], Analyzer), "it has no analyzer")
        require(isinstance(vocabulary, type(None) if vectorizer.n_features else Vocabulary), "it has no vocabulary")
        if "df" in state or vectorizer.weighting in options.IDF_WEIGHTINGS:
            shape = (vectorizer.n_features or len(vocabulary),)
            df = checked_array(state, "df", np.int32, shape, range(state["documents"] + 1))
            totals = Totals(checked_array(state, "count", np.int64, shape), df)
        vectorizer._adopt(state["analyzer"], Statistics(vocabulary, totals, state["documents"], state["total_length"]))
        return vectorizer


class FittedVectorizer:
    """A Vectorizer's options as they were at fit, with what it learnt."""

    def __init__(self, params: dict[str, Any], analyzer: Analyzer, statistics: Statistics) -> None:
        self.params = params
        self.analyzer = analyzer
        self.statistics = statistics
        self.options = Vectorizer(**params)
        self.grams = options.grams_of(self.options)
        self.dtype = options.dtype_of(self.options)
        self.columns = int(params["n_features"] if statistics.vocabulary is None else len(statistics.vocabulary))

    def bags(self, stream: TokenStream) -> BagSource:
        if self.statistics.vocabulary is None:
            return hashed_bags(stream, self.grams, self.columns)
        return self.statistics.vocabulary.bags(stream, self.grams)

    def matrix(self, stream: TokenStream, bags: BagSource) -> Any:
        lengths = self.grams.lengths(stream) if self.weighting.needs_lengths else None
        return build_matrix(bags, self.columns, self.dtype, self.weighting, lengths)

    def named_vocabulary(self) -> Vocabulary:
        if self.statistics.vocabulary is None:
            raise NoNamesError("A hashing Vectorizer keeps no terms. Leave out n_features to get them.")
        return self.statistics.vocabulary

    @cached_property
    def columns_by_term(self) -> dict[str, int]:
        return dict(zip(self.named_vocabulary().names().to_list(), range(self.columns), strict=True))

    @cached_property
    def weighting(self) -> Weighting:
        name, (_, totals, documents, total_length) = self.options.weighting, self.statistics
        idf = None
        if totals and name in options.IDF_WEIGHTINGS:
            formula = {"tfidf": tfidf_idf, "tfidf-textbook": textbook_idf, "bm25": bm25_idf}[name]
            if documents < self.columns:  # then a table by df is less work
                idf = formula(np.arange(documents + 1), documents).astype(self.dtype).take(totals.df)
            else:
                idf = formula(totals.df, documents).astype(self.dtype)
        return Weighting(
            binary=name == "binary",
            sublinear=self.options.sublinear_tf and name != "binary",
            by_length=name in ("tf", "tfidf-textbook"),
            bm25_mean_length=total_length / documents if name == "bm25" else None,
            idf=idf,
            norm=options.norm_of(self.options),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return FittedVectorizer, (self.params, self.analyzer, self.statistics)


class NoNamesError(InputError, AttributeError):
    """Hashed columns have no terms."""


def _why_no_terms(stream: TokenStream, grams: Grams) -> str:
    if (stream.ids >= 0).any():
        cause = f"no run of {grams.shortest} {'words' if grams.unit == 'word' else 'characters'}. Lower ngram_range"
    elif (stream.ids == GAP).any():
        cause = 'no word left after stop words, min_length and strip="numbers". Loosen those analyzer options'
    else:
        cause = "no words at all: they are empty or only punctuation. Check that they come from the right column"
    return f"No terms were found: the documents hold {cause}."
