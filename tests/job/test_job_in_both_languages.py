"""One job goes on in Python and in R, step by step."""

import itertools
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from job_cases import (
    ANSWERED,
    TICKETS,
    fill,
    fingerprints,
    given_labels,
    ids_of,
    open_job,
    printed,
    with_labels,
)

from tests.rbridge.conftest import r_variables, with_r_package  # noqa: F401 (fixtures)

FORMULA = "topic ~ body + size + age + channel + day + time + flag + count + vector"
R_PRINT = f"""
invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
library(s4vm)
data <- read.csv("data.csv", colClasses = c(ticket = "character"), encoding = "UTF-8")
data <- transform(data, day = as.Date(day), time = as.POSIXct(time), flag = as.logical(flag))
data$channel <- factor(data$channel)
data$vector <- cbind(data$size, data$age / 3)
print(labeling({FORMULA}, data, "job", "ticket"))
data$vector[is.na(data$topic) | data$topic == "", 2][1:3] <- 9
print(labeling({FORMULA}, data, "job", "ticket"))
"""


@pytest.mark.usefixtures("with_r_package")
def test_r_finds_the_rows_that_python_froze(tmp_path, rscript):
    rows = np.arange(300)
    data = with_labels().assign(
        day=pd.Timestamp("2024-02-01") + pd.to_timedelta(rows % 7, "D"),
        time=pd.Timestamp("2024-02-01 08:30:15") + pd.to_timedelta(rows % 5, "h"),
        flag=rows % 2 == 0,
        count=np.where(rows % 9, rows % 4 * 10**9, np.nan),
    )
    data.to_csv(tmp_path / "data.csv", index=False)
    data["vector"] = list(np.column_stack([data["size"], data["age"] / 3]).astype(np.float32))
    fill(open_job(tmp_path / "job", data, FORMULA).ask_audit(30))
    (tmp_path / "print.R").write_text(R_PRINT)
    done = subprocess.run([rscript, "print.R"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    _, same, changed = " ".join(done.stdout.split()).split("Labeling job")
    assert "frozen for the audit" in same
    assert "changed" not in same
    assert "does not vouch for 3 rows" in changed


# It takes one line of R for each step, on the table that is in tickets.csv by then.
R_STEPS = """
options(warn = 2)
suppressPackageStartupMessages(library(s4vm))
steps <- file("stdin", "r")
while (length(step <- readLines(steps, 1))) {
  data <- read.csv("tickets.csv", colClasses = c(ticket = "character"))
  job <- labeling(topic ~ size + age, data, "job", "ticket")
  result <- eval(str2lang(step))
  if (is.data.frame(result)) write.csv(result, "table.csv", row.names = FALSE)
  cat(if (is.character(result)) result, "\\n", sep = "")
  flush(stdout())
}
"""


class JobInR:
    """With the members of `Labeling` that the story below uses."""

    def __init__(self, process, folder):
        self.process, self.folder = process, folder

    def run(self, step):
        print(step, file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        assert reply, f"R failed at {step}"
        return reply.strip()

    def ask(self, n):
        return Path(self.run(f"job$ask({n})"))

    def ask_audit(self, n):
        return Path(self.run(f"job$ask.audit({n})"))

    def review(self, n, of=None):
        return Path(self.run(f"job$review({n}, {'NULL' if of is None else repr(of)})"))

    def rename(self, names):
        self.run(f"job$rename(c({', '.join(f'{old} = {new!r}' for old, new in names.items())}))")

    def table(self, precision=None):
        self.run(f"job$table({precision or ''})")
        return pd.read_csv(self.folder / "table.csv", dtype={"ticket": str})

    def __str__(self):
        return self.run('paste(capture.output(print(job)), collapse = " ")')


@pytest.mark.usefixtures("with_r_package")
@pytest.mark.parametrize("first", ["Python", "R"])
def test_a_job_with_a_rename_a_merge_a_split_a_dispute_and_a_second_month(tmp_path, rscript, first):
    """The languages take turns, so each step is taken in both."""
    fine = ANSWERED["topic"].mask(
        TICKETS["channel"].eq("phone") & ANSWERED["topic"].eq("billing"), "cancel"
    )
    final = fine.replace({"billing": "account", "cancel": "account", "other": "misc"})
    final = final.mask(fine.eq("bug"), np.where(TICKETS["age"] > -0.5, "crash", "slow"))
    at_first, at_last = (dict(zip(TICKETS["ticket"], t, strict=True)) for t in (fine, final))
    data, folder = TICKETS[["ticket", "size", "age"]].assign(topic=fine[:4]), tmp_path / "job"
    (tmp_path / "steps.R").write_text(R_STEPS)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([rscript, "steps.R"], cwd=tmp_path, **pipes) as process:
        in_r = itertools.cycle([first == "R", first != "R"])

        def job(n_rows=200):
            data[:n_rows].to_csv(tmp_path / "tickets.csv", index=False)
            if next(in_r):
                return JobInR(process, tmp_path)
            return open_job(folder, data[:n_rows], "topic ~ size + age", classes=None)

        asked = [*data["ticket"][:4], *fill(sheet := job().ask(40), at_first.get)]
        disputed = next(id for id in ids_of(sheet) if at_first[id] == "other")
        fill(shutil.copy(sheet, folder / "Ben.xlsx"), (at_first | {disputed: "bug"}).get)
        answered = fingerprints(folder)
        assert "agreed on 39 of 40 rows (98%). 1 row is disputed" in printed(job())
        assert fill(job().review(1), at_first.get) == [disputed]
        job().rename({"billing": "account", "cancel": "account"})
        fill(job().review(100, of="bug"), at_last.get)
        asked += fill(job().ask_audit(80), lambda id: at_last[id].replace("misc", "other"))
        job().rename({"other": "misc"})
        first_month = job().table(0.7)

        grown = job(300).table(0.7)
        assert not grown["accepted"][200:].any()
        new = fill(job(300).ask(10), at_last.get) + fill(job(300).ask_audit(50), at_last.get)
        assert set(new) <= set(data["ticket"][200:])
        tables = job(300).table(0.7), job(300).table(0.7)

    for table in grown, *tables:
        for name in "topic", "source", "accepted":
            assert table[name][:200].tolist() == first_month[name].tolist()
    for table in tables:
        assert given_labels(table) == {id: at_last[id] for id in asked + new}
        inferred = table[table["accepted"] & (table["source"] == "inferred")]
        assert inferred.index.min() < 200 <= inferred.index.max()
        assert (inferred["topic"] == inferred["ticket"].map(at_last)).mean() > 0.7
    assert fingerprints(folder).items() >= answered.items()
