"""The committee: its closed forms against brute force, and what it finds."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from method_cases import blobs, committee_of, fit, randoms, seeded
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, make_moons
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from s4vm_formula import PAPER, S4VMClassifier, s4vm
from s4vm_formula._method import constants
from s4vm_formula._method.committee import metric
from s4vm_formula._method.committee.kernels import laplace
from s4vm_formula._method.committee.labeled import LabeledSet
from s4vm_formula._method.committee.members import SEARCH, Evidence, MemberKind, Reads, weigh
from s4vm_formula._method.committee.ridge import fit_ridge, last_left_out


def weights_by_name(x, y):
    return {kind.name: weight for kind, weight in committee_of(x, y).weights.items()}


def hidden(truth, rows):
    return np.where(np.isin(np.arange(len(truth)), rows), truth, np.nan)


def moons(draw):
    x, truth = make_moons(200, noise=0.07, random_state=0)
    random = np.random.default_rng(draw)
    rows = [random.choice(np.flatnonzero(truth == c), 3, replace=False) for c in (0, 1)]
    return x, truth, hidden(truth, rows)


@settings(seeded, max_examples=10)
@given(randoms, st.sampled_from([0.03, 2]))
def test_left_out_scores_are_those_of_refitting_without_each_unit(random, noise):
    kernel, weights = rbf_kernel(random.normal(size=(9, 3))), random.uniform(0.3, 2, 9)
    labels = LabeledSet(np.arange(9) % 3, weights, random.integers(7, size=9), 3)
    for row, found in enumerate(fit_ridge(kernel, labels, [noise]).left_out):
        rest = np.flatnonzero(labels.groups != labels.groups[row])
        refit = KernelRidge(noise, kernel="precomputed")
        refit.fit(1 + kernel[np.ix_(rest, rest)], labels.targets[rest], weights[rest])
        np.testing.assert_allclose(found, refit.predict(1 + kernel[np.ix_([row], rest)])[0])


@settings(seeded, max_examples=10)
@given(randoms)
def test_the_last_rows_alone_are_left_out_as_among_all(random):
    kernel, weights = rbf_kernel(random.normal(size=(12, 3))), random.uniform(0.3, 2, 12)
    groups = np.r_[random.integers(5, size=7), 5 + random.integers(3, size=5)]
    labels = LabeledSet(np.arange(12) % 3, weights, groups, 3)
    expected = fit_ridge(kernel, labels, [0.2]).left_out[7:]
    np.testing.assert_allclose(last_left_out(kernel, labels, 0.2, 5), expected, atol=1e-9)


def test_many_classes_each_lose_a_label_when_one_is_left_out():
    random, classes = np.random.default_rng(0), np.arange(80) % 40
    kernel = rbf_kernel(random.normal(size=(80, 3)))
    labels = LabeledSet(classes, np.ones(80), np.arange(80), 40)
    refit = KernelRidge(0.5, kernel="precomputed").fit(1 + kernel[40:, 40:], labels.targets[40:])
    found = fit_ridge(kernel, labels, [0.5]).left_out[:40]
    np.testing.assert_allclose(found, refit.predict(1 + kernel[:40, 40:]), atol=1e-9)


def test_the_metric_sums_the_gradients_that_differences_give():
    x = np.random.default_rng(0).normal(size=(12, 3))
    labels = LabeledSet(np.arange(12) % 3, np.ones(12), np.arange(12), 3)
    duals = fit_ridge(laplace(x, x), labels, [0.3]).duals

    def in_doubles(rows):  # single precision would drown the differences
        return constants.LAPLACE_HEIGHT * np.exp(-constants.LAPLACE_RATE * cdist(rows, x))

    rises = [in_doubles(x + step) - in_doubles(x - step) for step in 1e-4 * np.eye(3)]
    gradients = np.reshape(rises @ duals / 2e-4, (3, -1))
    expected = gradients @ gradients.T
    form = metric.gradient_form(cdist(x, x), laplace(x, x) / 2, duals)
    np.testing.assert_allclose(x.T @ form @ x, expected, atol=1e-3)


def test_the_committee_sees_the_same_rows_whatever_their_contrasts_and_units():
    random = np.random.default_rng(0)
    level, x = random.integers(4, size=120), random.normal(size=(120, 2))
    y, coded = hidden(level % 2 + x[:, 0] > 0.5, range(20)), np.eye(4)[level]
    every, treatment, normalized = (
        weights_by_name(np.c_[x * unit, columns], y)
        for unit, columns in ([1, coded], [1e3, coded[:, 1:]], [1, 2.3 * coded[:, 1:] - 0.6])
    )
    for weights in treatment, normalized:
        odds = [own["steps"] / own["whitened linear"] for own in (every, weights)]
        assert odds[0] == pytest.approx(odds[1], rel=0.01)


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
    assert solved.search_kernel.filter(regex="graph|search").sum() > 0.5
    assert "of the committee's weight" in " ".join(str(solved.summary()).split())


@pytest.mark.parametrize("search", ["sampling", "annealing"])
def test_one_real_column_among_forty_is_found(search):
    x = np.random.default_rng(0).normal(size=(400, 40))
    truth = (x[:, 7] > 0).astype(int)
    model = s4vm(x, hidden(truth, range(40)), search=search, n_starts=10, random_state=0)
    assert model.search_kernel.index[0].startswith("chosen columns")
    assert (model.transduction == truth[40:]).mean() > 0.85
    assert (model.baseline.transduction == truth[40:]).mean() < 0.75


def test_what_fits_the_labels_by_luck_gets_no_credit():
    """Scored on the labels that shaped them, these members would take nearly all the weight."""
    y, found = hidden(np.arange(100) % 2, range(40)), []
    for seed in range(8):
        found.append(weights_by_name(np.random.default_rng(seed).normal(size=(100, 60)), y))
    shares = pd.DataFrame(found).mean()
    assert shares.filter(like="columns").sum() < 0.35
    assert shares[SEARCH.name] < 0.5


def test_the_search_earns_its_weight_where_a_gap_parts_the_classes():
    random, truth = np.random.default_rng(0), np.arange(500) % 2
    x = random.normal(size=(500, 100)) + 0.45 * truth[:, None]
    model = s4vm(x, hidden(truth, range(10)), random_state=0)
    assert model.search_kernel[SEARCH.name] > 0.2
    assert (model.transduction == truth[10:]).mean() > 0.95
    assert (model.baseline.transduction == truth[10:]).mean() < 0.9


@pytest.fixture(scope="module")
def digits():
    x, truth = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(x))[:700]
    return x[order][:, np.ptp(x[order], axis=0) > 0], truth[order]


@pytest.mark.filterwarnings("ignore:Far from all")
@pytest.mark.parametrize("jitter", [0, 0.01])
def test_labels_entered_twice_do_not_vouch_for_each_other(digits, jitter):
    x, truth = digits
    y = hidden(truth, range(40))
    y[0] = (y[0] + 1) % 10
    once = s4vm(x, y, weights=np.full(700, 2), random_state=0)
    copies = x[:40] + jitter * np.random.default_rng(0).normal(size=x[:40].shape)
    groups = np.r_[:40, :700] if jitter else None
    twice = s4vm(np.r_[copies, x], np.r_[y[:40], y], groups=groups, random_state=0)
    right = [(model.transduction.to_numpy() == truth[40:]).mean() for model in (once, twice)]
    assert right[1] > right[0] - (0.03 if jitter else 0.005)
    assert twice.suspect_labels(2)["row"].isin([0, 40]).all()


def test_the_probabilities_of_digits_claim_what_they_get_right(digits):
    x, truth = digits
    model = s4vm(x[:500], hidden(truth[:500], range(100)), probability=True, random_state=0)
    shares, predicted = model.predict_proba(x[500:]), model.predict(x[500:])
    assert shares.idxmax(axis=1).tolist() == predicted.tolist()
    assert shares.max(axis=1).mean() == pytest.approx((predicted == truth[500:]).mean(), abs=0.08)


def test_even_labels_on_rows_that_are_mostly_of_one_class_gain():
    gains = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        truth = np.r_[np.arange(20) % 2, random.random(300) < 0.1].astype(int)
        outcome = fit(random.normal(size=(320, 5)) + 0.9 * truth[:, None], hidden(truth, range(20)))
        new, old = ((own.transduction == truth[20:]).mean() for own in (outcome, outcome.baseline))
        gains.append(new - old)
    assert np.mean(gains) > 0.02
    assert min(gains) > -0.05


def test_rows_that_alternate_between_the_classes_are_no_harder():
    x, truth = make_moons(1399, shuffle=False, noise=0.06, random_state=0)
    order = np.argsort(np.r_[1 + 2 * np.arange(699), 2 * np.arange(700)])
    x, truth, known = x[order], truth[order], [200, 201, 700, 701, 1200, 1201]
    outcome = fit(x, hidden(truth, known), scale=True)
    assert (outcome.transduction == np.delete(truth, known)).mean() > 0.97


def test_a_higher_risk_aversion_changes_fewer_labels():
    x, _, y = blobs(300, per_class=5, spread=2.5, seed=1)
    bold, usual, careful = (fit(x, y, risk_aversion=n).safety.n_changed for n in (1, 3, 10))
    assert bold > usual > careful


@pytest.mark.parametrize("offset", [1e8, 1.7e9 + np.arange(150) / 100])
@pytest.mark.parametrize("kernel", ["radial", "linear"])
def test_a_large_offset_costs_sparse_and_dense_rows_nothing(offset, kernel):
    x, truth = load_iris(return_X_y=True)
    y, column = hidden(truth, range(0, 150, 10)), offset + np.zeros(150)
    near, far = np.c_[x, column - column[0]], np.c_[x, column]
    expected = fit(near, y, kernel=kernel, probability=True)
    for rows in far, sparse.csr_array(far):
        found = fit(rows, y, kernel=kernel, probability=True)
        assert (found.transduction == expected.transduction).mean() > 0.98
        assert (found.predict(rows) == expected.predict(near)).mean() > 0.98
        np.testing.assert_allclose(
            found.probabilities(rows, 3), expected.probabilities(near, 3), atol=0.05
        )


@pytest.mark.parametrize("kernel", ["radial", "linear"])
def test_identical_sparse_rows_get_labels_at_even_odds(kernel):
    rows = sparse.csr_array(np.tile([10000.1, 0.3], (300, 1)))
    outcome = fit(rows, hidden(np.arange(300) % 2, range(10)), kernel=kernel, probability=True)
    assert len(outcome.transduction) == 290
    np.testing.assert_allclose(outcome.probabilities(rows, 2), 0.5, atol=0.1)


@settings(seeded, max_examples=10)
@given(randoms, st.sampled_from(["linear", "radial"]), st.integers(2, 3))
def test_sparse_rows_give_the_labels_of_dense_ones(random, kernel, n_classes):
    x, _, y = blobs(100, n_classes, per_class=4, spread=2, seed=random.integers(1000))
    x[np.abs(x) < 1] = 0
    dense, thin = (fit(rows, y, kernel=kernel) for rows in (x, sparse.csr_array(x)))
    np.testing.assert_array_equal(dense.transduction, thin.transduction)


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


def test_a_linear_model_gets_only_linear_experts_and_linear_odds():
    x, _, y = blobs(200, per_class=5, spread=2)
    committee = committee_of(x, y, kernel="linear")
    shares = s4vm(x, y, kernel="linear", probability=True, class_weights={0: 2}).predict_proba(x)
    found = [committee.sample[m.scores] for m in committee.members if m.kind != SEARCH]
    found.append(np.log(shares[[0]].to_numpy() / shares[[1]].to_numpy())[committee.sample.rows])
    assert len(found) > 3
    for scores in found:
        assert (
            np.linalg.lstsq(np.c_[x[committee.sample.rows], np.ones(200)], scores)[1].max() < 1e-4
        )


@pytest.mark.parametrize("search_rows", [60, 2500])
def test_n_separators_is_the_most_kept_and_turns_no_guard_off(search_rows):
    x, _, y = blobs(200, per_class=3, spread=3)
    usual = fit(x, y, search_rows=search_rows)
    assert len(usual.separators.objective) > 1
    for most in 1, 2:
        found = fit(x, y, n_separators=most, search_rows=search_rows)
        assert len(found.separators.objective) == most
        np.testing.assert_array_equal(found.transduction, usual.transduction)
        np.testing.assert_array_equal(found.decision_values(x), usual.decision_values(x))
        assert found.safety == usual.safety


def test_a_well_tuned_kernel_is_not_overruled():
    # Only a far narrower kernel than any other expert's can follow these stripes.
    x = np.random.default_rng(0).uniform(size=(600, 1))
    truth = (x[:, 0] * 24).astype(int) % 2
    model = s4vm(x, hidden(truth, range(200)), gamma=100, cost=100, random_state=0)
    new, old = ((own.transduction == truth[200:]).mean() for own in (model, model.baseline))
    assert new > old - 0.02 > 0.85


def test_of_many_labels_all_choose_among_the_finalists(monkeypatch):
    # Thirty labels cannot follow the stripes, so they alone would not choose the narrow kernel.
    monkeypatch.setattr("s4vm_formula._method.constants.MOST_JUDGING_LABELS", 30)
    x = np.random.default_rng(0).uniform(size=(900, 2))
    truth = (x * 6).astype(int).sum(axis=1) % 2
    outcome = fit(x, hidden(truth, range(600)), gamma=100, cost=100)
    new, old = ((own.transduction == truth[600:]).mean() for own in (outcome, outcome.baseline))
    assert outcome.separators.kernel_weights["model's kernel"] > 0.5
    assert new > old - 0.02 > 0.8


def documents():
    random, truth = np.random.default_rng(0), np.arange(200) % 2
    rates = np.where(np.arange(1000) % 20 == truth[:, None], 0.2, 0.03)
    return TfidfTransformer().fit_transform(random.poisson(rates)), truth


def test_many_labeled_sparse_rows_are_never_made_dense():
    x = sparse.csr_array(sparse.random(600, 50_000, 1e-3, random_state=np.random.default_rng(0)))
    committee_of(
        x[:30, :900], hidden(np.arange(30) % 2, range(9))
    )  # so that loading is not counted
    tracemalloc.start()
    committee_of(x, hidden(np.arange(600) % 2, range(500)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * 50_000 * 8 / 4


def test_a_flat_kernel_is_a_warning_whose_advice_works():
    x, truth = documents()
    with pytest.warns(UserWarning, match='nearly constant on these rows. Use gamma="scale"'):
        s4vm(x, truth)
    assert np.mean(s4vm(x, hidden(truth, range(20))).predict(x) == truth) > 0.9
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


def test_a_member_that_gives_all_rows_the_same_scores_gets_no_credit_for_a_gap():
    labels = LabeledSet(np.arange(40) % 2, np.ones(40), np.arange(40), 2)
    spread = np.linspace(-1, 1, 50)[:, None] * [1, -1]
    constant = Evidence(np.zeros((40, 2)), np.tile([0.1, -0.1], (50, 1)))
    constant_kind, guessing_kind = (MemberKind(name, Reads.COLUMNS, "") for name in "ab")
    weights = weigh(
        {constant_kind: constant, guessing_kind: Evidence(np.zeros((40, 2)), spread)}, labels
    )
    assert weights[constant_kind] == pytest.approx(weights[guessing_kind])


@pytest.mark.parametrize("width", [40, 1500])
def test_a_column_of_vectors_is_one_variable_however_wide(width):
    """The classes differ along a direction in its last columns, and a number says nothing."""
    random, truth = np.random.default_rng(0), np.arange(300) % 3
    vectors = random.normal(size=(300, width)) / width**0.5
    vectors[:, -30:] += np.repeat(np.eye(3), 10, axis=1)[truth] / 8
    table = pd.DataFrame({"vector": list(vectors), "noise": random.normal(size=300)})
    table["y"] = pd.Series(list("abcabcabc"))
    model = s4vm("y ~ .", table, predictor="committee", random_state=0)
    assert (model.transduction == np.array(list("abc"))[truth[9:]]).mean() > 0.85
    assert model.search_kernel.filter(regex="vector|embeddings|search").sum() > 0.8
