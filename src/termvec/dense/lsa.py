"""Latent semantic analysis: a few dense columns that keep most of a wide matrix."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from termvec.linalg.estimator import MatrixEstimator, check_positive, seed_of
from termvec.linalg.matrices import as_matrix, largest
from termvec.linalg.product import product
from termvec.linalg.svd import truncated_svd
from termvec.runtime.errors import InputError, check_choice, check_integer
from termvec.runtime.memory import check_memory
from termvec.runtime.state import State, checked_array

if TYPE_CHECKING:
    import pandas as pd

_SUMMARIES = ("singular_values", "explained_variance", "explained_variance_ratio")


class LSA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MatrixEstimator):
    """The truncated singular value decomposition of a sparse or dense matrix.

    Parameters
    ----------
    n_components : The columns of the result; at most the matrix's shorter side. Any beyond its rank are zero.
    center : Subtract each column's mean, which makes this principal component analysis. A sparse matrix stays sparse.
    random_state : Seeds the starting vectors. The number of threads never changes the result.
    tol : Stop once a step raises no squared singular value by more than this share. The last components are the
        slowest to settle: use 1e-4 if each of them, and not only the space they span, must be exact.

    Attributes
    ----------
    components_ : float32 (components, features), of unit length. The largest weight of each is positive.
    singular_values_ : Largest first.
    explained_variance_, explained_variance_ratio_ : Each output column's variance, and its share of the matrix's.
    mean_ : What is subtracted from each row, or None without `center`.
    """

    singular_values_: np.ndarray

    def __init__(self, n_components: int = 100, center: bool = False, random_state: Any = 0, tol: float = 0.05) -> None:
        self.n_components = n_components
        self.center = center
        self.random_state = random_state
        self.tol = tol

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        check_integer("n_components", self.n_components, 1)
        check_choice("center", self.center, (False, True))
        check_positive("tol", self.tol)
        matrix = self._checked_matrix(X, reset=True)
        (rows, columns), count = matrix.shape, int(self.n_components)
        if count > min(rows, columns):
            raise InputError(
                f"Cannot find {count:,} components in a matrix of {rows:,} documents and {columns:,} features. "
                f"Ask for at most {min(rows, columns):,}."
            )
        floats = count * (rows + columns + 4 * min(rows, columns))
        check_memory(4 * floats, f"{count:,} components of {columns:,} features", "Use fewer of either.")
        found = truncated_svd(matrix, count, self.center, self.tol, np.random.default_rng(seed_of(self.random_state)))
        self.components_ = found.axes.T
        self.singular_values_ = found.values
        self.mean_ = found.mean.astype(np.float32) if self.center else None
        self._origin = np.zeros(count, np.float32) if self.mean_ is None else self.mean_ @ found.axes

        variances = found.values**2 / rows
        if not self.center:
            variances = np.maximum(variances - found.scores.mean(axis=0, dtype=np.float64) ** 2, 0)
        self.explained_variance_ratio_ = variances / found.variance if found.variance else np.zeros(count)
        # scikit-learn's PCA divides by n - 1, and its TruncatedSVD by n.
        self.explained_variance_ = variances * rows / max(rows - 1, 1) if self.center else variances
        return found.scores

    def transform(self, X: Any) -> np.ndarray:
        """The rows of `X` along the components, in float32."""
        matrix = self._checked_matrix(X, reset=False)
        if self.mean_ is not None and isinstance(matrix, np.ndarray):  # subtracting first loses less to rounding
            return product(matrix - self.mean_, self.components_.T)
        scores = product(matrix, self.components_.T)
        if self.mean_ is not None:
            scores -= self._origin
        return scores

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The dense rows that these results of `transform` stand for."""
        check_is_fitted(self, "components_")
        rows = as_matrix(X, columns=len(self.components_)) @ self.components_
        return rows if self.mean_ is None else rows + self.mean_

    def top_terms(self, terms: Any, n: int = 10) -> "pd.DataFrame":
        """Each component's `n` heaviest terms, of either sign: columns component, term and weight.

        `terms` is the fitted vectorizer that made the matrix, or a name for each of its columns.
        """
        import pandas as pd

        check_is_fitted(self, "components_")
        check_integer("n", n, 1)
        names = np.asarray(terms.get_feature_names_out() if hasattr(terms, "get_feature_names_out") else terms, object)
        if names.shape != (self.n_features_in_,):
            raise InputError(f"Give the vectorizer that made the matrix, or its {self.n_features_in_:,} terms.")
        found = [
            (component, names[column], float(weights[column]))
            for component, weights in enumerate(self.components_)
            for column in largest(np.abs(weights), n)
        ]
        return pd.DataFrame(found, columns=["component", "term", "weight"])

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _to_state(self) -> State:
        arrays = {"axes": self.components_.T, "mean": self.mean_, "origin": self._origin}
        return self._base_state() | arrays | {name: getattr(self, f"{name}_") for name in _SUMMARIES}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        axes = checked_array(state, "axes", np.float32, (None, None))
        columns, count = axes.shape
        model = cls._from_base_state(state, columns)
        model.components_ = axes.T
        model.mean_ = None if state["mean"] is None else checked_array(state, "mean", np.float32, (columns,))
        model._origin = checked_array(state, "origin", np.float32, (count,))
        for name in _SUMMARIES:
            setattr(model, f"{name}_", checked_array(state, name, np.float64, (count,)))
        return model
