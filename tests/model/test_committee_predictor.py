"""The committee as the predictor, and the warnings that concern new rows."""

import re
import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from model_cases import churn, keep_labels
from scipy import sparse
from sklearn.datasets import make_classification

from s4vm_formula import PAPER, S4VMClassifier, load, s4vm, tune


def skewed(n_rows=900, n_labeled=150, n_classes=2):
    """The class is the largest of the first columns, which no radial SVM can follow."""
    table = pd.DataFrame(np.random.default_rng(0).lognormal(0, 2, (n_rows, 6))).add_prefix("x")
    truth = table.iloc[:, :n_classes].idxmax(axis=1)
    return table.assign(y=truth[:n_labeled]), truth


def by_committee(table, formula="y ~ .", **arguments):
    return s4vm(formula, table, **arguments)


def test_new_rows_are_answered_as_well_as_the_rows_of_the_fit():
    table, truth = skewed()
    by_svm = s4vm("y ~ .", table[:600], predictor="svm")
    model = by_committee(table[:600])
    assert model.transduction.equals(by_svm.transduction)
    assert np.mean(by_svm.predict(table[600:]) == truth[600:]) < 0.88
    assert np.mean(model.predict(table[600:]) == truth[600:]) > 0.95


@pytest.mark.filterwarnings("ignore::s4vm_formula.DriftWarning")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_many_rows_at_a_boundary_get_the_class_of_their_highest_probability(n_jobs):
    table, _ = skewed()
    model, x = by_committee(table, n_jobs=n_jobs), table.drop(columns="y")
    first, second = (x[model.predict(x) == name][:200].to_numpy() for name in ("x0", "x1"))
    rows = []
    for _ in range(24):  # halving the way between two classes leads ever nearer to a tie
        rows.append(middle := pd.DataFrame((first + second) / 2, columns=x.columns))
        is_first = (model.predict_proba(middle)["x0"] > 0.5).to_numpy()[:, None]
        first, second = np.where(is_first, middle, first), np.where(is_first, second, middle)
    rows = pd.concat(rows, ignore_index=True)
    assert model.predict(rows).tolist() == model.predict_proba(rows).idxmax(axis=1).tolist()


def test_folds_score_alike_with_all_unlabeled_rows_and_with_a_sample():
    table, _ = skewed(n_rows=1500)
    within, past = (by_committee(table[:n], cross=3, search_rows=600) for n in (750, 1500))
    assert past.tot_accuracy == pytest.approx(within.tot_accuracy, abs=3)
    assert past.tot_accuracy > past.baseline.tot_accuracy + 5


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "arguments",
    [{}, {"kernel": "linear", "predictor": "committee"}, {"risk_aversion": 1e6}],
    ids=str,
)
def test_classes_probabilities_and_decision_values_agree_without_ties(n_classes, arguments):
    table, _ = skewed(500, 40, n_classes)
    model = by_committee(table[:300], **arguments)
    shares, values = model.predict_proba(table), model.decision_function(table)
    assert (shares.idxmax(axis=1) == model.predict(table)).all()
    assert np.allclose(shares.sum(axis=1), 1)
    second, first = np.sort(shares, axis=1)[:, -2:].T
    assert np.mean(first - second < 1e-4) < 0.01
    for a, b in combinations(shares, 2):
        value = values[f"{a}/{b}"] if f"{a}/{b}" in values else -values[f"{b}/{a}"]
        telling = shares[[a, b]].min(axis=1) > 1e-200
        assert np.allclose(value[telling], np.log(shares[a][telling] / shares[b][telling]))


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"kernel": "linear"},
        {"kernel": "linear", "predictor": "committee"},
        {"metric": "balanced_accuracy"},
        {"risk_aversion": 30},
    ],
)
@pytest.mark.parametrize(("n_rows", "n_columns"), [(300, 8), (4000, 8), (15_000, 3)])
def test_a_row_has_one_label(n_rows, n_columns, arguments):
    shape = {"n_informative": min(n_columns, 5), "n_redundant": 0, "n_classes": 3}
    x, y = make_classification(n_rows, n_columns, flip_y=0.1, random_state=1, **shape)
    model = s4vm(x, np.where(np.arange(n_rows) < 45, y, np.nan), **arguments)
    assert list(model.predict(x[45:])) == list(model.transduction)
    assert model.predict_proba(x).shape == (n_rows, 3)


def test_a_linear_model_has_the_coefficients_of_what_labels_its_rows():
    y = np.arange(400) % 2
    x = np.random.default_rng(0).normal(size=(400, 20)) + 0.8 * y[:, None]
    model = s4vm(x, np.where(np.arange(400) < 12, y, np.nan), kernel="linear", scale=False)
    intercept, *weights = model.coef()
    first, second = (model.levels[label] for label in model.labels)
    assert model.safety.n_changed
    assert (np.where(x[12:] @ weights + intercept > 0, first, second) == model.transduction).all()


def test_weights_tilt_the_labels_and_not_the_probabilities():
    table = churn(n_rows=1200)
    model = s4vm("kind ~ .", keep_labels(table, range(200)), metric="balanced_accuracy")
    assert (model.predict(table) == "yes").mean() > 0.2
    assert model.predict_proba(table)["yes"].mean() == pytest.approx(0.14, abs=0.04)


def test_predictions_gain_under_every_separator_or_are_the_baselines():
    fell_back = []
    for seed in range(12):
        x, y = make_classification(160, 6, class_sep=0.5 + seed % 3, random_state=seed)
        with warnings.catch_warnings(action="ignore"):
            response = np.where(np.arange(160) < 14, y, np.nan)
            model = s4vm(x, response, type="C", predictor="committee", random_state=0)
        new, old = (np.asarray(m.predict(x[14:]), dtype=int) for m in (model, model.baseline))
        fell_back.append(model.safety.fell_back)
        if model.safety.fell_back:
            assert (new == old).all()
            continue
        for separator in np.asarray(model.separators.labels, dtype=int).T:
            assert (new == separator).sum() > (old == separator).sum()
    assert 0 < sum(fell_back) < len(fell_back)


@pytest.mark.parametrize("rows", [True, False])
def test_a_saved_model_answers_the_same(tmp_path, rows):
    table, _ = skewed(400, 60, 3)
    model = by_committee(table)
    model.save(tmp_path / "model", rows=rows)
    assert load(tmp_path / "model").predict_proba(table).equals(model.predict_proba(table))


def test_a_sparse_matrix_gets_the_answers_of_a_dense_one():
    table, _ = skewed(300, 60)
    x, y = table.drop(columns="y").to_numpy(), table["y"]
    models = [
        s4vm(rows, y, scale=False, predictor="committee", random_state=0)
        for rows in (x, sparse.csr_array(x))
    ]
    assert np.allclose(*(model.predict_proba(sparse.csr_array(x)) for model in models), atol=0.01)


def test_cross_tune_and_the_estimator_score_the_committee():
    table, truth = skewed(400, 120)
    model = by_committee(table, cross=3, probability=True)
    assert model.tot_accuracy > 90 > model.baseline.tot_accuracy
    held_out = model.out_of_fold
    assert ((held_out["probability_x0"] > 0.5) == (held_out["predicted"] == "x0")).all()

    ranges = {"predictor": ["svm", "committee"]}
    tuned = tune(s4vm, "y ~ .", data=table, ranges=ranges, random_state=0)
    assert tuned.best_parameters["predictor"] == "committee"

    x = table.drop(columns="y")
    estimator = S4VMClassifier(predictor="committee", random_state=0).fit(x, table["y"])
    assert (
        estimator.score(x, truth) > 0.9 > S4VMClassifier().fit(x[:120], truth[:120]).score(x, truth)
    )
    assert ((estimator.decision_function(x) > 0) == (estimator.predict(x) == "x1")).all()


def test_the_elements_are_the_plain_svms_and_no_file_passes_for_the_committee(tmp_path):
    model = by_committee(skewed(300, 60)[0])
    assert np.array_equal(model.coefs, model.baseline.coefs)
    with pytest.raises(ValueError, match=r"`write_svm` cannot write it.*`predictor`"):
        model.write_svm(tmp_path / "svm", tmp_path / "scale")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("rows", "arguments", "cause"),
    [(60, {}, "no unlabeled rows"), (100, PAPER, "published method")],
)
def test_without_a_committee_the_argument_is_said_to_be_ignored(rows, arguments, cause):
    table = skewed(rows, 60)[0]
    with pytest.warns(UserWarning, match=f"`predictor` is ignored.*{cause}"):
        model = s4vm("y ~ .", table, predictor="committee", **arguments)
    plain = s4vm("y ~ .", table, random_state=0, **arguments)
    assert model.decision_function(table).equals(plain.decision_function(table))


BY_DAY = "y ~ size + day"


def orders(n_rows, seed, days_later=0):
    random = np.random.default_rng(seed)
    size = random.lognormal(size=n_rows)
    days = pd.to_timedelta(days_later + random.integers(30, size=n_rows), "D")
    table = pd.DataFrame({"size": size, "day": pd.Timestamp("2024-03-01") + days})
    return table.assign(y=pd.Series(np.where(size > 1, "large", "small"))[:40])


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
def test_rows_beyond_what_was_seen_are_named_by_column(tmp_path, method):
    by_committee(orders(300, 0), BY_DAY).save(tmp_path / "model", rows=False)
    answer, later = getattr(load(tmp_path / "model"), method), orders(50, 1, days_later=60)
    message = "50 of 50 rows lie beyond .* in 'day', so .*the unit.*leave such a column out"
    with pytest.warns(UserWarning, match=message) as caught:
        answer(later)
    assert len(caught) == 1
    answer(later[:1])


def test_the_remedy_of_fitting_again_ends_the_warning():
    later = orders(50, 1, days_later=60)
    by_committee(orders(300, 0), BY_DAY, unlabeled=later.drop(columns="y")).predict(later)


@pytest.mark.parametrize("factor", [0.25, 100])
def test_a_column_in_another_unit_is_named_also_after_a_new_fit(factor):
    seen, later = orders(300, 0), orders(200, 1).assign(size=lambda rows: factor * rows["size"])
    with pytest.warns(UserWarning, match="In 'size', the new rows have about .* unit"):
        by_committee(seen, BY_DAY).predict(later)
    with warnings.catch_warnings(record=True, action="always") as caught:
        by_committee(seen[:40], BY_DAY, unlabeled=later)
    assert any(re.search("In 'size'.* unit", str(warning.message)) for warning in caught)


@pytest.mark.parametrize("n_seen", [8, 40, 300])
def test_ordinary_new_rows_get_no_warning(n_seen):
    model = s4vm(BY_DAY, orders(n_seen, 0))
    for seed in range(1, 30):
        assert len(model.predict(orders(10 * seed, seed))) == 10 * seed
