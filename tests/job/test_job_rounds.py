"""Rounds of a labeling job, its model and its table, against the plain calls that it stands for."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from job_cases import (
    ANSWERED,
    CLASSES,
    FORMULA,
    TICKETS,
    TRUTH,
    fill,
    given_labels,
    ids_of,
    make_tickets,
    open_job,
    printed,
    true_labels,
    with_labels,
)

from s4vm_formula import first_labels, s4vm


def test_a_job_is_the_plain_calls(tmp_path):
    first = open_job(tmp_path).ask(9)
    assert first == tmp_path / "round-1.xlsx"
    expected = first_labels("~ size + age + channel", TICKETS, 9, random_state=0)
    assert fill(first) == TICKETS["ticket"][expected.index].tolist()

    topics = pd.Categorical(ANSWERED["topic"].where(TICKETS.index.isin(expected.index)), CLASSES)
    model, job = s4vm(FORMULA, TICKETS.assign(topic=topics)), open_job(tmp_path)
    pd.testing.assert_series_equal(job.model.transduction, model.transduction)
    pd.testing.assert_series_equal(job.model.predict(TICKETS), model.predict(TICKETS))
    table, plain = job.table(), model.label_table()
    assert list(table) == [*TICKETS, "topic", "source", "probability"]
    pd.testing.assert_frame_equal(table[list(TICKETS)], TICKETS)
    assert table["topic"].tolist() == plain["label"].tolist()
    pd.testing.assert_frame_equal(*(t[["source", "probability"]] for t in (table, plain)))
    assert (table["topic"] == ANSWERED["topic"]).mean() > 0.85
    assert ids_of(job.ask(7)) == TICKETS["ticket"][model.next_labels(7).index].tolist()


@pytest.mark.parametrize("formula", [FORMULA, "topic ~ text(words) + size"])
def test_sorting_the_table_changes_nothing(tmp_path, formula):
    data = with_labels().assign(words=ANSWERED["topic"] + " about " + TICKETS["channel"])
    shuffled = data.sample(frac=1, random_state=1).reset_index(drop=True)
    jobs = open_job(tmp_path / "a", data, formula), open_job(tmp_path / "b", shuffled, formula)
    assert fill(jobs[0].ask(8)) == fill(jobs[1].ask(8))
    assert ids_of(jobs[0].ask_audit(20)) == ids_of(jobs[1].ask_audit(20))
    tables = [job.table().set_index("ticket") for job in jobs]
    assert tables[1].index.tolist() == shuffled["ticket"].tolist()
    pd.testing.assert_frame_equal(tables[0], tables[1].loc[tables[0].index])


def test_the_model_has_the_rows_in_the_order_of_their_ids(tmp_path):
    letters = np.random.default_rng(0).choice(list("aB9-é日😀"), (300, 5))
    ids = list(dict.fromkeys("".join(row[: 1 + at % 5]) for at, row in enumerate(letters)))
    data = with_labels()[: len(ids)].assign(ticket=ids).set_index("ticket", drop=False)
    expected = sorted(ids[12:], key=lambda id: (len(id), id))
    assert open_job(tmp_path, data).model.transduction.index.tolist() == expected


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_a_table_that_is_sorted_in_place_later_is_not_misread(tmp_path):
    data = with_labels()
    job = open_job(tmp_path, data)
    data.sort_values("size", inplace=True, ignore_index=True)
    assert given_labels(job.table()) == true_labels(TICKETS["ticket"][:12])


def test_the_table_may_gain_and_lose_rows(tmp_path):
    asked = fill(open_job(tmp_path, TICKETS[:200]).ask(12))
    job = open_job(tmp_path, TICKETS[TICKETS["ticket"] != asked[0]])
    assert given_labels(job.table()) == true_labels(asked[1:])
    assert "1 answer about rows that the table no longer has" in str(job)
    assert given_labels(open_job(tmp_path).table()) == true_labels(asked)


def test_no_row_is_asked_twice_whether_answered_skipped_or_out(tmp_path):
    job = open_job(tmp_path, TICKETS[:40])
    out = ids_of(job.ask(8))
    one_class = fill(job.ask(8), lambda id: "bug" if TRUTH[id] == "bug" else "?")
    with pytest.raises(ValueError, match="no model yet"):
        job.table()
    answered = fill(job.ask(8))
    away = job.ask(8)
    mailed = ids_of(away)
    away.unlink()
    last = job.ask(30)
    assert last.name == "round-5.xlsx"
    assert sorted(out + one_class + answered + mailed + ids_of(last)) == list(TRUTH)[:40]
    with pytest.raises(ValueError, match="No row is left"):
        job.ask(1)
    assert "round-4.xlsx: 8 rows out, and not in the folder" in str(job)


def test_a_job_in_which_every_row_is_answered_has_its_table(tmp_path):
    job = open_job(tmp_path, with_labels()[:20])
    fill(job.ask(30))
    assert given_labels(job.table()) == true_labels(TICKETS["ticket"][:20])
    assert "Next: no row is left" in str(job)


def test_the_print_says_what_is_answered_what_is_out_and_what_is_next(tmp_path):
    job = open_job(tmp_path, with_labels(3))
    skipped = ids_of(first := job.ask(6))[0]
    fill(first, lambda id: None if id == skipped else "bug")
    job.ask(4)
    lines = str(job).splitlines()
    assert lines[:10] == [
        f"Labeling job in {tmp_path}: 300 rows, 8 with a label",
        "",
        "Next: fill in the column 'topic' of round-2.xlsx, and save it there.",
        "",
        "  labels: billing (1), bug (6), other (1)",
        "",
        "  in the data: 3 labels",
        "  round-1.xlsx: 5 answered, 1 skipped",
        "  round-2.xlsx: 4 rows out",
        "",
    ]
    assert lines[10].startswith("The answers of round-1.xlsx changed")


def test_the_print_says_how_many_labels_the_last_round_changed(tmp_path):
    job = open_job(tmp_path)
    fill(job.ask(4))
    assert "changed" not in str(job)  # there was no model before it
    before = job.table()["topic"]
    fill(job.ask(20))
    job.ask(5)
    after = job.table().query("source == 'inferred'")["topic"]
    n_changed = (after != before[after.index]).sum()
    assert n_changed > 0
    assert f"round-2.xlsx changed {n_changed} of 276 inferred labels" in printed(job)


@pytest.mark.parametrize("n_rows", [2500, 2501])
def test_a_long_table_judges_the_round_by_some_of_its_rows(tmp_path, n_rows):
    data = make_tickets(n_rows + 12)
    truth = data.set_index("ticket")["topic"]
    job = open_job(tmp_path, data.assign(topic=data["topic"][:3]))
    before = job.table()["topic"]
    fill(job.ask(9), truth.get)
    after = job.table().query("source == 'inferred'")["topic"]
    found = re.search(r"changed (about |[\d,]+ of 2,500 inferred labels \()([\d.]+)%", printed(job))
    assert (found[1] == "about ") == (n_rows > 2500)
    assert float(found[2]) / 100 == pytest.approx((after != before[after.index]).mean(), abs=0.03)


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, pa.table, lambda data: pa.table(data).replace_schema_metadata()],
    ids=["polars", "arrow from pandas", "arrow"],
)
def test_the_table_is_the_callers_kind_of_frame(tmp_path, convert):
    data = with_labels()[::-1].reset_index(drop=True)
    job = open_job(tmp_path, convert(data))
    fill(job.ask(5))
    fill(job.ask_audit(80))
    table, expected = job.table(0.7), open_job(tmp_path, data).table(0.7)
    assert type(table) is type(convert(data))
    for name, cells in pl.DataFrame(table).to_dict(as_series=False).items():
        assert cells == expected.pop(name).astype(object).replace(np.nan, None).tolist()
    assert expected.columns.empty


@pytest.mark.parametrize(
    ("values", "dtype"),
    [([1, 2, 10], "float64"), ([1, 2, 10], "Int64"), ([True, False, False], "boolean")],
)
def test_classes_keep_their_type(tmp_path, values, dtype):
    value_of = dict(zip(CLASSES, values, strict=True))
    data = with_labels(2).assign(topic=lambda t: t["topic"].map(value_of).astype(dtype))
    job = open_job(tmp_path, data, classes=None)
    asked = fill(job.ask(9), lambda id: str(value_of[TRUTH[id]]).lower())
    labels = job.table().set_index("ticket")["topic"]
    assert labels.dtype == type(values[0])
    assert labels[asked].tolist() == [value_of[TRUTH[id]] for id in asked]


def test_a_categorical_response_and_the_index_are_kept(tmp_path):
    data = with_labels().astype({"topic": pd.CategoricalDtype(CLASSES[::-1], ordered=True)})
    data.index = [f"row {i // 2}" for i in range(len(data))]
    table = open_job(tmp_path, data, classes=None).table()
    assert table["topic"].dtype == data["topic"].dtype
    assert table.index.equals(data.index)


def test_blanks_are_imputed_and_other_arguments_reach_the_fit(tmp_path):
    data = with_labels().fillna({"topic": "todo"}).drop(columns="body").assign(trust=1.0)
    data.loc[20, "size"] = np.nan
    arguments = {"formula": "topic ~ .", "unlabeled_label": "todo", "weights": "trust", "cost": 3}
    job = open_job(tmp_path, data, **arguments)
    assert (job.model.cost, job.table()["source"][20]) == (3, "inferred")
    assert list(job.model.importance().table.index.sort_values()) == ["age", "channel", "size"]
    omitting = open_job(tmp_path, data, na_action="omit", **arguments)
    assert omitting.table()["source"][20] == "left out"
    assert "00020" not in ids_of(omitting.ask_audit(500))


def test_columns_of_the_data_are_not_replaced(tmp_path):
    with pytest.warns(UserWarning, match="named 'topic_source'"):
        table = open_job(tmp_path, with_labels().assign(source="web")).table()
    assert set(table["source"]) == {"web"}
    with pytest.raises(ValueError, match="288 labels that a model inferred"):
        open_job(tmp_path, table)


def test_the_formula_may_take_out_the_id(tmp_path):
    job = open_job(tmp_path, formula="factor(topic) ~ . - ticket - body")
    asked = fill(job.ask(9))
    assert given_labels(job.table()) == true_labels(asked)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"id": "tiket"}, "'tiket'"),
        ({"id": "channel"}, "must be unique, but repeats 'mail'"),
        ({"id": "size"}, "text or whole numbers"),
        ({"data": TICKETS.assign(ticket=1e17 + 64 * TICKETS.index)}, "read the column as text"),
        ({"data": TICKETS.replace({"ticket": {"00003": " "}})}, "is blank in 1 row"),
        ({"data": TICKETS[:0]}, "no rows"),
        ({"formula": "topic ~ size + ticket"}, "is no predictor"),
        ({"formula": "~ size"}, "column to fill"),
        ({"classes": "bug"}, "`classes` must be a list"),
        ({"classes": ["bug"]}, "two or more"),
        ({"classes": ["bug", "?"]}, "cannot be a class"),
        ({"data": with_labels().replace("bug", "bugs")}, "'bugs'.*nearest is 'bug'"),
        ({"formula": "size ~ age", "classes": None}, "must hold classes"),
        ({"show": "bdy"}, "'body'"),
        ({"show": 3}, "`show` must be"),
        ({"subset": [1, 2]}, "takes no `subset`"),
        ({"type": "eps-regression"}, "classification"),
        ({"cots": 1}, "cost"),
    ],
)
def test_bad_arguments_are_named_before_the_folder_is_made(tmp_path, arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        open_job(tmp_path / "job", **arguments)
    assert not (tmp_path / "job").exists()


def test_no_text_is_encoded_twice(tmp_path):
    data, seen = TICKETS.assign(words=ANSWERED["topic"] + " no. " + TICKETS["ticket"]), []

    def encode(texts):
        seen.extend(text for text in texts if " no. " in text)
        return [[name in text for name in CLASSES] + [1] for text in texts]

    def step(rows, text_model=encode):
        return open_job(tmp_path, rows, "topic ~ text(words)", text_model=text_model)

    fill(step(data[:200]).ask(9))
    fill(step(data[:200]).ask(5))
    assert step(data).table()["topic"].tolist() == ANSWERED["topic"].tolist()
    assert sorted(seen) == sorted(data["words"])
    step(data, lambda texts: 2 * np.array(encode(texts))).ask(3)  # another model starts afresh
    assert len(seen) == 2 * len(data)
