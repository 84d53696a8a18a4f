"""No limit inside the method shows as a jump in accuracy, and no odd column wins its trust."""

import warnings

import numpy as np
import pandas as pd
import pytest
from method_cases import committee_of
from scipy import sparse
from sklearn.datasets import make_blobs, make_classification

from s4vm_formula import s4vm
from s4vm_formula._base.arrays import ends_of
from s4vm_formula._method import constants, partition
from s4vm_formula._method.committee.views import Block


def fitted(x, y, labeled, **arguments):
    response = np.where(np.isin(np.arange(len(y)), labeled), y, np.nan)
    with warnings.catch_warnings(action="ignore"):
        return s4vm(x, response, type="C-classification", random_state=0, **arguments)


def accuracies(x, y, labeled, **arguments):
    """Of the baseline, the inferred labels and `predict`, on the unlabeled rows."""
    model = fitted(x, y, labeled, **arguments)
    rows = np.delete(np.arange(len(y)), labeled)
    predicted = model.predict(x.iloc[rows] if isinstance(x, pd.DataFrame) else x[rows])
    answers = model.baseline.transduction, model.transduction, predicted
    return np.array([np.mean(np.asarray(labels, dtype=int) == y[rows]) for labels in answers])


def first_of_each(y, n):
    return np.concatenate([np.flatnonzero(y == code)[:n] for code in np.unique(y)])


def signal_in_noise(noise, n_columns):
    """The five telling columns come last."""
    random = np.random.default_rng(0)
    y = random.integers(2, size=600)
    signal = random.normal(size=(600, 5)) + 2 * y[:, None]
    draw = random.normal if noise == "numbers" else lambda size: random.integers(2, size=size)
    return np.hstack([draw(size=(600, n_columns - 5)), signal]), y


@pytest.mark.parametrize("noise", ["flags", "numbers"])
@pytest.mark.parametrize("n_columns", [constants.MOST_COLUMNS, constants.MOST_COLUMNS + 13, 1500])
def test_a_few_telling_columns_are_found_among_any_number(noise, n_columns):
    x, y = signal_in_noise(noise, n_columns)
    assert (accuracies(x, y, range(100), predictor="committee")[1:] > 0.93).all()


def test_a_rare_telling_column_is_found_in_a_wide_sparse_matrix():
    random = np.random.default_rng(0)
    y = (random.random(700) < 0.2).astype(int)
    x = sparse.csr_array(np.column_stack([random.random((700, 700)) < 0.3, y]), dtype=float)
    assert accuracies(x, y, range(150))[1] > 0.95


def test_combinations_of_columns_are_found_on_both_sides_of_the_limit_on_mixing():
    x, y = make_classification(900, 72, n_informative=4, n_redundant=0, random_state=3)
    x = x[:, np.argsort(-x.std(axis=0))]  # the last ones are noise
    widths = constants.MOST_MIXED_COLUMNS, constants.MOST_MIXED_COLUMNS + 1
    narrow, wide = (fitted(x[:, :width], y, range(200)) for width in widths)
    assert wide.search_kernel["mixed columns"] == pytest.approx(
        narrow.search_kernel["mixed columns"], abs=0.15
    )
    assert np.mean(narrow.transduction == wide.transduction) > 0.95


def skewed_ratio(n_rows):
    x = np.random.default_rng(0).lognormal(0, 2, (n_rows, 8))
    return x, (x[:, 0] > x[:, 1]).astype(int)


def test_three_labels_beyond_the_sample_veto_nothing():
    x, y = skewed_ratio(3500)
    found = accuracies(x, y, range(partition.MOST_SAMPLED_LABELS + 3), predictor="committee")
    assert found[0] < 0.9
    assert (found[1:] > 0.97).all()


@pytest.mark.parametrize("n_labeled", [200, 201, 260, 600])
@pytest.mark.parametrize("cost", [1, 1000])
def test_spare_labels_keep_a_true_gain_even_if_the_baseline_knows_them_by_heart(
    monkeypatch, n_labeled, cost
):
    monkeypatch.setattr(partition, "MOST_SAMPLED_LABELS", 200)
    x, y = skewed_ratio(1200)
    assert accuracies(x, y, range(n_labeled), cost=cost, gamma=2)[1] > 0.93


@pytest.mark.parametrize("predictor", ["svm", "committee"])
def test_spare_labels_veto_a_committee_that_saw_too_few(monkeypatch, predictor):
    monkeypatch.setattr(partition, "MOST_SAMPLED_LABELS", 60)
    x = np.random.default_rng(0).random((2500, 2))
    y = (5 * x).astype(int).sum(axis=1) % 2  # a chessboard
    plain, *ours = accuracies(x, y, range(2000), gamma=5, cost=10, predictor=predictor)
    assert plain > 0.9
    assert ours == [plain, plain]


def test_the_labels_that_judge_may_be_all_or_a_sample():
    x, y = skewed_ratio(1000)
    most = constants.MOST_JUDGING_LABELS
    assert all(accuracies(x, y, range(n))[1] > 0.96 for n in (most, most + 1))


def inferred_and_by_members(x, y, n_labeled):
    """The labels of a fit with no guard, and those of its members when each row is put to them."""
    committee = committee_of(x, np.where(np.arange(len(y)) < n_labeled, y, np.nan))
    unlabeled = Block(committee.sample.x, np.arange(n_labeled, len(y)))
    classes = committee.average(committee.member_scores(unlabeled)).argmax(axis=0)
    inferred = fitted(x, y, range(n_labeled), risk_aversion=1).transduction
    return np.asarray(inferred, dtype=int), pd.unique(y[:n_labeled])[classes]


@pytest.mark.parametrize("n_beyond", [0, 1, 1500, 5000])
def test_rows_that_are_no_landmarks_are_labeled_as_the_members_would(n_beyond):
    n_rows = 80 + constants.SURROGATE_DRAWN_ROWS + constants.SURROGATE_BOUNDARY_ROWS + n_beyond
    x, y = skewed_ratio(n_rows)
    inferred, by_members = inferred_and_by_members(x, y, 80)
    assert np.mean(inferred == by_members) > 0.97
    assert np.mean(inferred == y[80:]) == pytest.approx(np.mean(by_members == y[80:]), abs=0.01)


@pytest.mark.parametrize("n_columns", [50, 51, 124, 125, 600])
def test_wide_rows_are_labeled_as_well_as_the_members_would(n_columns):
    random = np.random.default_rng(0)
    y = random.integers(2, size=1800)
    x = random.normal(size=(1800, n_columns)) + 3 * y[:, None] / np.sqrt(n_columns)
    inferred, by_members = inferred_and_by_members(x, y, 80)
    assert np.mean(inferred == by_members) > (0.995 if n_columns > 100 else 0.95)
    assert np.mean(inferred == y[80:]) == pytest.approx(np.mean(by_members == y[80:]), abs=0.01)


@pytest.mark.parametrize("seed", [3, 5])
def test_a_hundred_classes_with_two_labels_each_lose_nothing(seed):
    x, y = make_blobs(2000, 20, centers=100, cluster_std=5, random_state=seed)
    plain, inferred, predicted = accuracies(x, y, first_of_each(y, 2))
    assert min(inferred, predicted) > plain


def test_the_two_searches_gain_alike_where_one_gives_way_to_the_other():
    most = constants.MOST_FEW_CLASSES
    x, y = make_blobs(20 * (most + 1), 20, centers=most + 1, cluster_std=5, random_state=0)
    in_pairs, by_ridge = (
        accuracies(x[y < n], y[y < n], first_of_each(y[y < n], 2)) for n in (most, most + 1)
    )
    assert by_ridge == pytest.approx(in_pairs, abs=0.02)
    assert by_ridge[1] > by_ridge[0] + 0.05


def test_250_classes_are_labeled():
    x, y = make_blobs(1250, 10, centers=250, cluster_std=1.5, random_state=0)
    plain, *ours = accuracies(x, y, first_of_each(y, 2), predictor="committee")
    assert min(ours) > max(plain - 0.02, 0.9)


def numbered_rows(where):
    """The labeled rows of each class stand together, and the first column counts the rows."""
    random = np.random.default_rng(0)
    others, first, second = random.integers(2, size=560), np.zeros(20, int), np.ones(20, int)
    y = np.concatenate([first, second, others] if where == "top" else [first, others, second])
    x = np.column_stack([np.arange(600), random.normal(size=(600, 8)) + 0.8 * y[:, None]])
    return x, y, np.r_[:40] if where == "top" else np.r_[:20, 580:600]


@pytest.mark.parametrize("where", ["top", "ends"])
@pytest.mark.parametrize("predictor", ["svm", "committee"])
def test_a_row_number_earns_no_trust(where, predictor):
    plain, *ours = accuracies(*numbered_rows(where), predictor=predictor)
    assert min(ours) > plain - 0.02


def test_the_warning_on_a_row_number_says_to_leave_it_out():
    x, y, labeled = numbered_rows("top")
    table = pd.DataFrame(x, columns=["line", *"abcdefgh"])
    table.loc[labeled, "y"] = np.array(["no", "yes"])[y[labeled]]
    with pytest.warns(UserWarning, match="In 'line', most unlabeled rows.*leave it out") as caught:
        model = s4vm("y ~ line + .", table)
    assert len(caught) == 1
    assert model.label_table()["probability"].mean() < 0.95


def test_random_labels_lose_no_column_however_few_they_are():
    random = np.random.default_rng(0)
    for n_labeled in 2, 4, 10:
        response = np.r_[np.arange(n_labeled) % 2, np.full(200 - n_labeled, np.nan)]
        with warnings.catch_warnings(record=True, action="always") as caught:
            s4vm(random.normal(size=(200, 100)), response, type="C", random_state=0)
        assert not any("lie apart" in str(warning.message) for warning in caught)


@pytest.mark.parametrize("n_rows", [1024, 1025, 1056, 1087])
@pytest.mark.parametrize("n_columns", [0, 1, 7])
def test_the_ends_of_a_column_are_found_in_any_row(n_rows, n_columns):
    x = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    for row in 0, 30, 31, 32, n_rows - 1:
        x[row] *= 100 * np.abs(x).max(initial=1)
        np.testing.assert_array_equal(ends_of(x), (x.min(axis=0), x.max(axis=0)))
