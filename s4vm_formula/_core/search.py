"""The rows that are searched, and the SVMs fitted to labelings of them."""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats, Ints, Matrix
from .descent import TOLERANCE
from .geometry import Geometry
from .s3vm import Problem, Solution, fit_svms
from .svm import Svm, class_pairs
from .workers import Workers, interruptibly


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
        cls,
        geometry: Geometry,
        rows: Ints,
        known: Ints,
        baseline: Svm,
        costs: tuple[float, float],
        class_weights: Floats,
        workers: Workers,
    ) -> "SearchSpace":
        kernel = geometry.kernel_matrix(baseline.kernel, rows, workers)
        problem = Problem(
            kernel=kernel,
            diagonal=kernel.diagonal().copy(),
            row_costs=np.repeat(np.float32(costs), [len(known), len(rows) - len(known)]),
            class_weights=class_weights.astype(np.float32),
            pairs=class_pairs(len(class_weights)),
            n_labeled=len(known),
            stop=workers.stop,
        )
        return cls(geometry.x, rows, known, baseline, problem)

    def solve(self, unlabeled: Ints, problem: Problem) -> Solution:
        """The SVMs for the labeled rows and the first `len(unlabeled)` unlabeled ones."""
        solution = Solution.blank(problem)
        labels = np.concatenate([self.known, unlabeled], dtype=np.int32)
        interruptibly(lambda: fit_svms(problem, labels, solution, TOLERANCE))
        return solution

    def with_costs(self, labeled: float, unlabeled: float) -> Problem:
        counts = [len(self.known), len(self.rows) - len(self.known)]
        return self.problem._replace(
            row_costs=np.repeat(np.float32([labeled, unlabeled]), counts), n_labeled=len(self.rows)
        )

    def decision_values(self, solution: Solution) -> Floats:
        """Rows of the search by pairs of classes."""
        values = solution.signs - solution.residual + solution.bias[:, None]
        return np.asarray(values.T[: len(self.rows)], dtype=np.float64)

    def as_svm(self, solution: Solution, unlabeled: Ints) -> Svm:
        x, classes = self.x[self.rows], np.concatenate([self.known, unlabeled])
        weights = solution.beta.T[: len(self.rows)].astype(np.float64)
        rho = np.zeros(weights.shape[1])
        svm = Svm.from_weights(self.baseline.kernel, x, classes, weights, rho, self.baseline.labels)
        # Reading rho off the decision values also undoes the shift in a linear kernel matrix.
        rho = (svm.decision_values(x[:32]) - self.decision_values(solution)[:32]).mean(axis=0)
        return replace(svm, rho=rho).within(self.rows)
