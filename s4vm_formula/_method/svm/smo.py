"""The SVM solver: sequential minimal optimization from a warm start, with a cost per row.

It works on the dual in the signed variables beta = y * alpha:

    minimize  beta' K beta / 2 - y' beta   with   lower <= beta <= upper,  sum(beta) = 0

and keeps residual = y - K beta. Pairs are chosen by the second-order rule of Fan, Chen and Lin
(JMLR 2005). A row whose bounds are both 0 takes no part, but its residual is kept up to date.
"""

import numpy as np

from ..._base.arrays import Flags, Singles
from ..._base.compiled import inner
from ..scaled_rows import MAX_ROWS

_ROW_BITS = MAX_ROWS - 1  # the low bits of a rank, which hold the row
_NO_ROW = -(2**31)
_MIN_CURVATURE = np.float32(1e-12)  # also stands in for the sigmoid kernel's negative ones
_ROUNDING = np.float32(1e-4)  # of a variable's range: float32 sums leave one this short of a bound


@inner
def solve(
    kernel: Singles,
    diagonal: Singles,
    lower: Singles,
    upper: Singles,
    beta: Singles,
    residual: Singles,
    bias: np.float32,
    tolerance: float,
    stop: Flags,
) -> np.float32:
    """Update `beta` and `residual` in place, and return the bias. `bias` is a first guess.

    `kernel` is (rows, rows), and the other arrays but `stop` have an entry for each row. Each step
    raises beta[i] and lowers beta[j] by one amount, until no pair violates optimality by
    `tolerance`.
    """
    _restore_zero_sum(kernel, lower, upper, beta, residual, bias)
    i = _steepest_row(residual, beta, upper, np.float32(1), bias)
    for _ in range(10_000 + 100 * len(beta)):
        j, gap = _best_partner(i, kernel[i], diagonal, residual, beta, lower)
        bias = residual[i] - gap / np.float32(2)
        if gap < tolerance or stop[0]:
            break
        curvature = max(diagonal[i] + diagonal[j] - np.float32(2) * kernel[i, j], _MIN_CURVATURE)
        room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
        step = min((residual[i] - residual[j]) / curvature, min(room_i, room_j))
        beta[i] = upper[i] if step == room_i else beta[i] + step
        beta[j] = lower[j] if step == room_j else beta[j] - step
        i = _step_and_choose(step, kernel[i], kernel[j], residual, beta, upper, bias)
    return _centered(bias, i, lower, upper, beta, residual)


@inner
def _centered(
    bias: np.float32, last: int, lower: Singles, upper: Singles, beta: Singles, residual: Singles
) -> np.float32:
    """Where every variable is at a bound, a range of biases is optimal. Take its middle, as libsvm.

    At one end of that range, a soft SVM can give every row the same class.
    """
    least, most = np.float32(-np.inf), np.float32(np.inf)
    for turn in range(len(beta)):
        t = (last + turn) % len(beta)  # the row that moved last is the likeliest to be free
        rounding = _ROUNDING * (upper[t] - lower[t])
        if beta[t] < upper[t] - rounding:
            least = max(least, residual[t])
        if beta[t] > lower[t] + rounding:
            most = min(most, residual[t])
        if least >= most:
            return bias
    return (least + most) / np.float32(2) if np.isfinite(most - least) else bias


@inner
def move(row: int, value: np.float32, kernel: Singles, beta: Singles, residual: Singles) -> None:
    """Set one row's beta, and bring the residuals up to date."""
    change, column = value - beta[row], kernel[row]
    beta[row] = value
    for t in range(len(residual)):
        residual[t] -= change * column[t]


@inner
def _restore_zero_sum(
    kernel: Singles,
    lower: Singles,
    upper: Singles,
    beta: Singles,
    residual: Singles,
    bias: np.float32,
) -> None:
    """Changed labels unbalance the warm start; the steepest rows take up the excess."""
    excess = 0.0
    for t in range(len(beta)):
        excess += beta[t]
    direction = np.float32(-1 if excess > 0 else 1)
    bound = lower if excess > 0 else upper
    for _ in range(len(beta)):
        row = _steepest_row(residual, beta, bound, direction, bias)
        room = bound[row] - beta[row]
        if abs(excess) < abs(room):
            move(row, np.float32(beta[row] - excess), kernel, beta, residual)
            return
        move(row, bound[row], kernel, beta, residual)
        excess += room
        if excess * direction >= 0:
            return


@inner
def _ranked(score: np.float32, row: int) -> np.int32:
    """A score and its row in one integer that sorts as the score does, to three digits.

    Compilers vectorize an integer maximum, but not an argmax.
    """
    bits = np.float32(score).view(np.int32)
    ordered = np.int32(bits ^ 0x7FFFFFFF) if bits < 0 else bits
    return np.int32(np.int32(ordered & ~_ROW_BITS) | np.int32(row))


@inner
def _steepest_row(
    residual: Singles, beta: Singles, bound: Singles, direction: np.float32, bias: np.float32
) -> int:
    """The row that gains most by moving in `direction`, of those not yet at `bound`."""
    best = np.int32(_NO_ROW)
    for t in range(len(beta)):
        rank = _ranked(direction * (residual[t] - bias), t)
        best = max(best, rank if beta[t] != bound[t] else np.int32(_NO_ROW))
    return int(best & _ROW_BITS)


@inner
def _step_and_choose(
    step: np.float32,
    rising: Singles,
    falling: Singles,
    residual: Singles,
    beta: Singles,
    upper: Singles,
    bias: np.float32,
) -> int:
    """Apply a step to the residuals and, in the same pass, find the next row to raise."""
    best = np.int32(_NO_ROW)
    for t in range(len(beta)):
        updated = residual[t] - step * (rising[t] - falling[t])
        residual[t] = updated
        rank = _ranked(updated - bias, t)
        best = max(best, rank if beta[t] < upper[t] else np.int32(_NO_ROW))
    return int(best & _ROW_BITS)


@inner
def _best_partner(
    i: int, column: Singles, diagonal: Singles, residual: Singles, beta: Singles, lower: Singles
) -> tuple[int, np.float32]:
    """The row to lower along with raising row `i`, and the largest violation of optimality."""
    top, diagonal_i = residual[i], diagonal[i]
    best, widest = np.int32(0), np.int32(0)
    for t in range(len(beta)):
        difference = top - residual[t]
        gap = difference if beta[t] > lower[t] else np.float32(0)
        curvature = max(diagonal_i + diagonal[t] - np.float32(2) * column[t], _MIN_CURVATURE)
        # Negative scores never win here, so their bits need no reordering.
        gain = np.float32(gap * abs(gap) / curvature).view(np.int32)
        best = max(best, np.int32((gain & ~_ROW_BITS) | t))
        widest = max(widest, np.float32(gap).view(np.int32))
    return int(best & _ROW_BITS), np.int32(widest).view(np.float32)
