"""R's objects that Python has no plain twin for give a result or a clear error."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from s4vm_formula import s4vm
from s4vm_formula._tables.input.r_objects import from_rpy2
from s4vm_formula.rbridge import from_r, to_r


def test_an_empty_data_frame(embedded):
    model = s4vm("Species ~ .", embedded("iris"))
    assert len(model.predict(embedded("iris[0, ]"))) == 0
    with pytest.raises(ValueError, match="no rows"):
        s4vm("Species ~ .", embedded("iris[0, ]"))
    with pytest.raises(ValueError, match=r"no rows|no column"):
        s4vm("Species ~ .", embedded("data.frame()"))


@pytest.mark.parametrize("time", [".Date", ".POSIXct"])
def test_an_infinite_date_is_refused_only_if_it_is_read(embedded, time):
    rows = embedded(f"cbind(iris, day = {time}(c(Inf, 1:149)))")
    with pytest.raises(ValueError, match=r"'day'.*infinite"):
        s4vm("Species ~ .", rows)
    assert s4vm("Species ~ . - day", rows).tot_nSV == 51


@pytest.mark.parametrize(
    "form", ["x", 'as(x, "RsparseMatrix")', "x > 3", "Matrix::tcrossprod(x)", "Matrix::Diagonal(3)"]
)
def test_a_sparse_matrix_stays_sparse(embedded, form):
    embedded("x <- Matrix::Matrix(as.matrix(iris[1:4]) * (iris[1:4] > 2), sparse = TRUE)")
    expected = from_rpy2(embedded(f"unname(as.matrix({form})) + 0"))
    np.testing.assert_array_equal(from_rpy2(embedded(form)).toarray(), expected)


def test_matrices_of_the_matrix_package_fit_and_predict(embedded):
    dense, y = embedded("x <- unname(as.matrix(iris[1:4]))"), embedded("iris$Species")
    expected = s4vm(dense, y, scale=False).decision_function(dense)
    for flag in "TRUE", "FALSE":
        x = embedded(f"Matrix::Matrix(x, sparse = {flag})")
        np.testing.assert_allclose(
            s4vm(x, y, scale=False).decision_function(x), expected, atol=1e-6
        )
    with pytest.raises(TypeError, match=r"Convert R's matrix\.csr"):
        s4vm(embedded("SparseM::as.matrix.csr(x)"), y)


def test_columns_are_read_through_their_methods(embedded):
    table = from_rpy2(
        embedded("""list2DF(list(
            spss = haven::labelled_spss(c(1, 999), na_values = 999),
            big = bit64::as.integer64(c(5, NA)),
            day = as.Date(c("1500-03-01", NA)),
            time = as.POSIXlt(c("2020-01-01 09:00", NA), tz = "Asia/Tokyo"),
            span = as.difftime(c(1.5, NA), units = "hours")
        ))""")
    )
    first = [1, 5, dt.date(1500, 3, 1), pd.Timestamp("2020-01-01"), pd.Timedelta(minutes=90)]
    assert table.iloc[0].tolist() == first
    assert table.iloc[1].isna().all()


def test_a_very_wide_formula_model_crosses_both_ways(embedded):
    rows = embedded("set.seed(1); rows <- data.frame(matrix(rnorm(24000), 10), y = gl(2, 5))")
    model = s4vm("y ~ .", rows)
    expected = model.decision_function(rows).to_numpy().ravel()
    values = embedded("c(attr(predict(model, rows, TRUE), 'decision.values'))", model=to_r(model))
    np.testing.assert_allclose(np.array(values), expected)
    theirs = from_r(embedded("s4vm(y ~ ., rows)")).decision_function(rows)
    np.testing.assert_allclose(theirs.to_numpy().ravel(), expected)
