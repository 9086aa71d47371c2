"""CountVectorizer."""

import functools
import warnings
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import _fit_context
from sklearn.feature_extraction import text

from termvec.runtime.state import State, require
from termvec.sklearn.columns import Columns
from termvec.sklearn.scanning import Scan, check_documents, scan, scan_features
from termvec.sparse.bags import BagSource
from termvec.sparse.grams import Grams
from termvec.sparse.learning import learn_vocabulary
from termvec.sparse.matrix import build_matrix
from termvec.sparse.selection import Selection
from termvec.sparse.tally import Totals
from termvec.sparse.vocabulary import Vocabulary
from termvec.sparse.weighting import Weighting
from termvec.text.strings import Strings

_UNROUNDED = 99  # digits: scikit-learn compares shares of the documents as they come out


class CountVectorizer(text.CountVectorizer):
    __doc__ = text.CountVectorizer.__doc__

    @property
    def vocabulary_(self) -> dict[Any, int]:
        if "_columns" not in self.__dict__:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute 'vocabulary_'")
        return self._columns.mapping()

    @vocabulary_.setter
    def vocabulary_(self, mapping: dict[Any, int]) -> None:
        self._columns = Columns(mapping)

    @vocabulary_.deleter
    def vocabulary_(self) -> None:
        del self._columns

    def fit(self, raw_documents: Any, y: Any = None) -> Self:
        if type(self).fit_transform is CountVectorizer.fit_transform and not self._counts_by_itself():
            self._learn(raw_documents)
        else:  # scikit-learn's fit goes through fit_transform, which a subclass may rely on
            self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        if self._counts_by_itself():
            return super().fit_transform(raw_documents)
        return self._matrix(self._learn(raw_documents))

    def transform(self, raw_documents: Any) -> Any:
        if self._counts_by_itself():
            return super().transform(raw_documents)
        check_documents(raw_documents)
        self._check_vocabulary()
        return self._matrix(self._known_bags(raw_documents))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        self._check_vocabulary()
        return np.asarray(self._columns.names(), dtype=object)

    def _counts_by_itself(self) -> bool:
        """Whether a subclass has replaced the very step that the engine replaces."""
        return type(self)._count_vocab is not text.CountVectorizer._count_vocab

    def _check_vocabulary(self) -> None:
        if not len(self.__dict__.get("_columns", ())):
            super()._check_vocabulary()

    @_fit_context(prefer_skip_nested_validation=True)
    def _learn(self, raw_documents: Any) -> BagSource:
        check_documents(raw_documents)
        self._validate_ngram_range()
        self._warn_for_unused_params()
        self._validate_vocabulary()
        if not self.fixed_vocabulary_:
            bags, totals = self._learn_columns(scan(self, raw_documents))
            self._learn_weights(bags, totals)
            return bags
        if self.lowercase and any(any(map(str.isupper, term)) for term in self.vocabulary):
            warnings.warn(
                "Upper case characters found in vocabulary while 'lowercase' is True. "
                "These entries will not be matched with any documents",
                stacklevel=4,
            )
        bags = self._known_bags(raw_documents)
        self._learn_weights(bags, None)
        return bags

    def _learn_columns(self, scanned: Scan) -> tuple[BagSource, Totals]:
        stream, grams, objects = scanned
        if objects is not None:  # the engine sorts strings, so each object goes in as its rank
            ranks = {feature: rank for rank, feature in enumerate(sorted(objects))}
            stream = stream._replace(words=Strings.of([f"{ranks[feature]:010}" for feature in objects]))
        selection = Selection.of(self.min_df, self.max_df, self.max_features, stream.document_count, _UNROUNDED)
        selection = selection._replace(rank_by_df=self._is_binary())
        vocabulary, totals, bags = learn_vocabulary(
            stream.sort_words() if grams.unit == "word" else stream, grams, selection
        )
        self._columns = Columns(vocabulary, grams)
        if objects is not None:
            ranked = list(ranks)
            self.vocabulary_ = {ranked[int(rank)]: column for rank, column in self.vocabulary_.items()}
        return bags, totals

    def _learn_weights(self, bags: BagSource, totals: Totals | None) -> None:
        """Counts need no weights."""

    def _known_bags(self, raw_documents: Any) -> BagSource:
        return self._columns.bags((scan if self._columns.fit_the_engine() else scan_features)(self, raw_documents))

    def _matrix(self, bags: BagSource) -> Any:
        return build_matrix(bags, len(self._columns), sparse_dtype(self.dtype), Weighting(binary=self.binary))

    def _is_binary(self) -> bool:
        return bool(self.binary) or sparse_dtype(self.dtype).kind == "b"

    def _to_state(self) -> State:
        self._check_vocabulary()
        columns = {"terms": self._columns.terms(), "grams": self._columns.grams and tuple(self._columns.grams)}
        return {"params": self.get_params(deep=False)} | columns

    @classmethod
    def _from_state(cls, state: State) -> Self:
        vectorizer = cls(**state["params"])
        check_loaded_options(vectorizer)
        require(isinstance(state["terms"], Vocabulary | dict), "it has no vocabulary")
        vectorizer._columns = Columns(state["terms"], state["grams"] and Grams(*state["grams"]))
        vectorizer.fixed_vocabulary_ = vectorizer.vocabulary is not None
        return vectorizer


def check_loaded_options(vectorizer: Any) -> None:
    vectorizer._validate_params()
    vectorizer._validate_ngram_range()
    sparse_dtype(vectorizer.dtype)


@functools.lru_cache
def sparse_dtype(dtype: Any) -> np.dtype:
    """The NumPy type, if SciPy's matrices can hold it."""
    return sp.csr_array(np.ones((1, 1), np.intc), dtype=dtype).copy().dtype
