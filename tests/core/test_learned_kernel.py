"""The learned kernel: its closed forms against brute force, and what it finds."""

import tracemalloc
from unittest import mock

import numpy as np
import pytest
from core_cases import blobs, fit, randoms, seeded
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from s4vm_formula import PAPER, S4VMClassifier, s4vm
from s4vm_formula._core.committee import views
from s4vm_formula._core.committee.mixture import learn_mixture
from s4vm_formula._core.committee.ridge import NOISES, Ridge
from s4vm_formula._core.committee.views import STRUCTURES
from s4vm_formula._core.workers import start_workers


def hidden(truth, rows):
    return np.where(np.isin(np.arange(len(truth)), rows), truth, np.nan)


def moons(draw):
    x, truth = make_moons(200, noise=0.07, random_state=0)
    random = np.random.default_rng(draw)
    rows = [random.choice(np.flatnonzero(truth == c), 3, replace=False) for c in (0, 1)]
    return x, truth, hidden(truth, rows)


@settings(seeded, max_examples=10)
@given(randoms)
def test_left_out_residuals_are_those_of_refitting_without_each_row(random):
    kernel, weights = rbf_kernel(random.normal(size=(9, 3))), random.uniform(0.3, 2, 9)
    ridge = Ridge(np.arange(9) % 3, weights)
    targets = ridge.targets - ridge.shares
    for noise, found in zip(NOISES, ridge.left_out_residuals(kernel), strict=True):
        for row in range(9):
            rest = np.delete(np.arange(9), row)
            refit = KernelRidge(noise, kernel="precomputed")
            refit.fit(kernel[np.ix_(rest, rest)], targets[rest], weights[rest])
            expected = targets[row] - refit.predict(kernel[np.ix_([row], rest)])[0]
            np.testing.assert_allclose(found[row], expected, atol=1e-3)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_the_solvers_matrix_is_the_scored_kernel_but_for_its_center(container):
    x, truth, _ = blobs(150, spread=4)
    mixture = learn_mixture(container(x), truth[:10], np.ones(10), linear_only=False)
    with start_workers(2, progress=False) as workers:
        matrix = mixture.matrix(workers)[:150, :150]
    centering, scored = np.eye(150) - 1 / 150, mixture.between(np.arange(150), np.arange(150))
    assert np.count_nonzero(mixture.weights) > 3
    np.testing.assert_allclose(centering @ matrix @ centering, scored, atol=1e-3)
    assert scored.diagonal().mean() == pytest.approx(1, abs=1e-3)
    assert np.linalg.eigvalsh(scored).min() > -1e-3


@seeded
@given(randoms, st.sampled_from([3, 5, 30, 300]), st.sampled_from([1, 2, 300]), st.integers(1, 3))
def test_repeated_and_constant_rows_get_labels(random, n_rows, n_columns, n_values):
    patterns = random.integers(n_values, size=(random.integers(1, 9), n_columns))
    x = patterns[random.integers(len(patterns), size=n_rows)].astype(float)
    outcome = fit(x, np.r_[0, 1, np.full(n_rows - 2, np.nan)], n_starts=3)
    assert sum(outcome.separators.kernel_weights.values()) == pytest.approx(1)
    assert set(outcome.transduction) <= {0, 1}


def test_two_moons_are_solved_by_a_graph_with_no_argument():
    models = [s4vm(x, y, random_state=0) for x, _, y in map(moons, range(10))]
    x, truth, _ = moons(0)
    right = [[(m.predict(x) == truth).mean() for m in (own, own.baseline)] for own in models]
    assert np.median(right, axis=0)[0] >= 0.95 > 0.9 > np.median(right, axis=0)[1]
    solved = models[np.argmax(right, axis=0)[0]]
    assert solved.search_kernel.index[0].endswith("graph")
    assert set(solved.search_kernel.index) == set(STRUCTURES)
    assert "chains of close neighbours" in " ".join(str(solved.summary()).split())


@pytest.mark.parametrize("search", ["sampling", "annealing"])
def test_one_real_column_among_forty_is_found(search):
    x = np.random.default_rng(0).normal(size=(400, 40))
    truth = (x[:, 7] > 0).astype(int)
    model = s4vm(x, hidden(truth, range(40)), search=search, n_starts=10, random_state=0)
    assert model.search_kernel.index[0].startswith("chosen columns")
    assert (model.transduction == truth[40:]).mean() > 0.85
    assert (model.baseline.transduction == truth[40:]).mean() < 0.75


def test_columns_chosen_by_luck_get_no_credit():
    def share(seed):
        x = np.random.default_rng(seed).normal(size=(100, 200))
        mixture = learn_mixture(x, np.arange(30) % 2, np.ones(30), linear_only=False)
        return mixture.weights[-2:].sum()

    assert np.mean([share(seed) for seed in range(10)]) < 0.2


@pytest.mark.parametrize(
    ("arguments", "learned"),
    [
        ({}, True),
        ({"class_prior": {0: 1, 1: 1}}, True),
        (PAPER, False),
        ({"balance": 0.1}, False),
        ({"cost_unlabeled": 0.1}, False),
        ({"search_kernel": "same"}, False),
        (PAPER | {"search_kernel": "learned"}, True),
    ],
)
def test_a_number_for_one_of_the_papers_parameters_keeps_its_kernel(arguments, learned):
    x, _, y = moons(0)
    assert (s4vm(x, y, n_starts=5, **arguments).search_kernel is not None) == learned


def test_a_linear_model_gets_only_linear_candidates():
    x, _, y = blobs(200, spread=2)
    mixture = learn_mixture(x, np.arange(10) % 2, np.ones(10), linear_only=True)
    for candidate in mixture.candidates:
        residual = np.linalg.lstsq(np.c_[x, np.ones(200)], candidate.view.features)[1]
        assert not candidate.width
        assert residual.max() < 1e-4
    weights = s4vm(x, y, kernel="linear").search_kernel
    assert set(weights.index) == {candidate.name for candidate in mixture.candidates}


@pytest.mark.parametrize("most", [1, 2, 6])
def test_n_separators_is_the_most_kept(most):
    x, _, y = moons(1)
    assert 1 <= len(s4vm(x, y, n_separators=most).separators) <= most


def test_a_baseline_that_beats_the_learned_kernel_on_left_out_labels_stands():
    # Only a far narrower kernel than any candidate can follow these stripes.
    x = np.random.default_rng(0).uniform(size=(600, 1))
    truth = (x[:, 0] * 24).astype(int) % 2
    with mock.patch.object(views, "_GRAPH_ROWS", 3):  # a graph could follow them too
        model = s4vm(x, hidden(truth, range(200)), gamma=100, cost=100, random_state=0)
    assert (model.transduction == truth[200:]).mean() > 0.85
    assert "is itself one of the plausible separators" in model.safety.reason


def documents():
    random, truth = np.random.default_rng(0), np.arange(200) % 2
    rates = np.where(np.arange(1000) % 20 == truth[:, None], 0.2, 0.03)
    return TfidfTransformer().fit_transform(random.poisson(rates)), truth


def test_many_labeled_sparse_rows_are_never_made_dense():
    x = sparse.csr_array(sparse.random(600, 50_000, 1e-3, random_state=np.random.default_rng(0)))
    tracemalloc.start()
    learn_mixture(x, np.arange(500) % 2, np.ones(500), linear_only=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * 50_000 * 8 / 4


def test_a_flat_kernel_is_a_warning_whose_advice_works():
    x, truth = documents()
    with pytest.warns(UserWarning, match='nearly constant on these rows. Use gamma="scale"'):
        s4vm(x, hidden(truth, range(20)))
    model = S4VMClassifier(gamma="scale").fit(x, np.where(np.arange(200) < 20, truth, -1))
    assert model.score(x, truth) > 0.9


@pytest.mark.filterwarnings("error")
def test_a_linear_search_on_large_columns_is_a_warning_whose_advice_works():
    x = np.random.default_rng(0).uniform(0, 200, size=(60, 3))
    y = hidden((x[:, 0] > 100).astype(int), range(10))
    options = {"kernel": "linear", "balance": 0.1, "n_starts": 3, "random_state": 0}
    with pytest.warns(UserWarning, match="slow: scale them with `scale`"):
        s4vm(x, y, scale=False, **options)
    s4vm(x, y, scale=True, **options)


@pytest.mark.parametrize("container", [sparse.csr_array, lambda x: x.toarray()])
def test_gamma_scale_is_scikit_learns(container):
    x, truth = documents()
    ours = S4VMClassifier(gamma="scale", scale=False).fit(container(x), truth)
    expected = SVC(gamma="scale").fit(x, truth).decision_function(x)
    np.testing.assert_allclose(ours.decision_function(x), expected, atol=2e-3)
