"""The quick solver: passes of dual coordinate ascent, until the duality gap is small or stops falling fast."""

import numpy as np

from termvec.linalg.matrices import row_norms, sparse_rows
from termvec.runtime.arrays import aligned_zeros
from termvec.runtime.simd import FLOAT_LANES
from termvec.tasks.dual_steps import Iterate, Rows, ascend, coast
from termvec.tasks.linear_problem import Problem, Solution
from termvec.tasks.weight_rows import padded_width

UPDATES_PER_CALL = 1 << 28  # of single weights; Ctrl-C is seen between calls
FLOAT32_SPAN = 1e12  # costs and squared lengths beyond this, or its inverse, are left to float64

# TF-IDF loses most of its gap in every pass. Where more than this share is left, as on raw counts, momentum sets in.
SLOW_PASS = 0.6
MAX_MOMENTUM = 0.88
MOMENTUM_CAUTION = 3  # with momentum, the objective at the end of a pass can be worse than it was on the way
NO_PROGRESS = float(MOMENTUM_CAUTION)  # the gap is as large as the objective, or has overflowed
PASSES_BEFORE_JUDGING = 30
SPARSE_PATIENCE, DENSE_PATIENCE = 400, 60  # about the passes that Newton's method would cost

# The free intercept acts as a constant feature. A large one slows every row's step, a small one the intercept.
REACH_PER_SQUARE, REACH_PER_INVERSE_COST = 0.03, 0.2
DRIFT_PENALTY = 10


def dual_ascent(problem: Problem, tol: float, max_passes: int, seed: int) -> Solution | None:
    """Pass over the rows until the gap is within `tol` of the objective. None if that leads nowhere."""
    squares = row_norms(problem.matrix) ** 2
    if max(squares.max(), problem.costs.max(), problem.rest_costs.max(), 1 / problem.costs.mean()) > FLOAT32_SPAN:
        return None
    ascent = _Ascent(problem, squares)
    patience = DENSE_PATIENCE if ascent.rows.is_dense else SPARSE_PATIENCE
    random = np.random.default_rng(seed)
    gaps = [ascent.run_pass(random, momentum=None)]
    slow_passes = 0
    while len(gaps) < max_passes and gaps[-1] > tol and _is_on_course(gaps, tol, patience):
        slow_passes += slow_passes > 0 or (len(gaps) > 2 and gaps[-1] > SLOW_PASS * gaps[-2])
        momentum = min(MAX_MOMENTUM, (slow_passes - 1) / (slow_passes + 2)) if slow_passes else None  # Nesterov's
        gaps.append(ascent.run_pass(random, momentum))
    if gaps[-1] == NO_PROGRESS and len(gaps) < max_passes:
        return None
    weights = ascent.iterate.weights[:-1, : problem.n_outputs]
    return Solution(weights, ascent.iterate.intercept, len(gaps), gaps[-1] <= tol)


class _Ascent:
    """The intercept is penalised for its drift from an anchor. The SVM's anchor stays at zero. The logistic one
    follows the intercept, so the drift dies away and leaves it free: the method of multipliers.
    """

    def __init__(self, problem: Problem, squares: np.ndarray) -> None:
        n_rows, n_features = problem.matrix.shape
        width = padded_width(problem.n_outputs)
        free_reach = REACH_PER_SQUARE * np.median(squares) + REACH_PER_INVERSE_COST / problem.costs.mean()
        self.is_svm = problem.is_svm
        self.anchor = problem.first_intercept()
        self.iterate = Iterate(
            aligned_zeros((n_features + 1, width)),
            self.anchor.copy(),
            1.0 if problem.is_svm else float(free_reach),
            np.zeros((n_rows, problem.n_outputs), np.float32),
            aligned_zeros((3, max(width, FLOAT_LANES))),
        )
        self.rows = _rows_of(problem, squares + self.iterate.reach)
        self.last_drift = np.zeros(problem.n_outputs)
        self.last_arrays: list[np.ndarray] = []

    def run_pass(self, random: np.random.Generator, momentum: float | None) -> float:
        """Visit every row once. Returns the gap met on the way, as a share of the objective."""
        self._move_on(momentum)
        n_calls = len(self.rows.values) * self.iterate.weights.shape[1] // UPDATES_PER_CALL + 1
        parts = np.array_split(random.permutation(len(self.rows.codes)), n_calls)
        gap, objective = np.sum([ascend(self.rows, self.iterate, part, self.is_svm) for part in parts], axis=0)
        if not self.is_svm:
            gap += DRIFT_PENALTY * ((self.iterate.intercept - self.anchor) ** 2).sum() / self.iterate.reach
        if not 0 <= gap < objective:
            return NO_PROGRESS
        return gap / objective * (MOMENTUM_CAUTION if momentum else 1)

    def _move_on(self, momentum: float | None) -> None:
        if momentum is not None:
            arrays = self.iterate.weights.reshape(-1), self.iterate.residuals.reshape(-1)
            self.last_arrays = self.last_arrays or [np.zeros_like(array) for array in arrays]
            for array, last in zip(arrays, self.last_arrays, strict=True):
                coast(array, last, np.float32(momentum))
        momentum = momentum or 0
        drift = self.iterate.intercept - self.anchor
        if not self.is_svm:
            self.anchor += (1 - momentum) * drift  # at full pace it would swing ever wider under momentum
        self.iterate.intercept[:] = self.anchor + drift + momentum * (drift - self.last_drift)
        self.last_drift = drift


def _is_on_course(gaps: list[float], tol: float, patience: int) -> bool:
    """Whether the gap, falling as it did over the later half of the passes, would get to `tol` in time."""
    if len(gaps) < PASSES_BEFORE_JUDGING:
        return True
    span = len(gaps) // 2
    fall_per_pass = np.log(min(gaps[:-span]) / min(gaps)) / span
    return np.log(min(gaps) / tol) < fall_per_pass * patience


def _rows_of(problem: Problem, squares: np.ndarray) -> Rows:
    matrix = problem.matrix
    if is_dense := isinstance(matrix, np.ndarray):
        offsets = np.arange(len(matrix) + 1, dtype=np.int64) * matrix.shape[1]
        entries = offsets, np.arange(matrix.shape[1], dtype=np.int32), matrix.reshape(-1)
    else:
        entries = sparse_rows(matrix)
    squares, costs, rest_costs = np.array([squares, problem.costs, problem.rest_costs], np.float32)
    return Rows(*entries, is_dense, squares, problem.codes, costs, rest_costs)
