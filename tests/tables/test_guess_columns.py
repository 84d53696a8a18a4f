"""How columns of guesses and the argument `classes` are read."""

import numpy as np
import pandas as pd
import pytest

from s4vm_formula import s4vm

FORMULA = "y ~ . + guess(llm)"


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    truth = pd.Series(["billing", "bug", "cancel"] * 30)
    x = random.normal(size=(90, 2)) + 4 * np.eye(3)[np.arange(90) % 3, :2]
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "llm": truth, "y": truth[:6]})


def test_the_term_the_argument_and_unlabeled_give_one_model(rows):
    expected = s4vm(FORMULA, rows)
    assert list(expected.SV) == ["a", "b", "guess(llm)"]
    others = (
        s4vm("y ~ .", rows, guesses="llm"),
        s4vm(rows.drop(columns="y"), rows["y"], guesses=["llm"]),
        s4vm(FORMULA, rows[:6], unlabeled=rows[6:].drop(columns="y")),
    )
    for other in others:
        np.testing.assert_allclose(other.predict_proba(rows), expected.predict_proba(rows))


def test_a_guess_may_be_spelled_as_a_language_model_does(rows):
    expected = rows["llm"][6:]
    rows.loc[[9, 12, 15, 18], "llm"] = ["Billing.", " **billing** ", '"BILLING"', "`billing`"]
    assert list(s4vm(FORMULA, rows).baseline.transduction) == list(expected)


def test_a_stray_reply_is_no_guess_and_no_class(rows):
    rows.loc[[9, 12, 15], "llm"] = ["I am sorry, I cannot help with that.", "unknown", "cactus"]
    model = s4vm(FORMULA, rows)
    assert list(model.levels) == ["billing", "bug", "cancel"]
    assert set(model.transduction[[9, 12, 15]]) == {"billing"}
    assert "no guess in 3 cells" in " ".join(str(model.summary()).split())


def test_guesses_bring_classes_unless_these_are_listed(rows):
    rows["y"] = rows["y"].where(rows["y"] != "cancel")
    assert "cancel" in set(s4vm(FORMULA, rows).transduction)
    listed = s4vm(FORMULA, rows, classes=["bug", "billing"])
    assert list(listed.levels) == ["bug", "billing"]


def test_numbered_classes_come_back_as_numbers(rows):
    codes = {"billing": 0, "bug": 1, "cancel": 2}
    numbered = rows.assign(llm=rows["llm"].map(codes), y=rows["y"].map(codes))
    assert list(s4vm(FORMULA, numbered).predict(numbered)) == list(numbered["llm"])
    with pytest.raises(ValueError, match="-1"):
        s4vm(FORMULA, numbered.assign(llm=numbered["llm"].mask(rows.index % 4 == 0, -1)))


def test_the_response_may_be_absent_but_not_misspelled(rows):
    assert s4vm(FORMULA, rows.drop(columns="y")).transduction.name == "y"
    with pytest.raises(ValueError, match="topics"):
        s4vm("topic ~ a + guess(llm)", rows.rename(columns={"y": "topics"}))


def test_guesses_in_other_words_than_the_labels_are_refused(rows):
    coded = rows.assign(llm=list("ABC") * 30)
    with pytest.raises(ValueError, match="name none of the classes"):
        s4vm(FORMULA, coded)
    with pytest.raises(ValueError, match="name none of the classes"):
        s4vm(FORMULA, rows).predict(coded)


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("y ~ a:guess(llm)", {}, "a term of its own"),
        ("y ~ a + guess(gpt)", {}, "gpt"),
        ("y ~ guess(llm)", {}, "predictor"),
        ("a ~ b + guess(llm)", {"type": "eps-regression"}, "need classes"),
        (FORMULA, {"predictor": "svm"}, "need the committee"),
        (FORMULA, {"classes": ["billing", "bug"]}, "none of `classes`"),
        (FORMULA, {"classes": ["bug", "bug"]}, "each once"),
        ("z ~ a", {"classes": {"bug": "crashes", "billing": None}}, "only beside a text"),
    ],
)
def test_slips_are_refused(rows, formula, arguments, message):
    with pytest.raises(ValueError, match=message):
        s4vm(formula, rows, **arguments)
