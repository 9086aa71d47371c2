"""What the linear solvers minimise: half the squared weights, plus each row's loss times its cost."""

from typing import NamedTuple

import numpy as np

from termvec.linalg.matrices import Matrix

LOWEST_PRIOR = 1e-12  # a class with no weight has no finite best intercept


class Problem(NamedTuple):
    """Two classes share one output, which is positive for the second; more classes have an output each.

    As in scikit-learn, the SVM's intercept is penalised like a weight and the logistic intercept is free.
    """

    matrix: Matrix
    codes: np.ndarray  # int32: each row's class
    n_classes: int
    is_svm: bool
    costs: np.ndarray  # float64: C x sample weight x class weight
    rest_costs: np.ndarray  # float64: what a row costs a one-vs-rest SVM as one of "the rest"

    @property
    def n_outputs(self) -> int:
        return 1 if self.n_classes == 2 else self.n_classes

    def first_intercept(self) -> np.ndarray:
        """Where to start: for the logistic loss, the best intercept while all weights are zero."""
        if self.is_svm:
            return np.zeros(self.n_outputs)
        totals = np.bincount(self.codes, self.costs, self.n_classes)
        logs = np.log(np.maximum(totals / totals.sum(), LOWEST_PRIOR))
        return np.diff(logs) if self.n_classes == 2 else logs - logs.mean()


class Solution(NamedTuple):
    weights: np.ndarray  # (features, outputs)
    intercept: np.ndarray  # (outputs,)
    iterations: int
    converged: bool
