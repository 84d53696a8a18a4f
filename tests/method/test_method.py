"""The five steps together."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from method_cases import blobs, fit, randoms, seeded
from scipy import sparse
from sklearn.datasets import make_circles
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from benchmarks.scale import gaussians
from s4vm_formula import s4vm
from s4vm_formula._base.options import KERNELS
from s4vm_formula._method import partition
from s4vm_formula._method.safe.gain import Gain
from s4vm_formula._method.svm.least_squares import least_squares_svm
from s4vm_formula.datasets import load_glass


def gain(outcome, truth):
    return (outcome.transduction == truth).mean() - (outcome.baseline.transduction == truth).mean()


@pytest.mark.parametrize("search", ["sampling", "annealing"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_clusters_improve_on_few_labels_for_given_and_for_new_rows(search, n_classes):
    given_gains, new_gains = [], []
    for seed in range(5):
        x, truth, y = blobs(300, n_classes, spread=1.5, seed=seed)
        y[np.flatnonzero(truth == 0)[:4]] = 0
        outcome = fit(x, y, search=search, gamma=0.03, n_starts=30, predictor="svm")
        given_gains.append(gain(outcome, truth[np.isnan(y)]))
        new, new_truth, _ = blobs(600, n_classes, spread=1.5, seed=100)
        right = [
            (svm.classify(new) == new_truth).mean() for svm in (outcome.svm, outcome.baseline.svm)
        ]
        new_gains.append(right[0] - right[1])
    assert np.mean(given_gains) > 0.01
    assert np.mean(new_gains) > 0.01


@settings(seeded, max_examples=30)
@given(randoms, st.sampled_from(KERNELS), st.integers(2, 4), st.sampled_from([30, 2500]))
def test_the_labels_and_the_final_svm_both_pass_the_check(random, kernel, n_classes, search_rows):
    how = random.choice(["same", "learned"])
    x, _, y = blobs(90, n_classes, spread=random.uniform(1, 3), seed=random.integers(1000))
    settings = {"n_starts": 10, "search_rows": search_rows, "predictor": "svm"}
    outcome = fit(x / 2, y, kernel=kernel, search_kernel=how, **settings)
    baseline, separators = outcome.baseline.transduction, outcome.separators.labels
    safety, unlabeled = outcome.safety, x[np.isnan(y)] / 2
    assert (baseline == outcome.baseline.svm.classify(unlabeled)).all()
    assert safety.n_changed == (outcome.transduction != baseline).sum()
    assert safety.worst_case_gain == Gain(baseline, separators, 3).worst_case(outcome.transduction)
    assert (safety.worst_case_gain > 0) == (safety.n_changed > 0)
    assert safety.fell_back == (outcome.svm is outcome.baseline.svm)
    if not safety.fell_back:
        aversion = 1 if search_rows < len(unlabeled) or how == "learned" else 3
        assert Gain(baseline, separators, aversion).worst_case(outcome.svm.classify(unlabeled)) > 0


@pytest.mark.parametrize("kernel", ["linear", "radial", "polynomial"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_final_svm_is_libsvms_fit_to_the_safe_labels(kernel, n_classes):
    shape = {"gamma": 0.03, "coef0": 1}
    for seed in range(10):
        x, _, y = blobs(200, n_classes, per_class=4, spread=1.3, seed=seed)
        outcome = fit(x + 1, y, kernel=kernel, cost=100, search_kernel="same", **shape)
        if not outcome.safety.fell_back:
            break
    assert outcome.svm is not outcome.baseline.svm
    y[np.isnan(y)] = outcome.transduction
    name = {"radial": "rbf", "polynomial": "poly"}.get(kernel, kernel)
    svc = SVC(C=100, kernel=name, decision_function_shape="ovo", tol=1e-5, **shape)
    svc.fit(x + 1, np.argsort(outcome.svm.labels)[y.astype(int)])
    expected = svc.decision_function(x + 1).reshape(200, -1) * (-1 if n_classes == 2 else 1)
    np.testing.assert_allclose(outcome.svm.decision_values(x + 1), expected, atol=0.05)
    np.testing.assert_array_equal(outcome.svm.support_vectors, (x + 1)[outcome.svm.index])


@pytest.mark.parametrize("name", ["linear", "radial", "polynomial"])
def test_the_committees_svm_is_a_ridge_regression_for_each_pair_of_classes(name):
    x, classes, y = blobs(60, 3)
    like, scores = (
        fit(x, y, kernel=name, coef0=1).svm,
        np.random.default_rng(0).normal(size=(60, 3)),
    )
    found = least_squares_svm(x, classes, scores, like).decision_values(x + 0.1)
    kernel = like.kernel.between(x, x)
    noise = 0.05 * (kernel.diagonal().mean() - kernel.mean())
    for values, (first, second) in zip(found.T, [(0, 1), (0, 2), (1, 2)], strict=True):
        rows = np.isin(classes, [first, second])
        ridge = KernelRidge(noise, kernel="precomputed")  # 1e6 stands for a free intercept
        ridge.fit(1e6 + kernel[rows][:, rows], (scores[:, first] - scores[:, second])[rows])
        expected = ridge.predict(1e6 + like.kernel.between(x + 0.1, x[rows]))
        np.testing.assert_allclose(values, expected, atol=1e-2)


def test_the_gain_on_the_glass_data_reaches_new_rows():
    glass = load_glass()
    glass["Type"] = glass["Type"].where(np.arange(214) % 7 == 0).astype("category")
    safeties = [s4vm("Type ~ .", glass, random_state=seed).safety for seed in range(12)]
    assert not any(safety.fell_back for safety in safeties)


@pytest.mark.parametrize("arguments", [{}, {"search": "annealing"}, {"search_rows": 200}])
def test_one_seed_gives_one_result_at_any_n_jobs(arguments):
    x, _, y = blobs(700, 3, spread=2)
    one, *others = (fit(x, y, n_jobs=n, n_starts=14, **arguments) for n in (1, 2, 5))
    assert one.safety.n_changed
    for other in others:
        np.testing.assert_array_equal(one.separators.labels, other.separators.labels)
        np.testing.assert_array_equal(one.transduction, other.transduction)
        np.testing.assert_array_equal(one.svm.decision_values(x), other.svm.decision_values(x))
    reseeded = fit(x, y, random_state=1, n_starts=14, **arguments)
    assert not np.array_equal(one.separators.labels, reseeded.separators.labels)


@pytest.mark.parametrize("kernel", ["linear", "radial"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_search_on_a_sample_labels_every_row_about_as_well(kernel, n_classes):
    x, truth, y = blobs(1500, n_classes, spread=1.3, seed=1)
    truth = truth[np.isnan(y)]
    full, sampled = (fit(x, y, kernel=kernel, gamma=0.03, search_rows=n) for n in (2500, 500))
    assert sampled.separators.n_searched == 500
    assert len(sampled.separators.labels) == len(truth)
    assert gain(full, truth) > 0.02
    assert gain(sampled, truth) == pytest.approx(gain(full, truth), abs=0.02)


def test_a_sample_carries_a_binding_balance_over_to_all_rows():
    x, _, y = blobs(4000, spread=2)
    prior = {"0": 0.3, "1": 0.7}
    labels = fit(x, y, class_prior=prior, balance=0, n_starts=5, search_rows=1500).separators.labels
    np.testing.assert_allclose(labels.mean(axis=0), 0.7, atol=0.04)


def test_sparse_rows_give_the_labels_of_dense_ones():
    x, _, y = blobs(200, spread=1.3)
    x[np.abs(x) < 1] = 0
    dense, thin = (
        fit(rows, y, gamma=0.03, search_kernel="same") for rows in (x, sparse.csr_array(x))
    )
    assert dense.safety.n_changed
    assert (dense.transduction == thin.transduction).mean() > 0.98
    assert sparse.issparse(thin.svm.support_vectors)


def test_a_small_gain_on_a_sample_reaches_new_rows():
    x, truth = gaussians(100_100)
    model = s4vm(x, np.r_[truth[:100], np.full(100_000, np.nan)], random_state=0)
    new, new_truth = gaussians(50_000, seed=1)
    right, right_before = ((m.predict(new) == new_truth).mean() for m in (model, model.baseline))
    assert right > right_before


def test_on_a_sample_of_overlapping_clouds_new_rows_gain_too():
    gains = []
    for seed in range(6):
        x, truth = gaussians(20_000, seed)
        outcome = fit(x[:5000], np.r_[truth[:100], np.full(4900, np.nan)], predictor="svm")
        new, old = (svm.classify(x[5000:]) for svm in (outcome.svm, outcome.baseline.svm))
        assert not outcome.safety.fell_back
        gains.append((new == truth[5000:]).mean() - (old == truth[5000:]).mean())
    assert np.mean(gains) > 0.003


@pytest.mark.parametrize("n_classes", [2, 4])
def test_an_svm_between_two_has_the_decision_values_between_theirs(n_classes):
    x, _, y = blobs(200, n_classes, spread=1.5)
    outcome = fit(x, y, gamma=0.03, predictor="svm")
    old, new = (svm.decision_values(x) for svm in (outcome.baseline.svm, outcome.svm))
    between = outcome.baseline.svm.toward(outcome.svm, 0.2, x)
    assert np.abs(new - old).max() > 0.5
    np.testing.assert_allclose(between.decision_values(x), 0.8 * old + 0.2 * new, atol=1e-9)
    np.testing.assert_array_equal(between.support_vectors, x[between.index])


def test_new_rows_get_the_baseline_if_no_svm_of_the_kernel_passes_the_check():
    x, truth = make_circles(200, noise=0.03, factor=0.4, random_state=0)
    # With this gamma every SVM gives all rows one class, but the committee finds the rings.
    outcome = fit(x, np.r_[truth[:20], np.full(180, np.nan)], gamma=0, predictor="svm")
    assert (outcome.transduction == truth[20:]).mean() > 0.95
    assert outcome.svm is outcome.baseline.svm
    assert outcome.safety.fell_back
    assert "no single SVM" in outcome.safety.reason


@pytest.mark.parametrize("informative", [True, False])
def test_a_method_on_some_of_the_labels_must_not_lose_to_the_baseline_on_the_rest(
    informative, monkeypatch
):
    monkeypatch.setattr(partition, "MOST_SAMPLED_LABELS", 30)
    x, truth, _ = blobs(900, spread=1.5)
    arguments = {"cost": 1e-3}  # which makes a poor baseline
    if not informative:  # on stripes, the baseline knows far more than thirty labels can tell
        x = np.random.default_rng(0).random((900, 2))
        truth, arguments = (8 * x[:, 0]).astype(int) % 2, {"cost": 30, "gamma": 100}
    outcome = fit(x, np.r_[truth[:600], np.full(300, np.nan)], **arguments)
    assert (outcome.safety.n_changed > 0) == informative
    assert ("sample of the labeled rows" in outcome.safety.reason) != informative


def test_labeled_rows_past_the_kernels_limit_are_sampled():
    x, truth, _ = blobs(17_001, spread=0.5)
    outcome = fit(x, np.r_[truth[:-1], np.nan], search_kernel="same", n_starts=2)
    assert outcome.transduction.tolist() == [truth[-1]]


def test_a_search_past_the_kernels_limit_is_refused():
    y = np.r_[np.arange(1000) % 2, np.full(16_000, np.nan)]
    with pytest.raises(ValueError, match="limited to 16384 rows"):
        fit(np.zeros((len(y), 1)), y, search_rows=16_000)


def rare_class(gap, seed=1):
    """A tenth of the rows are of class 1, `gap` away from the rest, but 3 of 10 labels are."""
    random = np.random.default_rng(seed)
    truth = np.r_[[0] * 7, [1] * 3, random.random(390) < 0.1].astype(int)
    x = random.normal(size=(400, 3)) + gap * truth[:, None]
    return x, truth[10:], np.r_[truth[:10], np.full(390, np.nan)]


def test_a_one_sided_baseline_stands_when_left_out_labels_do_not_vouch_for_the_separators():
    x, truth, y = rare_class(gap=0.6)
    outcome = fit(x, y, gamma=0.1, search_kernel="same")
    assert (outcome.separators.labels == truth[:, None]).mean() < 0.8
    assert outcome.safety.n_changed == 0
    assert "truly rare" in outcome.safety.reason


def test_where_the_labels_are_noise_the_guard_prevents_most_of_the_loss():
    cases = [rare_class(0, seed) for seed in range(10)]
    bold, usual = (
        np.mean([gain(fit(x, y, gamma=0.1, risk_aversion=n), truth) for x, truth, y in cases])
        for n in (1, 3)
    )
    assert bold / 3 < usual <= 0


@pytest.mark.parametrize("kernel", ["same", "learned"])
def test_a_one_sided_baseline_is_overruled_when_they_do(kernel):
    x, truth, y = rare_class(gap=4)
    outcome = fit(x, y, gamma=0.1, cost=0.1, search_kernel=kernel)
    assert not outcome.baseline.transduction.any()
    assert (outcome.transduction == truth).mean() > 0.97


def test_equal_labels_on_unequal_classes_mislead_the_papers_balance_but_not_the_default():
    published, default = [], []
    for seed in range(10):
        x, truth, y = rare_class(gap=3, seed=seed)
        y[3:7] = np.nan
        truth = np.r_[[0] * 4, truth]
        published.append(gain(fit(x, y, cost=100, cost_unlabeled=0.1, balance=0.1), truth))
        default.append(gain(fit(x, y, cost=100), truth))
    assert np.mean(published) < -0.02
    assert np.mean(default) > -0.01
