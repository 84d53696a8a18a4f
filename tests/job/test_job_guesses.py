"""A job that starts from guesses, or from descriptions of the classes."""

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from job_cases import (
    ANSWERED,
    CLASSES,
    FORMULA,
    TICKETS,
    TRUTH,
    another_class,
    fill,
    ids_of,
    open_job,
    rows_of,
)

from s4vm_formula import load, s4vm

GUESSES = np.where(TICKETS.index % 10 < 7, ANSWERED["topic"], TICKETS["ticket"].map(another_class))
DATA = TICKETS.drop(columns="body").assign(llm=GUESSES)
GUESSED = f"{FORMULA} + guess(llm)"


@pytest.mark.parametrize("classes", [None, CLASSES])
@pytest.mark.parametrize("how", [{"formula": GUESSED}, {"formula": "topic ~ .", "guesses": "llm"}])
def test_guesses_give_a_model_at_once_and_are_in_no_sheet(tmp_path, classes, how):
    job, model = open_job(tmp_path, DATA, classes=classes, **how), s4vm(GUESSED, DATA)
    table = job.table()
    assert table["topic"].tolist() == model.transduction.tolist()
    assert table["probability"].isna().all()
    assert rows_of(sheet := job.ask(9))[0] == ["ticket", "topic", "size", "age", "channel"]
    assert ids_of(sheet) == DATA["ticket"][model.next_labels(9).index].tolist()


@pytest.mark.parametrize("n_labels", [0, 30])
def test_the_audit_gives_the_guesses_own_accuracy(tmp_path, n_labels):
    job = open_job(tmp_path, DATA, GUESSED)
    if n_labels:
        fill(job.ask(n_labels))
    asked = DATA[DATA["ticket"].isin(fill(job.ask_audit(100)))]
    expected = (asked["llm"] == asked["ticket"].map(TRUTH)).mean()
    assert open_job(tmp_path, DATA, GUESSED).audit().guess_accuracy.estimate == pytest.approx(
        expected
    )


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_guesses_follow_a_rename(tmp_path, convert):
    job = open_job(tmp_path, convert(DATA), GUESSED, classes=None)
    job.rename({"billing": "rest", "other": "rest"})
    expected = s4vm(GUESSED, DATA.replace(["billing", "other"], "rest")).transduction
    assert list(job.table()["topic"]) == expected.tolist()


def test_a_jobs_model_knows_the_former_names_in_new_rows_guesses(tmp_path):
    job = open_job(tmp_path / "job", DATA, GUESSED)
    job.rename({"bug": "technical"})
    job.model.save(tmp_path / "model")
    for model in job.model, load(tmp_path / "model"):
        assert set(model.predict(DATA.assign(llm="Bug"))) == {"technical"}
        assert model.predict(DATA).tolist() == DATA["llm"].replace("bug", "technical").tolist()


def test_descriptions_give_a_model_and_are_shown_to_the_person(tmp_path):
    words = {"billing": "charges refund", "bug": "crash error", "other": "=greeting thanks"}
    data = TICKETS.assign(body=ANSWERED["topic"].map(words) + " on " + TICKETS["channel"])
    job = open_job(tmp_path, data, "topic ~ text(body)", classes=words)
    assert job.table()["topic"].tolist() == ANSWERED["topic"].tolist()
    job.rename({"billing": "other"})
    workbook = openpyxl.load_workbook(job.ask(5))
    meanings = {"other": "charges refund; =greeting thanks", "bug": "crash error"}
    assert dict(list(workbook["Classes"].values)[1:-1]) == meanings
    (drop_down,) = workbook.worksheets[0].data_validations.dataValidation
    assert "bug: crash error" in drop_down.prompt


def test_descriptions_beside_no_text_are_only_shown(tmp_path):
    job = open_job(tmp_path, classes=dict.fromkeys(CLASSES, "as usual"))
    with pytest.raises(ValueError, match="no model yet"):
        job.table()
    fill(job.ask(12))
    assert (job.table()["topic"] == ANSWERED["topic"]).mean() > 0.85
