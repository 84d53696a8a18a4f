"""Eq. 1, the objective of a semi-supervised SVM, and its minimum over f for fixed labels.

Equations are those of Li and Zhou, "Towards Making Unlabeled Data Never Hurt" (ICML 2011).
With more than two classes, f is one SVM for each pair of classes, and the objectives add up.
"""

from typing import NamedTuple

import numpy as np

from ..._base.arrays import Flags, Floats, Ints, Singles
from ..._base.compiled import inner
from .smo import move, solve


class Problem(NamedTuple):
    """Eq. 1 but for the labels.

    Labeled rows come first, then unlabeled ones, then idle rows that pad the kernel.
    """

    kernel: Singles  # (padded rows, padded rows)
    diagonal: Singles  # the kernel's, in one run of memory
    row_costs: Singles  # C1 for labeled rows, C2 for unlabeled ones; none for the padding
    class_weights: Singles
    pairs: Ints  # (pairs, 2): the classes of each SVM
    n_labeled: int
    stop: Flags  # one flag, which is set to abandon the work


class Solution(NamedTuple):
    """The solver's state for each pair of classes (first axis) and row (second axis)."""

    signs: Singles  # the labels last solved for: 1, -1, or 0 outside the pair
    lower: Singles  # the bounds on beta
    upper: Singles
    beta: Singles  # the signed dual variables
    residual: Singles  # signs - kernel @ beta
    bias: Singles  # one for each pair
    tolerances: Floats  # to which each pair is solved

    @classmethod
    def blank(cls, problem: Problem) -> "Solution":
        shape = (5, len(problem.pairs), len(problem.kernel))
        signs, lower, upper, beta, residual = np.zeros(shape, dtype=np.float32)
        bias = np.zeros(shape[1], dtype=np.float32)
        return cls(signs, lower, upper, beta, residual, bias, np.full(shape[1], np.inf))


@inner
def fit_svms(problem: Problem, labels: Ints, solution: Solution, tolerance: float) -> None:
    """Fix the labels and solve for f, starting from the solution for the previous labels."""
    kernel = problem.kernel
    for pair in range(len(problem.pairs)):
        first, second = problem.pairs[pair, 0], problem.pairs[pair, 1]
        signs, lower, upper = solution.signs[pair], solution.lower[pair], solution.upper[pair]
        beta, residual, bias = solution.beta[pair], solution.residual[pair], solution.bias[pair]
        for row in range(len(labels)):
            sign = np.float32(labels[row] == first) - np.float32(labels[row] == second)
            if sign == signs[row]:
                continue
            solution.tolerances[pair] = np.inf
            limit = sign * problem.row_costs[row] * problem.class_weights[labels[row]]
            residual[row] += sign - signs[row]
            signs[row] = sign
            lower[row], upper[row] = min(limit, np.float32(0)), max(limit, np.float32(0))
            # C2 is small, so an unlabeled row inside the margin nearly always ends at its limit.
            inside = row >= problem.n_labeled and sign * (residual[row] - bias) > 0
            guess = limit if inside else np.float32(0)
            if guess != beta[row]:
                move(row, guess, kernel, beta, residual)
        if solution.tolerances[pair] <= tolerance:  # none of its rows changed
            continue
        solution.tolerances[pair] = tolerance
        solution.bias[pair] = solve(
            kernel, problem.diagonal, lower, upper, beta, residual, bias, tolerance, problem.stop
        )


@inner
def measure_losses(problem: Problem, solution: Solution, losses: Singles) -> None:
    """Fill in the hinge loss of each unlabeled row (columns) under each class (rows)."""
    start, zero, one = problem.n_labeled, np.float32(0), np.float32(1)
    for label in range(losses.shape[0]):
        for row in range(losses.shape[1]):
            losses[label, row] = 0
    for pair in range(len(problem.pairs)):
        as_first, as_second = losses[problem.pairs[pair, 0]], losses[problem.pairs[pair, 1]]
        signs, residual = solution.signs[pair, start:], solution.residual[pair, start:]
        bias = solution.bias[pair]
        for row in range(len(as_first)):
            value = signs[row] - residual[row] + bias
            as_first[row] += max(one - value, zero)
            as_second[row] += max(one + value, zero)


def objective(solution: Solution) -> float:
    """Eq. 1 at the labels last solved for."""
    signs, lower, upper, beta, residual, bias, _ = solution
    hinge = np.maximum(signs * (residual - bias[:, None]), 0)
    return float((beta * (signs - residual) / 2 + (upper - lower) * hinge).sum(dtype=np.float64))
