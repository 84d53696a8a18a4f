"""Audited rows keep their labels when the table grows, and new rows get an audit of their own."""

import pandas as pd
import pytest
from job_cases import TRUTH, fill, ids_of, open_job, printed, with_labels

DATA = with_labels()
IS_OLD = (DATA.index < 12) | (DATA.index % 5 < 3)  # so the new IDs lie between the old ones
OLD, NEW = DATA[IS_OLD], set(DATA["ticket"][~IS_OLD])


@pytest.fixture
def first_month(tmp_path):
    """Its table."""
    job = open_job(tmp_path, OLD)
    fill(job.ask_audit(80))
    return job.table(0.8)


def test_new_rows_are_labeled_but_accepted_only_by_their_own_audit(tmp_path, first_month):
    report, job = str(open_job(tmp_path, OLD).audit()), open_job(tmp_path, DATA)
    table = job.table(0.8)
    pd.testing.assert_frame_equal(table[IS_OLD], first_month)
    assert (table["topic"] == table["ticket"].map(TRUTH))[~IS_OLD].mean() > 0.85
    assert not table["accepted"][~IS_OLD].any()
    assert f"No audit covers the other {len(NEW)} rows" in printed(job)

    assert set(fill(job.ask(10))) <= NEW
    assert set(fill(job.ask_audit(40)) + fill(job.ask_audit(20))) <= NEW
    table = job.table(0.8)
    pd.testing.assert_frame_equal(table[IS_OLD], first_month)
    assert table[~IS_OLD].query("source == 'inferred'")["accepted"].mean() > 0.5
    assert f"60 random rows, {job.audit().accuracy.estimate:.1%} of the {len(NEW) - 10}" in str(
        job.audit()
    )
    assert str(job.audit("audit-1")) == report
    is_inferred = ~IS_OLD & (table["source"] == "inferred")
    assert (
        job.model.transduction[table.index[is_inferred]].tolist()
        == table["topic"][is_inferred].tolist()
    )

    second_month = open_job(tmp_path, DATA[~IS_OLD])
    with pytest.warns(UserWarning, match="audit-1.xlsx no longer holds, as the table has lost"):
        assert second_month.table(0.8)["accepted"].equals(table["accepted"][~IS_OLD])


def test_a_round_about_old_rows_ends_only_their_audit(tmp_path, first_month):
    job = open_job(tmp_path, DATA)
    old_rows = set(ids_of(later := job.ask(30, everywhere=True))) - NEW
    fill(job.ask_audit(60))
    before = job.table(0.8)
    fill(later, lambda id: TRUTH[id] if id in old_rows else None)
    with pytest.warns(UserWarning, match="audit-1.xlsx no longer holds"):
        table = job.table(0.8)
    pd.testing.assert_frame_equal(table[~IS_OLD], before[~IS_OLD])
    assert not table[IS_OLD].query("source == 'inferred'")["accepted"].any()
    assert not set(fill(job.ask_audit(40))) & NEW
    with pytest.raises(ValueError, match=r"there are those of 'audit-2.xlsx', 'audit-3.xlsx'"):
        job.audit("audit-1")


def test_new_rows_that_come_with_labels_need_no_audit(tmp_path, first_month):
    data = DATA.assign(topic=DATA["topic"].where(IS_OLD, DATA["ticket"].map(TRUTH)))
    job = open_job(tmp_path, data)
    assert job.table(0.8)["accepted"][~IS_OLD].all()
    fill(job.ask_audit(10))
    assert job.audit().n_audited == 90
