"""Operators that Python and R read apart, and splines of columns with many equal values."""

import formulaic
import numpy as np
import pandas as pd
import pytest

from s4vm_formula import load, s4vm
from s4vm_formula._tables.training import read_training

RANDOM = np.random.default_rng(0)
DF = pd.DataFrame({name: RANDOM.normal(size=20) for name in "ab"}).assign(
    y=["u", "v"] * 10, k=np.arange(20) % 8, flag=np.arange(20) % 3 == 0, bit=np.arange(20) % 2
)


@pytest.mark.parametrize(
    "formula", ["y ~ I(2 < k < 6)", "y ~ {6 >= k > 2}", "y ~ I(a == b == k)", "I(2 < k < 6) ~ a"]
)
@pytest.mark.parametrize("form", [str, formulaic.Formula])
def test_a_chain_of_comparisons_is_refused(formula, form):
    with pytest.raises(ValueError, match=r"cannot be chained: write \(.+\) & \(.+\)"):
        s4vm(form(formula), DF)


def test_a_comparison_of_a_truth_value_needs_its_brackets():
    expected = s4vm("y ~ a + same", DF.assign(same=(DF["b"] > 0) == DF["flag"])).decision_values
    with pytest.raises(ValueError, match=r"or else \(b > 0\) == flag"):
        s4vm("y ~ a + I(b > 0 == flag)", DF)
    np.testing.assert_array_equal(s4vm("y ~ a + I((b > 0) == flag)", DF).decision_values, expected)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("{(a > 0) + (b > 0)}", '"or"'),
        ("{a * (flag + flag)}", '"or"'),
        ("{k & 2}", "bit by bit"),
        ("{k | bit}", "bit by bit"),
        ("{-flag}", '"not"'),
        ("np.exp(-(a > 0))", '"not"'),
    ],
)
def test_what_formulaic_would_compute_otherwise_is_refused(term, message):
    with pytest.raises(ValueError, match=message):
        s4vm(formulaic.Formula(f"y ~ {term}"), DF)


@pytest.mark.parametrize(
    "term", ["1 * (a > 0) + (b > 0)", "-1 * flag", "a * (bit & 1)", "a * (flag | (b > 0))", "-k"]
)
def test_the_same_operators_elsewhere_give_formulaic_s_values(term, tmp_path):
    formula = formulaic.Formula(f"y ~ 0 + {{{term}}}")
    s4vm(formula, DF, scale=False).save(tmp_path / "model")
    model, expected = load(tmp_path / "model"), formula.rhs.get_model_matrix(DF).to_numpy()
    np.testing.assert_allclose(model.SV, expected[model.index])


def test_a_formula_as_text_keeps_r_s_meaning():
    x = read_training("y ~ I((a > 0) + (b > 0))", DF).rows.x
    assert x[:, 0].tolist() == (DF[["a", "b"]] > 0).sum(axis=1).tolist()


@pytest.mark.parametrize(
    ("z", "knots"),
    [  # the knots are those of bs(z, df = 6) in R 4.3 and later
        ([0] * 12 + list(range(1, 9)), [0.40625, 0.40625, 3.25]),
        ([0] * 12 + list(range(-8, 0)), [-3.25, -0.40625, -0.40625]),
        ([0] * 17 + [1, 2, 3], [0, 0, 0]),
        ([1, 2, 3] + [9] * 17, [9, 9, 9]),
    ],
)
def test_bs_of_mostly_equal_values_warns_and_gives_r_s_columns(z, knots, r):
    table = DF.assign(z=np.array(z, float))
    with pytest.warns(UserWarning, match="lower df"):
        training = read_training("y ~ bs(z, df=6)", table)
    code = "unclass(splines::bs(z, knots = knots))[, ]"
    expected = r(code, z=table["z"].to_numpy(), knots=np.array(knots, float))
    np.testing.assert_allclose(training.rows.x, expected, atol=1e-12)
    np.testing.assert_allclose(training.design.encode(table).x, expected, atol=1e-12)


@pytest.mark.parametrize("term", ["bs(a, df=5)", "cr(a, df=4)", "poly(a, 2)"])
def test_a_basis_of_a_column_that_is_all_missing_predicts_nothing(term):
    assert s4vm(f"y ~ {term}", DF).predict(DF.assign(a=np.nan)).isna().all()
