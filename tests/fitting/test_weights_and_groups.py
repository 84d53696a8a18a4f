"""`weights` against libsvm through scikit-learn, and `groups` against a table that leaks."""

import numpy as np
import pandas as pd
import pytest
from model_cases import QUICK, churn, keep_labels, patients
from sklearn.svm import SVC, SVR, NuSVC, OneClassSVM

from s4vm_formula import evaluate, load, s4vm, tune, tune_control

RAW = {"scale": False, "gamma": 0.2, "tolerance": 1e-8}
WEIGHTS = np.random.default_rng(0).uniform(0.1, 5, 120)


@pytest.mark.parametrize(
    ("type", "machine", "response"),
    [
        ("C-class", SVC(), "kind"),
        ("nu-class", NuSVC(nu=0.1), "kind"),
        ("eps-reg", SVR(), "e"),
        ("one-class", OneClassSVM(nu=0.1), None),
    ],
)
def test_weights_are_libsvms(type, machine, response):
    table = churn(n_rows=120).sort_values("kind", ascending=False)
    x, y = table[list("abcd")], table.get(response)
    machine.set_params(gamma=0.2, tol=1e-8).fit(x, y, sample_weight=WEIGHTS)
    theirs = machine.predict(x) if response == "e" else machine.decision_function(x)
    ours, plain = (s4vm(x, y, type=type, nu=0.1, weights=w, **RAW) for w in (WEIGHTS, None))
    np.testing.assert_allclose(ours.decision_function(x).iloc[:, 0], theirs, atol=1e-4)
    assert not np.allclose(plain.decision_function(x).iloc[:, 0], theirs, atol=0.01)


def test_a_weight_of_zero_drops_the_label():
    table, is_kept = churn(n_rows=120, gap=3), np.arange(120) < 50
    blank = s4vm("kind ~ .", keep_labels(table, range(50)), **QUICK)
    zeroed = s4vm("kind ~ .", table.assign(w=is_kept * 1), weights="w", **QUICK)
    assert zeroed.transduction.equals(blank.transduction)
    assert zeroed.decision_function(table).equals(blank.decision_function(table))
    inside, fewer = s4vm("~ a + b", table, weights=is_kept[::-1]), s4vm("~ a + b", table[70:])
    assert inside.SV.equals(fewer.SV)


def test_weights_follow_their_rows_and_are_saved(tmp_path):
    table = keep_labels(churn(n_rows=120, gap=2).assign(w=WEIGHTS), range(60))
    table.loc[60:, "w"] = [np.nan, -1] * 30  # not read
    rows = np.arange(119, 9, -1)
    named = s4vm("kind ~ .", table, weights="w", subset=rows, **QUICK)
    part = table.iloc[rows]
    given = s4vm(part[list("abcde")], part["kind"], weights=list(part["w"]), **QUICK)
    assert named.decision_function(table).equals(given.decision_function(table))
    named.save(tmp_path / "m")
    assert load(tmp_path / "m").next_labels().equals(named.next_labels())
    assert not s4vm("kind ~ . - w", part, **QUICK).next_labels().equals(named.next_labels())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": [1, -1, 1, 1]}, "row 1 has -1"),
        ({"weights": [1, 1, None, 1]}, "row 2 has none"),
        ({"weights": [1, 1, 1, np.inf]}, "row 3 has inf"),
        ({"weights": [0, 0, 0, 0]}, "above zero"),
        ({"weights": [1, 0, 1, 0]}, "only one class"),
        ({"weights": list("abcd")}, "must be numbers"),
        ({"weights": [1, 1]}, "each of the 4 rows, not 2"),
        ({"weights": "a"}, "no predictor"),
        ({"groups": "nobody"}, "nobody"),
        ({"groups": ["p", " ", "q", "q"]}, "lacks row 1"),
        ({"groups": list("ppqq"), "cross": 3}, "at most the 2 labeled `groups`"),
        ({"groups": list("pppp"), "probability": True}, "two labeled `groups`"),
    ],
)
def test_bad_values_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        s4vm("y ~ a", {"y": list("xyxy"), "a": [1, 2, 3, 4]}, **arguments)


def test_groups_end_the_leak_in_cross_validation_and_calibration():
    settings = {"cost": 100, "gamma": 2, "cross": 5, "probability": True, **QUICK}
    leaky = s4vm("kind ~ . - patient", patients(), **settings)
    assert leaky.tot_accuracy == 100
    models = [s4vm("kind ~ .", patients(seed), groups="patient", **settings) for seed in range(5)]
    assert np.mean([model.tot_accuracy for model in models]) == pytest.approx(50, abs=12)
    model, rows = models[0], patients().drop(columns="patient")
    assert (model.out_of_fold.groupby(patients()["patient"])["fold"].nunique() == 1).all()
    assert list(model.SV) == list("abcdef")
    assert model.predict_proba(rows).max(axis=None) < leaky.predict_proba(rows).max(axis=None) - 0.1


@pytest.mark.filterwarnings("ignore:The best setting")
@pytest.mark.parametrize("sampling", ["cross", "fix", "bootstrap"])
def test_tune_splits_no_group(sampling):
    table, control = patients(), tune_control(sampling=sampling)
    x, y = table.drop(columns="kind"), table["kind"]
    result = tune(s4vm, x, y, groups="patient", cost=100, tunecontrol=control, **QUICK)
    assert result.best_performance > 0.25
    for train in result.train_ind:
        assert np.ptp(np.bincount(train, minlength=150).reshape(30, 5), axis=1).max() == 0


def test_evaluate_scores_no_row_whose_group_kept_a_label():
    settings = {"n_labeled": 72, "repeats": 4, "cost": 100, **QUICK}
    assert evaluate("kind ~ . - patient", patients(), **settings).table["svm"].item() > 90
    assert evaluate("kind ~ .", patients(), groups="patient", **settings).table["svm"].item() < 65
    with pytest.raises(ValueError, match="lower `n_labeled`"):
        evaluate("kind ~ .", patients(), groups="patient", n_labeled=147)


@pytest.mark.parametrize("apart", [False, True])
def test_a_held_out_groups_unlabeled_rows_are_left_out_too(apart):
    table = patients().assign(id=2**60 + np.arange(150) // 5).drop(columns="patient")
    table = keep_labels(table, range(0, 150, 5))
    known, others = table.dropna(), table[table["kind"].isna()]
    rows = {"data": known, "unlabeled": others} if apart else {"data": pd.concat([known, others])}
    # The plain SVM shows through its scaling which unlabeled rows a fold had.
    model = s4vm("kind ~ .", **rows, groups="id", cross=2, probability=True, **QUICK).baseline
    for _, fold in model.out_of_fold.groupby("fold"):
        rest = table[~table["id"].isin(table.loc[fold.index, "id"])]
        refit = s4vm("kind ~ . - id", rest, **QUICK).baseline
        values = refit.decision_function(table.loc[fold.index]).iloc[:, 0].abs()
        odds = np.log(fold["probability_ill"] / fold["probability_well"]).abs()
        np.testing.assert_allclose(odds / -model.probA, values, atol=0.003)
