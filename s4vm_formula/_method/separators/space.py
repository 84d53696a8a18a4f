"""The sampled rows in one kernel, their costs, and the SVMs fitted to labelings of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._base.arrays import Floats, Ints, Matrix, Singles
from ..._base.blocks import blocks
from ..._base.options import Options
from ..._base.workers import Workers, interruptibly
from ..constants import (
    LARGE_COLUMN_VARIANCE,
    LEAST_TOTAL_LABELED_COST,
    SAFE_LABEL_COST,
    UNLABELED_COST_SHARE,
)
from ..partition import RowPartition
from ..scaled_rows import ScaledRows
from ..svm.kernels import Kernel
from ..svm.machine import Svm, class_pairs, vote
from ..svm.s3vm import Problem, Solution, objective
from .descent import fit_labels
from .separator import Rule

_MAX_COST = 1e6  # beyond this, float32 residuals are noise


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """The rows `partition.sample_rows`, whose padded kernel is `matrix`.

    Classes are positions in `partition.class_codes`.
    """

    partition: RowPartition
    matrix: Singles
    options: Options
    workers: Workers

    @cached_property
    def known(self) -> Ints:
        """The classes of the sampled labels."""
        return self.partition.classes[self.partition.labeled_sample]

    @property
    def n_rows(self) -> int:
        return len(self.known) + len(self.partition.unlabeled_sample)

    @cached_property
    def costs(self) -> tuple[float, float]:
        """C1 and C2 of Eq. 1, as given or as `cost_unlabeled="auto"` sets them."""
        partition, cost, given = (
            self.partition,
            self.options.label_cost,
            self.options.cost_unlabeled,
        )
        n_sampled = len(partition.unlabeled_sample)
        if not isinstance(given, str):
            # In a sample of the unlabeled rows, each row stands for several.
            return cost, min(given * len(partition.unlabeled) / n_sampled, max(given, cost))
        # With a softer C1, the cheapest separator gives up on the few labeled rows.
        firm = LEAST_TOTAL_LABELED_COST / (partition.sample_weights.sum() * self.variance)
        # If C2 kept rising with `cost`, any labeling would fit, and the separators would be noise.
        moderate = max(firm, min(cost, 1 / self.variance))
        n_labeled = partition.weights[partition.labeled_sample].sum()
        return max(cost, firm), moderate * min(UNLABELED_COST_SHARE * n_labeled / n_sampled, 1)

    @cached_property
    def variance(self) -> float:
        """The rows' variance in the kernel's feature space, which sets the scale of every cost."""
        some = slice(0, self.n_rows, 1 + self.n_rows // 256)
        sample = self.matrix[some, some].astype(np.float64)
        return max(float(sample.diagonal().mean() - sample.mean()), 1e-3)

    @cached_property
    def problem(self) -> Problem:
        return self.problem_at(*self.costs)

    def problem_at(self, labeled_cost: float, unlabeled_cost: float) -> Problem:
        row_costs = np.full(self.n_rows, unlabeled_cost)
        weights = self.partition.weights[self.partition.labeled_sample]
        row_costs[: len(self.known)] = labeled_cost * weights
        return Problem(
            kernel=self.matrix,
            diagonal=self.matrix.diagonal().copy(),
            row_costs=np.minimum(row_costs, _MAX_COST).astype(np.float32),
            class_weights=self.partition.class_weights.astype(np.float32),
            pairs=class_pairs(len(self.partition.class_codes)),
            n_labeled=len(self.known),
            stop=self.workers.stop,
        )

    def solve(self, unlabeled: Ints, problem: Problem) -> Solution:
        """The SVMs for the labeled rows and the first `len(unlabeled)` unlabeled ones."""
        solution = Solution.blank(problem)
        labels = np.concatenate([self.known, unlabeled], dtype=np.int32)
        interruptibly(lambda: fit_labels(problem, solution, labels))
        return solution

    def objective(self, unlabeled: Ints) -> float:
        """Eq. 1 for this labeling, a block of pairs at a time: a `Solution` of all may be huge."""
        pairs = self.problem.pairs
        parts = (self.problem._replace(pairs=pairs[run]) for run in blocks(len(pairs), self.n_rows))
        return sum(objective(self.solve(unlabeled, part)) for part in parts)

    def decision_values(self, solution: Solution) -> Floats:
        """(sampled rows, pairs of classes)."""
        values = solution.signs - solution.residual + solution.bias[:, None]
        return np.asarray(values.T[: self.n_rows], dtype=np.float64)

    def classify(self, solution: Solution) -> Ints:
        return vote(self.decision_values(solution), len(self.partition.class_codes))


@dataclass(frozen=True, eq=False)
class ModelSpace(SearchSpace):
    """In the model's own `kernel`, where a solution is an SVM that can label any row."""

    kernel: Kernel
    x: Matrix  # the sampled rows

    @classmethod
    def build(
        cls,
        x: ScaledRows,
        partition: RowPartition,
        kernel: Kernel,
        options: Options,
        workers: Workers,
    ) -> "ModelSpace":
        rows = partition.sample_rows
        matrix = x.kernel_matrix(kernel, rows, workers)
        return cls(partition, matrix, options, workers, kernel, x[rows])

    @cached_property
    def firm_problem(self) -> Problem:
        """With a cost on the unlabeled rows' labels that is high enough to keep them."""
        firm = max(self.options.label_cost, SAFE_LABEL_COST / self.problem.class_weights.min())
        # Large columns multiply every cost, and with it the solver's time.
        size = 1.0
        if self.kernel.name == "linear":
            size = max(self.variance / (LARGE_COLUMN_VARIANCE * self.x.shape[1]), 1)
        return self.problem_at(self.costs[0] / size, firm / size)._replace(n_labeled=self.n_rows)

    def rule(self, unlabeled: Ints, problem: Problem) -> Rule:
        """What extends this labeling of the sampled rows to any other row."""
        solution = self.solve(unlabeled, problem)
        values = self.decision_values(solution)[len(self.known) :]
        return Rule.matching(self._as_svm(solution, unlabeled), values, unlabeled)

    def reproduce(self, unlabeled: Ints) -> Svm:
        """Step 5: the SVM that keeps this labeling of the sampled rows as well as it can."""
        return self._as_svm(self.solve(unlabeled, self.firm_problem), unlabeled)

    def _as_svm(self, solution: Solution, unlabeled: Ints) -> Svm:
        classes = np.concatenate([self.known, unlabeled])
        weights = solution.beta.T[: self.n_rows].astype(np.float64)
        rho = np.zeros(weights.shape[1])
        svm = Svm.from_weights(
            self.kernel, self.x, classes, weights, rho, self.partition.class_codes
        )
        # Reading rho off the decision values also undoes the shift in a linear kernel matrix.
        rho = (svm.decision_values(self.x[:32]) - self.decision_values(solution)[:32]).mean(axis=0)
        return replace(svm, rho=rho).within(self.partition.sample_rows)
