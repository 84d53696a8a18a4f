"""formulaic reads every formula, and its spellings stand beside R's."""

import formulaic
import numpy as np
import pandas as pd
import pytest
from formulaic.parser.types import ASTNode, FormulaParser

from s4vm_formula import evaluate, load, s4vm, tune_s4vm
from s4vm_formula._tables.training import read_training

RANDOM = np.random.default_rng(0)
DF = pd.DataFrame({name: RANDOM.uniform(1, 4, 30) for name in ("a", "b", "c", "a b")}).assign(
    y=np.arange(30) % 2, k=np.arange(30) % 3, f=list("uvw" * 10)[::-1]
)
BEYOND = DF.assign(a=np.linspace(-2, 7, 30))


def design(formula, table=DF):
    training = read_training(formula, table)
    return training.design.columns, training.rows.x.tolist()


def test_formulaic_parses_the_formula_and_expands_its_terms(monkeypatch):
    assert design("y ~ (a + b + c)^2 - a:b")[0] == ("a", "b", "c", "a:c", "b:c")
    parse, expand = FormulaParser.parse, ASTNode.to_terms
    with monkeypatch.context() as patch:
        patch.setattr(FormulaParser, "parse", lambda self, _, **k: parse(self, "c", **k))
        assert design("y ~ (a + b + c)^2 - a:b")[0] == ("c",)
    monkeypatch.setattr(ASTNode, "to_terms", lambda self: list(expand(self))[:2])
    assert design("y ~ (a + b + c)^2 - a:b")[0] == ("a", "a:c")


TWINS = {
    "C(k)": "factor(k)",
    "a + C(f, levels=['w', 'u', 'v'])": 'a + factor(f, levels = c("w", "u", "v"))',
    "C(k, levels=(2, 0, 1)):a": "factor(k, levels = c(2, 0, 1)):a",
    "{a + b} + {a**2}:c": "I(a + b) + I(a^2):c",
    'Q("a b") + np.log(Q("a b"))': "`a b` + log(`a b`)",
    "center(a)": "scale(a, scale = FALSE)",
    "poly(a, degree=2, raw=True)": "poly(a, degree = 2, raw = TRUE)",
    "np.round(a, decimals=1) + numpy.exp(b)": "round(a, digits = 1) + exp(b)",
    "{a * b % 2} + {c // 2}": "I((a * b) %% 2) + I(c %/% 2)",
    "np.where(f == 'u', a, b)": 'ifelse(f == "u", a, b)',
}


@pytest.mark.parametrize("spelling", TWINS)
def test_a_spelling_is_its_twin_in_r(spelling):
    assert design(f"y ~ {spelling}") == design(f"y ~ {TWINS[spelling]}")
    whole, twin = s4vm(formulaic.Formula(f"y ~ {spelling}"), DF), s4vm(f"y ~ {spelling}", DF)
    pd.testing.assert_frame_equal(whole.SV, twin.SV)


ONE_ARGUMENT = (
    "abs absolute around ceil cos exp expm1 fabs floor log log10 log1p log2 rint round sign sin "
    "sqrt tan tanh trunc"
)
NUMBERS = [
    " + ".join(f"np.{name}(a + {n})" for n, name in enumerate(ONE_ARGUMENT.split())),
    "np.maximum(a, b) + np.minimum(a, 2) + np.sin(np.pi * a) + {np.e * np.isnan(a)}",
    "{-a * b % 3 * c} + {a // b / c} + {a / b // 0.3 % 2} + center(c) + scale(b) + poly(a, 3)",
    *("bs(a)", "bs(a, df=6)", "bs(a, 4, degree=2, include_intercept=True)"),
    "bs(a, knots=[2, 3], lower_bound=0, upper_bound=5)",
    *("cr(a, df=3)", "cr(a, df=5):b", "cr(a, knots=[2])", "cr(a, df=4, constraints='center')"),
]


@pytest.mark.parametrize("right", NUMBERS, ids=lambda text: text[:30])
def test_numbers_are_formulaics_own_in_the_fit_and_beyond_its_range(right, tmp_path):
    extended = right[:-1] + ", extrapolation='extend')" if right.startswith("bs") else right
    theirs = formulaic.model_matrix(f"0 + {extended}", DF, ensure_full_rank=False)
    np.testing.assert_allclose(design(f"y ~ {extended}")[1], theirs, atol=1e-12)
    s4vm(f"y ~ {right}", DF, scale=False).save(tmp_path / "model")
    if right.startswith(("bs", "cr")):
        ours = load(tmp_path / "model")._training.design.encode(BEYOND).x
        np.testing.assert_allclose(ours, theirs.model_spec.get_model_matrix(BEYOND), atol=1e-10)


def test_bs_is_that_of_r(r):
    calls = ["bs(a, 5)", "bs(a, df = 5, degree = 2, intercept = TRUE, Boundary.knots = c(2, 3))"]
    code = "lapply(calls, function(f) unclass(predict(eval(str2lang(f), df), beyond))[, ])"
    expected = r(f"library(splines); {code}", calls=calls, df=DF, beyond=BEYOND["a"])
    for call, matrix in zip(calls, expected, strict=True):
        ours = read_training(f"y ~ splines::{call}", DF).design.encode(BEYOND).x
        np.testing.assert_allclose(ours, matrix, atol=1e-9)


@pytest.mark.parametrize("spline", ["bs", "cr"])
def test_a_spline_keeps_blanks_missing_and_refuses_infinity(spline):
    model = s4vm(f"y ~ {spline}(a, df=4)", DF)
    assert model.predict({"a": [np.nan, 2]}).isna().tolist() == [True, False]
    assert model.predict({"a": [np.nan]}).isna().all()
    for far in np.inf, 1.7e308:
        with pytest.raises(ValueError, match="is infinite in row 0"):
            model.predict({"a": [far]})


def test_a_formula_object_goes_wherever_text_does():
    formula = formulaic.Formula("C(y) ~ `a b` * c + 1:k - 1")
    assert list(s4vm(formula=formula, data=DF).SV) == ["`a b`", "c", "k", "`a b`:c"]
    assert s4vm(formulaic.Formula("a + b"), DF).type == "one-classification"
    learnable = DF.assign(c=DF["c"] + 9 * DF["y"])
    assert tune_s4vm(formula, learnable, cost=[1]).best_model.levels == [0, 1]
    assert len(evaluate(formula, DF, n_labeled=6, repeats=2, n_starts=1).draws) == 2


def test_columns_keep_names_that_are_also_spellings():
    table = DF.rename(columns={"a": "True", "b": "C", "c": "Inf"})
    assert design("y ~ I(True + C) + Inf", table)[1] == design("y ~ I(a + b) + c")[1]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (formulaic.Formula("y ~ I(k^2)"), r"\^ is no power"),
        (formulaic.Formula("y ~ {(k & 1) == 0}"), "bind before a comparison"),
        (formulaic.Formula("y ~ a | b"), "no parts"),
        (formulaic.Formula("y + k ~ a"), "one response"),
        (formulaic.Formula("y ~ {__import__('os').getcwd()}"), "cannot call '__import__'"),
        ("y ~ np.load(a)", "cannot call 'np.load'"),
        ("y ~ C(f, contr.sum)", "contrasts are always"),
        ("y ~ Q(a)", "name of one column"),
        ("y ~ bs(a, df=1000)", "from 3 to 100"),
        ("y ~ bs(a, extrapolation='clip')", "extrapolation"),
        ("y ~ cr(a)", "df or knots"),
    ],
    ids=lambda case: str(case)[-20:],
)
def test_what_would_be_misread_is_refused(formula, message):
    with pytest.raises(ValueError, match=message):
        s4vm(formula, DF)
