"""S4VMClassifier with the scikit-learn tools that take -1 for a class."""

import numpy as np
import pytest
import sklearn
from model_cases import QUICK, churn, iris, patients
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.svm import SVC

from s4vm_formula import LabeledKFold, S4VMClassifier, load

TABLE = churn(n_rows=150, gap=2.5)
X, TRUTH = TABLE.drop(columns="kind"), (TABLE["kind"] == "yes").to_numpy(int)
Y = np.where(np.arange(150) < 60, TRUTH, -1)
BALANCED = {"metric": "balanced_accuracy", **QUICK}


def test_the_splitter_tests_each_label_once_and_always_trains_on_the_rest():
    splits = list(LabeledKFold(3).split(X, Y))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(60))
    assert all(sorted([*train, *test]) == list(range(150)) for train, test in splits)
    assert np.ptp([Y[test].sum() for _, test in splits]) <= 1
    groups = np.arange(150) % 20
    for train, test in LabeledKFold(3).split(X, Y, groups):
        assert train.tolist() == np.flatnonzero(~np.isin(groups, groups[test])).tolist()
    with pytest.raises(ValueError, match="`n_splits` must be at most the 60"):
        next(LabeledKFold(61).split(X, Y))


def test_a_search_by_balanced_accuracy_agrees_with_score():
    estimator, folds = S4VMClassifier(**BALANCED), LabeledKFold(3)
    theirs, ours = (
        GridSearchCV(estimator, {"cost": [1]}, scoring=scoring, cv=folds).fit(X, Y)
        for scoring in ("balanced_accuracy", None)
    )
    assert theirs.best_score_ == pytest.approx(ours.best_score_)
    assert theirs.best_score_ > 0.7
    fitted, weights = ours.best_estimator_, np.arange(150.0)
    expected = balanced_accuracy_score(TRUTH, fitted.predict(X), sample_weight=weights)
    assert fitted.score(X, TRUTH, weights) == pytest.approx(expected)


@pytest.mark.parametrize("container", [lambda x: x, np.asarray, sparse.csr_array])
def test_unlabeled_rows_may_come_apart(container):
    rows = container(X)
    marked = S4VMClassifier(**BALANCED).fit(rows, Y)
    apart = S4VMClassifier(**BALANCED).fit(rows[:60], Y[:60], unlabeled=rows[60:])
    assert apart.transduction_.tolist() == marked.transduction_.tolist()
    assert apart.decision_function(rows).tolist() == marked.decision_function(rows).tolist()


def test_wrappers_pass_the_unlabeled_rows_on():
    estimator, known, more = S4VMClassifier(**BALANCED), (X[:60], Y[:60]), {"unlabeled": X[60:]}
    calibrated = CalibratedClassifierCV(estimator, cv=2).fit(*known, **more)
    assert calibrated.predict_proba(X).shape == (150, 2)
    assert len(calibrated.calibrated_classifiers_[0].estimator.transduction_) == 120
    assert set(cross_val_predict(estimator, *known, cv=2, params=more)) == {0, 1}
    with sklearn.config_context(enable_metadata_routing=True):
        members = [("ours", estimator.set_fit_request(unlabeled=True)), ("plain", SVC())]
        voting = VotingClassifier(members).fit(*known, **more)
        assert len(voting.estimators_[0].transduction_) == 150
        search = GridSearchCV(estimator, {"cost": [1]}, cv=LabeledKFold(2))
        assert search.fit(X, Y, groups=np.arange(150) % 20).best_score_ > 0.7


@pytest.mark.parametrize("first", [0, 50])
def test_weights_and_coefficients_are_svcs_in_any_order_of_classes(first):
    table = iris()[first:].sample(frac=1, random_state=1)
    x, y, weights = table.drop(columns="kind"), table["kind"], np.linspace(0.1, 3, len(table))
    ours = S4VMClassifier(kernel="linear", tolerance=1e-8).fit(x, y, sample_weight=weights)
    theirs = SVC(kernel="linear", tol=1e-8).fit((x - x.mean()) / x.std(), y, sample_weight=weights)
    np.testing.assert_allclose(ours.coef_ * x.std().to_numpy(), theirs.coef_, atol=1e-3)
    at_mean = ours.intercept_ + ours.coef_ @ x.mean()
    np.testing.assert_allclose(at_mean, theirs.intercept_, atol=1e-3)
    assert not hasattr(S4VMClassifier().fit(x, y), "coef_")


def test_the_whole_model_is_at_hand(tmp_path):
    rows = X.set_axis([f"r{i}" for i in range(150)])
    estimator = S4VMClassifier(**BALANCED).fit(rows, TRUTH, sample_weight=Y >= 0)
    estimator.model_.save(tmp_path / "m")
    model = load(tmp_path / "m")
    assert model.predict(rows).tolist() == estimator.predict(rows).tolist()
    assert model.transduction.index.equals(rows.index[60:])
    assert "unlabeled:  90" in str(model.summary())


def test_calibration_keeps_groups_whole():
    x, y, groups = (table := patients())[list("abcdef")], table["kind"], table["patient"]
    estimator = S4VMClassifier(cost=100, gamma=2, probability=True, **QUICK)
    leaky, honest = (estimator.fit(x, y, groups=g).predict_proba(x).max() for g in (None, groups))
    assert honest < leaky - 0.1
