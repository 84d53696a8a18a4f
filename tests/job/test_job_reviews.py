"""People who disagree stop nothing, and a review settles, corrects or splits."""

import shutil

import pytest
from job_cases import (
    CLASSES,
    TICKETS,
    TRUTH,
    another_class,
    fill,
    given_labels,
    ids_of,
    open_job,
    printed,
    rows_of,
    true_labels,
    with_labels,
)


@pytest.fixture
def disputed(tmp_path):
    """A job whose first round Anna and Ben both answered; its IDs, of which two are disputed."""
    job = open_job(tmp_path)
    ids = ids_of(sheet := job.ask(20))
    fill(shutil.copy(sheet, tmp_path / "Anna.xlsx"))
    wrong = {id: another_class(id) for id in ids[:2]}
    fill(shutil.copy(sheet, tmp_path / "Ben.xlsx"), (true_labels(ids[:10]) | wrong).get)
    return job, ids


def test_a_disputed_row_has_no_label_and_the_job_goes_on(tmp_path, disputed):
    job, ids = disputed
    assert given_labels(job.table()) == true_labels(ids[2:])
    assert not set(ids_of(job.ask(5))) & set(ids)
    shutil.copy(tmp_path / "Anna.xlsx", tmp_path / "Anna (2).xlsx")
    for _ in "with the sheets", "without them":
        assert "they agreed on 8 of 10 rows (80%). 2 rows are disputed" in printed(job)
        for sheet in tmp_path.glob("*.xlsx"):
            sheet.unlink()


def test_a_sheet_that_comes_after_the_first_was_filed_is_a_second_opinion(tmp_path):
    job = open_job(tmp_path)
    first, *others = fill(sheet := job.ask(12))
    str(job)
    (tmp_path / "done").mkdir()
    shutil.copy(sheet, tmp_path / "done")
    fill(sheet.rename(tmp_path / "Ben.xlsx"), (TRUTH | {first: another_class(first)}).get)
    assert given_labels(job.table()) == true_labels(others)


def test_a_review_has_the_disputes_and_then_the_suspects(tmp_path, disputed):
    job, ids = disputed
    suspects = TICKETS["ticket"][job.model.suspect_labels(6).index].tolist()
    header, *rows = rows_of(sheet := job.review(5))
    assert sheet.name == "review-1.xlsx"
    assert header[:4] == ["ticket", "topic", "earlier answers", "size"]
    assert {row[0]: set(row[2].split(" or ")) for row in rows[:2]} == {
        id: {TRUTH[id], another_class(id)} for id in ids[:2]
    }
    assert [row[:3] for row in rows[2:]] == [[id, None, TRUTH[id]] for id in suspects[:3]]
    assert ids_of(job.review(3)) == suspects[3:]


@pytest.mark.parametrize("name", ["review-1.xlsx", "checked.xlsx"])
def test_an_answer_in_a_review_overrides_until_it_is_withdrawn(tmp_path, disputed, name):
    job, ids = disputed
    sheet = job.review(20).rename(tmp_path / name)
    fill(sheet, {ids[0]: TRUTH[ids[0]], ids[1]: "?", ids[5]: another_class(ids[5])}.get)
    expected = true_labels([ids[0], *ids[2:]])
    assert given_labels(job.table()) == expected | {ids[5]: another_class(ids[5])}
    fill(sheet, {ids[0]: TRUTH[ids[0]]}.get)
    assert given_labels(job.table()) == expected
    assert fill(job.review()) == [ids[1]]
    assert given_labels(job.table()) == true_labels(ids)


def test_a_review_finds_and_overrides_a_wrong_label_of_the_data(tmp_path):
    data = with_labels(30)
    data.loc[1, "topic"] = "other"
    job = open_job(tmp_path, data)
    assert "00001" in fill(job.review(2))
    assert given_labels(job.table()) == true_labels(data["ticket"][:30])


def test_an_answer_against_the_data_is_a_dispute(tmp_path):
    first, *others = fill(open_job(tmp_path).ask(12))
    data = TICKETS.assign(topic=TICKETS["ticket"].map({first: another_class(first)}))
    assert given_labels(open_job(tmp_path, data).table()) == true_labels(others)


@pytest.mark.parametrize("classes", [None, ["billing", "crash", "slow", "other"]])
def test_a_class_is_split_by_a_review_of_its_rows(tmp_path, classes):
    job = open_job(tmp_path, classes=classes and CLASSES)
    asked = fill(job.ask(24))
    bugs = [id for id in asked if TRUTH[id] == "bug"]
    parts = {id: ["crash", "slow"][at % 2] for at, id in enumerate(bugs)}
    job = open_job(tmp_path, classes=classes and [*CLASSES, "crash", "slow"])
    assert sorted(
        fill(job.review(3, of="Bug"), parts.get) + fill(job.review(of="bug"), parts.get)
    ) == sorted(bugs)
    table = open_job(tmp_path, classes=classes).table()
    assert given_labels(table) == true_labels(asked) | parts
    assert "bug" not in set(table["topic"])


def test_a_merged_name_in_a_split_is_named(tmp_path):
    job = open_job(tmp_path, with_labels(), classes=None)
    job.rename({"billing": "other"})
    fill(job.review(of="other"))
    with pytest.raises(ValueError, match="'billing' is a former name of 'other'"):
        job.table()


def test_reviews_leave_an_audit_as_it_is_but_a_split_ends_it(tmp_path):
    job = open_job(tmp_path, with_labels(), classes=None)
    audited = fill(sheet := job.ask_audit(100))
    before = job.table(0.8).set_index("ticket")
    fill(shutil.copy(sheet, tmp_path / "Ben.xlsx"), {audited[0]: another_class(audited[0])}.get)
    assert (job.audit().n_audited, job.audit().n_blank) == (99, 1)

    reviewed = fill(job.review(200), (TRUTH | {"00000": "bug"}).get)
    assert set(reviewed) & set(audited) == {audited[0]}
    before.loc["00000", "topic"] = "bug"
    assert job.table(0.8).set_index("ticket").equals(before)

    fill(job.review(200, of="bug"), lambda id: "crash")
    with pytest.raises(ValueError, match="no longer holds"):
        job.audit()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"n": 0}, "`n` must be"), ({"of": "bugs"}, "no class 'bugs'"), ({}, "No row with a label")],
)
def test_a_review_that_cannot_be_written_is_named(tmp_path, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        open_job(tmp_path).review(**arguments)
