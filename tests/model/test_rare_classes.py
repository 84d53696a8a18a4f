"""Reports, scores and probabilities when one class is rare, against scikit-learn's metrics."""

from pathlib import Path

import numpy as np
import pytest
from model_cases import QUICK, churn, iris, keep_labels
from sklearn import metrics
from sklearn.svm import SVC

from s4vm_formula import evaluate, load, s4vm, tune, tune_control
from s4vm_formula._fitting.scoring.calibration import Calibration

RAW = {"scale": False, "gamma": 0.2, "tolerance": 1e-8}
BALANCED = {"metric": "balanced_accuracy"}


def text(model):
    return " ".join(str(model.summary()).split())


@pytest.mark.parametrize("asked", [{"class_weights": "balanced"}, BALANCED])
def test_balanced_weights_are_scikit_learns(asked):
    x, y = (table := churn()).drop(columns="kind"), table["kind"]
    theirs = SVC(gamma=0.2, tol=1e-8, class_weight="balanced").fit(x, y).decision_function(x)
    ours = s4vm(x, y, **RAW, **asked).decision_function(x)["no/yes"]
    np.testing.assert_allclose(-ours, theirs, atol=1e-5)


def test_held_out_predictions_are_those_of_fits_without_their_fold(tmp_path):
    table = churn().set_axis([f"r{i}" for i in range(400)])
    s4vm("kind ~ .", table, cross=3, probability=True, **BALANCED, **QUICK).save(tmp_path / "m")
    model = load(tmp_path / "m")
    held = model.out_of_fold
    assert list(held) == ["fold", "true", "predicted", "probability_no", "probability_yes"]
    assert held["true"].to_dict() == table["kind"].to_dict()
    for _, fold in held.groupby("fold"):
        refit = s4vm("kind ~ .", table.drop(fold.index), **BALANCED)
        assert fold["predicted"].tolist() == refit.predict(table.loc[fold.index]).tolist()
        values = refit.decision_function(table)["no/yes"]
        level = (model.decision_function(table)["no/yes"] - values).drop(fold.index).mean()
        values = values[fold.index] + level
        odds = np.exp(model.probA * values + model.probB)
        np.testing.assert_allclose(fold["probability_yes"], odds / (1 + odds), atol=0.01)
    both = held["true"], held["predicted"]
    assert model.tot_accuracy == pytest.approx(100 * metrics.balanced_accuracy_score(*both))
    precision, recall, _, rows = metrics.precision_recall_fscore_support(*both)
    line = f"yes: recall {recall[1]:.1%} of {rows[1]} rows, precision {precision[1]:.1%}"
    assert f'{line} Always answering "no" would score 50.0%.' in text(model)


def test_out_of_fold_of_the_other_types_and_where_it_is_absent(tmp_path):
    model = s4vm("sl ~ pl", iris(), cross=3, random_state=0)
    held = model.out_of_fold
    assert ((held["true"] - held["predicted"]) ** 2).mean() == pytest.approx(model.tot_MSE)
    inliers = s4vm("~ sl + pl", iris(), cross=3, random_state=0)
    assert 100 * inliers.out_of_fold["predicted"].mean() == pytest.approx(inliers.tot_accuracy)
    assert s4vm("kind ~ .", iris()).out_of_fold is None
    model.save(tmp_path / "m", rows=False)
    with pytest.raises(ValueError, match="`rows=False`"):
        _ = load(tmp_path / "m").out_of_fold
    with pytest.raises(ValueError, match="Fit it again"):
        _ = load(Path(__file__).parents[1] / "fixtures/format1/cross.s4vm").out_of_fold


def test_a_class_that_gets_no_row_is_named_with_a_remedy_that_works():
    few = keep_labels(churn(), range(80))
    remedy = "class 'yes', though some labels have it. .* `metric` to 'balanced_accuracy'"
    with pytest.warns(UserWarning, match=f"No unlabeled row is given the {remedy}"):
        model = s4vm("kind ~ .", few, cost=0.1, cross=2, risk_aversion=1e6, **QUICK)
    share = (few["kind"].dropna() == "no").mean()
    assert f'Always answering "no" would score {share:.1%}, so' in text(model)
    assert "No training row is given the class 'yes'" in text(s4vm("kind ~ .", churn(), cost=0.1))
    assert (s4vm("kind ~ .", few, **BALANCED, **QUICK).transduction == "yes").any()


@pytest.mark.parametrize("weights", ["balanced", "inverse", {"yes": 20}])
def test_probabilities_average_to_the_true_share_whatever_the_class_weights(weights):
    new, settings = churn(99, 2000), {"class_weights": weights, "probability": True, **QUICK}
    models = [s4vm("kind ~ .", churn(seed, 100), **settings) for seed in range(30)]
    means = [model.predict_proba(new)["yes"].mean() for model in models]
    assert np.mean(means) == pytest.approx(0.14, abs=0.04)


def test_so_they_do_with_unlabeled_rows():
    tables = [keep_labels(churn(seed, 250), range(100)) for seed in range(6)]
    models = [s4vm("kind ~ .", few, probability=True, **BALANCED, **QUICK) for few in tables]
    means = [model.predict_proba(churn(99))["yes"].mean() for model in models]
    assert np.mean(means) == pytest.approx(0.14, abs=0.04)


def test_probabilities_follow_the_prior_and_predictions_stay():
    even, new = churn(0, 1000, gap=1.5).groupby("kind").head(100), churn(1, 2000, gap=1.5)
    plain = s4vm("kind ~ .", even, probability=True, **QUICK)
    told = s4vm("kind ~ .", even, probability=True, class_prior={"yes": 14, "no": 86}, **QUICK)
    assert plain.predict_proba(new)["yes"].mean() > 0.22
    assert told.predict_proba(new)["yes"].mean() == pytest.approx(0.14, abs=0.03)
    assert told.predict(new).equals(plain.predict(new))


def test_the_true_slope_and_intercept_are_recovered():
    random = np.random.default_rng(0)
    values = random.normal(size=(20000, 1))
    classes = (random.random(20000) > 1 / (1 + np.exp(-3 * values[:, 0] + 2))).astype(int)
    found = Calibration.of_classes(values, classes, np.bincount(classes))
    assert (*found.probA, *found.probB) == pytest.approx((-3, 2), rel=0.05)


def test_a_class_with_one_label_has_probabilities():
    model = s4vm("kind ~ .", iris()[49:], probability=True, cross=3, **BALANCED, **QUICK)
    shares = model.out_of_fold.filter(like="probability")
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert shares.loc[49, "probability_setosa"] < 1e-5


@pytest.mark.parametrize("name", [None, "balanced_accuracy", "f1", "auc"])
def test_tune_scores_the_pooled_rows(name):
    table = churn(n_rows=60, gap=2.5)  # so few that some folds have no "yes"
    x, y, control = (
        table.drop(columns="kind"),
        table["kind"],
        tune_control(error_fun=name, cross=20),
    )
    result = tune(s4vm, x, y, tunecontrol=control, **RAW, **BALANCED, random_state=0)
    values, theirs = np.empty(60), SVC(gamma=0.2, tol=1e-8, class_weight="balanced")
    for train in result.train_ind:
        test = np.setdiff1d(range(60), train)
        values[test] = theirs.fit(x.iloc[train], y[train]).decision_function(x.iloc[test])
    score = {"f1": metrics.f1_score, "auc": metrics.roc_auc_score}.get(
        name, metrics.balanced_accuracy_score
    )
    expected = score(y == "yes", values if name == "auc" else values > 0)
    assert 0.5 < expected < 1
    assert result.best_performance == pytest.approx(1 - expected)
    assert result.performances["dispersion"].item() > 0


def test_tune_warns_of_a_winner_without_skill():
    with pytest.warns(UserWarning, match='no better than always answering "no".*`metric`'):
        tune(s4vm, "kind ~ .", churn(), ranges={"cost": [0.01, 0.1]}, random_state=0)
    with pytest.warns(UserWarning, match="no better than always answering the mean"):
        tune(s4vm, "c ~ d + e", churn(n_rows=80), cost=100, random_state=0)
    with pytest.raises(ValueError, match="needs classes"):
        tune(s4vm, "c ~ d", churn(), tunecontrol=tune_control(error_fun="auc"))


def test_evaluate_scores_by_the_metric():
    # With a constant kernel every row gets one class, which finds half of the classes.
    result = evaluate(
        "kind ~ .", churn(n_rows=90), n_labeled=20, repeats=2, gamma=0, **BALANCED, **QUICK
    )
    assert result.draws["svm"].tolist() == [50, 50]
    assert "Balanced accuracies" in str(result)
