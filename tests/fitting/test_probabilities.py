"""`probability=True`."""

import numpy as np
import pytest
from model_cases import QUICK, blobs, improved_model, iris, keep_labels, moons
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from s4vm_formula import s4vm
from s4vm_formula._fitting.scoring.calibration import Calibration


def test_asking_for_probabilities_changes_no_prediction():
    table = moons()[0]
    plain, model = improved_model(), improved_model(probability=True)
    assert model.decision_function(table).equals(plain.decision_function(table))
    for fitted in (model, model.baseline):
        probabilities = fitted.predict_proba(table)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        assert probabilities.idxmax(axis=1).tolist() == fitted.predict(table).tolist()


@pytest.mark.filterwarnings("ignore:No unlabeled row is given")
def test_the_committee_ranks_the_rows_also_when_no_label_changes():
    random = np.random.default_rng(0)
    x = random.normal(size=(900, 20))
    truth = random.random(900) < expit(2.5 * x[:, 0] - 2.5)
    y = np.where(np.arange(500) < 100, truth[:500], np.nan)
    model = s4vm(x[:500], y, probability=True, risk_aversion=1e6, random_state=0)
    new, old = (
        roc_auc_score(truth[500:], m.predict_proba(x[500:])[1]) for m in (model, model.baseline)
    )
    assert model.safety.n_changed == 0
    assert new > old + 0.05


def test_libsvms_sigmoids_follow_given_probabilities():
    values = np.random.default_rng(0).normal(size=(50, 1))
    first = expit(3 * values - 1)
    found = Calibration.following(values, np.hstack([first, 1 - first]), has_intercept=True)
    np.testing.assert_allclose([found.probA, found.probB], [[-3], [1]], atol=1e-3)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("per_class", [1, 2])
def test_very_few_labels_do_not_reverse_them(n_classes, per_class):
    table = blobs(n_classes)[::-1]
    few = keep_labels(table, range(n_classes * per_class))
    probabilities = s4vm("kind ~ .", few, probability=True, **QUICK).predict_proba(table)
    assert probabilities.idxmax(axis=1).tolist() == table["kind"].tolist()


def test_folds_that_meet_the_classes_in_another_order_agree_in_sign():
    # Each fold holds out one row; without the first, "B" comes before "A".
    table = blobs().iloc[:4]
    leading, trailing = (
        s4vm("kind ~ .", table.iloc[order], probability=True, cross=4, tolerance=1e-9).probA
        for order in ([0, 1, 2, 3], [0, 2, 1, 3])
    )
    np.testing.assert_allclose(leading, trailing, rtol=1e-3)


@pytest.mark.parametrize("slope", [0.3, 5, 200])
def test_the_true_slope_is_recovered(slope):
    random = np.random.default_rng(0)
    values = random.normal(size=(5000, 1)) * 2 / slope
    classes = (random.random(5000) > expit(slope * values[:, 0])).astype(int)
    assert Calibration.of_classes(values, classes).probA[0] == pytest.approx(-slope, rel=0.08)


def test_memorized_noise_gets_no_confidence():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(200, 5)), random.choice(["a", "b"], 200)
    model = s4vm(x, y, cost=100, gamma=2, probability=True, random_state=0)
    assert (model.fitted == y).all()
    assert model.predict_proba(x).to_numpy().max() < 0.75


@pytest.mark.filterwarnings("ignore:.* lie beyond the range")
def test_a_level_without_labels_has_no_probability_and_a_missing_row_none_at_all():
    table = iris().astype({"kind": "category"})
    model = s4vm("kind ~ .", table[50:], probability=True, random_state=0)
    probabilities = model.predict_proba(table.assign(sl=table["sl"].mask(table.index == 3)))
    assert probabilities.columns.tolist() == ["setosa", "versicolor", "virginica"]
    assert probabilities.loc[3].isna().all()
    assert (probabilities["setosa"].drop(index=3) == 0).all()


def test_errors_say_what_is_missing():
    table = iris()
    with pytest.raises(ValueError, match="probability=True"):
        s4vm("kind ~ .", table).predict_proba(table)
    with pytest.raises(ValueError, match="no classes"):
        s4vm("sl ~ .", table, probability=True).predict_proba(table)
    with pytest.raises(ValueError, match="One-classification has no probabilities"):
        s4vm("~ sl + sw", table, probability=True)
