"""Answers that a step has read outlast their sheet, which still corrects them while it is there."""

import shutil

import pytest
from job_cases import TRUTH, answered, fill, given_labels, ids_of, open_job, save_rows, true_labels


@pytest.fixture
def job(tmp_path):
    return open_job(tmp_path)


@pytest.fixture
def sheet(job):
    """Filled in, and read by a step."""
    fill(path := job.ask(12))
    str(job)
    return path


def filed(path):
    (done := path.parent / "done").mkdir(exist_ok=True)
    return path.rename(done / path.name)


@pytest.mark.parametrize("leave", [filed, lambda path: path.unlink(), lambda p: p.write_bytes(b"")])
def test_answers_stay_when_their_sheet_goes(job, sheet, leave):
    expected = true_labels(ids_of(sheet))
    leave(sheet)
    assert given_labels(open_job(sheet.parent).table()) == expected
    assert "12 answered, 0 skipped; kept" in str(job)


def test_a_sheet_that_was_filed_before_any_step_read_it_counts(job):
    asked = fill(path := job.ask(12))
    path = filed(path)
    assert given_labels(job.table()) == true_labels(asked)
    path.unlink()
    assert given_labels(job.table()) == true_labels(asked)


@pytest.mark.parametrize("name", ["round-1.xlsx", "renamed.xlsx"])
def test_a_sheet_corrects_and_withdraws_for_good(job, sheet, name):
    ids = ids_of(sheet)
    other = "bug" if TRUTH[ids[0]] != "bug" else "other"
    sheet = sheet.rename(sheet.with_name(name))
    fill(sheet, (TRUTH | {ids[0]: other, ids[1]: None, ids[2]: "?"}).get)
    expected = true_labels(ids[3:]) | {ids[0]: other}
    assert given_labels(job.table()) == expected
    sheet.unlink()
    assert given_labels(job.table()) == expected


def test_a_deleted_row_keeps_its_answer(job, sheet):
    expected = true_labels(ids_of(sheet))
    save_rows(sheet, answered(sheet)[:5])
    assert given_labels(job.table()) == expected


def test_the_blank_original_withdraws_nothing(job):
    original = job.ask(12)
    asked = fill(copy := shutil.copy(original, original.with_name("Anna.xlsx")))
    str(job)
    filed(copy)
    assert given_labels(job.table()) == true_labels(asked)


def test_sound_answers_are_kept_while_another_sheet_has_a_fault(job):
    good, bad = job.ask(12), job.ask(3)
    asked = fill(good)
    fill(bad, lambda id: "biling")
    assert "3 faults" in str(job)
    good.unlink()
    asked += fill(bad)
    assert given_labels(job.table()) == true_labels(asked)


def test_a_corrected_slip_leaves_no_class(tmp_path):
    job = open_job(tmp_path, classes=None)
    first = ids_of(path := job.ask(12))[0]
    fill(path, (TRUTH | {first: "invoices"}).get)
    assert "invoices (1)" in str(job)
    fill(path)
    assert "invoices" not in str(job)


def test_a_kept_answer_that_is_no_class_any_more_is_named(sheet):
    sheet.unlink()
    with pytest.raises(ValueError, match=r"round-1.xlsx, cell B\d+ \(kept.*'other' is no class"):
        open_job(sheet.parent, classes=["billing", "bug"]).table()
