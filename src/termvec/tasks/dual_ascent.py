"""The quick solver: passes of dual coordinate ascent, until the duality gap is small or stops falling fast."""

import numpy as np

from termvec.linalg.matrices import row_norms, sparse_rows
from termvec.runtime.arrays import aligned_zeros
from termvec.runtime.simd import FLOAT_LANES
from termvec.tasks.dual_steps import Iterate, Rows, ascend
from termvec.tasks.linear_problem import Problem, Solution
from termvec.tasks.weight_rows import padded_width

UPDATES_PER_CALL = 1 << 28  # of single weights; Ctrl-C is seen between calls
PASSES_BEFORE_JUDGING = 12
SPARSE_PATIENCE, DENSE_PATIENCE = 400, 60  # about the passes that Newton's method would cost
FLOAT32_SPAN = 1e12  # costs and squared lengths beyond this, or its inverse, are left to float64

# The free intercept acts as a constant feature. A large one slows every row's step, a small one the intercept.
REACH_PER_SQUARE, REACH_PER_INVERSE_COST = 0.03, 0.2
DRIFT_PENALTY = 10


def dual_ascent(problem: Problem, tol: float, max_passes: int, seed: int) -> Solution | None:
    """Pass over the rows until the gap is within `tol` of the objective. None if the problem is out of range."""
    n_rows, n_features = problem.matrix.shape
    squares = row_norms(problem.matrix) ** 2
    if max(squares.max(), problem.costs.max(), problem.rest_costs.max(), 1 / problem.costs.mean()) > FLOAT32_SPAN:
        return None
    reach = float(REACH_PER_SQUARE * np.median(squares) + REACH_PER_INVERSE_COST / problem.costs.mean())
    width = padded_width(problem.n_outputs)
    iterate = Iterate(
        aligned_zeros((n_features + 1, width)),
        problem.first_intercept(),
        1.0 if problem.is_svm else reach,
        np.zeros((n_rows, problem.n_outputs), np.float32),
        aligned_zeros((3, max(width, FLOAT_LANES))),
    )
    rows = _rows_of(problem, squares + iterate.reach)
    patience = DENSE_PATIENCE if rows.is_dense else SPARSE_PATIENCE
    n_calls = len(rows.values) * width // UPDATES_PER_CALL + 1
    random = np.random.default_rng(seed)
    drift = np.zeros(problem.n_outputs)
    gaps: list[float] = []
    while len(gaps) < max_passes and (not gaps or gaps[-1] > tol) and _is_on_course(gaps, tol, patience):
        # The intercept is penalised only for its drift from where the last pass left it, which dies away.
        iterate.intercept[:] += drift
        before = iterate.intercept.copy()
        parts = np.array_split(random.permutation(n_rows), n_calls)
        gap, objective = np.sum([ascend(rows, iterate, part, problem.is_svm) for part in parts], axis=0)
        if not problem.is_svm:
            drift += iterate.intercept - before
        gap += DRIFT_PENALTY * (drift**2).sum() / reach
        if not np.isfinite(gap + objective):
            return None
        gaps.append(gap / max(objective, gap) if gap > 0 else 0.0)
    return Solution(iterate.weights[:-1, : problem.n_outputs], iterate.intercept, len(gaps), gaps[-1] <= tol)


def _is_on_course(gaps: list[float], tol: float, patience: int) -> bool:
    """Whether the gap, falling as it did over the later half of the passes, would get to `tol` in time."""
    if len(gaps) < PASSES_BEFORE_JUDGING:
        return True
    span = len(gaps) // 2
    fall_per_pass = np.log(gaps[-1 - span] / gaps[-1]) / span
    return np.log(gaps[-1] / tol) < fall_per_pass * patience


def _rows_of(problem: Problem, squares: np.ndarray) -> Rows:
    matrix = problem.matrix
    if is_dense := isinstance(matrix, np.ndarray):
        offsets = np.arange(len(matrix) + 1, dtype=np.int64) * matrix.shape[1]
        entries = offsets, np.arange(matrix.shape[1], dtype=np.int32), matrix.reshape(-1)
    else:
        entries = sparse_rows(matrix)
    squares, costs, rest_costs = np.float32([squares, problem.costs, problem.rest_costs])
    return Rows(*entries, is_dense, squares, problem.codes, costs, rest_costs)
