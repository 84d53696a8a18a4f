"""R fills blanks as Python does, in a fit of its own and in a model that has travelled."""

import pytest
from test_same_predictors import assert_answers_alike, sent, table

from s4vm_formula import s4vm
from s4vm_formula.rbridge import from_r, to_r


@pytest.mark.parametrize(
    "formula", ["y ~ a + b + c", "y ~ .", "y ~ is.na(a) + log(d) + I(b > 0) + factor(site) + c"]
)
def test_blanks_are_guessed_alike(embedded, formula):
    rows = table(3, seed=4)
    for step, name in (7, "a"), (9, "b"), (11, "d"), (13, "site"):
        rows[name] = rows[name].mask(rows.index % step == 5)
    model, new = s4vm(formula, rows), rows.assign(c=rows["c"].mask(rows.index % 2 == 0))

    sent(embedded, rows)
    fitted = embedded(f"model <- s4vm({formula}, rows, random.state = 0)")
    sent(embedded, new)
    assert_answers_alike(embedded, model, new)
    assert_answers_alike(embedded, from_r(fitted), new)
    embedded("NULL", model=to_r(model))
    assert_answers_alike(embedded, model, new)
