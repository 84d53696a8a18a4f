"""R starts from guesses and descriptions as Python does, and such models travel both ways."""

import numpy as np
import pandas as pd
import pytest
from test_same_predictors import assert_answers_alike, sent, table

from s4vm_formula import s4vm
from s4vm_formula.rbridge import from_r, to_r


@pytest.fixture
def rows():
    """A guess that is spelled in many ways, wrong in some rows, and absent in others."""
    rows = table(3, seed=4)
    guesses = s4vm("y ~ a + b", rows).predict(rows)
    spelled = guesses.where(rows.index % 5 > 0, "**" + guesses.str.upper() + "**.")
    spelled = spelled.mask(rows.index % 7 == 0).mask(rows.index % 31 == 1, "I cannot tell")
    return rows.assign(llm=spelled, rule=np.where(rows["c"] > 0, "k0", "k1"))


@pytest.mark.parametrize(
    "formula", ["y ~ . - rule + guess(llm)", "y ~ guess(llm) + a + guess(rule)"]
)
def test_a_fit_in_r_and_models_that_travel(embedded, rows, formula):
    model, new = s4vm(formula, rows), rows.assign(a=rows["a"].to_numpy()[::-1])
    sent(embedded, rows)
    fitted = embedded(f"model <- s4vm({formula}, rows, random.state = 0)")
    assert list(embedded("as.character(model$transduction)")) == list(model.transduction)
    asked = embedded("next.labels(model, rows)$row")
    assert [row - 1 for row in asked] == list(model.next_labels().index)

    for other in new, new.drop(columns="llm"):
        sent(embedded, other)
        assert_answers_alike(embedded, model, other)
        assert_answers_alike(embedded, from_r(fitted), other)
    sent(embedded, new)
    assert list(from_r(fitted).baseline.predict(new)) == list(model.baseline.predict(new))
    embedded("NULL", model=to_r(model))
    assert_answers_alike(embedded, model, new)


def test_numbered_classes_and_no_label(embedded, rows):
    rows = rows[["a", "b"]].assign(llm=np.where(rows["a"] > 0, 10, 2), y=np.nan)
    model = s4vm("y ~ . + guess(llm)", rows)
    sent(embedded, rows)
    embedded("model <- s4vm(y ~ . + guess(llm), rows, random.state = 0)")
    assert list(embedded("model$levels")) == ["2", "10"]
    predicted = embedded("as.character(predict(model, rows[1:2]))")
    assert list(map(int, predicted)) == list(model.predict(rows[["a", "b"]]))


def test_descriptions(embedded):
    words = {"billing": "invoice refund charge card", "bug": "crash error screen freeze"}
    random = np.random.default_rng(0)
    topics = random.choice(list(words), 60)
    texts = [" ".join(random.choice(f"{words[t]} the my please".split(), 5)) for t in topics]
    rows = pd.DataFrame({"body": texts, "y": pd.Series(topics).where(np.arange(60) < 6)})
    model = s4vm("y ~ text(body)", rows, classes={"billing": "an invoice", "bug": "a crash"})
    sent(embedded, rows)
    fitted = embedded("""model <- s4vm(
        y ~ text(body), rows, classes = c(billing = "an invoice", bug = "a crash"), random.state = 0
    )""")
    assert_answers_alike(embedded, model, rows)
    assert_answers_alike(embedded, from_r(fitted), rows)
    embedded("NULL", model=to_r(model))
    assert_answers_alike(embedded, model, rows)
