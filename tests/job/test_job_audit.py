"""An audit belongs to the labels that it was drawn for."""

import pandas as pd
import pytest
from job_cases import (
    ANSWERED,
    TICKETS,
    TRUTH,
    fill,
    given_labels,
    ids_of,
    open_job,
    printed,
    with_labels,
)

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


@pytest.mark.parametrize("change", ["answers", "label in the data", "lost rows"])
def test_what_changes_the_model_ends_the_audit(tmp_path, change):
    data = DATA[:290]
    job = open_job(tmp_path, data)
    audited = fill(job.ask_audit(40))
    later = job.ask(5)
    assert not set(ids_of(later)) & set(audited)
    assert job.audit().n_audited == 40  # a round that is only out changes nothing
    if change == "answers":
        fill(later)
    others = {"label in the data": data.replace("other", "bug"), "lost rows": data[1:]}
    job = open_job(tmp_path, others.get(change, data))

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
    is_right = job.model.transduction[answers_of(asked).index] == answers_of(asked)
    assert open_job(tmp_path, copied).audit().accuracy.estimate == pytest.approx(is_right.mean())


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


def test_blanks_and_rows_that_were_passed_over_can_be_asked_again(tmp_path):
    job = open_job(tmp_path, DATA[:150])
    skipped = fill(job.ask(40), lambda id: "?")
    drawn = ids_of(first := job.ask_audit(60))
    with pytest.raises(ValueError, match="no blank row"):
        job.ask_blanks()
    fill(first, lambda id: None if id in drawn[:6] else TRUTH[id])
    before = job.audit()
    assert f"audit's {before.n_blank} blank rows" in printed(job)

    again = ids_of(second := job.ask_blanks())
    assert set(again) - set(skipped) == set(drawn[:6])
    assert (len(again), job.audit().n_blank) == (before.n_blank, before.n_blank)
    assert f"{second.name}: {len(again)} rows out" in str(job)
    fill(second)
    after = job.audit()
    assert (after.n_audited, after.n_blank) == (54 + len(again), 0)
    assert after.accuracy.low > before.accuracy.low + 0.1


def test_rows_that_are_out_in_a_round_leave_the_others_accepted(tmp_path):
    job = open_job(tmp_path, DATA)
    out = ids_of(job.ask(90))
    fill(job.ask_audit(100))
    table = job.table(0.8).query("source == 'inferred'").set_index("ticket")
    assert not table["accepted"][out].any()
    assert table["accepted"].drop(out).mean() > 0.9


def test_the_audit_gives_the_shares_of_groups_of_the_table(tmp_path):
    job = open_job(tmp_path, data := DATA[::-1])
    fill(job.ask_audit(100))
    shares = job.audit().shares_by(data["size"] > 2).set_index(["group", "class"])["estimate"]
    assert shares[True, "bug"] > 0.7 > 0.3 > shares[False, "bug"]


def test_a_row_that_has_changed_is_labeled_afresh_and_not_accepted(tmp_path):
    job = open_job(tmp_path, DATA)
    fill(job.ask_audit(100))
    before = job.table(0.8)
    is_vouched = before["accepted"] & (before["source"] == "inferred")
    changed = before.index[is_vouched & (before["topic"] != "bug")][:30]
    data = DATA.copy()
    data.loc[changed, ["size", "age"]] = [4.5, -0.5]  # as in a bug

    later = open_job(tmp_path, data)
    after = later.table(0.8)
    assert not after["accepted"][changed].any()
    assert not later.audit().accept(0.8)[changed].any()
    assert set(after["topic"][changed]) == {"bug"}
    assert after["source"].tolist() == before["source"].tolist()
    assert after["accepted"][is_vouched].drop(changed).mean() > 0.8
    assert "does not vouch for 30 rows" in printed(later)


def test_correcting_the_rows_that_the_audit_found_wrong_does_not_flatter_it(tmp_path):
    job = open_job(tmp_path, DATA)
    labels, asked = job.table()["topic"], answers_of(fill(job.ask_audit(100)))
    wrong = asked.index[asked != labels[asked.index]]
    data = DATA.assign(size=DATA["size"] + DATA.index.isin(wrong))
    assert open_job(tmp_path, data).audit().accuracy == job.audit().accuracy
    assert job.audit().accuracy.estimate < 1


def test_a_column_that_is_made_anew_for_all_rows_ends_the_audit(tmp_path):
    fill(open_job(tmp_path, DATA).ask_audit(40))
    with pytest.raises(ValueError, match="most rows have changed"):
        open_job(tmp_path, DATA.assign(age=DATA["age"] + 1)).audit()
