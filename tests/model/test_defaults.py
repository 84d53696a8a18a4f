"""What a fit gets right with no setting at all."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from model_cases import blobs, churn, keep_labels

from s4vm_formula import S4VMClassifier, evaluate, load, s4vm, tune, tune_control
from s4vm_formula._model.files.archive import read_archive

TICKETS = pd.read_csv(Path(__file__).parents[2] / "examples" / "tickets.csv")


def test_the_same_data_give_the_same_labels():
    table = keep_labels(churn(n_rows=3000), range(30))
    first, second = (s4vm("kind ~ .", table).label_table() for _ in range(2))
    assert first.equals(second)
    x, y = table.drop(columns="kind"), table["kind"]
    assert (S4VMClassifier().fit(x, y).transduction_ == first["label"]).all()


def copied(n_copies, text):
    """Rows whose classes are random, so that only a copy can tell a row's class."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 30))).add_prefix("x")
    if text:
        table = TICKETS[["body"]].drop_duplicates()[:60].reset_index(drop=True)
    table["kind"] = random.permutation(["a", "b", "c"] * 20)
    return pd.concat([table] * n_copies, ignore_index=True)


@pytest.mark.filterwarnings("ignore:The best setting")
@pytest.mark.parametrize("formula", ["kind ~ .", "kind ~ text(body)"])
def test_copies_of_a_row_share_a_fold(formula):
    table = copied(3, text="text" in formula)
    model = s4vm(formula, table, cost=100, cross=5)
    assert model.tot_accuracy < 55
    assert (model.out_of_fold["fold"].to_numpy().reshape(3, 60).std(axis=0) == 0).all()
    control = tune_control(cross=5, best_model=False)
    assert tune(s4vm, formula, table, cost=100, tunecontrol=control).best_performance > 0.45
    assert evaluate(formula, table, n_labeled=90, repeats=2, cost=100).draws["svm"].max() < 55


def test_rows_that_recur_by_chance_are_no_copies():
    answers = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 2)), columns=["a", "b"])
    table = answers.assign(kind=answers["a"] != answers["b"])
    assert s4vm("kind ~ .", table, cross=10).tot_accuracy == 100


@pytest.mark.parametrize("n_unlabeled", [0, 1])
def test_a_text_needs_no_unlabeled_rows(n_unlabeled):
    table, new = keep_labels(TICKETS[: 40 + n_unlabeled], range(40), "topic"), TICKETS[100:]
    by_default, tuned = (
        np.mean(s4vm("topic ~ text(body) + channel", table, **cost).predict(new) == new["topic"])
        for cost in ({}, {"cost": 10})
    )
    assert by_default >= tuned > 0.7


def test_the_only_label_of_a_class_is_no_suspect():
    table = keep_labels(blobs(3), [0, 1, 2, 3, 4, 6, 7, 9, 10, 12, 13])
    table.loc[3, "kind"] = "B"
    suspects = s4vm("kind ~ .", table).suspect_labels(11)
    assert suspects.index[0] == 3
    assert suspects.loc[2, "suggested"] == "C"


def test_a_model_without_its_rows_has_no_raw_cells(tmp_path):
    table = keep_labels(churn(), range(40)).assign(salary=np.arange(400) % 37 * 1000.0 + 0.5)
    model = s4vm("kind ~ a + I(salary > 9000)", table)
    model.save(tmp_path / "model", rows=False)
    assert np.isnan(read_archive(tmp_path / "model")["training"]["variables"]).all()
    assert load(tmp_path / "model").predict(table).equals(model.predict(table))


def test_keywords_are_words_that_tell_a_reader_something():
    random = np.random.default_rng(0)
    glue = {"sport": "it is a", "bank": "www s the"}
    words = {"sport": ["goal", "match", "team"], "bank": ["loan", "card", "fee"]}
    kinds = ["sport", "bank"] * 30
    texts = [" ".join([glue[kind], *random.choice(words[kind], 2)]) for kind in kinds]
    found = s4vm("kind ~ text(body)", pd.DataFrame({"body": texts, "kind": kinds})).keywords(3)
    assert {kind: set(found[kind]) for kind in words} == {k: set(v) for k, v in words.items()}


def test_keywords_are_found_in_a_script_without_spaces():
    random = np.random.default_rng(0)
    others = ["วันนี้", "ผมอยาก", "ช่วยด้วย", "ขอบคุณครับ", "เมื่อวาน", "สวัสดี", "ตอนนี้", "เรื่อง"]
    marks = {"food": "อาหาร", "bank": "ธนาคาร"}
    kinds = ["food", "bank"] * 30
    texts = ["".join(random.permutation([*random.choice(others, 8), marks[k]])) for k in kinds]
    found = s4vm("kind ~ text(body)", pd.DataFrame({"body": texts, "kind": kinds})).keywords(1)
    assert all(found.loc[1, kind] in mark for kind, mark in marks.items())
