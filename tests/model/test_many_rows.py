"""Memory that does not grow with the rows. Small blocks stand in for large tables."""

import subprocess
import sys
import tracemalloc
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from model_cases import blobs
from scipy import sparse

from s4vm_formula import S4VMClassifier, load, s4vm
from s4vm_formula._base import blocks
from s4vm_formula._tables.design import coding, numeric
from s4vm_formula._tables.training import read_training

RANDOM = np.random.default_rng(0)


def traced(function, *arguments):
    tracemalloc.start()
    try:
        return function(*arguments), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def with_a_factor():
    table = pd.DataFrame({"f": pd.Categorical(np.arange(8000) % 200), "a": np.arange(8000) % 8})
    model = s4vm("y ~ .", table[:200].assign(y=table["a"]), probability=True, random_state=0)
    return model, table.assign(a=table["a"].where(table.index % 7 > 0))


def wide(fit, convert):
    x = np.random.default_rng(0).normal(size=(8000, 60)).astype(np.float32)
    table = convert({f"v{j}": cells for j, cells in enumerate(x.T)})
    return fit(table[:48], np.arange(48) % 8), table


CASES = {
    "factor": with_a_factor,
    "polars": lambda: wide(lambda x, y: s4vm(x, y, probability=True), pl.DataFrame),
    "estimator": lambda: wide(S4VMClassifier(probability=True).fit, pd.DataFrame),
}


@pytest.mark.parametrize("case", CASES)
def test_predictions_take_a_block_at_a_time(case, monkeypatch):
    model, table = CASES[case]()
    methods = model.predict, model.decision_function, model.predict_proba
    at_once = [np.asarray(method(table), dtype=float) for method in methods]
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 2**16)
    for method, expected in zip(methods, at_once, strict=True):
        (_, for_half), (found, for_all) = traced(method, table[:4000]), traced(method, table)
        np.testing.assert_allclose(np.asarray(found, dtype=float), expected, atol=1e-9)
        assert for_all - for_half - expected.nbytes / 2 < 4000 * 200  # a coded row has 480 or more


@pytest.mark.parametrize("convert", [np.asarray, lambda x: pd.DataFrame(x, copy=False)])
def test_a_large_matrix_is_not_copied(convert, monkeypatch):
    monkeypatch.setattr(numeric, "MOST_CELLS_COPIED", 1000)
    x, y = RANDOM.normal(size=(400_000, 20)), np.full(400_000, np.nan)
    y[:10] = np.arange(10) % 2
    training, peak = traced(read_training, convert(x), y)
    assert np.shares_memory(training.rows.x, x)
    assert x.flags.writeable
    assert peak < x.nbytes / 4


@pytest.mark.filterwarnings("ignore:A regression is fitted to the labeled rows")
@pytest.mark.parametrize("most_copied", [0, 10**6])
@pytest.mark.parametrize("type", ["C-classification", "eps-regression"])
def test_editing_the_array_afterwards_changes_no_prediction(type, most_copied, monkeypatch):
    monkeypatch.setattr(numeric, "MOST_CELLS_COPIED", most_copied)
    x, y = blobs()[["a", "b"]].to_numpy(copy=True), [0, 1] * 5 + [None] * 90
    new = x.copy()
    edited, kept = (s4vm(a, y, type=type, scale=False, random_state=0) for a in (x, new))
    x[:] = 0
    for found, expected in (edited, kept), (edited.baseline, kept.baseline):
        assert found.decision_function(new).equals(expected.decision_function(new))
        for member in "fitted", "decision_values", "transduction":
            assert getattr(found, member).equals(getattr(expected, member))


@pytest.mark.parametrize("edited", [np.s_[:, 0], np.s_[3, 1]], ids=["column", "labeled cell"])
@pytest.mark.parametrize("fit", [s4vm, lambda x, y: S4VMClassifier().fit(x, y).model_])
def test_what_reads_an_edited_array_refuses(fit, edited, monkeypatch, tmp_path):
    monkeypatch.setattr(numeric, "MOST_CELLS_COPIED", 0)
    monkeypatch.setattr("s4vm_formula._tables.training._CHECKED_ROWS", 10)
    x = blobs()[["a", "b"]].to_numpy(copy=True)
    model = fit(x, np.array([0, 1] * 5 + [np.nan] * 90))
    model.suspect_labels()
    x[edited] += 1
    readers = model.next_labels, model.suspect_labels, model.label_table, model.importance
    for read in *readers, model.baseline.summary, partial(model.save, tmp_path / "model"):
        with pytest.raises(ValueError, match="edited after the fit"):
            read()


def many_levels():
    random = np.random.default_rng(0)
    zips = pd.Categorical(np.arange(900) % 600)
    table = pd.DataFrame({"a": random.normal(50, 9, 900), "zip": zips, "g": list("uvw") * 300})
    return table.assign(y=(table["a"] > 50) ^ (random.random(900) < 0.1))


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ zip", "y ~ g + zip + a:g + poly(a, 2)"])
@pytest.mark.parametrize("scale", [True, "range"])
def test_many_levels_are_coded_sparsely_to_the_same_model(formula, scale, monkeypatch, tmp_path):
    table = many_levels()
    new = table[:6].assign(zip=[0, 1, 599, 600, None, 2])
    fit = partial(s4vm, formula, table, scale=scale, gamma=0.3, tolerance=1e-8)
    fit().save(tmp_path / "model")
    found = load(tmp_path / "model")
    assert sparse.issparse(found._training.rows.x)
    values = found.decision_function(new, unseen="ignore")
    assert found.importance(table[:60]).table["importance"].max() > 5
    monkeypatch.setattr(coding, "MOST_DENSE_LEVELS", 600)
    expected = fit()
    assert not sparse.issparse(expected._training.rows.x)
    pd.testing.assert_frame_equal(found.SV, expected.SV)
    np.testing.assert_allclose(values, expected.decision_function(new, unseen="ignore"), atol=1e-6)


def test_many_levels_leave_the_gain_and_the_wild_rows():
    table = many_levels()
    truth = table["y"]
    table = table.assign(y=truth.where(table.index < 60), a=table["a"].mask(table.index == 99, 1e5))
    with pytest.warns(UserWarning, match="got the plain SVM's label: '99'[.]"):
        model = s4vm("y ~ .", table, gamma="scale", random_state=0)
    assert (model.transduction == truth[60:]).mean() > 0.8
    assert len(model.next_labels(3)) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_many_levels_fit_in_little_memory_and_their_interactions_are_refused():
    code = """if True:
        import resource, numpy as np, pandas as pd, s4vm_formula
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
        rows = np.arange(20_000)
        table = pd.DataFrame({"y": rows // 10_000, "a": rows, "f": pd.Categorical(rows // 2)})
        print(s4vm_formula.s4vm("y ~ .", table, gamma=1).predict(table).eq(table["y"]).mean())
        s4vm_formula.s4vm("y ~ f + f:a", table)
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert float(done.stdout) > 0.99
    assert "too much for the memory; its widest term, 'f:a', has 10,000" in done.stderr


def test_a_dask_frame_is_predicted_by_partitions():
    table = blobs(n_rows=400).assign(site=list("uuvv") * 100)
    parts = dd.from_pandas(table.drop(columns="kind"), npartitions=4)
    sample = parts.sample(frac=0.1, random_state=0).compute()
    model = s4vm("kind ~ .", table[:8], unlabeled=sample, random_state=0)
    predicted = parts.map_partitions(model.predict, meta=model.predict(sample[:0])).compute()
    assert predicted.to_dict() == table["kind"].to_dict()
