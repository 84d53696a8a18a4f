"""Masked arrays, polars and Arrow."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from s4vm_formula import S4VMClassifier, s4vm
from s4vm_formula._tables.training import read_training

X = np.ma.masked_equal([[0, 1], [1, 0], [8, 9], [9, 8], [-99, 1]], -99)


@pytest.mark.parametrize(
    "rows",
    [
        X,
        X.astype(object),
        list(X),
        {"a": X[:, 0], "b": X[:, 1]},
        X.view([("a", X.dtype), ("b", X.dtype)]).ravel(),
    ],
)
def test_a_masked_predictor_is_missing(rows):
    model = s4vm(rows, [0, 0, 1, 1, None], na_action="impute")
    assert model._training.rows.x[4].tolist() == [4.5, 1]
    assert s4vm(X[:4], [0, 0, 1, 1]).predict(rows).isna().tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("labels", [[3, 7, 7, 5], ["a", "?!", "?!", "b"]])
def test_a_masked_label_is_unlabeled(labels):
    y = np.ma.array(labels, mask=[0, 1, 1, 0])
    first, last = labels[::3]
    assert s4vm(X[:4], y).transduction.tolist() == [first, last]
    estimator = S4VMClassifier().fit(X[:4], y)
    assert list(map(repr, estimator.classes_.tolist())) == [repr(first), repr(last)]
    assert estimator.score(X[:4], y) == 1


def test_the_estimator_refuses_masked_predictors_as_it_does_nan():
    with pytest.raises(ValueError, match="NaN"):
        S4VMClassifier().fit(X, [0, 0, 1, 1, 1])
    with pytest.raises(ValueError, match="NaN"):
        S4VMClassifier().fit(X[:4], [0, 0, 1, 1]).predict(X)


def test_only_the_polars_columns_in_use_are_read():
    beyond_python = pl.Series([2**31 - 1] * 2, dtype=pl.Int32).cast(pl.Date)
    wide = pl.Series([1, 2**100], dtype=pl.Int128)
    table = pl.DataFrame({"y": ["p", "q"], "wide": wide, "far": beyond_python})
    model = s4vm("y ~ . - far", table)
    assert model._training.rows.x[:, 0].tolist() == [1, 2.0**100]
    assert model.predict(table).tolist() == ["p", "q"]


@pytest.mark.parametrize("nulls", ["mask", "encode"])
@pytest.mark.parametrize("as_pandas", [False, True])
def test_an_arrow_dictionary_may_have_nulls(nulls, as_pandas):
    chunks = [pa.array(cells).dictionary_encode(nulls) for cells in (["v", None], ["u", None, "v"])]
    table = pa.table({"f": pa.chunked_array(chunks), "y": ["p", None, "q", None, None]})
    table = table.to_pandas(types_mapper=pd.ArrowDtype) if as_pandas else table
    training = read_training("y ~ f", table)
    assert training.design.columns == ("fv", "fu")
    assert training.rows.x.tolist() == [[1, 0], [0, 1], [1, 0]]
