"""R and Python cut the same texts into the same words, and give them the same labels."""

import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from s4vm_formula import load, s4vm
from s4vm_formula.rbridge import from_r, to_r

FIXTURE = Path(__file__).parents[2] / "r-bridge" / "tests" / "testthat" / "texts.csv"
ROWS = pd.read_csv(FIXTURE)
READ = f'rows <- read.csv("{FIXTURE.as_posix()}", na.strings = "", encoding = "UTF-8")'
MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"

# The fit has seen none of these spellings.
NEW = pd.DataFrame(
    {
        "body": [
            *ROWS["body"].str.upper(),
            *(unicodedata.normalize("NFD", text) for text in ROWS["body"]),
            *(text.replace(" ", "\u00a0\t").replace("e", "e\u00ad") for text in ROWS["body"]),
            *("", " ", "x", "\u0436\u0436\u0436", "\uff52\uff41\uff49\uff4e", "rain" * 30),
        ],
        "channel": "mail",
    }
)

LETTERS_IN_R = """
    function(texts) t(sapply(texts, function(text) tabulate(utf8ToInt(text) %% 16 + 1, 16) / 3))
"""


def letters(texts):
    return [np.bincount([ord(c) % 16 for c in text], minlength=16) / 3 for text in texts]


def in_r(embedded, frame):
    from rpy2.robjects import StrVector

    return embedded(
        "new <- data.frame(body, channel = 'mail')", body=StrVector(frame["body"].tolist())
    )


def values_in_r(embedded, arguments=""):
    predicted = f"predict(model, new, decision.values = TRUE {arguments})"
    return np.ravel(embedded(f'attr({predicted}, "decision.values")'))


@pytest.mark.usefixtures("with_r_package")
@pytest.mark.parametrize(
    ("locale", "formula", "text_model", "r_text_model"),
    [
        ("C.UTF-8", "topic ~ text(body) + channel", letters, LETTERS_IN_R),
        ("C", "topic ~ .", None, "NULL"),
    ],
    ids=["sentence model", "C locale"],
)
def test_one_seed_gives_one_model(r, monkeypatch, locale, formula, text_model, r_text_model):
    monkeypatch.setenv("LC_ALL", locale)
    NEW.to_csv(new := Path("new.csv").resolve(), index=False)
    expected = s4vm(formula, ROWS, text_model=text_model, random_state=3)
    result = r(f"""
        library(s4vm)
        {READ}
        latin1 <- iconv(rows$body, "UTF-8", "latin1")
        rows$body[!is.na(latin1)] <- na.omit(latin1)
        new <- read.csv("{new.as_posix()}")  # unmarked
        model <- s4vm({formula}, rows, text.model = {r_text_model}, random.state = 3)
        predicted <- predict(model, new, decision.values = TRUE)
        list(
          labels = as.character(model$transduction), predicted = as.character(predicted),
          values = attr(predicted, "decision.values"), keywords = as.list(keywords(model, 5))
        )
    """)
    assert result["labels"] == expected.transduction.tolist()
    assert result["predicted"] == expected.predict(NEW).tolist()
    np.testing.assert_allclose(result["values"], expected.decision_function(NEW), atol=1e-6)
    assert result["keywords"] == expected.keywords(5).to_dict("list")


@pytest.mark.parametrize("na_action", ["omit", "impute"])
def test_to_r_and_back(embedded, na_action):
    model = s4vm("topic ~ .", ROWS, na_action=na_action, random_state=0)
    expected = np.ravel(model.decision_function(NEW))
    in_r(embedded, NEW)
    embedded("NULL", model=to_r(model))
    np.testing.assert_allclose(values_in_r(embedded), expected, atol=1e-6)
    assert list(embedded("keywords(model, 3)$food")) == model.keywords(3)["food"].tolist()
    assert embedded("is.na(predict(model, list(body = NA, channel = 'mail')))")[0] == (
        na_action == "omit"
    )
    back = from_r(embedded("model"))
    np.testing.assert_allclose(np.ravel(back.decision_function(NEW)), expected, atol=1e-6)


def test_a_function_stays_in_its_language_and_is_passed_again(embedded):
    model = s4vm("topic ~ text(body)", ROWS, text_model=letters, random_state=0)
    expected = np.ravel(model.decision_function(NEW))
    in_r(embedded, NEW)
    embedded("NULL", model=to_r(model))
    refusal = embedded("tryCatch(predict(model, new), error = conditionMessage)")[0]
    assert "use.text.model()" in refusal
    np.testing.assert_allclose(
        values_in_r(embedded, f", text.model = {LETTERS_IN_R}"), expected, atol=1e-6
    )

    fitted = embedded(f"{READ}\nmodel <- s4vm(topic ~ ., rows, text.model = {LETTERS_IN_R})")
    with pytest.raises(ValueError, match="pass it again"):
        from_r(fitted).predict(NEW)
    values = from_r(fitted, text_model=letters).decision_function(NEW)
    np.testing.assert_allclose(np.ravel(values), values_in_r(embedded), atol=1e-6)


@pytest.mark.sentence_model
@pytest.mark.usefixtures("with_r_package")
def test_a_real_sentence_model_from_r(r):
    saved = Path("model.rds").resolve().as_posix()
    paraphrases = pd.DataFrame({"body": ["Thunder and hail all night", "A tasty burger"]})
    expected = s4vm("topic ~ text(body)", ROWS, text_model=MINI_LM, random_state=3)
    labels = r(f"""
        library(s4vm)
        {READ}
        model <- s4vm(topic ~ text(body), rows, text.model = "{MINI_LM}", random.state = 3)
        saveRDS(model, "{saved}")
        as.character(model$transduction)
    """)
    assert labels == expected.transduction.tolist()

    later = r(
        f"""
        model <- readRDS("{saved}")
        predicted <- predict(model, new, decision.values = TRUE)
        model$sentence.model$source <- "/a/folder/that/has/moved"
        list(
          labels = as.character(predicted), values = attr(predicted, "decision.values"),
          refusal = tryCatch(predict(model, "sleet"), error = conditionMessage),
          again = as.character(predict(s4vm::use.text.model(model, "{MINI_LM}"), "heavy snow"))
        )
        """,
        new=paraphrases,
    )
    assert later["labels"] == ["weather", "food"]
    np.testing.assert_allclose(later["values"], expected.decision_function(paraphrases), atol=1e-2)
    assert "starts no download" in later["refusal"]
    assert later["again"] == "weather"


def test_r_has_no_keywords_either_for_a_model_saved_without_rows(embedded):
    s4vm("topic ~ text(body)", ROWS, random_state=3).save("slim.s4vm", rows=False)
    code = "tryCatch(keywords(model), error = conditionMessage)"
    assert "rows=False" in embedded(code, model=to_r(load("slim.s4vm")))[0]
