"""Masked arrays, and the data frames of other libraries."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from s4vm_formula import S4VMClassifier, s4vm
from s4vm_formula._tables.training import read_training

X = np.ma.masked_equal([[0, 1], [1, 0], [8, 9], [9, 8], [-99, 1]], -99)
# Older polars drops the order of an Enum when it converts one.
HANDS_ON_ORDER = pl.Series(dtype=pl.Enum(["a"])).to_arrow().type.ordered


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


FROM_POLARS = {
    "polars": lambda frame: frame,
    "lazy": pl.DataFrame.lazy,
    "arrow": pa.table,  # its text is string_view
    "batch": lambda frame: pa.table(frame).to_batches()[0],
    "pandas": lambda frame: frame.to_pandas(),
    "arrow in pandas": lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
}
TYPED = pl.DataFrame(
    {
        "y": ["p", "q", "p", "q", None, None],
        "text": list("uvuvuv"),
        "size": pl.Series(list("smlsml"), dtype=pl.Enum(list("sml"))),
        "a": range(6),
    }
)


@pytest.mark.parametrize("convert", FROM_POLARS.values(), ids=FROM_POLARS)
def test_an_enum_is_ordered_in_every_container(convert):
    table = convert(TYPED)
    training = read_training("y ~ text + size", table)
    if not (HANDS_ON_ORDER or isinstance(table, pl.DataFrame | pl.LazyFrame)):
        assert training.design.columns == ("textu", "textv", "sizem", "sizel")
        return
    assert training.design.columns == ("textu", "textv", "size.L", "size.Q")
    np.testing.assert_allclose(training.rows.x[:3, 2], [-(0.5**0.5), 0, 0.5**0.5], atol=1e-12)


def test_a_polars_categorical_has_no_order():
    table = TYPED.with_columns(f=pl.Series([*"cabcab"], dtype=pl.Categorical))
    assert list(s4vm("y ~ text + f", table[:4]).SV.columns) == ["textu", "textv", "fb", "fc"]


@pytest.mark.parametrize("convert", FROM_POLARS.values(), ids=FROM_POLARS)
@pytest.mark.parametrize("formula", ["y ~ a", "y ~ a + text"])
def test_any_container_takes_a_subset_and_has_spacers(convert, formula):
    spaced = pl.concat([TYPED, TYPED.clear(1)]).rechunk()
    training = read_training(formula, convert(spaced), subset=[3, 6, 0, 4])
    assert (training.rows.x[:, 0].tolist(), len(training.unlabeled_index)) == ([3, 0, 4], 1)


@pytest.mark.parametrize("dtype", [pl.Int64, pl.UInt64, pl.Int128, pl.Decimal(38, 0)])
@pytest.mark.parametrize("last", [None, 2**60])
def test_long_identifiers_stay_apart(dtype, last):
    ids = pl.Series("id", [*(2**60 + n for n in (0, 1, 2, 0, 1)), last]).cast(dtype)
    table = TYPED.with_columns(ids)
    cases = [(table, "id"), (table, ids)]
    if dtype != pl.Int128:  # which Arrow lacks
        cases += [(pa.table(table), "id"), (table, ids.to_arrow()), (table, pa.table(table)["id"])]
    for data, groups in cases:
        assert read_training("y ~ a", data, groups=groups).rows.groups[:4].tolist() == [0, 1, 2, 0]


def test_a_lone_arrow_dictionary_keeps_its_nulls():
    labels = pa.array(["p", None, "q", None]).dictionary_encode()
    for y in labels, pa.chunked_array([labels]):
        np.testing.assert_array_equal(read_training(range(4), y).rows.y, [0, np.nan, 1, np.nan])


def test_arrow_may_hold_row_labels_and_repeated_names():
    training = read_training("y ~ .", pa.table(TYPED["y", "a"].to_pandas().set_axis([*"ghijkl"])))
    assert (training.design.columns, training.unlabeled_index.tolist()) == (("a",), ["k", "l"])
    trailing = pa.table(TYPED["y", "a"]).append_column("", [[None] * 6])
    assert read_training("y ~ .", trailing.append_column("", [[None] * 6])).design.columns == ("a",)


@pytest.mark.filterwarnings("ignore:Left out .* unlabeled rows")
@settings(max_examples=5, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 2**16), n_blanks=st.integers(0, 4), imputes=st.booleans())
def test_one_table_gives_the_same_labels_in_pandas_polars_and_arrow(seed, n_blanks, imputes):
    random, side = np.random.default_rng(seed), np.arange(40) % 2
    columns = {
        "float": pl.Series(random.normal(2 * side)),
        "single": pl.Series(random.normal(side), dtype=pl.Float32),
        "whole": pl.Series(random.poisson(2 + side)),
        "flag": pl.Series(random.random(40) < 0.5),
        "text": pl.Series(random.choice(["b", "A", "c"], 40).tolist()),
        "size": pl.Series(random.choice([*"sml"], 40).tolist(), dtype=pl.Enum([*"sml"])),
        "time": pl.Series(random.integers(2**50, size=40)).cast(pl.Datetime("us", "Asia/Tokyo")),
        "vector": pl.Series(random.normal(size=(40, 2))).arr.to_list(),
    }
    if not HANDS_ON_ORDER:
        del columns["size"]
    is_blank = (pl.int_range(40).is_in(random.integers(8, 40, n_blanks).tolist()) for _ in columns)
    table = pl.DataFrame(columns).select(
        *(pl.when(~blank).then(name) for name, blank in zip(columns, is_blank, strict=True)),
        y=pl.Series(["p", "q"] * 4 + [None] * 32),
    )
    options = {"na_action": "impute" if imputes else "omit", "random_state": 0, "n_starts": 2}
    first, *others = (
        (s4vm("y ~ . + time", own, **options), own)
        for own in (table.to_pandas(), table, pa.table(table))
    )
    assert first[0].transduction.nunique() == 2
    for model, own in others:
        np.testing.assert_array_equal(model._training.rows.x, first[0]._training.rows.x)
        assert model.transduction.equals(first[0].transduction)
        assert model.predict(own).equals(first[0].predict(first[1]))
