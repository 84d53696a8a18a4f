"""Any formula gives a clear error, or a matrix that its saved design gives again.

`python tests/tables/test_formula_fuzz.py 20000` runs that many, under caps on memory and time.
"""

import random
import sys
import warnings

import formulaic
import numpy as np
import pandas as pd
from saved_designs import saved_and_read

from s4vm_formula._tables.formula.spellings import from_formulaic
from s4vm_formula._tables.formula.syntax import parse_expression
from s4vm_formula._tables.training import read_training

DF = pd.DataFrame(
    {"y": [1, 2] * 4, "a": [1.5, 2, 3, 4, 5, 7, 8, np.nan], "b": range(8), "f": list("uvwuvwuv")}
).assign(**{"a b": 0.5})

COLUMNS = ["a", "a", "b", "b", "f", 'Q("a b")', "`a b`"]
CONSTANTS = [
    *("2", "3", "4", "0", "-1", "2.5", "1e308", "1e-320", "NA", "Inf", "TRUE", "False", "np.nan"),
    *('"u"', '""', "'center'", "'extend'", "c(1, 2)", "[2, 3]", "[]", "(6, 1)", "['v', 'u']"),
    "list(alpha = 1, norm2 = c(1, 2, 3))",
]
OPERATORS = ["+", "*", "/", "==", "%in%", "&", "^", "**", "<", "%", "//", "%%"]
BOUNDS = ["df", "df", "knots", "lower_bound", "upper_bound", "extrapolation"]
KEYWORDS = {
    "bs": [*BOUNDS, "degree", "include_intercept", "Boundary.knots"],
    "cr": [*BOUNDS, "constraints"],
    "poly": ["degree", "raw", "coefs"],
    **{name: ["levels", "ordered"] for name in ("C", "factor")},
    **{name: ["center", "scale"] for name in ("scale", "center")},
    **{name: ["x"] for name in ("I", "Q", "c", "log", "ifelse", "pmin", "is.na")},
    **{f"np.{name}": ["decimals"] for name in ("log", "round", "where", "maximum")},
}
PIECES = [
    *"abfy.10+-*/:^()[]{}`'\"%,=!~|\\ \n\0é\u0308",
    *("%in%", "%%", "log(", "C(", "Q(", "bs(", "np.", "splines::", "a", "+", "b", "**"),
]


def random_call(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(COLUMNS if rng.random() < 0.8 else CONSTANTS)
    inner = random_call(rng, depth - 1)
    if rng.random() < 0.3:
        text = f"{inner} {rng.choice(OPERATORS)} {random_call(rng, depth - 1)}"
        return rng.choice(["{%s}", "I(%s)", "(%s)", "%s", "{-%s}"]) % text
    function = rng.choice([*KEYWORDS, "bs", "bs", "cr", "cr"])
    keywords = rng.choices(["", *(f"{key}=" for key in KEYWORDS[function])], k=rng.randint(0, 2))
    values = rng.choices([CONSTANTS[:3], CONSTANTS, COLUMNS], [3, 4, 1], k=len(keywords))
    others = (key + rng.choice(own) for key, own in zip(keywords, values, strict=True))
    return f"{function}({', '.join([inner, *others])})"


def random_formula(rng):
    noise, call = "".join(rng.choices(PIECES, k=rng.randint(0, 7))), random_call(rng, 2)
    place = rng.randint(0, len(call))
    mutated = call[:place] + rng.choice(PIECES) + call[place + rng.randint(0, 1) :]
    terms = f"{call} {rng.choice(['+', '*', ':', '/', '-', '%in%'])} {random_call(rng, 1)}"
    text = rng.choice([noise, mutated, terms, call, call])
    text = f"y ~ {text}" if rng.random() < 0.85 else f"{text} ~ b"
    if rng.random() < 0.15:
        try:
            with warnings.catch_warnings(action="ignore"):
                return formulaic.Formula(text)
        except Exception:  # formulaic's own refusals are not ours to judge
            pass
    return text


def is_read(formula):
    try:
        with warnings.catch_warnings(action="error"):
            warnings.simplefilter("ignore", UserWarning)
            training = read_training(from_formulaic(formula), DF)
    except ValueError as error:
        # Our own messages are whole sentences, unlike those that leak from a library.
        if str(error).endswith((".", "?")) and not str(error).endswith(".."):
            return False
        raise
    design = saved_and_read(training.design)
    again = design.encode(DF.iloc[training.positions[:2]]).x
    np.testing.assert_allclose(again, training.rows.x[:2], 1e-9, 1e-12)
    for predictor in design.coding.predictors if design.coding else ():
        assert str(parse_expression(predictor.label)) == predictor.label
    return True


def test_any_formula_gives_a_result_or_a_clear_error():
    rng = random.Random(0)
    assert 50 < sum(is_read(random_formula(rng)) for _ in range(600)) < 300


if __name__ == "__main__":
    import resource
    import signal

    def give_up(*_):
        raise TimeoutError

    resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)
    signal.signal(signal.SIGALRM, give_up)
    rng, outcomes = random.Random(1), []
    for _ in range(int(sys.argv[1])):
        signal.alarm(5)
        formula = random_formula(rng)
        try:
            outcomes.append("read" if is_read(formula) else "refused")
        except Exception as error:
            outcomes.append("stray")
            print(f"{from_formulaic(formula)!r}: {error!r:.200}")
    print(pd.Series(outcomes).value_counts().to_dict())
    sys.exit("stray" in outcomes)
