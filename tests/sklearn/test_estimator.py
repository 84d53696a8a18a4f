"""S4VMClassifier among scikit-learn's tools."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris, make_blobs
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from s4vm_formula import S4VMClassifier, s4vm


def blobs_with_few_labels():
    x, truth = make_blobs(90, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    return x, np.where(np.arange(90) < 18, truth, -1), truth


# SVC fails these too. Here a weight of 0 leaves an unlabeled row, and weights do not shape scaling.
WEIGHTS_AS_REPEATS = [f"check_sample_weight_equivalence_on_{x}_data" for x in ("dense", "sparse")]


def failed_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    return {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


@pytest.mark.filterwarnings("ignore:Constant columns")
def test_scikit_learns_checks_pass():
    # This check uses -1 as a class, except on scikit-learn's own semi-supervised estimators.
    assert list(failed_checks(S4VMClassifier(n_starts=5))) == [
        *WEIGHTS_AS_REPEATS,
        "check_classifiers_classes",
    ]


@pytest.mark.filterwarnings("ignore:Constant columns")
def test_one_more_passes_when_minus_one_is_a_class():
    estimator = S4VMClassifier(unlabeled_label=None, probability=True, n_starts=5)
    assert list(failed_checks(estimator)) == WEIGHTS_AS_REPEATS


def test_it_is_s4vm_under_other_conventions():
    x, truth = load_iris(return_X_y=True)
    y = np.where(np.arange(150) % 17 == 0, truth, -1)
    estimator = S4VMClassifier(random_state=0, n_starts=10).fit(x, y)
    model = s4vm(x, np.where(y < 0, np.nan, y), random_state=0, n_starts=10)
    assert estimator.classes_.tolist() == [0, 1, 2]
    assert estimator.predict(x).tolist() == model.predict(x).tolist()
    assert estimator.transduction_[y < 0].tolist() == model.transduction.tolist()
    assert estimator.transduction_[y >= 0].tolist() == y[y >= 0].tolist()
    assert estimator.safety_ == model.safety


@pytest.mark.parametrize("order", [1, -1])
def test_two_class_decision_values_have_scikit_learns_sign(order):
    x, y = (part[50:][::order] for part in load_iris(return_X_y=True))
    ours = S4VMClassifier(scale=False, gamma=0.5).fit(x, y).decision_function(x)
    np.testing.assert_allclose(ours, SVC(gamma=0.5).fit(x, y).decision_function(x), atol=0.01)


@pytest.mark.parametrize("marker", [None, np.nan, pd.NA, -1])
def test_text_labels_may_be_marked_in_any_way(marker):
    x, y, truth = blobs_with_few_labels()
    names = np.array(["a", "b", "c"], dtype=object)
    labels = [marker if code < 0 else names[code] for code in y]
    estimator = S4VMClassifier(n_starts=5, random_state=0).fit(x, labels)
    assert estimator.classes_.tolist() == ["a", "b", "c"]
    assert estimator.transduction_.tolist() == names[truth].tolist()


def test_score_ignores_unlabeled_rows():
    x, y, _ = blobs_with_few_labels()
    estimator = S4VMClassifier(n_starts=5, random_state=0).fit(x, y)
    y[0] = (y[0] + 1) % 3
    assert estimator.score(x, y) == pytest.approx(17 / 18)
    assert estimator.score(x, y, sample_weight=np.arange(90)) == 1
    with pytest.raises(ValueError, match="labeled row to score"):
        estimator.score(x[20:], y[20:])


def test_it_works_in_a_searched_pipeline():
    x, y, truth = blobs_with_few_labels()
    pipeline = make_pipeline(StandardScaler(), S4VMClassifier(n_starts=5, predictor="svm"))
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(pipeline, {"s4vmclassifier__gamma": [1e4, 0.5]}, cv=folds).fit(x, y)
    assert search.best_params_ == {"s4vmclassifier__gamma": 0.5}
    assert search.score(x, truth) == 1


def test_it_only_classifies():
    with pytest.raises(ValueError, match="`type` must be"):
        S4VMClassifier(type="eps-regression").fit(*load_iris(return_X_y=True))


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
@pytest.mark.parametrize("marker", ["-1", " "])
def test_unlabeled_rows_may_be_marked_in_text(container, marker):
    x, y = [[0], [9], [1], [8]], container(["a", "b", marker, marker])
    assert S4VMClassifier(random_state=0).fit(x, y).transduction_.tolist() == list("abab")


def test_sparse_rows_may_have_wide_indices():
    x = sparse.csr_array(np.eye(2))
    x.indices, x.indptr = x.indices.astype(np.int64), x.indptr.astype(np.int64)
    assert S4VMClassifier().fit(x, [3, 4]).predict(x).tolist() == [3, 4]
    assert x.indices.dtype == np.int64


@pytest.mark.parametrize("marker", [None, np.nan, pd.NA])
def test_any_missing_value_as_the_marker_leaves_minus_one_a_class(marker):
    classifier = S4VMClassifier(unlabeled_label=marker).fit([[0], [9], [1]], [-1, 1, None])
    assert classifier.classes_.tolist() == [-1, 1]
