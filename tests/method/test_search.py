"""Step 2: sorting, the descent, sampling and annealing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from method_cases import blobs, fit, randoms, seeded
from scipy.optimize import linprog
from sklearn.svm import SVC

from s4vm_formula._method.separators.annealing import PENALTY, diversity_penalty
from s4vm_formula._method.separators.balance import Balance
from s4vm_formula._method.separators.sampling import representatives
from s4vm_formula._method.separators.sorting import cheapest_labels

COSTS = {"cost": 100, "cost_unlabeled": 0.1}


def assign(losses, balance):
    labels = np.zeros(losses.shape[1], dtype=np.int32)
    cheapest_labels(losses.astype(np.float32), *balance, labels)
    return labels


@seeded
@given(randoms, st.floats(0.05, 0.95), st.booleans())
def test_two_classes_are_sorted_and_cut_as_near_zero_as_allowed(random, share, with_ties):
    values = random.normal(random.normal(), size=50)
    values = values.round() + 0.5 if with_ties else values
    balance = Balance.around(np.array([share, 1 - share]), 0.1, 50)
    labels = assign(np.maximum(1 - np.outer([1, -1], values), 0), balance)
    count = np.clip((values > 0).sum(), balance.fewest[0], balance.most[0])
    assert sorted(values[labels == 0]) == sorted(values)[50 - count :]


@seeded
@given(randoms, st.integers(3, 6))
def test_more_classes_come_close_to_the_optimal_assignment(random, n_classes):
    losses = random.random((n_classes, 60)) + random.random((n_classes, 1))
    balance = Balance.around(random.dirichlet(np.full(n_classes, 3)), 0.1, 60)
    labels = assign(losses, balance)
    counts = np.bincount(labels, minlength=n_classes)
    assert (balance.fewest <= counts).all()
    assert (counts <= balance.most).all()
    per_class = np.kron(np.eye(n_classes), np.ones(60))
    optimum = linprog(
        losses.ravel(),
        np.vstack([per_class, -per_class]),
        np.r_[balance.most, -balance.fewest],
        np.tile(np.eye(60), n_classes),
        np.ones(60),
    ).fun
    assert losses[labels, np.arange(60)].sum() <= 1.05 * optimum


@pytest.mark.parametrize("kernel", ["linear", "radial"])
def test_libsvm_confirms_each_separator_as_a_local_minimum_with_its_objective(kernel):
    x, _, y = blobs(120, spread=2.5)
    separators = fit(x, y, kernel=kernel, gamma=0.05, balance=0.1, **COSTS).separators
    assert separators.labels.shape[1] > 1
    unlabeled = np.isnan(y)
    costs = np.where(unlabeled, 0.1, 100)
    for labels, objective in zip(separators.labels.T, separators.objective, strict=True):
        y[unlabeled] = labels
        svc = SVC(kernel="linear" if kernel == "linear" else "rbf", gamma=0.05, tol=1e-5)
        values = svc.fit(x, y, sample_weight=costs).decision_function(x)
        norm = svc.dual_coef_[0] @ (values[svc.support_] - svc.intercept_)
        hinge = np.maximum(1 - (2 * y - 1) * values, 0)
        assert objective == pytest.approx(norm / 2 + costs @ hinge, rel=0.03)
        assert values[unlabeled][labels == 1].min() > values[unlabeled][labels == 0].max() - 0.01


@pytest.mark.parametrize("search", ["sampling", "annealing"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_separators_keep_the_balance_and_come_least_objective_first(search, n_classes):
    x, _, y = blobs(200, n_classes, spread=2.5)
    separators = fit(x, y, search=search, balance=0.1, n_starts=20, **COSTS).separators
    shares = [(separators.labels == label).mean(axis=0) for label in range(n_classes)]
    np.testing.assert_allclose(shares, 1 / n_classes, atol=0.05 + 1 / 190)
    assert (np.diff(separators.objective) >= 0).all()


@pytest.mark.parametrize("search", ["sampling", "annealing"])
def test_known_class_shares_replace_the_labeled_ones(search):
    x, _, y = blobs(200, spread=2.5)
    labels = fit(x, y, search=search, class_prior={"0": 1, "1": 3}).separators.labels
    np.testing.assert_allclose(labels.mean(axis=0), 0.75, atol=0.06)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_annealing_finds_the_clusters_and_keeps_its_separators_apart(n_classes):
    x, truth, y = blobs(300, n_classes, spread=0.7)
    labels = fit(x, y, search="annealing", balance=0.1, **COSTS).separators.labels
    assert labels.shape[1] == 3
    assert (labels[:, 0] == truth[np.isnan(y)]).mean() > 0.97
    for a, b in [(0, 1), (0, 2), (1, 2)]:
        assert np.where(labels[:, a] == labels[:, b], 1, -1).mean() < 1 - 0.05


def test_the_diversity_penalty_counts_ordered_pairs_within_epsilon():
    labelings = np.zeros((3, 200), dtype=int)
    labelings[1, :5] = 1
    labelings[2, -6:] = 1
    assert diversity_penalty(labelings) == 2 * PENALTY


def test_each_cluster_is_represented_by_its_least_objective():
    random = np.random.default_rng(0)
    labelings = np.repeat(random.integers(2, size=(3, 200)), 5, axis=0)
    labelings ^= random.random(labelings.shape) < 0.02
    objectives = random.random(15)
    expected = objectives.reshape(3, 5).argmin(axis=1) + np.array([0, 5, 10])
    assert sorted(representatives(labelings, objectives, 3, random)) == expected.tolist()
