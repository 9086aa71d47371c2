"""What the models that take a matrix have in common."""

import re
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from termvec.linalg.matrices import Matrix, as_matrix
from termvec.runtime.errors import InputError
from termvec.runtime.state import State, checked_array


class MatrixEstimator(BaseEstimator):
    """A scikit-learn estimator of sparse or dense matrices, which it reads in float32."""

    n_features_in_: int

    def _checked_matrix(self, X: Any, reset: bool) -> Matrix:
        """`reset` is true when fitting; otherwise `X` must be as wide as it was then."""
        if not reset and not hasattr(self, "n_features_in_"):
            check_is_fitted(self)
        # scikit-learn's checks cost more than one document's result, and a sparse matrix of the right shape needs none.
        if reset or not sparse.issparse(X) or X.shape[1:] != (self.n_features_in_,):
            try:
                X = validate_data(self, X, reset=reset, accept_sparse=["csr", "csc", "coo"], ensure_all_finite=False)
            except ValueError as error:
                cause = re.sub(r"(?s):\narray=.*\]\.", ".", str(error))  # which would print whole documents
                remedy = f"{type(self).__name__} takes a matrix, such as a termvec.Vectorizer makes from text."
                raise InputError(f"{cause}\n{remedy}") from None
        return as_matrix(X)

    def _base_state(self) -> State:
        return {"params": self.get_params(deep=False), "feature_names": getattr(self, "feature_names_in_", None)}

    @classmethod
    def _from_base_state(cls, state: State, columns: int) -> Self:
        model = cls(**state["params"])
        model.n_features_in_ = columns
        if state["feature_names"] is not None:
            model.feature_names_in_ = checked_array(state, "feature_names", object, (columns,))
        return model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def seed_of(random_state: Any) -> int:
    try:
        return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))
    except ValueError as error:
        raise InputError(
            f"random_state must be None or a whole number, 0 to 2**32 - 1; got {random_state!r}."
        ) from error


def check_positive(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} must be a finite number above zero; got {value!r}.")
