"""One pass of dual coordinate ascent: each row in turn moves its residuals toward what the model now predicts.

The weights always equal the sum over rows of cost x outer(row, residuals). At the optimum a row's residuals are minus
its loss's gradient, and the distance from that, summed over rows, is the duality gap.
"""

from typing import Any, NamedTuple

import numpy as np

from termvec.runtime.jit import inline, kernel
from termvec.runtime.simd import FLOAT_LANES, prefetch
from termvec.tasks.weight_rows import add_row, score_row

ZERO, HALF, ONE, TWO = np.array([0, 0.5, 1, 2], np.float32)
TINY = np.float32(1e-12)
LOWEST_EXPONENT = np.float32(-40)  # keeps squared probabilities clear of slow subnormal floats
LOG2_E, LN_2 = np.float32(np.log2(np.e)), np.float32(np.log(2))
EXP_SERIES = tuple(np.array([1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1], np.float32))
MANTISSA_BITS, ONE_AS_BITS = 23, int(ONE.view(np.int32))
LONGEST_NEWTON_STEP = np.float32(4)  # in log odds, when curvature is taken midway
ROWS_AHEAD = 2


class Rows(NamedTuple):
    offsets: np.ndarray  # int64
    columns: np.ndarray  # int32; dense rows share one list of columns
    values: np.ndarray  # float32
    is_dense: bool
    squares: np.ndarray  # float32: each row's squared length, plus the intercept's `reach`
    codes: np.ndarray  # int32
    costs: np.ndarray  # float32
    rest_costs: np.ndarray  # float32


class Iterate(NamedTuple):
    weights: np.ndarray  # float32 (features + 1, width)
    intercept: np.ndarray  # float64 (outputs,)
    reach: float  # the square of the constant feature that stands for the intercept
    residuals: np.ndarray  # float32 (rows, outputs)
    scratch: np.ndarray  # float32 (3, at least width and FLOAT_LANES)


@kernel(fastmath=True)
def ascend(rows: Rows, iterate: Iterate, order: np.ndarray, is_svm: bool) -> tuple[float, float]:
    """Update the rows in `order`. Returns their shares of the duality gap and of the objective, as they were met."""
    n_outputs = len(iterate.intercept)
    scores, steps, spare = iterate.scratch[0], iterate.scratch[1], iterate.scratch[2]
    gap, objective = 0.0, 0.0
    for position in range(len(order)):
        row = order[position]
        _fetch_row(rows, iterate, order[min(position + ROWS_AHEAD, len(order) - 1)])
        start, stop = rows.offsets[row], rows.offsets[row + 1]
        values = rows.values[start:stop]
        columns = rows.columns[0 if rows.is_dense else start :]
        residuals, code, cost, square = iterate.residuals[row], rows.codes[row], rows.costs[row], rows.squares[row]

        score_row(columns, values, iterate.weights, scores)
        for output in range(n_outputs):
            scores[output] += np.float32(iterate.intercept[output])
        if is_svm:
            own = code if n_outputs > 1 else code - 1
            row_gap, row_objective = _hinge_step(scores, own, cost, rows.rest_costs[row], square, residuals, steps)
        elif n_outputs == 1:
            row_gap, row_objective = _sigmoid_step(scores[0], code, cost, square, residuals, steps)
        else:
            row_gap, row_objective = _softmax_step(scores, code, cost, square, residuals, steps, spare)
        gap += row_gap
        objective += row_objective

        moved = False
        for output in range(n_outputs):
            iterate.intercept[output] += iterate.reach * steps[output]
            moved |= steps[output] != 0
        if moved:
            add_row(columns, values, steps, iterate.weights)
    return gap, objective


@kernel(fastmath=True)
def coast(current: np.ndarray, previous: np.ndarray, momentum: float) -> None:
    """Carry `current` on by `momentum` times its move from `previous`, and remember where it was."""
    for entry in range(len(current)):
        value = current[entry]
        current[entry] += momentum * (value - previous[entry])
        previous[entry] = value


@inline
def _fetch_row(rows: Rows, iterate: Iterate, row: int) -> None:
    """Rows come in random order, so the processor cannot guess the next."""
    for entry in range(rows.offsets[row], rows.offsets[row + 1], FLOAT_LANES):
        prefetch(rows.values, entry)
        prefetch(rows.columns, 0 if rows.is_dense else entry)
    n_outputs = len(iterate.intercept)
    for output in range(0, n_outputs, FLOAT_LANES):
        prefetch(iterate.residuals, row * n_outputs + output)


@inline(fastmath=True)
def _hinge_step(
    scores: np.ndarray, own: int, cost: float, rest_cost: float, square: float, residuals: np.ndarray, steps: np.ndarray
) -> tuple[float, float]:
    """The exact step for each output's squared hinge. A residual is how far the row falls short of its margin."""
    gap, objective = ZERO, ZERO
    own_rate, rest_rate = ONE / (ONE + TWO * cost * square), ONE / (ONE + TWO * rest_cost * square)
    for output in range(len(residuals)):
        is_own = np.int32(output) == np.int32(own)
        sign, weight, rate = (ONE, cost, own_rate) if is_own else (-ONE, rest_cost, rest_rate)
        old, margin = residuals[output], sign * scores[output]
        shortfall = max(ONE - margin, ZERO)
        gap += weight * ((shortfall - old) * (shortfall - old) + TWO * abs(old) * max(margin - ONE, ZERO))
        objective += weight * (shortfall * shortfall + old * margin)
        residuals[output] = max(old + rate * (ONE - margin - old), ZERO)
        steps[output] = TWO * weight * sign * (residuals[output] - old)
    return gap, objective


@inline(fastmath=True)
def _sigmoid_step(
    score: float, code: int, cost: float, square: float, residuals: np.ndarray, steps: np.ndarray
) -> tuple[float, float]:
    """A Newton step for two classes. The residual is the probability held for the wrong class."""
    sign = ONE if code else -ONE
    held, margin = residuals[0], sign * score
    odds = _exp(-abs(margin))
    predicted = (odds if margin > 0 else ONE) / (ONE + odds)
    loss = np.log(ONE + odds) + max(-margin, ZERO)
    curvature = HALF * (abs(held) + predicted) * HALF * (abs(ONE - held) + ONE - predicted)
    change = (predicted - held) / (ONE + _stiffness(cost, square, ONE - held, loss) * curvature)
    residuals[0] += change
    steps[0] = cost * sign * change
    gap = _divergence(held, predicted, -loss - margin) + _divergence(ONE - held, ONE - predicted, -loss)
    return cost * gap, cost * (loss + HALF * held * margin)


@inline(fastmath=True)
def _softmax_step(
    scores: np.ndarray,
    code: int,
    cost: float,
    square: float,
    residuals: np.ndarray,
    steps: np.ndarray,
    spare: np.ndarray,
) -> tuple[float, float]:
    """A Newton step for all classes at once. The residuals are the row's label minus the probabilities it holds.

    The curvature is taken midway between those and the predicted probabilities, which keeps long rows stable.
    """
    n_classes = len(residuals)
    highest, penalty = scores[0], ZERO
    for output in range(n_classes):
        highest = max(highest, scores[output])
        penalty += residuals[output] * scores[output]
    partition = ZERO
    for output in range(n_classes):
        spare[output] = _exp(scores[output] - highest)
        partition += spare[output]
    log_partition = np.log(partition) + highest
    loss = log_partition - scores[code]

    stiffness = _stiffness(cost, square, ONE - residuals[code], loss)
    gap, excess, slack = ZERO, ZERO, TINY
    for output in range(n_classes):
        held = (ONE if np.int32(output) == np.int32(code) else ZERO) - residuals[output]
        predicted = spare[output] / partition
        gap += _divergence(held, predicted, scores[output] - log_partition)
        curvature = HALF * (abs(held) + predicted)
        rate = ONE / (ONE + stiffness * curvature)
        steps[output], spare[output] = rate * (held - predicted), rate * curvature
        excess += rate * (held - predicted)
        slack += rate * curvature
    for output in range(n_classes):  # the probabilities must still add up to one
        change = steps[output] - spare[output] * (excess / slack)
        residuals[output] += change
        steps[output] = cost * change
    return cost * gap, cost * (loss + HALF * penalty)


@inline(fastmath=True)
def _stiffness(cost: float, square: float, held_for_label: float, loss: float) -> Any:
    """How far a unit change of residual moves the row's scores, eased for a row that is a long way wrong."""
    return cost * square / max(ONE, held_for_label * loss / LONGEST_NEWTON_STEP)


@inline(fastmath=True)
def _divergence(held: float, predicted: float, log_predicted: float) -> float:
    """One class's share of the Kullback-Leibler divergence, by the better of two estimates that need no logarithm."""
    size = abs(held) + TINY
    when_near = np.float32(1.5) * (held - predicted) * (held - predicted) / (size + TWO * predicted)
    rough_log = np.float32(np.int32(np.float32(size).view(np.int32) - ONE_AS_BITS)) * (
        LN_2 / np.float32(1 << MANTISSA_BITS)
    )
    return max(when_near, size * (rough_log - log_predicted - ONE) + predicted)


@inline(fastmath=True)
def _exp(exponent: Any) -> float:
    """exp of a number that is not positive. Unlike a call to the C library, this lets a loop be vectorised."""
    exponent = max(exponent, LOWEST_EXPONENT)
    twos = np.int32(exponent * LOG2_E - HALF)
    rest = exponent - np.float32(twos) * LN_2
    series = ZERO
    for coefficient in EXP_SERIES:
        series = series * rest + coefficient
    return series * np.int32((twos << MANTISSA_BITS) + ONE_AS_BITS).view(np.float32)
