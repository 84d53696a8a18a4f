"""Data and arguments at the edges, from end to end."""

import copy
import inspect
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import joblib
import numpy as np
import pandas as pd
import pytest
from model_cases import QUICK, blobs, iris, keep_labels
from scipy import sparse

from s4vm_formula import S4VMClassifier, s4vm
from s4vm_formula._base.options import Options
from s4vm_formula._method.svm import libsvm


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"class.weights": "inverse"}, TypeError, "Did you mean `class_weights`"),
        ({"na.action": "fail"}, TypeError, "Did you mean `na_action`"),
        ({"kernal": "linear"}, TypeError, "Did you mean `kernel`"),
        ({"C": 10}, TypeError, "Did you mean `cost`"),
        ({"kernel": "cubic"}, ValueError, "`kernel` must be one of"),
        ({"type": "nu"}, ValueError, "`type` must be one of"),
        ({"cost": 0}, ValueError, "`cost` must be a positive number"),
        ({"cost": 10**400}, ValueError, "`cost` must be a positive number"),
        ({"gamma": [1, 2]}, ValueError, "`gamma` must be"),
        ({"cross": 1}, ValueError, "`cross` must be"),
        ({"scale": [True, False]}, ValueError, "each of the 4 columns"),
        ({"class_weights": {"rose": 2}}, ValueError, "'rose', which is not a class"),
        ({"na_action": "drop"}, ValueError, "na_action"),
        ({"type": "nu-c", "nu": 0.9, "subset": range(45, 150)}, ValueError, "`nu` is infeasible"),
        ({"type": "nu-c", "nu": 1}, ValueError, "it must be below 1"),
        ({"type": "one", "nu": 1}, ValueError, "`nu` must be below 1"),
        ({"kernel": "poly", "degree": 400}, ValueError, "polynomial kernel overflows"),
    ],
)
def test_a_bad_argument_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        s4vm("kind ~ .", iris(), **arguments)


@pytest.mark.parametrize("entry", [s4vm, S4VMClassifier])
def test_signatures_show_the_true_defaults(entry):
    shown = {name: p.default for name, p in inspect.signature(entry).parameters.items()}
    differing = {name for name, value in asdict(Options()).items() if shown.get(name, ...) != value}
    expected = set() if entry is s4vm else {"type", "progress", "epsilon", "cross", "fitted"}
    assert differing == expected


def test_the_formula_and_data_may_be_given_in_any_usual_way():
    table = iris()
    expected = s4vm("kind ~ .", data=table).rho.tolist()
    assert s4vm("kind ~ .", table).rho.tolist() == expected
    assert s4vm(formula="kind ~ .", data=table).rho.tolist() == expected
    assert s4vm(table.drop(columns="kind"), table["kind"]).rho.tolist() == expected
    with pytest.raises(TypeError, match="formula"):
        s4vm("kind ~ .", formula="kind ~ sl", data=table)
    with pytest.raises(TypeError, match="formula"):
        s4vm(data=table)


@pytest.mark.parametrize("classes", [(False, True), (1.0, 2.0), (-1, 1)])
def test_class_weights_are_named_by_the_responses_own_values(classes):
    table = iris()[50:]
    y = np.repeat(classes, 50)
    model = s4vm(table[["sl", "sw"]], y, class_weights={classes[1]: 1e-3})
    assert set(model.fitted) == {classes[0]}


def test_duplicate_rows_with_conflicting_labels():
    table = keep_labels(blobs(), range(10))
    contrary = table[:2].assign(kind=["B", "A"])
    model = s4vm("kind ~ .", pd.concat([table, contrary]), cross=3, probability=True, **QUICK)
    assert model.transduction.tolist() == blobs()["kind"][10:].tolist()


def test_rows_that_are_all_the_same():
    with pytest.warns(UserWarning, match="Constant columns"):
        model = s4vm(np.ones((9, 2)), ["a", "a", "b", *[None] * 6], gamma="distance", **QUICK)
    assert model.transduction.tolist() == ["a"] * 6


def test_one_unlabeled_row():
    model = s4vm("kind ~ .", keep_labels(blobs(n_rows=11), range(10)), **QUICK)
    assert model.transduction.to_dict() == {10: "A"}
    assert "1 unlabeled row " in str(model.summary())


@pytest.mark.parametrize("n_classes", [2, 26])
def test_one_label_per_class(n_classes):
    table = blobs(n_classes, 4 * n_classes)
    few = keep_labels(table, range(n_classes))
    model = s4vm("kind ~ .", few, probability=True, n_starts=3, random_state=0)
    assert model.predict(table).tolist() == table["kind"].tolist()
    assert model.decision_function(table).shape[1] == n_classes * (n_classes - 1) // 2
    np.testing.assert_allclose(model.predict_proba(table).sum(axis=1), 1)


@pytest.mark.parametrize("factor", [1e300, 1e-300])
def test_extreme_values_are_scaled_like_any_others(factor):
    table = keep_labels(blobs(), range(6))
    extreme = table.assign(a=table["a"] * factor)
    expected = s4vm("kind ~ .", table, **QUICK).baseline.decision_function(table)
    found = s4vm("kind ~ .", extreme, **QUICK).baseline.decision_function(extreme)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_huge_response_is_scaled_like_any_other():
    table = iris()
    huge = s4vm("sl ~ pl", table.assign(sl=table["sl"] * 1e300), cross=3, probability=True)
    np.testing.assert_allclose(huge.fitted / 1e300, s4vm("sl ~ pl", table).fitted, rtol=1e-3)


def test_huge_values_without_scaling_are_refused():
    table = blobs()
    with pytest.raises(ValueError, match="kernel overflows"):
        s4vm("kind ~ .", table.assign(a=table["a"] * 1e300), scale=False)
    with pytest.raises(ValueError, match="kernel overflows"):
        s4vm("kind ~ .", table, kernel="polynomial").predict(table.assign(a=1e300))


def test_fits_from_several_threads_equal_fits_in_turn():
    table = keep_labels(iris(), range(0, 150, 10))

    def fit(seed):
        model = s4vm("kind ~ .", table, n_starts=5, cross=2, random_state=seed)
        return model.separators.labels.to_numpy().tolist(), model.accuracies.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fit, range(4))) == list(map(fit, range(4)))


def test_the_callers_data_is_neither_changed_nor_kept():
    table = keep_labels(iris(), range(0, 150, 10))
    x, before = np.ascontiguousarray(table.iloc[:, :4]), copy.deepcopy(table)
    s4vm("kind ~ log(sl) + .", table, cross=2, **QUICK).predict(table)
    model = s4vm(x, table["kind"], scale=False, **QUICK)
    assert table.equals(before)
    np.testing.assert_array_equal(x, before.iloc[:, :4])
    expected = model.decision_function(x[table["kind"].notna()])
    x[:] = 0
    np.testing.assert_array_equal(model.decision_values, expected)


def test_sparse_rows_are_never_made_dense(tmp_path):
    random = np.random.default_rng(0)
    rows, columns = np.repeat(np.arange(1000), 5), random.integers(2, 50_000, 5000)
    columns[::5] = np.arange(1000) % 2
    x = sparse.csr_array((np.tile([5.0, 1, 1, 1, 1], 1000), (rows, columns)), (1000, 50_000))
    y = np.where(np.arange(1000) < 20, np.arange(1000) % 2, np.nan)
    s4vm(x[:30, :9], y[:30], n_starts=2)  # so that compiling is not counted
    tracemalloc.start()
    try:
        model = s4vm(x, y, gamma=0.02, n_starts=2, cross=2, probability=True, random_state=0)
        predicted = model.predict(x)
        model.save(tmp_path / "model")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert predicted.tolist() == [0, 1] * 500
    assert sparse.issparse(model.SV)
    assert peak < 1000 * 50_000 * 8 / 5


def test_a_constant_column_is_named_once_and_the_others_are_scaled():
    with pytest.warns(UserWarning, match="Constant columns.*'flat'") as caught:
        model = s4vm("kind ~ .", iris().assign(flat=7.0), gamma=0.25, cross=3)
    assert [warning.filename for warning in caught] == [__file__]
    np.testing.assert_allclose(model.rho, s4vm("kind ~ .", iris()).rho)


def test_a_regression_predicts_unlabeled_rows_and_warns_once():
    table = keep_labels(iris(), range(100), "sl")
    with pytest.warns(UserWarning, match="labeled rows alone") as caught:
        model = s4vm("sl ~ .", table, cross=3)
    assert len(caught) == 1
    with pytest.warns(UserWarning, match="beyond the range|times the values"):  # another species
        pd.testing.assert_series_equal(model.transduction, model.predict(table[100:]))


def test_libsvm_giving_up_is_one_warning(monkeypatch):
    monkeypatch.setattr(libsvm, "_MAX_ITERATIONS", 2)
    with pytest.warns(UserWarning, match="before it converged") as caught:
        s4vm("kind ~ .", iris(), cross=3)
    assert len(caught) == 1


@pytest.mark.parametrize("type", ["C", "nu-c"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_classes_of_one_row_each_get_the_exact_bisectors(type, container):
    x = np.random.default_rng(0).normal(size=(26, 3))
    model = s4vm(container(x), range(26), type=type, kernel="linear", cost=1e6, scale=False)
    first, second = np.triu_indices(26, 1)
    gaps = x[first] - x[second]
    expected = 2 * gaps / (gaps**2).sum(axis=1, keepdims=True)
    assert model.index.tolist() == list(range(26))
    np.testing.assert_allclose(model.coef()[1:].T, expected, rtol=1e-3)


@pytest.mark.parametrize(
    "arguments", [{"cost": 1e300}, {"cost_unlabeled": 1e16}, {"class_weights": {"A": 1e300}}]
)
def test_costs_that_would_overflow_in_the_search_are_refused(arguments):
    with pytest.raises(ValueError, match=r"at most 1e\+15"):
        s4vm("kind ~ .", keep_labels(blobs(), range(4)), **arguments)


def test_the_largest_costs_and_priors_still_work():
    table, prior = blobs(), {"A": 1e308, "B": 1e308}
    model = s4vm("kind ~ .", keep_labels(table, range(4)), cost=1e15, class_prior=prior, **QUICK)
    assert model.separators.best().tolist() == table["kind"][4:].tolist()


def test_nu_classification_without_a_margin_says_so():
    with pytest.raises(ValueError, match="finds no margin"):
        s4vm("kind ~ .", iris(), type="nu-c", gamma=0)


def test_a_sparse_fit_may_have_no_support_vectors():
    model = s4vm(sparse.csr_array(np.eye(6)), [1, 2, 3] * 2, tolerance=10)
    assert model.coefs.shape == (0, 2)
    assert model.predict(np.eye(6)).nunique() == 1


@pytest.mark.parametrize("formula", ["kind ~ .", "sl ~ sw", "~ sl"])
def test_numpys_global_generator_is_left_alone(formula):
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    s4vm(formula, iris())
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_folds_run_on_a_backend_that_cannot_stream_results():
    with joblib.parallel_config(backend="multiprocessing"):
        model = s4vm("kind ~ .", blobs(), cross=2, n_jobs=1)
    assert model.tot_accuracy == 100


@pytest.mark.parametrize("name", ["class_weights", "class_prior"])
def test_numbers_by_class_are_not_ignored_silently(name):
    with pytest.warns(UserWarning, match=f"`{name}` is ignored, as eps-regression"):
        s4vm(np.arange(30.0), range(30), **{name: {0: 2}})
