"""TfidfTransformer and TfidfVectorizer."""

import math
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import _fit_context
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text
from sklearn.utils._sparse import _align_api_if_sparse
from sklearn.utils.validation import check_is_fitted, validate_data

from termvec.runtime.arrays import kernel_array, split_by_size
from termvec.runtime.errors import InputError
from termvec.runtime.state import State, require
from termvec.runtime.threads import parallel_map
from termvec.sklearn.count import CountVectorizer, sparse_dtype
from termvec.sparse.bags import ENTRIES_PER_BATCH, BagSource
from termvec.sparse.matrix import build_matrix
from termvec.sparse.tally import Span, Totals, tally_runs
from termvec.sparse.weighting import NORMS, Weighting, tfidf_idf

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_LEARNT = ("idf_", "n_features_in_", "feature_names_in_")


class TfidfTransformer(text.TfidfTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    __doc__ = text.TfidfTransformer.__doc__

    @_fit_context(prefer_skip_nested_validation=True)
    def fit(self, X: Any, y: Any = None) -> Self:
        X = _checked_csr(validate_data(self, X, accept_sparse="csr"))
        if self.use_idf:
            stored = tally_runs(kernel_array(X.indices, np.int32), X.indptr.astype(np.int64), X.shape[1]).count
            self.idf_ = tfidf_idf(stored, X.shape[0], self.smooth_idf, _float_type(X.dtype))
        return self

    def transform(self, X: Any, copy: bool = True) -> Any:
        check_is_fitted(self)
        given = X
        X = _checked_csr(validate_data(self, X, accept_sparse="csr", reset=False))
        dtype = _float_type(X.dtype)
        in_place = X.dtype == dtype and X.data.flags.carray and not (copy and X is given)
        values = X.data if in_place else np.empty(len(X.data), dtype)
        indices = X.indices if in_place else np.empty_like(X.indices)
        weighting, indptr = self._weighting(dtype, X.shape[1]), X.indptr.astype(np.int64)

        def weigh(span: Span) -> None:
            part = slice(indptr[span[0]], indptr[span[1]])
            values[part], indices[part] = X.data[part], X.indices[part]
            row_starts = indptr[span[0] : span[1] + 1] - part.start
            weighting.apply(row_starts, kernel_array(indices[part], np.int32), values[part])

        parallel_map(weigh, split_by_size(indptr, ENTRIES_PER_BATCH))
        weighted = X if in_place else type(X)((values, indices, X.indptr.copy()), shape=X.shape)
        return _align_api_if_sparse(_checked_finite(weighted, self.norm))

    def _weighting(self, dtype: np.dtype, columns: int) -> Weighting:
        if self.norm not in NORMS:
            raise InputError(f'norm must be "l1", "l2" or None; got {self.norm!r}.')
        idf = kernel_array(self.idf_, dtype) if "idf_" in self.__dict__ else None
        if idf is not None and idf.shape != (columns,):
            raise InputError(f"X has {columns} features, but idf_ has {idf.size}. Fit again, or set a matching idf_.")
        return Weighting(sublinear=self.sublinear_tf, idf=idf, norm=self.norm)

    def _to_state(self) -> State:
        check_is_fitted(self)
        return {"params": self.get_params(deep=False)} | {
            name: vars(self)[name] for name in _LEARNT if name in vars(self)
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        transformer = cls(**state["params"])
        transformer._validate_params()
        for name in state.keys() & _LEARNT:
            setattr(transformer, name, state[name])
        return transformer


class TfidfVectorizer(CountVectorizer, text.TfidfVectorizer):
    __doc__ = text.TfidfVectorizer.__doc__

    def fit(self, raw_documents: Any, y: Any = None) -> Self:
        if self._counts_by_itself():
            return text.TfidfVectorizer.fit(self, raw_documents)
        self._learn(raw_documents)
        return self

    def transform(self, raw_documents: Any) -> Any:
        if "_tfidf" not in self.__dict__:
            raise NotFittedError("The TF-IDF vectorizer is not fitted")
        return _checked_finite(super().transform(raw_documents), self._tfidf.norm)

    def _learn(self, raw_documents: Any) -> BagSource:
        self._check_params()
        return super()._learn(raw_documents)

    def _learn_weights(self, bags: BagSource, totals: Totals | None) -> None:
        self._tfidf = self._new_transformer()
        self._tfidf.n_features_in_ = len(self._columns)
        if self.use_idf:
            df = (totals or bags.tally(len(self._columns))).df
            self._tfidf.idf_ = tfidf_idf(df, _count_rows(bags), self.smooth_idf, _float_type(sparse_dtype(self.dtype)))

    def _new_transformer(self) -> TfidfTransformer:
        return TfidfTransformer(
            norm=self.norm, use_idf=self.use_idf, smooth_idf=self.smooth_idf, sublinear_tf=self.sublinear_tf
        )

    def _matrix(self, bags: BagSource) -> Any:
        _count_rows(bags)
        dtype, columns = _float_type(sparse_dtype(self.dtype)), len(self._columns)
        weighting = self._tfidf._weighting(dtype, columns)
        if self._is_binary():
            weighting = weighting._replace(binary=True)
        return build_matrix(bags, columns, dtype, weighting)

    @text.TfidfVectorizer.idf_.setter  # type: ignore[untyped-decorator]
    def idf_(self, value: Any) -> None:
        if self.use_idf and "_tfidf" not in self.__dict__:
            self._tfidf = self._new_transformer()
        text.TfidfVectorizer.idf_.fset(self, value)

    def _to_state(self) -> State:
        check_is_fitted(self)
        return super()._to_state() | {"transformer": self._tfidf}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        vectorizer = super()._from_state(state)
        require(isinstance(state["transformer"], TfidfTransformer), "it has no weights")
        vectorizer._tfidf = state["transformer"]
        return vectorizer


def _checked_finite(weighted: Any, norm: str | None) -> Any:
    if norm and not math.isfinite(np.add.reduce(weighted.data)):
        raise InputError(
            "The weights contain NaN or infinity: with smooth_idf=False a term unseen in fit has an infinite idf, "
            "and sublinear_tf needs counts above zero."
        )
    return weighted


def _float_type(dtype: np.dtype) -> np.dtype:
    return _FLOAT32 if dtype == _FLOAT32 else _FLOAT64


def _count_rows(bags: BagSource) -> int:
    if not (rows := bags.spans[-1][1]):
        raise InputError("Found array with 0 sample(s) while a minimum of 1 is required. Pass at least one document.")
    return rows


def _checked_csr(X: Any) -> Any:
    if not sp.issparse(X):
        return sp.csr_array(X)
    X.check_format(full_check=True)
    return X
