"""R has Python tune a named sentence model, and gets the same model."""

import numpy as np
import pytest
from tuning_cases import FORMULA, Learner, tones

from s4vm_formula import s4vm
from s4vm_formula._tables.text import sentences
from s4vm_formula.rbridge import from_r, to_r

DF, TRUTH = tones()
DF = DF.assign(title=DF["body"].str[4:], size=np.arange(len(DF)) % 7 / 4)
NEW = DF[::4].assign(body=DF["body"][::4].str[8:]).drop(columns="tone")
NEW.loc[8, "size"] = np.nan


@pytest.fixture
def learner(monkeypatch):
    """It answers to any name."""
    monkeypatch.setattr(sentences, "_load", lambda *_: learner)
    return (learner := Learner())


@pytest.fixture
def in_r(embedded, learner, tmp_path):
    DF.to_csv(rows := tmp_path / "rows.csv", index=False)
    NEW.to_csv(new := tmp_path / "new.csv", index=False)
    embedded(f"""
        rows <- read.csv("{rows.as_posix()}", na.strings = "")
        new <- read.csv("{new.as_posix()}")
    """)
    return embedded


def values_of(in_r):
    return np.ravel(in_r('attr(predict(model, new, decision.values = TRUE), "decision.values")'))


def test_one_seed_gives_one_model_which_goes_to_python_and_back(in_r):
    formula = "tone ~ text(title) + size + text(body)"
    expected = s4vm(formula, DF, text_model="any", random_state=3)
    values = np.ravel(expected.decision_function(NEW))
    fitted = in_r(f"""
        model <- s4vm({formula}, rows, text.model = "any", random.state = 3)
        model <- unserialize(serialize(model, NULL))
    """)
    assert list(in_r("as.character(model$transduction)")) == expected.transduction.tolist()
    assert list(in_r("as.character(model$fitted)")) == expected.fitted.tolist()
    assert "tuned on the labels" in " ".join(in_r("capture.output(print(summary(model)))"))
    np.testing.assert_allclose(values_of(in_r), values, atol=1e-5)
    np.testing.assert_allclose(np.ravel(from_r(fitted).decision_function(NEW)), values, atol=1e-5)
    in_r("NULL", model=to_r(expected))
    np.testing.assert_allclose(values_of(in_r), values, atol=1e-5)
    assert in_r("nrow(importance(model, new)$table)")[0] == 3


def test_it_can_be_turned_off(in_r, learner):
    in_r(f's4vm({FORMULA}, rows, text.model = "any", text.tuning = FALSE)')
    assert not learner.lessons
    refused = f'tryCatch(s4vm({FORMULA}, rows, text.tuning = "no"), error = conditionMessage)'
    assert "must be TRUE or FALSE" in in_r(refused)[0]


def test_advice_does_not_see_a_label_through_the_tuned_model(in_r):
    suspect = in_r(f"""
        rows$tone[4] <- "angry"
        suspect.labels(s4vm({FORMULA}, rows, text.model = "any"), rows, 1)$row
    """)
    assert list(suspect) == [4]


def test_guesses_and_descriptions_keep_their_places_beside_the_scores(in_r, learner):
    right = in_r(f"""
        rows$rule <- rev(rows$tone)
        classes <- sapply(sort(unique(na.omit(as.character(rows$tone)))), identity)
        model <- s4vm({FORMULA} + guess(rule), rows, classes = classes, text.model = "any")
        stopifnot(ncol(model$descriptions) == length(model$columns))
        stopifnot(nrow(next.labels(model, rows)) == 10)
        mean(predict(model, rows)[is.na(rows$tone)] == model$transduction)
    """)
    assert learner.lessons
    assert right[0] == 1


@pytest.mark.parametrize(
    "accuracy",
    [
        "s4vm(formula, rows, text.model = 'any', cross = 3)$tot.accuracy",
        "mean(evaluate(formula, rows, n.labeled = 40, repeats = 2, text.model = 'any')$draws$s4vm)",
        """100 - 100 * tune.s4vm(
          formula, data = rows[-(1:20), ], text.model = "any", cost = 10,
          validation.x = rows[1:20, ], tunecontrol = e1071::tune.control(sampling = "fix", fix = 1)
        )$best.performance""",
    ],
    ids=["cross", "evaluate", "tune"],
)
def test_folds_tune_without_the_labels_that_score_them(in_r, learner, accuracy):
    assert in_r(f"set.seed(1)\nformula <- {FORMULA}\n{accuracy}")[0] > 85
    assert sum(len(lesson) <= 40 for lesson in learner.lessons) >= 8


def test_a_job_tunes_once_and_never_to_ask(in_r, learner, tmp_path):
    folder = (tmp_path / "job").as_posix()
    job = f"""
        rows$id <- seq_len(nrow(rows))
        job <- labeling({FORMULA}, rows, "{folder}", "id", text.model = "any")
    """
    in_r(f"{job}\njob$ask(5)")
    assert not learner.lessons
    labels = [list(in_r(f"{job}\nas.character(job$model$transduction)")) for _ in range(2)]
    assert labels[0] == labels[1]
    assert np.mean(TRUTH[60:] == labels[0]) > 0.9
    assert len(learner.lessons) == 4
