"""The folder is the job: it outlasts kills, other processes and later releases."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from job_cases import (
    TICKETS,
    fill,
    fingerprints,
    given_labels,
    ids_of,
    open_job,
    true_labels,
    with_labels,
)

FIXTURE = Path(__file__).parents[1] / "fixtures" / "job1"


def forked(how, step, folder):
    command = [sys.executable, Path(__file__).with_name("forked_steps.py"), how, step, folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(("step", "is_begun"), [("ask", False), ("ask_audit", True)])
def test_a_kill_at_any_moment_loses_no_answer_and_the_job_goes_on(tmp_path, step, is_begun):
    (folder := tmp_path / "job").mkdir()
    asked = fill(open_job(folder).ask(9)) if is_begun else []
    before = fingerprints(folder)
    forked("killed", step, folder)

    n_sheets = []
    for copy in sorted(tmp_path.glob("killed-*")):
        job = open_job(copy)
        getattr(job, step)(10)
        assert fingerprints(copy).items() >= before.items()
        sheets = [path for path in copy.glob("*.xlsx") if path.name not in before]
        ids = asked + [id for path in sheets for id in fill(path)]
        assert len(set(ids)) == len(asked) + 10 * len(sheets)
        assert f"{len(ids)} with a label" in str(job)
        assert " out" not in str(job)
        assert not is_begun or job.audit().n_audited == 10 * len(sheets)
        n_sheets.append(len(sheets))
    # The killed step has left no sheet up to some moment, and a whole one from then on.
    assert n_sheets == sorted(n_sheets)
    assert n_sheets.count(1) > 5
    assert n_sheets.count(2) > 1


@pytest.mark.parametrize("step", ["ask", "ask_audit"])
def test_processes_that_ask_at_once_get_other_files_and_other_rows(tmp_path, step):
    job = open_job(folder := tmp_path / "job")
    asked = fill(job.ask(9))
    names = forked("at once", step, folder)
    assert len(set(names)) == 3
    assert len({id for name in names for id in fill(folder / name)} - set(asked)) == 30
    assert step == "ask" or job.audit().n_audited == 30


def test_a_file_that_has_the_next_name_is_not_replaced(tmp_path):
    job = open_job(tmp_path)
    shutil.copy(job.ask(5), tmp_path / "Round-2.xlsx")
    before = fingerprints(tmp_path)
    assert job.ask(5).name == "round-3.xlsx"
    assert fingerprints(tmp_path).items() > before.items()


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FIXTURE / "topics", tmp_path / "topics")


def test_a_folder_of_the_first_format_goes_on(stored):
    expected = pd.read_csv(FIXTURE / "table.csv", dtype={"ticket": str})
    job = open_job(stored, expected[list(TICKETS)])
    table = job.table(0.8)
    for name in "topic", "source":
        assert table[name].tolist() == expected[name].tolist()
    # The release that wrote the table did not count the audit's blank against the labels.
    assert (table["accepted"] <= expected["accepted"]).all()
    assert table["accepted"].sum() > 0.9 * expected["accepted"].sum()
    assert table["probability"].tolist() == pytest.approx(expected["probability"], nan_ok=True)
    assert (job.audit().n_audited, job.audit().n_blank) == (99, 1)
    earlier = {id for path in stored.glob("*.xlsx") for id in ids_of(path)}
    assert (path := job.ask(20)).name == "round-3.xlsx"
    assert not earlier & set(ids_of(path))
    assert json.loads((stored / "records" / "job.json").read_text())["version"] == 2
    for sheet in stored.glob("*.*"):
        sheet.unlink()
    assert given_labels(job.table(0.8)) == given_labels(expected)


def test_a_folder_of_the_second_format_goes_on(tmp_path):
    fixture = FIXTURE.with_name("job2")
    job = open_job(folder := shutil.copytree(fixture / "topics", tmp_path / "topics"))
    expected, table = pd.read_csv(fixture / "table.csv", dtype={"ticket": str}), job.table(0.8)
    assert given_labels(table) == given_labels(expected)
    assert len(given_labels(table)) == 30 + 10 - 1 + 99
    # The last rows came after the audit was drawn, so they have today's model's labels.
    for name in "topic", "source", "accepted":
        assert table[name][:250].tolist() == expected[name][:250].tolist()
    assert set(table["topic"]) == {"billing", "bug", "misc"}
    assert not table["accepted"][250:].any()
    # One row was skipped, and the draw passed over the one in dispute.
    assert (job.audit().n_audited, job.audit().n_blank) == (99, 2)
    assert ids_of(job.review(1))[0] in ids_of(folder / "round-1.xlsx")[:3]


def test_a_folder_of_the_first_format_notices_other_rows_under_its_ids(stored):
    with pytest.raises(ValueError, match=r"round-1.xlsx .* renumbered"):
        open_job(stored, TICKETS.assign(ticket=TICKETS["ticket"].to_numpy()[::-1])).table()
    with pytest.raises(ValueError, match="leading zeros"):
        open_job(stored, TICKETS.astype({"ticket": int})).table()


def test_another_job_and_a_newer_format_are_refused(stored):
    with pytest.raises(ValueError, match="has the response 'topic', not 'mood'"):
        open_job(stored, formula="mood ~ size")
    with pytest.raises(ValueError, match="`folder` must be a folder"):
        open_job(stored / "round-1.xlsx")
    (stored / "records" / "job.json").write_text(json.dumps({"version": 3}))
    with pytest.raises(ValueError, match=r"format 3.*Update the package"):
        open_job(stored)


@pytest.mark.parametrize(
    "pattern", ["job.json", "1/record.json", "3/frozen.npz", "4/seen.npz", "answers/*"]
)
def test_a_damaged_record_is_named_and_the_advice_keeps_every_answer(stored, pattern):
    expected = given_labels(open_job(stored).table(0.8))
    assert expected == true_labels(expected)
    open_job(stored).ask(3)
    (path,) = (stored / "records").glob(pattern)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"{path.name}' is not all there yet") as caught:
        open_job(stored).table()
    named = Path(str(caught.value).split("remove only '")[1].split("'")[0])
    assert named in (path, path.parent)
    assert named.name not in ("records", "answers")
    shutil.rmtree(named) if named.is_dir() else named.unlink()
    assert f"{len(expected)} with a label" in str(open_job(stored))
    assert open_job(stored).ask(3).name == "round-4.xlsx"


def test_the_sheets_alone_keep_every_answer(stored):
    expected = given_labels(open_job(stored).table(0.8))
    shutil.rmtree(stored / "records")
    assert given_labels(open_job(stored).table()) == expected


def test_two_machines_that_wrote_a_sheet_of_one_name_lose_no_answer(tmp_path):
    here = open_job(tmp_path / "here")
    asked = fill(here.ask(9))
    there = shutil.copytree(tmp_path / "here", tmp_path / "there")
    asked += fill(here.ask(5)) + fill(open_job(there).ask(20))
    shutil.copy(there / "round-2.xlsx", tmp_path / "here" / "round-2 (conflicted copy).xlsx")
    shutil.copytree(there / "records/2", tmp_path / "here" / "records/2 (conflicted copy)")
    assert given_labels(here.table()) == true_labels(asked)


@pytest.mark.parametrize("step", ["save", "ask"])
def test_what_a_killed_process_left_is_removed_once_it_is_old(tmp_path, step):
    job = open_job(tmp_path, with_labels())
    folder = tmp_path / "records" if step == "ask" else tmp_path
    old_file, old_folder, young = (folder / f".{digit * 32}.part" for digit in "012")
    foreign = folder / ".download.part"
    old_folder.mkdir()
    for path in old_file, old_folder / "record.json", young, foreign:
        path.write_bytes(b"half")
    for path in old_file, old_folder, foreign:
        os.utime(path, (0, 0))
    job.ask(3) if step == "ask" else job.model.save(tmp_path / "model.s4vm")
    assert set(folder.glob("*.part")) == {young, foreign}


def test_the_fuzzer_finds_nothing_in_its_first_inputs():
    command = [sys.executable, "-m", "benchmarks.fuzz_job", "300"]
    done = subprocess.run(command, cwd=FIXTURE.parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "300 inputs" in done.stdout
