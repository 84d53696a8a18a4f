"""Classes are renamed and merged on record, and no sheet is edited."""

import pandas as pd
import pytest
from job_cases import (
    CLASSES,
    TRUTH,
    fill,
    fingerprints,
    given_labels,
    ids_of,
    open_job,
    true_labels,
    with_labels,
)

DATA = with_labels()


def renamed(labels, **names):
    return {id: names.get(label, label) for id, label in labels.items()}


@pytest.mark.parametrize("classes", [None, CLASSES, ["invoices", "bug", "other"]])
def test_old_sheets_and_the_data_read_by_the_new_name_and_the_audit_holds(tmp_path, classes):
    job = open_job(tmp_path, DATA, classes=classes and CLASSES)
    fill(job.ask(9))
    out = job.ask_audit(100)
    files = fingerprints(tmp_path)
    job.rename({"billing": "invoices"})
    assert fingerprints(tmp_path) == files
    fill(out, lambda id: TRUTH[id] if int(id) % 2 else TRUTH[id].replace("billing", "Invoices"))

    later = open_job(tmp_path, DATA, classes=classes)
    table = later.table(0.8)
    assert given_labels(table) == renamed(true_labels(given_labels(table)), billing="invoices")
    assert (len(given_labels(table)), later.audit().n_audited) == (121, 100)
    assert set(table["topic"]) == set(later.audit().shares.index) == {"invoices", "bug", "other"}
    assert table["accepted"].mean() > 0.8
    assert "read as 'invoices': 'billing'" in str(later)


def test_a_merge_counts_the_audit_anew_and_can_be_undone(tmp_path):
    job = open_job(tmp_path, DATA)
    fill(sheet := job.ask_audit(150))
    before = job.table(0.8)
    frozen = open_job(tmp_path / "plain", DATA).table().set_index("ticket")["topic"][ids_of(sheet)]
    sheet.unlink()
    for _ in range(2):  # as in a script that runs again
        job.rename({"billing": "rest", "other": "rest"})
    is_right = (frozen == "bug") == (frozen.index.map(TRUTH) == "bug")
    assert job.audit().accuracy.estimate == pytest.approx(is_right.mean())
    merged = before["topic"].replace(["billing", "other"], "rest")
    assert job.table(0.8)["topic"].tolist() == merged.tolist()

    job.rename({"billing": "billing", "other": "other"})
    pd.testing.assert_frame_equal(job.table(0.8), before)


def test_names_may_change_again_change_back_or_only_change_their_case(tmp_path):
    job = open_job(tmp_path, classes=None)
    expected = true_labels(fill(job.ask(12)))
    for old, new in ("bug", "fault"), ("fault", "defect"), ("defect", "bug"), ("bug", "Bug"):
        job.rename({old: new})
        assert given_labels(job.table()) == renamed(expected, bug=new)


def test_classes_that_are_numbers_stay_numbers(tmp_path):
    data = DATA.assign(topic=DATA["topic"].map({"billing": 1, "bug": 2, "other": 3}))
    job = open_job(tmp_path, data, classes=None)
    job.rename({3: 30})
    assert sorted(job.table()["topic"].unique()) == [1, 2, 30]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({"bugs": "fault"}, "no class 'bugs'"),
        ({"bug": "?"}, "cannot be renamed"),
        ({"bug": None}, "cannot be renamed"),
        ({"bug": "other", "other": "bug"}, "'other' means the class 'bug'"),
        ({"bug": "billing"}, "'billing' means the class 'money'"),
        ({"billing": "cash"}, "'billing' is now 'money'"),
        ({"bug": "money", "other": "money"}, "only one class"),
        (["bug"], "`names` must be a mapping"),
    ],
)
def test_a_name_that_would_have_two_meanings_or_none_is_refused(tmp_path, names, cause):
    job = open_job(tmp_path, DATA)
    job.rename({"billing": "money"})
    with pytest.raises(ValueError, match=cause):
        job.rename(names)
    assert "money (4), bug (4), other (4)" in str(job)
