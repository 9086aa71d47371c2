"""Logistic regression and the linear SVM, on a matrix."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from termvec.linalg.estimator import MatrixEstimator, check_positive, seed_of
from termvec.linalg.matrices import Matrix
from termvec.linalg.product import product
from termvec.runtime.errors import InputError, check_choice, check_integer
from termvec.runtime.memory import check_memory
from termvec.runtime.state import State, checked_array, require
from termvec.tasks.dual_ascent import dual_ascent
from termvec.tasks.linear_problem import Problem, Solution
from termvec.tasks.newton import newton

TINY_PROBLEM = 10_000  # stored values x outputs: solved almost exactly, with no kernel to compile
TINY_TOL = 1e-9
BYTES_PER_WEIGHT = 12  # itself, its last value for momentum, and the copy that is kept


class LinearClassifier(ClassifierMixin, MatrixEstimator):
    """A linear model of a sparse or dense matrix, with the objective of scikit-learn's model of the same kind.

    Parameters
    ----------
    loss : "logistic" is `LogisticRegression`: multinomial, with a free intercept. "svm" is `LinearSVC`: one class
        against the rest, with the squared hinge; it gives no probabilities.
    C : How much the training loss counts against the size of the weights.
    class_weight : None, "balanced", or a dict from label to weight.
    tol : Stop once the objective is judged to be within this share of its minimum.
    max_iter : The most passes over the rows and Newton steps, together. A `ConvergenceWarning` says if they run out.
    random_state : Seeds the order in which rows are visited. The number of threads never changes the result.

    Attributes
    ----------
    classes_ : The labels, sorted.
    coef_ : float32 (classes, features). Two classes share one row, which is positive for the second.
    intercept_ : One for each row of `coef_`.
    n_iter_ : The passes and steps taken.
    """

    def __init__(
        self,
        loss: str = "logistic",
        C: float = 1.0,
        class_weight: Any = None,
        tol: float = 5e-4,
        max_iter: int = 1000,
        random_state: Any = 0,
    ) -> None:
        self.loss = loss
        self.C = C
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the labels `y`, one for each row of `X`. A row's `sample_weight` counts as that many copies of it."""
        check_choice("loss", self.loss, ("logistic", "svm"))
        check_positive("C", self.C)
        check_positive("tol", self.tol)
        check_integer("max_iter", self.max_iter, 1)
        matrix = self._checked_matrix(X, reset=True)
        classes, codes = _encode(y, matrix.shape[0])
        row_weights = _checked_weights(sample_weight, len(codes))
        costs = self.C * row_weights * class_weights(self.class_weight, classes, codes, row_weights)[codes]
        if np.count_nonzero(np.bincount(codes, costs)) < 2:
            raise InputError("Only one class has rows with a weight above zero. Give at least two classes a weight.")
        rest_costs = costs if len(classes) == 2 else self.C * row_weights
        problem = Problem(matrix, codes, len(classes), self.loss == "svm", costs, rest_costs)
        solution = solve(problem, self.tol, self.max_iter, seed_of(self.random_state))
        self.classes_ = classes
        self.coef_ = np.ascontiguousarray(solution.weights, np.float32).T
        self.intercept_ = solution.intercept
        self.n_iter_ = solution.iterations
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """`X @ coef_.T + intercept_`, as (rows, classes), or as one score a row for two classes."""
        if not hasattr(self, "coef_"):
            check_is_fitted(self, "coef_")
        scores = linear_scores(self._checked_matrix(X, reset=False), self.coef_.T) + self.intercept_
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)]

    @available_if(lambda self: self.loss == "logistic")
    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability, in the order of `classes_`."""
        scores = self.decision_function(X)
        return softmax(np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores)

    def _to_state(self) -> State:
        check_is_fitted(self, "coef_")
        return self._base_state() | {
            "classes": self.classes_,
            "weights": np.ascontiguousarray(self.coef_.T, np.float32),
            "intercept": self.intercept_,
            "n_iter": self.n_iter_,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        classes = checked_classes(state)
        n_outputs = 1 if len(classes) == 2 else len(classes)
        weights = checked_array(state, "weights", np.float32, (None, n_outputs))
        model = cls._from_base_state(state, len(weights))
        model.classes_, model.coef_, model.n_iter_ = classes, weights.T, state["n_iter"]
        model.intercept_ = checked_array(state, "intercept", np.float64, (n_outputs,))
        return model


def solve(problem: Problem, tol: float, max_iter: int, seed: int) -> Solution:
    """Minimise by dual ascent, and let Newton's method finish if that proves slow. Warns if neither gets there."""
    check_memory(
        BYTES_PER_WEIGHT * sum(problem.matrix.shape) * problem.n_outputs,
        f"Fitting {problem.n_classes:,} classes on {problem.matrix.shape[1]:,} features",
        "Use fewer features (max_features, min_df) or fewer classes.",
    )
    if problem.matrix.size * problem.n_outputs <= TINY_PROBLEM:
        solution = newton(problem, min(tol, TINY_TOL), max_iter)
    else:
        start = dual_ascent(problem, tol, max_iter, seed)
        left = max_iter - (start.iterations if start else 0)
        solution = start if start and (start.converged or not left) else newton(problem, tol, left, start)
    if not solution.converged:
        warnings.warn(
            f"The solver stopped short of the minimum after {solution.iterations:,} iterations. "
            "Raise max_iter, lower C, or scale the features.",
            ConvergenceWarning,
            stacklevel=3,
        )
    if problem.is_svm or problem.n_outputs == 1:
        return solution
    return solution._replace(intercept=solution.intercept - solution.intercept.mean())  # a shift changes no softmax


def linear_scores(matrix: Matrix, weights: np.ndarray) -> np.ndarray:
    """`matrix @ weights`. BLAS's rounding depends on the rows around a row, so dense rows are scored in float64."""
    return matrix @ weights.astype(np.float64) if isinstance(matrix, np.ndarray) else product(matrix, weights)


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def checked_classes(state: State) -> np.ndarray:
    require(state["classes"].ndim == 1 and len(state["classes"]) > 1, "it has fewer than two classes")
    return state["classes"]


def class_weights(setting: Any, classes: np.ndarray, codes: np.ndarray, row_weights: Any = None) -> np.ndarray:
    """The weight of each of `classes` under a `class_weight` setting."""
    if not isinstance(setting, dict):
        check_choice("class_weight", setting, (None, "balanced"))
        with np.errstate(divide="ignore"):  # a class whose rows all weigh nothing
            weights = compute_class_weight(setting, classes=np.arange(len(classes)), y=codes, sample_weight=row_weights)
        return np.nan_to_num(weights, posinf=0)
    labels = classes.tolist()
    if (unknown := set(setting) - set(labels)) and not set(labels) <= set(setting):
        raise InputError(f"class_weight names {sorted(map(repr, unknown))[0]}, which is not a label: {labels[:20]}.")
    return _checked_weights([setting.get(label, 1) for label in labels], len(labels), "class_weight")


def _encode(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise InputError("LinearClassifier requires y to be passed, but the target y is None.")
    try:
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"y must hold one label for each row, all of one type and none missing. {error}") from error
    if len(y) != n_rows:
        raise InputError(f"X has {n_rows:,} rows and y has {len(y):,} labels. Give one label for each row.")
    if len(classes) < 2:
        raise InputError(f"y holds only one class, {classes.tolist()[0]!r}. Add rows of another.")
    return classes, codes.astype(np.int32)


def _checked_weights(given: Any, count: int, name: str = "sample_weight") -> np.ndarray:
    weights = np.asarray(1 if given is None else given, np.float64)
    if weights.shape not in ((), (count,)) or not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise InputError(f"{name} must hold {count:,} finite weights, none negative and not all zero.")
    return np.full(count, weights)
