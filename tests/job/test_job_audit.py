"""An audit belongs to the labels that it was drawn for."""

import pandas as pd
import pytest
from job_cases import ANSWERED, TICKETS, TRUTH, fill, given_labels, ids_of, open_job, with_labels

DATA = with_labels()


def answers_of(ids):
    return ANSWERED["topic"][ANSWERED["ticket"].isin(ids)]


@pytest.mark.parametrize("by_class", [False, True])
def test_the_audit_and_the_table_are_those_of_the_model(tmp_path, by_class):
    before = open_job(tmp_path, DATA)
    model, path = before.model, before.ask_audit(120, by_class=by_class)
    assert path == tmp_path / "audit-1.xlsx"
    assert "accepted" not in before.table()
    with pytest.raises(ValueError, match=r"no answer yet. Fill in audit-1.xlsx"):
        before.audit()
    asked = fill(path)
    expected, job = model.audit(answers_of(asked)), open_job(tmp_path, DATA[::-1])
    assert (job.audit().n_audited, job.audit().is_random) == (120, True)
    assert str(job.audit()) == str(expected)
    pd.testing.assert_series_equal(job.audit().accept(0.8), expected.accept(0.8))
    pd.testing.assert_series_equal(job.model.transduction, model.transduction)

    table = job.table(0.7, by_class=by_class).sort_index()
    plain = expected.label_table(0.7, by_class=by_class)
    assert table["topic"].tolist() == plain["label"].tolist()
    pd.testing.assert_frame_equal(
        *(t[["source", "probability", "accepted"]] for t in (table, plain))
    )
    assert table["accepted"][table["source"] == "inferred"].any()
    if by_class:
        assert model.transduction[answers_of(asked).index].value_counts().tolist() == [40] * 3


@pytest.mark.parametrize("change", ["answers", "label in the data", "new rows", "lost rows"])
def test_what_changes_the_model_ends_the_audit(tmp_path, change):
    data = DATA[:290]
    job = open_job(tmp_path, data)
    audited = fill(job.ask_audit(40))
    later = job.ask(5)
    assert not set(ids_of(later)) & set(audited)
    assert job.audit().n_audited == 40  # a round that is only out changes nothing
    if change == "answers":
        fill(later)
    others = {"label in the data": data.replace("other", "bug"), "new rows": DATA}
    job = open_job(tmp_path, (others | {"lost rows": data[1:]}).get(change, data))

    assert "audit-1.xlsx no longer holds" in str(job)
    with pytest.raises(ValueError, match="no longer holds"):
        job.audit()
    with pytest.warns(UserWarning, match="no longer holds"):
        table = job.table()
    assert "accepted" not in table
    assert set(table["source"][table["ticket"].isin(audited)]) == {"given"}
    assert not set(job.model.transduction.index) & set(answers_of(audited).index)

    again = fill(second := job.ask_audit(30))
    assert second.name == "audit-2.xlsx"
    assert not set(again) & {*audited, *ids_of(later)}
    assert job.audit().n_audited == 30


def test_an_audit_grows_and_survives_corrections_of_its_own_answers(tmp_path):
    job = open_job(tmp_path, DATA)
    first, second = job.ask_audit(30), job.ask_audit(25)
    fill(first, lambda id: "bug")
    assert (job.audit().n_audited, job.audit().n_blank) == (30, 0)
    asked = fill(first) + fill(second)
    assert len(set(asked)) == job.audit().n_audited == 55
    copied = DATA.assign(topic=DATA["topic"].fillna(answers_of(asked)))
    assert str(open_job(tmp_path, copied).audit()) == str(job.model.audit(answers_of(asked)))


def test_skipped_rows_are_not_asked_again_but_count_as_blanks(tmp_path):
    job = open_job(tmp_path, DATA[:60])
    skipped = fill(job.ask(10), lambda id: "?")
    asked = fill(job.ask_audit(48))
    assert sorted(asked + skipped) == list(TRUTH)[12:60]
    assert job.audit().n_audited == 38
    assert job.audit().n_blank >= 5  # all that were drawn before the last row that could be asked


def test_the_frozen_labels_outlast_another_formula(tmp_path):
    job = open_job(tmp_path, DATA)
    fill(job.ask_audit(100))
    other = open_job(tmp_path, DATA, "topic ~ size")
    pd.testing.assert_frame_equal(other.table(0.7), job.table(0.7))
    with pytest.warns(UserWarning, match="not the ones that were frozen"):
        _ = other.model


def test_an_audit_may_find_a_new_class(tmp_path):
    job = open_job(tmp_path, DATA.replace({"topic": {"other": None}}), classes=None)
    asked = fill(job.ask_audit(60))
    assert "no class 'other'" in " ".join(str(job.audit()).split())
    with pytest.warns(UserWarning, match="No row"):
        assert given_labels(job.table()).items() >= {(id, TRUTH[id]) for id in asked}


def test_there_is_no_audit_before_there_is_a_model(tmp_path):
    job = open_job(tmp_path, TICKETS)
    with pytest.raises(ValueError, match="no model yet"):
        job.ask_audit()
    with pytest.raises(ValueError, match="no audit yet"):
        job.audit()
    with pytest.raises(ValueError, match="from 1 to 5000"):
        open_job(tmp_path, DATA).ask_audit(5001)


def test_a_precision_with_no_answered_audit_gets_a_warning(tmp_path):
    job = open_job(tmp_path, DATA)
    with pytest.warns(UserWarning, match="`precision` is ignored.*`ask_audit`"):
        job.table(precision=0.95)
    job.ask_audit(5)
    with pytest.warns(UserWarning, match="`by_class` is ignored"):
        job.table(by_class=True)
