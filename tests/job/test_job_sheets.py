"""A sheet as it is written, and as people send it back."""

import csv
import datetime
import shutil
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from job_cases import (
    ANSWERED,
    CLASSES,
    TICKETS,
    TRUTH,
    answered,
    fill,
    fingerprints,
    given_labels,
    ids_of,
    open_job,
    rows_of,
    save_rows,
    true_labels,
    with_labels,
)


@pytest.fixture(scope="module")
def asked_once(tmp_path_factory):
    return open_job(tmp_path_factory.mktemp("job")).ask(12)


@pytest.fixture
def sheet(asked_once, tmp_path):
    shutil.copytree(asked_once.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / asked_once.name


def labels_in(folder, **arguments):
    return given_labels(open_job(folder, **arguments).table())


def test_a_sheet_has_the_rows_own_cells_and_no_guess(tmp_path):
    path = open_job(tmp_path, with_labels(), show="body").ask(40)
    header, *rows = rows_of(path)
    assert header == ["ticket", "topic", "body", "size", "age", "channel"]
    expected = TICKETS.set_index("ticket").loc[ids_of(path)].replace("_x0041_", "_x005F_x0041_")
    assert [row[1:] for row in rows] == [[None, *cells] for cells in expected.to_numpy().tolist()]

    workbook = openpyxl.load_workbook(path)
    first = workbook.worksheets[0]
    assert {cell.data_type for cell in first["A"] + first["C"]} == {"s"}
    assert {cell.number_format for cell in first["A"] + first["B"]} == {"@"}
    assert first.freeze_panes == "C2"
    assert first["C2"].alignment.wrap_text
    assert first.column_dimensions["A"].width > 18
    (drop_down,) = first.data_validations.dataValidation
    tab, cells = drop_down.formula1.split("!")
    assert (str(drop_down.sqref), drop_down.showErrorMessage) == ("B2:B41", True)
    assert [cell.value for (cell,) in workbook[tab][cells]] == [*CLASSES, "?"]


@pytest.mark.parametrize(("show", "more"), [(None, []), ("card", ["card"]), (["ticket"], [])])
def test_a_sheet_shows_only_the_formulas_columns_and_those_named(tmp_path, show, more):
    data = TICKETS.assign(email="kim@example.org", card="4111-secret", trust=1.0)
    job = open_job(tmp_path, data, "topic ~ . - email - card - body", weights="trust", show=show)
    fill(first := job.ask(9))
    for path in first, job.ask(3), job.ask_audit(3):
        assert rows_of(path)[0] == ["ticket", "topic", "size", "age", "channel", *more]


def test_cells_of_every_kind_are_shown(tmp_path):
    cells = {
        "=name": ("a\x00b", "a b"),
        "long": ("x" * 40_000, "x" * 32_766 + "…"),
        "emoji": ("😀" + "x" * 40_000, "😀" + "x" * 32_764 + "…"),
        "split emoji": ("x" + "😀" * 20_000, "x" + "😀" * 16_382 + "…"),
        "count": (123456789012345678, "123456789012345678"),
        "single": (np.float32(0.1), 0.1),
        "infinite": (np.inf, "inf"),
        "missing": (pd.NA, None),
        "flag": (True, True),
        "day": (pd.Timestamp("2024-02-29"), datetime.datetime(2024, 2, 29)),
        "zoned": (pd.Timestamp("2024-02-29", tz="UTC"), "2024-02-29 00:00:00+00:00"),
        "error": ("#N/A", "#N/A"),
    }
    data = TICKETS[["ticket", "size"]][:5].assign(**{k: v for k, (v, _) in cells.items()})
    data["vector"] = [[1.0, 2.0]] * 5
    path = open_job(tmp_path, data, "topic ~ size", classes=["=1+1", "1-2"], show=list(data)).ask(2)
    header, row, _ = rows_of(path)
    assert dict(zip(header[3:], row[3:], strict=True)) == {k: v for k, (_, v) in cells.items()}
    cells = (cell for tab in openpyxl.load_workbook(path) for row in tab for cell in row)
    assert not {cell.data_type for cell in cells} & {"f", "e"}


def test_of_too_many_columns_the_text_is_shown(tmp_path):
    numbers = pd.DataFrame(np.ones((20, 250))).add_prefix("v")
    data = pd.concat([numbers, TICKETS[:20]], axis=1)
    with pytest.warns(UserWarning, match="room for 200 columns"):
        header = rows_of(open_job(tmp_path, data, show=list(data)).ask(3))[0]
    assert (len(header), header[-2:]) == (202, ["body", "channel"])


def each_answer(change):
    return lambda rows: [rows[0], *([r[0], change(r[1]), *r[2:]] for r in rows[1:])]


SPOILINGS = {
    "sorted": lambda rows: [rows[0], *sorted(rows[1:], key=lambda row: row[3])],
    "empty rows": lambda rows: [part for row in rows for part in (row, [])],
    "added columns": lambda rows: [["who", row[0], "=2", *row[1:], "sure"] for row in rows],
    "moved columns": lambda rows: [row[::-1] for row in rows],
    "title": lambda rows: [["Tickets for Monday"], [], ["ticket", "by when"], *rows],
    "note below": lambda rows: [*rows, [], ["done on Monday"]],
    "header retyped": lambda rows: [[" Ticket", "TOPIC ", *rows[0][2:]], *rows[1:]],
    "pasted twice": lambda rows: rows + rows,
    "case": each_answer(str.title),
    "spaces": each_answer(" {}\xa0\u200b".format),
    "zeros lost": lambda rows: [
        [int(row[0]) if len(row[0]) == 5 else row[0], *row[1:]] for row in rows
    ],
}


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
@pytest.mark.parametrize("spoil", SPOILINGS)
def test_what_is_unambiguous_gives_the_clean_result(sheet, spoil, suffix):
    expected = true_labels(ids_of(sheet))
    save_rows(sheet.with_suffix(suffix), SPOILINGS[spoil](answered(sheet)))
    before = fingerprints(sheet.parent)
    assert labels_in(sheet.parent) == expected
    assert fingerprints(sheet.parent) == before


@pytest.mark.parametrize(
    ("name", "dialect"),
    [
        ("round-1.csv", {"encoding": "utf-8-sig", "delimiter": ";"}),
        ("round-1.CSV", {"encoding": "cp1252", "quoting": csv.QUOTE_ALL}),
        ("round-1.csv", {"lineterminator": "\r", "quoting": csv.QUOTE_ALL}),
        ("round-1.txt", {"encoding": "utf-16", "delimiter": "\t"}),
        ("round-1 - Rows.tsv", {"delimiter": "\t"}),
        ("Copy of round-1 (2).xlsx", {}),
        ("monday.xlsx", {}),
        ("Anna round-1.txt", {"delimiter": "\t"}),
    ],
)
def test_the_usual_ways_of_saving_give_the_clean_result(sheet, name, dialect):
    save_rows(sheet.with_name(name), answered(sheet), **dialect)
    for lock in "~$round-1.xlsx", ".~lock.round-1.xlsx#", "._round-1.xlsx":
        sheet.with_name(lock).write_bytes(b"someone has it open")
    assert labels_in(sheet.parent) == true_labels(ids_of(sheet))


def test_blank_marked_and_deleted_rows_are_skipped(sheet):
    ids, rows = ids_of(sheet), answered(sheet)
    rows[1][1], rows[2][1], rows[3][1] = None, " ? ", "NA"
    save_rows(sheet, rows[:-1])
    assert labels_in(sheet.parent) == true_labels(ids[3:-1])
    job = open_job(sheet.parent)
    assert "8 answered, 4 skipped" in str(job)
    assert not set(ids) & set(ids_of(job.ask(300)))


def test_one_error_lists_every_fault_with_its_file_and_cell(sheet):
    rows = answered(sheet)
    rows[1][1], rows[2][0], rows[3][0] = "biling", "99999", None
    save_rows(sheet, [["A title"], *rows])
    job = open_job(sheet.parent)
    with pytest.raises(ValueError, match="3 faults") as caught:
        job.ask()
    assert str(caught.value).splitlines()[1:] == [
        "- round-1.xlsx, cell A4: the ID '99999' is unknown: no sheet or row of the data has it.",
        f"- round-1.xlsx, cell A5: the answer '{rows[3][1]}' has no ID.",
        "- round-1.xlsx, cell B3: 'biling' is no class; the nearest is 'billing'.",
    ]
    assert str(job).endswith(str(caught.value))
    assert not sheet.with_name("round-2.xlsx").exists()


def long_ids(change):
    return lambda rows: [[change(r[0]) if len(r[0]) == 18 else r[0], *r[1:]] for r in rows]


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("round-1.xlsx", long_ids(float), "has lost digits"),
        ("round-1.csv", long_ids(lambda id: f"{float(id):.5E}"), "has lost digits"),
        ("round-1.csv", long_ids(lambda id: id[:15] + "000"), "has lost digits"),
        ("round-1.csv", long_ids(lambda id: f"{id[:15]}{int(id[15:]) + 151}"), "is unknown"),
        ("round-1.xlsx", each_answer(lambda _: datetime.date(2024, 1, 2)), "become the date"),
        ("round-1.xlsx", each_answer(lambda _: "#REF!"), "skips the row"),
        ("round-1.xlsx", lambda rows: [["title"]] * 101 + rows, "among its first 101 rows"),
        ("round-1.xlsx", lambda rows: rows[1:], "no header row"),
        ("round-1.xlsx", lambda rows: [row[1:] for row in rows], "no header row"),
        ("round-1.xlsx", lambda rows: [row + row[1:2] for row in rows], "2 columns named 'topic'"),
        ("round-1.ods", list, "save it as .xlsx"),
    ],
)
@pytest.mark.parametrize("classes", [CLASSES, None])
def test_the_rest_is_named(sheet, name, spoil, cause, classes):
    save_rows(sheet.with_name(name), spoil(answered(sheet)))
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        labels_in(sheet.parent, classes=classes)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("round-1.xlsx", b"", "cannot be read"),
        ("round-1.csv", "ticket,topic\nID,Grüße".encode("cp1252"), "not in UTF-8"),
        ("round-1.csv", b'ticket,topic\n00001,bug,"open\n00002,bug', "stray quote"),
    ],
)
def test_a_broken_file_is_named(sheet, name, contents, cause):
    sheet.with_name(name).write_bytes(contents.replace(b"ID", ids_of(sheet)[0].encode()))
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        labels_in(sheet.parent, classes=None)


@pytest.mark.parametrize("name", ["labeled.csv", "round-2.csv", "audit-2026.xlsx"])
def test_the_jobs_own_table_gives_no_answers(sheet, name):
    expected, job = true_labels(fill(sheet)), open_job(sheet.parent)
    table, path = job.table().drop(columns="body"), sheet.with_name(name)
    table.to_csv(path) if path.suffix == ".csv" else table.to_excel(path)
    assert given_labels(job.table()) == expected
    assert f"no sheet of this job: '{name}'" in str(job)
    assert job.ask_audit(3).name == "audit-1.xlsx"


def test_the_jobs_own_table_does_not_answer_an_audit(sheet):
    fill(sheet)
    job = open_job(sheet.parent)
    table = job.table().set_index("ticket").loc[ids_of(job.ask_audit(20))]
    table.to_csv(sheet.with_name("checked.csv"))
    with pytest.raises(ValueError, match="no answer yet"):
        job.audit()
    table.drop(columns="source").to_csv(sheet.with_name("checked.csv"))
    with pytest.raises(ValueError, match=r"checked.csv has a column 'probability'"):
        job.audit()


def test_bare_labels_of_all_rows_under_a_sheets_name_are_refused(sheet):
    fill(sheet)
    job = open_job(sheet.parent)
    job.table()[["ticket", "topic"]].to_csv(sheet.with_name("round-2.csv"))
    with pytest.raises(ValueError, match=r"round-2.csv has mostly rows that no sheet asked"):
        job.table()


def test_other_files_in_the_folder_are_passed_over(sheet):
    expected = true_labels(fill(sheet))
    ANSWERED.assign(ticket="F" + TICKETS["ticket"]).to_csv(sheet.with_name("february-labeled.csv"))
    ANSWERED.to_csv(sheet.with_name("january.csv"))
    TICKETS.to_csv(sheet.with_name("background-1.csv"))
    sheet.with_name("notes.txt").write_text('Ask Kim about "refunds')
    sheet.with_name("budget.xlsx").write_bytes(b"locked")
    assert labels_in(sheet.parent) == expected
    open_job(sheet.parent).ask(3)
    with pytest.warns(UserWarning, match="No answer is taken") as caught:  # as a sheet is out
        labels_in(sheet.parent)
    assert [str(w.message).split()[5] for w in caught] == ["budget.xlsx,", "january.csv,"]


def test_a_long_table_beside_the_sheets_is_not_loaded(sheet, monkeypatch):
    save_rows(sheet.with_suffix(".csv"), answered(sheet))
    save_rows(sheet.with_name("all.xlsx"), [["ticket", "topic"], *[["1", "bug"]] * 1100])
    sheet.unlink()
    monkeypatch.setattr(openpyxl, "load_workbook", lambda *_, **__: pytest.fail("it was loaded"))
    assert "12 answered" in str(open_job(sheet.parent))


def test_a_row_that_someone_added_to_a_renamed_sheet_counts(sheet):
    added = next(id for id in TRUTH if id not in ids_of(sheet))
    save_rows(sheet.with_name("monday.csv"), [*answered(sheet), [added, TRUTH[added]]])
    assert labels_in(sheet.parent) == true_labels([*ids_of(sheet), added])


def test_a_merged_answer_is_that_of_all_its_rows(sheet):
    header, *rows = answered(sheet)
    save_rows(sheet, [header, *sorted(rows, key=lambda row: row[1])])
    ids, workbook, first = ids_of(sheet), openpyxl.load_workbook(sheet), 2
    for size in map([row[1] for row in rows].count, CLASSES):
        workbook.active.merge_cells(f"B{first}:B{first + size - 1}")
        first += size
    workbook.save(sheet)
    assert labels_in(sheet.parent) == true_labels(ids)


def test_a_formula_with_no_value_is_named(sheet):
    first = ids_of(sheet)[0]
    fill(sheet, lambda id: '=LOWER("BUG")' if id == first else TRUTH[id])
    with pytest.raises(ValueError, match=r"round-1.xlsx, cell B2: the file has a formula but not"):
        labels_in(sheet.parent)


def test_answers_on_a_tab_with_another_heading_are_named(sheet):
    ids = ids_of(sheet)
    fill(sheet, true_labels(ids[:6]).get)
    workbook = openpyxl.load_workbook(sheet)
    tab = workbook.create_sheet("Kim")
    for row in [["ticket", "label"], [ids[0], "call back"], [ids[1], TRUTH[ids[1]]]]:
        tab.append(row)
    workbook.save(sheet)
    assert "6 answered" in str(open_job(sheet.parent))
    tab.append([ids[7], TRUTH[ids[7]]])
    workbook.save(sheet)
    with pytest.raises(ValueError, match=r"round-1.xlsx, cell Kim!B4: .* has no header row"):
        labels_in(sheet.parent)


@pytest.mark.parametrize("names", [("1.1", "1.10", "2"), ("NA", "x", "y"), ("10%", "20%", "30%")])
def test_without_classes_the_answers_are_classes_as_typed(sheet, names):
    typed = {id: names[CLASSES.index(TRUTH[id])] for id in ids_of(sheet)}
    fill(sheet, typed.get)
    assert labels_in(sheet.parent, classes=None) == typed
    sheet.unlink()
    assert labels_in(sheet.parent, classes=None) == typed


def test_a_number_that_two_classes_could_mean_is_named(sheet):
    fill(sheet, dict(zip(ids_of(sheet), [1.1, "1.1", "1.10"], strict=False)).get)
    with pytest.raises(ValueError, match=r"cell B2: '1.1' may be any of"):
        labels_in(sheet.parent, classes=None)


@pytest.mark.parametrize("answer", ['"', "delivery?", "billing, refund", "not sure", "n/a"])
def test_without_classes_a_doubt_is_no_class(sheet, answer):
    first, *others = ids_of(sheet)
    fill(sheet, (TRUTH | {first: answer}).get)
    if answer.startswith("n"):
        assert labels_in(sheet.parent, classes=None) == true_labels(others)
    else:
        with pytest.raises(ValueError, match=r"round-1.xlsx, cell B2: .* is no class"):
            labels_in(sheet.parent, classes=None)


def test_without_classes_new_answers_become_classes(sheet):
    ids = fill(sheet, lambda id: TRUTH[id] + " " * (int(id) % 2))
    job = open_job(sheet.parent, classes=None)
    later = fill(job.ask(30), lambda id: TRUTH[id].upper())
    assert given_labels(job.table()) == true_labels(ids + later)
    fill(job.ask(1), lambda id: "biling")
    with pytest.raises(ValueError, match=r"round-3.xlsx, cell B2: 'biling' .* slip for 'billing'"):
        job.table()


def repack(path, name, change):
    with zipfile.ZipFile(path) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    parts[name] = change(parts.get(name, b""))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part, contents in parts.items():
            archive.writestr(part, contents)


def before_the_end(more):
    return lambda xml: xml.replace(b"</sheetData>", more + b"</sheetData>")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda xml: xml + b" " * 50_000_000, "over 50 MB"),
        (before_the_end(b"<row/>" * 50_000), "over 50,000 rows"),
        (before_the_end(b'<row r="50001"><c><v>1</v></c></row>'), "over 50,000 rows"),
        (before_the_end(b"<row>" + b"<c/>" * 1_500_000 + b"</row>"), "over 1,500,000 parts"),
        (before_the_end(b"<x/>" * 50_000), "over 50,000 formats"),
        (lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml, "XML entities"),
    ],
)
def test_a_workbook_past_a_limit_is_refused_before_it_is_loaded(sheet, monkeypatch, change, cause):
    repack(sheet, "xl/worksheets/sheet1.xml", change)
    monkeypatch.setattr(openpyxl, "load_workbook", lambda *_, **__: pytest.fail("it was loaded"))
    with pytest.raises(ValueError, match=cause):
        labels_in(sheet.parent)


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_a_sheet_within_the_limit_on_rows_is_read(sheet, suffix):
    if suffix == ".xlsx":
        fill(sheet)
        repack(sheet, "xl/worksheets/sheet1.xml", before_the_end(b'<row r="1048576"/>' * 49_900))
    else:
        save_rows(sheet.with_suffix(suffix), answered(sheet) + [[]] * 49_988)
        assert "over 50,000 rows" in str(open_job(sheet.parent))
        save_rows(sheet.with_suffix(suffix), answered(sheet) + [[]] * 49_987)
    assert "12 answered" in str(open_job(sheet.parent))
