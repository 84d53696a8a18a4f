"""The warm-started solver against libsvm."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from method_cases import make_problem, randoms, seeded
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from s4vm_formula._method.separators.descent import fit_labels
from s4vm_formula._method.svm.kernels import Kernel
from s4vm_formula._method.svm.quick_kernel import quickened
from s4vm_formula._method.svm.s3vm import Solution, objective


def libsvm_optimum(kernel, signs, costs):
    """The dual objective, which at the optimum is Eq. 1."""
    svc = SVC(kernel="precomputed", tol=1e-6).fit(kernel, signs, sample_weight=costs)
    beta, rows = svc.dual_coef_[0], svc.support_
    return np.abs(beta).sum() - beta @ kernel[np.ix_(rows, rows)] @ beta / 2


def random_case(random, metric, n_classes):
    n_rows, n_labeled = random.integers(15, 90), 2 * n_classes
    kernel = pairwise_kernels(random.normal(size=(n_rows, 4)), metric=metric)
    labels = random.integers(n_classes, size=n_rows, dtype=np.int32)
    labels[:n_labeled] = np.arange(n_labeled) % n_classes
    costs = random.uniform(0.02, 1, n_rows)
    costs[:n_labeled] *= 20
    weights = random.uniform(0.5, 2, n_classes)
    return kernel, labels, make_problem(kernel, costs, n_labeled, weights)


@seeded
@given(randoms, st.sampled_from(["linear", "rbf", "poly"]), st.integers(2, 4))
def test_reaches_libsvms_objective_cold_and_warm(random, metric, n_classes):
    kernel, labels, problem = random_case(random, metric, n_classes)
    solution = Solution.blank(problem)
    for _ in range(4):
        fit_labels(problem, solution, labels, 1e-4)
        costs = problem.row_costs * problem.class_weights[labels]
        expected = 0
        for first, second in problem.pairs:
            rows = np.flatnonzero((labels == first) | (labels == second))
            signs = np.where(labels[rows] == first, 1, -1)
            expected += libsvm_optimum(kernel[np.ix_(rows, rows)], signs, costs[rows])
        assert objective(solution) == pytest.approx(expected, rel=2e-3)

        flipped = random.random(len(labels)) < 0.3
        flipped[: problem.n_labeled] = False
        labels[flipped] = random.integers(n_classes, size=flipped.sum())


@seeded
@given(randoms, st.sampled_from(["linear", "rbf", "sigmoid"]), st.integers(2, 4))
def test_stays_feasible_and_keeps_its_residuals_true(random, metric, n_classes):
    kernel, labels, problem = random_case(random, metric, n_classes)
    solution = Solution.blank(problem)
    for _ in range(3):
        random.shuffle(labels[problem.n_labeled :])
        fit_labels(problem, solution, labels, 1e-3)
    assert solution.beta.any()
    assert (solution.lower <= solution.beta).all()
    assert (solution.beta <= solution.upper).all()
    np.testing.assert_allclose(solution.beta.sum(axis=1), 0, atol=1e-3)
    np.testing.assert_allclose(
        solution.residual, solution.signs - solution.beta @ kernel, atol=5e-3
    )


@seeded
@given(randoms, st.sampled_from([0.01, 10]))
def test_has_libsvms_bias_even_when_every_row_is_at_its_bound(random, cost):
    kernel = pairwise_kernels(random.normal(size=(20, 4)), metric="rbf")
    labels = np.arange(20, dtype=np.int32) % 2
    problem = make_problem(kernel, np.full(20, cost), 20)
    solution = Solution.blank(problem)
    fit_labels(problem, solution, labels, 1e-5)
    svc = SVC(C=cost, kernel="precomputed", tol=1e-6).fit(kernel, labels == 0)
    assert solution.bias[0] == pytest.approx(svc.intercept_[0], abs=1e-3)


def test_gives_up_at_once_when_told_to_stop():
    _, labels, problem = random_case(np.random.default_rng(0), "rbf", 2)
    finished, stopped = Solution.blank(problem), Solution.blank(problem)
    fit_labels(problem, finished, labels, 1e-3)
    fit_labels(problem._replace(stop=np.ones(1, dtype=bool)), stopped, labels, 1e-3)
    assert objective(stopped) > 1.5 * objective(finished)


def test_the_compiled_radial_kernel_is_numpys_to_the_last_digit():
    ends = [0, 1e-300, 1011, 1012, 1e300, np.inf, np.nan]
    squared = np.r_[10 ** np.random.default_rng(0).uniform(-20, 3.1, 10_000), ends]
    found = quickened(Kernel("radial", 0.7, 3, 0)).of(squared.copy())
    np.testing.assert_allclose(found, np.exp(-0.7 * squared), rtol=5e-16, atol=1e-307)
