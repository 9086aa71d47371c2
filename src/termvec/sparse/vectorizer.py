"""Documents to sparse matrices."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from termvec.runtime.state import State, checked_array, require
from termvec.sparse import options
from termvec.sparse.fitted import FittedVectorizer, Statistics
from termvec.sparse.learner import Learner
from termvec.sparse.running_count import RunningCount
from termvec.sparse.tally import Totals
from termvec.sparse.vocabulary import Vocabulary
from termvec.text.analyzer import Analyzer
from termvec.text.corpus import analyzer_for

if TYPE_CHECKING:
    import pandas as pd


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
    max_memory : a budget such as "1GB". Documents are then read in batches, and counts spill to temporary files. It
        covers the work, not the answer: the kept terms and the returned matrix come on top.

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
        """Learn the terms and their weights."""
        self._fit(documents, transforms=False)
        return self

    def fit_transform(self, documents: Any, y: Any = None) -> Any:
        """Fit and transform, reading the documents once."""
        return self._fit(documents, transforms=True)

    def partial_fit(self, documents: Any, y: Any = None) -> Self:
        """Learn from more documents. The terms and weights are then those of one `fit` on all seen so far.

        Columns move as terms are added, so transform only after the last batch, unless you hash or fix the vocabulary.
        """
        count = self.__dict__.get("_count")
        if count is None and "_model" in self.__dict__:
            count = RunningCount.resume(self._model)
        count = count or RunningCount(self._learner(documents))
        count.follow(self.get_params(deep=False))
        count.add(documents)
        self._count = count
        self.__dict__.pop("_model", None)  # pruning waits until the model is next used
        return self

    def transform(self, documents: Any) -> Any:
        """A CSR matrix with a row for each document. Unknown terms are left out."""
        if self.max_memory is None:
            return self._fitted.transform(documents)
        from termvec.sparse.budgeted import transform_within

        return transform_within(self._fitted, documents, self.max_memory)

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
        """The terms of these columns only."""
        return self._fitted.named_vocabulary().names(columns).to_list()

    def term_array(self, columns: Any = slice(None)) -> Any:
        """As `term_names`, in an Arrow array, which holds millions of terms in far less memory."""
        return self._fitted.named_vocabulary().names(columns).to_arrow()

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

    def _fit(self, documents: Any, transforms: bool) -> Any:
        learner = self._learner(documents)
        if self.max_memory is None:
            fitted, matrix = learner.fit(documents, transforms)
        else:
            from termvec.sparse.budgeted import fit_within

            fitted, matrix = fit_within(learner, documents, transforms, self.max_memory)
        self._become(fitted)
        return matrix

    def _learner(self, documents: Any = None) -> Learner:
        options.check_options(self)
        options.warn_of_likely_slips(self)
        return Learner(self.get_params(deep=False), analyzer_for(documents, self.analyzer))

    def _adopt(self, analyzer: Analyzer, statistics: Statistics) -> None:
        self._become(FittedVectorizer(self.get_params(deep=False), analyzer, statistics))

    def _become(self, fitted: FittedVectorizer) -> None:
        self._model = fitted
        self.__dict__.pop("_count", None)

    @property
    def _fitted(self) -> FittedVectorizer:
        if model := self.__dict__.get("_model"):
            return model
        if count := self.__dict__.get("_count"):
            self._model = count.conclude()
            return self._model
        if not self._needs_no_fit():
            raise NotFittedError("This Vectorizer is not fitted yet. Call fit or fit_transform first.")
        ready = self.__dict__.get("_unfitted")
        if ready is None or any(getattr(self, name) is not value for name, value in ready.params.items()):
            ready = self._unfitted = self._learner().unfitted()
        return ready

    def _needs_no_fit(self) -> bool:
        has_columns = self.n_features is not None or self.vocabulary is not None
        return has_columns and self.weighting not in options.IDF_WEIGHTINGS

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__ or "_count" in self.__dict__ or self._needs_no_fit()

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
