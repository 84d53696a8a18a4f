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
    path = open_job(tmp_path, with_labels()).ask(40)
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


def test_cells_of_every_kind_are_shown(tmp_path):
    cells = {
        "=name": ("a\x00b", "a b"),
        "long": ("x" * 40_000, "x" * 32_766 + "…"),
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
    path = open_job(tmp_path, data, "topic ~ size", classes=["=1+1", "1-2"]).ask(2)
    header, row, _ = rows_of(path)
    assert dict(zip(header[3:], row[3:], strict=True)) == {k: v for k, (_, v) in cells.items()}
    cells = (cell for tab in openpyxl.load_workbook(path) for row in tab for cell in row)
    assert not {cell.data_type for cell in cells} & {"f", "e"}


def test_of_too_many_columns_the_text_is_shown(tmp_path):
    numbers = pd.DataFrame(np.ones((20, 250))).add_prefix("v")
    data = pd.concat([numbers, TICKETS[:20]], axis=1)
    with pytest.warns(UserWarning, match="room for 200 columns"):
        header = rows_of(open_job(tmp_path, data).ask(3))[0]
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
    ids, rows = ids_of(sheet), answered(sheet)
    save_rows(sheet.with_name("second.csv"), [rows[0], [ids[3], "billing"]])
    rows[1][1], rows[2][0], rows[3][0], rows[4][1] = "biling", "99999", None, "bug"
    save_rows(sheet, [["A title"], *rows])
    job = open_job(sheet.parent)
    with pytest.raises(ValueError, match="4 faults") as caught:
        job.ask()
    assert str(caught.value).splitlines()[1:] == [
        "- round-1.xlsx, cell A4: the ID '99999' is unknown: no sheet or row of the data has it.",
        f"- round-1.xlsx, cell A5: the answer '{rows[3][1]}' has no ID.",
        "- round-1.xlsx, cell B3: 'biling' is no class; the nearest is 'billing'.",
        f"- the row '{ids[3]}' is 'bug' in round-1.xlsx, cell B6 but 'billing' in second.csv, "
        "cell B2; make them agree.",
    ]
    assert str(job).endswith(str(caught.value))
    assert not sheet.with_name("round-2.xlsx").exists()


def test_a_sheet_that_disagrees_with_the_data_is_named(sheet):
    first = fill(sheet, lambda id: "bug")[0]
    data = TICKETS.assign(topic=TICKETS["ticket"].map({first: "other"}))
    with pytest.raises(ValueError, match=r"'other' in the data but 'bug' in round-1.xlsx, cell B2"):
        labels_in(sheet.parent, data=data)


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
        ("round-1.xlsx", each_answer(lambda _: "n/a"), "skips the row"),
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
        ("round-1.csv", "ticket,topic\n00001,Grüße".encode("cp1252"), "not in UTF-8"),
        ("round-1.csv", b'ticket,topic\n00001,bug,"open\n00002,bug', "stray quote"),
    ],
)
def test_a_broken_file_is_named(sheet, name, contents, cause):
    sheet.with_name(name).write_bytes(contents)
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        labels_in(sheet.parent, classes=None)


def test_other_tables_in_the_folder_give_no_answers(sheet):
    expected = true_labels(fill(sheet))
    open_job(sheet.parent).table().to_csv(sheet.with_name("labeled.csv"))
    TICKETS.to_csv(sheet.with_name("tickets.csv"))
    with pytest.warns(UserWarning, match="No answer is taken from") as caught:
        assert labels_in(sheet.parent) == expected
    assert len(caught) == 2


def test_without_classes_new_answers_become_classes(sheet):
    ids = fill(sheet, lambda id: TRUTH[id] + " " * (int(id) % 2))
    job = open_job(sheet.parent, classes=None)
    later = fill(job.ask(30), lambda id: TRUTH[id].upper())
    assert given_labels(job.table()) == true_labels(ids + later)
    fill(job.ask(1), lambda id: "biling")
    with pytest.warns(UserWarning, match="'biling' in 1 row.*if 'billing' is meant"):
        assert job.model.levels == ["biling", *CLASSES]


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
