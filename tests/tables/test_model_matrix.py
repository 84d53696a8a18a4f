"""The design matrix against the one that e1071 builds in live R."""

import random

import numpy as np
import pandas as pd
import pytest
from saved_designs import saved_and_read

from s4vm_formula._tables.training import read_training

ATOMS = [
    "a", "b", "Sepal.Length", "`my col`", "class", "lambda", "`in`", "C", "I", "log", "`7`",
    "größe", "f", "g", "o", "flag", "text", "f", "g", "o", "I(a^2)", "I(a > 2 & b < 3)", "I(!flag)",
    "I(C%%2 == 0 | FALSE)", "log(a, 2)", "log(a, b)", "log(Sepal.Length)", "sqrt(b)", "log1p(a)",
    "abs(-a + 2)", "ifelse(a > 2, b, 0)", "factor(C)", "as.factor(text)", "poly(b, 2)", "scale(a)",
    'I(f %in% c("u", "(w"))', "poly(b, 2, raw = TRUE)", "ordered(C)", 'ifelse(flag, "p", "q")',
]  # fmt: skip

MATRICES = """
lapply(formulas, function(text) {
  frame <- model.frame(as.formula(text), df)
  terms <- attr(frame, "terms")
  if (!length(labels(terms))) return(NULL)
  attr(terms, "intercept") <- 0
  x <- model.matrix(terms, frame)
  is_factor <- labels(terms) %in% names(attr(x, "contrasts"))
  list(x = x, names = I(colnames(x)), scaled = I(!is_factor[attr(x, "assign")]))
})
"""


def mixed_frame(n=24):
    rng = np.random.default_rng(0)
    names = ["a", "b", "Sepal.Length", "my col", "class", "lambda", "in", "I", "log", 7, "größe"]
    return pd.DataFrame({name: rng.uniform(1.1, 4, n) for name in names}).assign(
        y=np.arange(n) % 2,
        C=np.arange(n) % 3,
        f=pd.Categorical(rng.choice(["u", "v"], n), ["v", "unused", "u"]),
        g=pd.Categorical(rng.choice(["k", "l"], n)),
        o=pd.Categorical(rng.choice(list("abcde"), n), list("edcba"), ordered=True),
        flag=rng.random(n) > 0.5,
        text=rng.choice(["no", "yes", "maybe"], n),
    )


def random_terms(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(ATOMS)
    operator = rng.choice(["+", "+", "+", "-", "*", ":", "/", "%in%"])
    text = f"{random_terms(rng, depth - 1)} {operator} {random_terms(rng, depth - 1)}"
    return rng.choice([text, f"({text})", f"({text})", f"(({text})^{rng.choice([2, 3])})"])


def test_random_formulas_give_the_matrix_of_r(r):
    rng, df = random.Random(0), mixed_frame()
    starts = ["", "", "", "", ". + ", "-1 + ", "0 + ", "+a + -1 + ", "g:b + . - "]
    formulas = [f"y ~ {rng.choice(starts)}{random_terms(rng, 2)}" for _ in range(400)]
    pairs = zip(formulas, r(MATRICES, df=df, formulas=formulas), strict=True)
    cases = [(formula, expected) for formula, expected in pairs if expected]
    assert len(cases) > 380
    for formula, expected in cases:
        training = read_training(formula, df)
        assert list(training.design.columns) == expected["names"], formula
        assert training.design.scalable.tolist() == expected["scaled"], formula
        np.testing.assert_allclose(training.rows.x, expected["x"], 1e-9, 1e-10, err_msg=formula)
        reloaded = saved_and_read(training.design)
        np.testing.assert_allclose(reloaded.encode(df[3:9]).x, training.rows.x[3:9], 1e-12, 1e-14)


@pytest.mark.parametrize(("name", "response"), [("Ozone", "V4"), ("Soybean", "Class")])
def test_real_data_is_coded_as_by_svm(r, mlbench, name, response):
    df, formula = mlbench(name), f"{response} ~ ."
    code = "m <- svm(as.formula(f), df); list(m$scaled, colnames(m$SV), length(m$fitted))"
    scaled, names, n_rows = r(code, df=df, f=formula)
    with pytest.warns(UserWarning, match=f"Left out {df[response].count() - n_rows} labeled"):
        training = read_training(formula, df, type="eps-regression" if name == "Ozone" else None)
    assert training.design.scalable.tolist() == scaled
    assert (len(training.design.columns), (~np.isnan(training.rows.y)).sum()) == (
        len(names),
        n_rows,
    )
