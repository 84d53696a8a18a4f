"""The folder is the job: it outlasts kills, other processes and later releases."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from job_cases import TICKETS, fill, fingerprints, given_labels, ids_of, open_job, true_labels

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
    for name in "topic", "source", "accepted":
        assert table[name].tolist() == expected[name].tolist()
    assert table["probability"].tolist() == pytest.approx(expected["probability"], nan_ok=True)
    assert (job.audit().n_audited, job.audit().n_blank) == (99, 1)
    earlier = {id for path in stored.glob("*.xlsx") for id in ids_of(path)}
    assert (path := job.ask(20)).name == "round-3.xlsx"
    assert not earlier & set(ids_of(path))


def test_another_job_and_a_newer_format_are_refused(stored):
    with pytest.raises(ValueError, match="has the response 'topic', not 'mood'"):
        open_job(stored, formula="mood ~ size")
    with pytest.raises(ValueError, match="`folder` must be a folder"):
        open_job(stored / "round-1.xlsx")
    (stored / "records" / "job.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(ValueError, match=r"format 2.*Update the package"):
        open_job(stored)


@pytest.mark.parametrize("name", ["job.json", "1/record.json", "3/frozen.npz"])
def test_a_damaged_record_is_named_and_the_advice_keeps_every_answer(stored, name):
    expected = given_labels(open_job(stored).table(0.8))
    assert expected == true_labels(expected)
    path = stored / "records" / name
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"{name}' is damaged.*remove the whole folder 'records'"):
        open_job(stored).table()
    shutil.rmtree(stored / "records")
    assert given_labels(open_job(stored).table()) == expected
    assert open_job(stored).ask(3).name == "round-3.xlsx"


def test_the_fuzzer_finds_nothing_in_its_first_inputs():
    command = [sys.executable, "-m", "benchmarks.fuzz_job", "300"]
    done = subprocess.run(command, cwd=FIXTURE.parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "300 inputs" in done.stdout
