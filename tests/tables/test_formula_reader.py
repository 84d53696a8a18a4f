import numpy as np
import pandas as pd
import pytest

from s4vm_formula._tables.training import read_training

pytestmark = pytest.mark.filterwarnings("ignore:Left out . labeled row")

DF = pd.DataFrame(
    {"y": [1, 2, 1, 2, 1, 2], "a": [1.5, 2, 3, 4, 5, np.nan], "b": range(6), "f": list("uvwuvw")}
)


@pytest.mark.parametrize(
    "call",
    ["I(a > 2)", "ifelse(a > 2, 1, 0)", "factor(a)", "poly(a, 2)", "scale(a)", "I(a %in% c(2, 3))"],
)
def test_a_missing_value_stays_missing(call):
    training = read_training(f"y ~ {call}", DF)
    assert (training.positions.tolist(), training.n_omitted) == ([0, 1, 2, 3, 4], 1)


def test_the_response_is_never_a_predictor():
    assert read_training("factor(y) ~ .", DF).design.variables == ("a", "b", "f")
    with pytest.warns(UserWarning, match="'y' is also on the right") as caught:
        assert read_training("y ~ y + a + y:b", DF[:5]).design.columns == ("a",)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ . - typo", "no column 'typo'"),
        ("Y ~ .", "did you mean 'y'"),
        ("y ~ a - a", "no predictors"),
        ("y ~ a | b", "not an operator"),
        ("y ~ log(f)", "needs numbers"),
        ("y ~ log(b)", "'log\\(b\\)' is infinite in row 0"),
        ("y ~ I(print(a))", "cannot call 'print'"),
        ("y ~ " + "(" * 5000 + "a" + ")" * 5000, "limit is 100"),
        ("y ~ " + ":".join(f"v{n}" for n in range(1000)), "limit is 200,000"),
        ("y ~ a %% b", "not an operator"),
        ("y ~ a + {}", "not an operator"),
        ("y ~ cr(a, knots=[])", "df or knots"),
        ("y ~ " + "-" * 5000 + "a", "limit is 100"),
        ("y ~ I(" + "a + " * 5000 + "a)", "limit is 100"),
        ("y ~ " + "abs(" * 5000 + "a" + ")" * 5000, "limit is 100"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_formulas_are_refused(formula, message):
    with pytest.raises(ValueError, match=message):
        read_training(formula, DF)


@pytest.mark.parametrize("name", ["उम्र", "อายุที่", "a\u0308ge", "1st", "x.1"])
def test_names_of_any_script_need_no_backticks(name):
    table = DF.rename(columns={"b": name, "y": f"{name}2"})
    training = read_training(f"{name}2 ~ {name} + sqrt({name})", table)
    np.testing.assert_array_equal(training.rows.x, np.c_[DF["b"], np.sqrt(DF["b"])])


def test_a_long_sum_is_not_taken_for_deep_nesting():
    wide = pd.DataFrame(np.eye(2, 5000)).add_prefix("v")
    assert read_training("v0 ~ " + " + ".join(wide.columns[1:]), wide).rows.x.shape == (2, 4999)


def test_wide_data_is_read_but_explosions_are_refused():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 20_000)))
    assert read_training("`0` ~ .", wide).rows.x.shape == (4, 19_999)
    with pytest.raises(ValueError, match="limit is 200,000"):
        read_training("`0` ~ .^20", wide.iloc[:, :30])
    levels = pd.Categorical(range(6), range(1000))
    with pytest.raises(ValueError, match=r"1,000,000 columns.*limit"):
        read_training("y ~ f:g", DF.assign(f=levels, g=levels))
