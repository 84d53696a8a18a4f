"""Whole jobs in both languages, with sheets that a spreadsheet program has opened and saved."""

import shutil
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from job_cases import (
    TICKETS,
    TRUTH,
    fill,
    fingerprints,
    given_labels,
    ids_of,
    open_job,
    rows_of,
    true_labels,
)

from tests.rbridge.conftest import r_variables, with_r_package  # noqa: F401 (fixtures)

pytestmark = pytest.mark.libreoffice

CSV = "csv:Text - txt - csv (StarCalc):"  # then the codes of the separator, quote and encoding

# Each takes a step, then the folders. The last step saves the results beside them.
PYTHON_STEP = """
import sys
import pandas as pd
from s4vm_formula import Labeling

tickets = pd.read_csv("tickets.csv", dtype={"ticket": str})
step, *folders = sys.argv[1:]
for folder in folders:
    job = Labeling("topic ~ . - body", tickets, folder=folder, id="ticket",
                   classes=["billing", "bug", "other"], show="body")
    if step == "round":
        job.ask(15)
    elif step == "audit":
        job.ask_audit(120)
    else:
        table = job.table(precision=0.8).assign(accuracy=job.audit().accuracy.estimate)
        table.to_csv(f"{folder}.csv", index=False)
"""
R_STEP = """
library(s4vm)
options(warn = 2)
invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
tickets <- read.csv("tickets.csv", colClasses = c(ticket = "character"), encoding = "UTF-8")
step <- commandArgs(TRUE)[1]
for (folder in commandArgs(TRUE)[-1]) {
  job <- labeling(topic ~ . - body, tickets, folder = folder, id = "ticket",
                  classes = c("billing", "bug", "other"), show = "body")
  if (step == "round") {
    job$ask(15)
  } else if (step == "audit") {
    job$ask.audit(120)
  } else {
    table <- cbind(job$table(precision = 0.8), accuracy = job$audit()$accuracy$estimate)
    write.csv(table, paste0(folder, ".csv"), row.names = FALSE, fileEncoding = "UTF-8")
  }
}
"""


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    """`convert(paths, "xlsx")` opens and saves the files in one call, and gives the new ones."""
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def run(paths, kind, *options):
        inputs, outputs = tmp_path_factory.mktemp("opened"), tmp_path_factory.mktemp("saved")
        copies = [shutil.copy(path, inputs / f"{i}{path.suffix}") for i, path in enumerate(paths)]
        command = ["soffice", profile, "--headless", *options, "--convert-to", kind]
        subprocess.run([*command, "--outdir", outputs, *copies], check=True, capture_output=True)
        return [outputs / f"{i}.{kind.split(':')[0]}" for i in range(len(paths))]

    return run


def spoil(path):
    """Answer as a careless person would. Returns the IDs that have an answer."""
    ids = ids_of(path)
    blank, marked, deleted = ids[2:5]
    styles = [str.upper, " {} ".format, str.title, str]
    answers = {id: styles[at % 4](TRUTH[id]) for at, id in enumerate(ids)}
    fill(path, (answers | {blank: None, marked: "?"}).get)

    workbook = openpyxl.load_workbook(path)
    sheet = workbook.worksheets[0]
    last_column = sheet.cell(1, sheet.max_column).column_letter
    places = {id: 2 + 2 * at for at, id in enumerate(sorted(ids, reverse=True))}
    for row, id in enumerate(ids, 2):  # sorted, with an empty row after each
        if id != deleted:
            sheet.move_range(f"A{row}:{last_column}{row}", places[id] + len(ids) - row)
    sheet.delete_rows(2, len(ids))
    sheet.insert_cols(1)
    sheet.insert_rows(1, 2)
    sheet["A1"], sheet["A3"], sheet["A4"] = "Tickets for Monday", "Remarks", "ask Kim; again"
    workbook.save(path)
    return [id for id in ids if id not in (blank, marked, deleted)]


def check_cells(path):
    header, *rows = rows_of(path)
    assert header == ["ticket", "topic", *TICKETS.columns[1:]]
    expected = TICKETS.set_index("ticket").loc[[row[0] for row in rows]].to_numpy().tolist()
    assert [row[1:] for row in rows] == [[None, *cells] for cells in expected]


@pytest.mark.usefixtures("with_r_package")
def test_whole_jobs_agree_in_each_language_and_across_them(tmp_path, rscript, convert):
    """Each folder's name has the language of each step, and each step is a new process."""
    folders, answered = ["pppp", "rrrr", "pprr", "rrpp"], set()
    (tmp_path / "step.R").write_text(R_STEP)
    commands = {"p": [sys.executable, "-W", "error::UserWarning", "-c", PYTHON_STEP]}
    commands["r"] = [rscript, "step.R"]
    steps = [("round", 1, "xlsx"), ("round", 2, CSV + "59,34,76"), ("audit", 1, "xlsx")]
    for at, (step, number, saved_as) in enumerate([*steps, ("table", None, None)]):
        tickets = TICKETS[: 280 if at == 0 else None].sample(frac=1, random_state=at)
        tickets.to_csv("tickets.csv", index=False)
        before = {folder: fingerprints(tmp_path / folder) for folder in folders if at}
        for language, command in commands.items():
            in_turn = [folder for folder in folders if folder[at] == language]
            done = subprocess.run([*command, step, *in_turn], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        assert all(fingerprints(tmp_path / f).items() >= before[f].items() for f in before)
        if step == "table":
            break
        sheets = [tmp_path / folder / f"{step}-{number}.xlsx" for folder in folders]
        assert len({tuple(ids_of(sheet)) for sheet in sheets}) == 1
        opened = convert(sheets, "xlsx")
        for path in opened:
            check_cells(path)
            answered.update(spoil(path))
        for sheet, path in zip(sheets, convert(opened, saved_as), strict=True):
            shutil.copy(path, sheet.with_suffix(path.suffix))

    first, *others = (pd.read_csv(f"{folder}.csv", dtype={"ticket": str}) for folder in folders)
    pd.testing.assert_frame_equal(first[list(TICKETS)], tickets.reset_index(drop=True))
    assert given_labels(first) == true_labels(answered)
    assert len(answered) == 15 + 15 + 120 - 3 * 3
    accepted = first[first["accepted"] & (first["source"] == "inferred")]
    assert (accepted["topic"] == accepted["ticket"].map(TRUTH)).mean() > 0.8
    for table in others:
        pd.testing.assert_frame_equal(table, first, atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("xlsx", None),
        (CSV + "44,34,76", None),
        (CSV + "59,34,1", None),  # Windows-1252
        (CSV + "9,34,65535", None),  # UTF-16
        ("ods", "is a .ods file; save it as .xlsx"),
    ],
)
def test_each_way_of_saving_gives_the_clean_result_or_names_the_cause(
    tmp_path, convert, kind, cause
):
    data = TICKETS.assign(mixed="日本 abc " * 150)  # saved as many runs of text
    job = open_job(tmp_path, data, show=["body", "mixed"])
    expected = true_labels(fill(sheet := job.ask(40)))
    (saved,) = convert([sheet], kind)
    sheet.unlink()
    shutil.copy(saved, sheet.with_suffix(saved.suffix))
    assert cause in str(job) if cause else given_labels(job.table()) == expected


def test_ids_that_a_spreadsheet_takes_for_numbers_are_found_or_named(tmp_path, convert):
    """That happens when it opens a CSV file."""
    jobs = open_job(tmp_path / "short", TICKETS[:150]), open_job(tmp_path / "long", TICKETS[150:])
    sheets = [job.ask(12) for job in jobs]
    asked = [fill(sheet) for sheet in sheets]
    saved = convert(convert(sheets, CSV + "44,34,76"), "xlsx", "--infilter=CSV:44,34,76,1,,0,false")
    for path, sheet in zip(saved, sheets, strict=True):
        assert str not in map(type, ids_of(shutil.copy(path, sheet)))
    assert given_labels(jobs[0].table()) == true_labels(asked[0])
    with pytest.raises(ValueError, match=r"round-1.xlsx, cell A2: .* has lost digits"):
        jobs[1].table()
