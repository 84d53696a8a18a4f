"""A row is the same row in Python and in R, whatever kinds of columns it has."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from job_cases import fill, open_job, with_labels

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
