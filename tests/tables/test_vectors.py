"""A column of vectors, such as embeddings, is its matrix under one name."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.figure import Figure

from s4vm_formula import load, s4vm
from s4vm_formula._tables.training import read_training

X = np.random.default_rng(0).normal(np.arange(30)[:, None] % 2 * 2, size=(30, 3)).astype("f4")
Y = ["p", "q"] * 3 + [None] * 24
DF = pd.DataFrame({"y": Y, "emb": list(X), "a": np.arange(30) % 4})
# The committee has experts for a column of vectors, which a bare matrix does not get.
SEARCH_ALONE = {"search_kernel": "same", "random_state": 0}
HOLDERS = {
    "arrays": lambda cells: pd.DataFrame({"emb": [c and np.array(c) for c in cells]}),
    "lists": lambda cells: pd.DataFrame({"emb": cells}),
    "List": lambda cells: pl.DataFrame({"emb": cells}),
    "Array": lambda cells: pl.DataFrame({"emb": cells}, {"emb": pl.Array(pl.Float32, 3)}),
    "FixedSizeList": lambda cells: pa.table({"emb": pa.array(cells, pa.list_(pa.float32(), 3))}),
}


@pytest.fixture(scope="module")
def as_matrix():
    return s4vm(X, Y, **SEARCH_ALONE)


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_it_fits_and_predicts_as_its_matrix(hold, as_matrix):
    with pytest.warns(UserWarning, match="1 labeled row: a value of 'emb' is missing in row 30"):
        model = s4vm(hold([*X.tolist(), None]), [*Y, "p"], na_action="omit", **SEARCH_ALONE)
    assert model.transduction.tolist() == as_matrix.transduction.tolist()
    found = model.decision_function(hold([None, *X.tolist()]))
    np.testing.assert_allclose(found[1:], as_matrix.decision_function(X))
    np.testing.assert_allclose(model.decision_function(X), found[1:])
    assert found.iloc[0].isna().all()
    assert model.predict(hold([None])).isna().all()


def test_it_has_one_name_and_survives_saving(tmp_path):
    fitted = s4vm("y ~ emb + a", DF[:20], unlabeled=DF[20:], na_action="impute", random_state=0)
    fitted.save(tmp_path / "m")
    model = load(tmp_path / "m")
    assert list(model.SV.columns) == ["emb1", "emb2", "emb3", "a"]
    assert model.importance().table.index.tolist() == ["emb", "a"]
    assert model.importance().table.equals(fitted.importance(DF[["emb", "a"]]).table)
    blank, typical = (DF[:1].assign(emb=[v]) for v in (None, np.median(X.astype(float), axis=0)))
    assert model.decision_function(blank).equals(fitted.decision_function(typical))


def test_it_interacts_column_by_column():
    np.testing.assert_array_equal(read_training("y ~ emb:a", DF).rows.x, X * DF[["a"]].to_numpy())


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ([1, 2], "'emb' has 2 values in row 107, but 3 in row 100"),
        (5.0, "'emb' has 1 value in row 107"),
        (["1", "2", "3"], "'emb' holds lists or other containers"),
        ([[1], [2], [3]], "'emb' holds lists or other containers"),
        ([1, np.inf, 3], "'emb2' is infinite in row 107"),
    ],
)
def test_an_odd_cell_is_named(cell, message):
    table = DF.assign(emb=[*X[:7], cell, *X[8:]]).set_axis(range(100, 130))
    with pytest.raises((ValueError, TypeError), match=message):
        read_training("y ~ .", table)


def test_other_rows_must_have_the_same_length():
    shorter, design = DF.assign(emb=list(X[:, :2])), read_training("y ~ .", DF).design
    with pytest.raises(ValueError, match=r"'emb' must hold vectors of 3 .* not vectors of 2"):
        design.encode(shorter)
    with pytest.raises(ValueError, match=r"'a' must hold numbers, .* not vectors of 3"):
        design.encode(DF.assign(a=list(X)))
    with pytest.raises(ValueError, match="vectors of 3 numbers in the data but vectors of 2"):
        read_training("y ~ .", DF, unlabeled=shorter)


def test_it_is_plotted_by_its_principal_components():
    model = s4vm("y ~ emb", DF[:6])
    assert "component" in model.plot(grid=5, ax=Figure().subplots()).get_xlabel().lower()
    with pytest.raises(ValueError, match="'emb' holds vectors"):
        model.plot(("emb", "emb"))
