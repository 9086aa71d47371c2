"""The sure solver: Newton's method with preconditioned conjugate gradients, in float64.

It takes the problems on which dual ascent crawls, such as columns of very different sizes, and tiny ones.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from termvec.linalg.blas import one_blas_thread
from termvec.tasks.linear_problem import Problem, Solution

MAX_CONJUGATE_STEPS = 1000
RESIDUAL_SHRINK = 0.01  # of the squared residual, before a Newton direction is good enough
DIAGONAL_SHARE = 0.1  # the full diagonal is a worse preconditioner for text
SUFFICIENT_DECREASE = 1e-4
ROUNDING = 1e-14  # of the objective
STEP_LENGTHS = 0.5 ** np.arange(60)
CAUTION = 0.02  # a truncated Newton step understates what is left to gain

Operator = Callable[[np.ndarray], np.ndarray]


class _Loss(NamedTuple):
    """The loss at some scores, with its derivatives by those scores, (rows, outputs) each."""

    total: float
    slopes: np.ndarray
    curvatures: np.ndarray  # the diagonal of each row's Hessian
    times_hessian: Operator


def newton(problem: Problem, tol: float, max_steps: int, start: Solution | None = None) -> Solution:
    """Step until a step promises far less than `tol` of the objective."""
    point = np.zeros((problem.matrix.shape[1] + 1, problem.n_outputs))  # the intercept is the last row
    point[-1] = problem.first_intercept()
    if start is not None:
        point[:-1], point[-1] = start.weights, start.intercept
    with one_blas_thread():  # BLAS rounds differently on more threads
        steps, converged = _descend(_Objective(problem), point, tol, max_steps)
    return Solution(point[:-1], point[-1], steps + (start.iterations if start else 0), converged)


class _Objective:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.matrix = problem.matrix.astype(np.float64)
        self.transposed = self.matrix.T
        self.squared = self.transposed.power(2) if sparse.issparse(self.matrix) else self.transposed**2
        self.penalised = np.append(np.ones(self.matrix.shape[1]), problem.is_svm)[:, None]
        self.is_own = (problem.codes[:, None] == np.arange(problem.n_classes))[:, -problem.n_outputs :]

    def scores(self, point: np.ndarray) -> np.ndarray:
        return self.matrix @ point[:-1] + point[-1]

    def pull_back(self, by_row: np.ndarray) -> np.ndarray:
        return np.vstack([self.transposed @ by_row, by_row.sum(axis=0)])

    def penalty(self, point: np.ndarray) -> float:
        return np.vdot(point, self.penalised * point) / 2

    def loss(self, scores: np.ndarray) -> _Loss:
        costs = self.problem.costs[:, None]
        if self.problem.is_svm:
            return _squared_hinge(scores, self.is_own, np.where(self.is_own, costs, self.problem.rest_costs[:, None]))
        return (_sigmoid if self.problem.n_outputs == 1 else _softmax)(scores, self.is_own, costs)

    def hessian(self, loss: _Loss) -> Operator:
        return lambda vector: self.penalised * vector + self.pull_back(loss.times_hessian(self.scores(vector)))

    def preconditioner(self, loss: _Loss) -> Operator:
        """Roughly undoes the Hessian, by centring each column and dividing by its spread."""
        mass = loss.curvatures.sum(axis=0) + self.penalised[-1] + ROUNDING * self.problem.costs.sum()
        means = self.transposed @ loss.curvatures / mass
        spreads = 1 + DIAGONAL_SHARE * np.maximum(self.squared @ loss.curvatures - mass * means**2, 0)

        def apply(vector: np.ndarray) -> np.ndarray:
            weights = (vector[:-1] - means * vector[-1]) / spreads
            return np.vstack([weights, vector[-1] / mass - (means * weights).sum(axis=0)])

        return apply


def _descend(objective: _Objective, point: np.ndarray, tol: float, max_steps: int) -> tuple[int, bool]:
    """Move `point` in place. Returns the steps taken, and whether they were enough."""
    scores = objective.scores(point)
    loss = objective.loss(scores)
    for step in range(1, max_steps + 1):
        value = loss.total + objective.penalty(point)
        gradient = objective.penalised * point + objective.pull_back(loss.slopes)
        direction = _conjugate_gradients(objective.hessian(loss), objective.preconditioner(loss), -gradient, value)
        promise, shift = -np.vdot(gradient, direction), objective.scores(direction)
        for length in STEP_LENGTHS:
            loss = objective.loss(scores + length * shift)
            reached = loss.total + objective.penalty(point + length * direction)
            if reached <= value * (1 + ROUNDING) - SUFFICIENT_DECREASE * length * promise:
                break
        else:
            return step, False
        point += length * direction
        scores += length * shift
        if promise <= max(CAUTION * tol, ROUNDING) * value:
            return step, True
    return max_steps, False


def _conjugate_gradients(hessian: Operator, precondition: Operator, residual: np.ndarray, value: float) -> np.ndarray:
    """Roughly solve `hessian(x) = residual`. SciPy's version stops on a norm that depends on the columns' units."""
    solution, direction = np.zeros_like(residual), precondition(residual)
    size: Any = np.vdot(residual, direction)
    enough = max(RESIDUAL_SHRINK * size, ROUNDING**2 * value)
    for _ in range(MAX_CONJUGATE_STEPS):
        if size <= enough:
            break
        bent = hessian(direction)
        if (curvature := np.vdot(direction, bent)) <= 0:
            break
        solution += size / curvature * direction
        residual -= size / curvature * bent
        eased = precondition(residual)
        previous, size = size, np.vdot(residual, eased)
        direction = eased + size / previous * direction
    return solution


def _squared_hinge(scores: np.ndarray, is_own: np.ndarray, costs: np.ndarray) -> _Loss:
    signs = np.where(is_own, 1.0, -1.0)
    shortfalls = np.maximum(1 - signs * scores, 0)
    curvatures = 2 * costs * (shortfalls > 0)
    return _Loss((costs * shortfalls**2).sum(), -curvatures * signs * shortfalls, curvatures, curvatures.__mul__)


def _sigmoid(scores: np.ndarray, is_own: np.ndarray, costs: np.ndarray) -> _Loss:
    signs = np.where(is_own, 1.0, -1.0)
    losses = np.logaddexp(0, -signs * scores)
    wrong = -np.expm1(-losses)
    curvatures = costs * wrong * np.exp(-losses)
    return _Loss((costs * losses).sum(), -costs * signs * wrong, curvatures, curvatures.__mul__)


def _softmax(scores: np.ndarray, is_own: np.ndarray, costs: np.ndarray) -> _Loss:
    lowered = scores - scores.max(axis=1, keepdims=True)
    powers = np.exp(lowered)
    partitions = powers.sum(axis=1, keepdims=True)
    probabilities = powers / partitions
    weighted = costs * probabilities
    return _Loss(
        (costs * (np.log(partitions) - lowered[is_own][:, None])).sum(),
        weighted - costs * is_own,
        weighted * (1 - probabilities),
        lambda shifts: weighted * (shifts - (probabilities * shifts).sum(axis=1, keepdims=True)),
    )
