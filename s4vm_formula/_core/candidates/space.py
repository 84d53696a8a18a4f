"""The rows that are searched, and the SVMs fitted to labelings of them."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, Matrix, Singles
from ..options import Options
from ..roles import Roles
from ..svm.geometry import Geometry
from ..svm.machine import Svm, class_pairs, vote
from ..svm.s3vm import Problem, Solution, center_biases
from ..workers import Workers, interruptibly
from .costs import search_costs
from .descent import fit_labels
from .separator import Rule

_FINAL_COST = 100.0
_MAX_COST = 1e6  # beyond this, float32 residuals are noise


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """`rows` of `x` are the labeled rows, whose classes are `known`, then unlabeled ones.

    Classes are positions in the baseline's `labels`.
    """

    x: Matrix
    rows: Ints
    known: Ints
    baseline: Svm
    problem: Problem

    @classmethod
    def build(
        cls, geometry: Geometry, roles: Roles, baseline: Svm, options: Options, workers: Workers
    ) -> "SearchSpace":
        rows = roles.in_search
        kernel = geometry.kernel_matrix(baseline.kernel, rows, workers)
        costs = search_costs(kernel[: len(rows), : len(rows)], roles, options)
        problem = Problem(
            kernel=kernel,
            diagonal=kernel.diagonal().copy(),
            row_costs=_row_costs(costs, len(roles.known), len(rows)),
            class_weights=roles.class_weights.astype(np.float32),
            pairs=class_pairs(len(roles.labels)),
            n_labeled=len(roles.known),
            stop=workers.stop,
        )
        return cls(geometry.x, rows, roles.known, baseline, problem)

    def solve(self, unlabeled: Ints, problem: Problem) -> Solution:
        """The SVMs for the labeled rows and the first `len(unlabeled)` unlabeled ones."""
        solution = Solution.blank(problem)
        labels = np.concatenate([self.known, unlabeled], dtype=np.int32)
        interruptibly(lambda: fit_labels(problem, solution, labels))
        center_biases(solution)
        return solution

    def reproduce(self, unlabeled: Ints, cost: float) -> Svm:
        """Step 5: one SVM, with a cost on the `unlabeled` rows' labels high enough to keep them."""
        scale = self.problem.class_weights.min()
        costs = self.problem.row_costs[0], max(cost, _FINAL_COST / scale)
        problem = self.problem._replace(
            row_costs=_row_costs(costs, len(self.known), len(self.rows)), n_labeled=len(self.rows)
        )
        return self.as_svm(self.solve(unlabeled, problem), unlabeled)

    def rule(self, unlabeled: Ints, problem: Problem) -> Rule:
        solution = self.solve(unlabeled, problem)
        values = self.decision_values(solution)[len(self.known) :]
        return Rule.matching(self.as_svm(solution, unlabeled), values, unlabeled)

    def decision_values(self, solution: Solution) -> Floats:
        """Rows of the search by pairs of classes."""
        values = solution.signs - solution.residual + solution.bias[:, None]
        return np.asarray(values.T[: len(self.rows)], dtype=np.float64)

    def classify(self, solution: Solution) -> Ints:
        return vote(self.decision_values(solution), len(self.baseline.labels))

    def as_svm(self, solution: Solution, unlabeled: Ints) -> Svm:
        x, classes = self.x[self.rows], np.concatenate([self.known, unlabeled])
        weights = solution.beta.T[: len(self.rows)].astype(np.float64)
        rho = np.zeros(weights.shape[1])
        svm = Svm.from_weights(self.baseline.kernel, x, classes, weights, rho, self.baseline.labels)
        # Reading rho off the decision values also undoes the shift in a linear kernel matrix.
        rho = (svm.decision_values(x[:32]) - self.decision_values(solution)[:32]).mean(axis=0)
        return replace(svm, rho=rho).within(self.rows)


def _row_costs(costs: tuple[float, float], n_labeled: int, n_rows: int) -> Singles:
    return np.repeat(np.minimum(costs, _MAX_COST), [n_labeled, n_rows - n_labeled]).astype("f4")
