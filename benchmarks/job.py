"""The time of each step of a labeling job on a million rows, against that of one fit.

A step is what a new process does: it makes the job, and calls one member.
"""

import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

from s4vm_formula import Labeling, s4vm

from .report import publish
from .runs import read_arguments
from .scale import gaussians
from .timing import seconds

REPEATS = 3
CLASSES = ["no", "yes"]


def fill(path: Path, truth: pd.Series) -> None:
    workbook = openpyxl.load_workbook(path)
    for id_cell, answer_cell in workbook.worksheets[0].iter_rows(min_row=2, max_col=2):
        answer_cell.value = truth[id_cell.value]
    workbook.save(path)


def time_job(data: pd.DataFrame, truth: pd.Series, folder: str) -> dict[str, float]:
    """Seconds for each step, and for the fit of `s4vm` with the job's labels."""

    def job() -> Labeling:
        return Labeling("y ~ .", data, folder=folder, id="id", classes=CLASSES, progress=False)

    times = {}
    for name, sheet in ("first `ask`", "round-1.xlsx"), ("next `ask`", "round-2.xlsx"):
        times[name] = seconds(lambda: job().ask(30))
        fill(Path(folder, sheet), truth)
    times["`print`"] = seconds(lambda: str(job()))
    times["`model`"] = seconds(lambda: job().model)
    tables = []
    times["`table`"] = seconds(lambda: tables.append(job().table()))

    labels = tables[0]["y"].where(tables[0]["source"] == "given").astype("category")
    rows = data.drop(columns="id").assign(y=labels)
    times["fit"] = seconds(lambda: s4vm("y ~ .", rows, progress=False))

    times["`ask_audit`"] = seconds(lambda: job().ask_audit(200))
    fill(Path(folder, "audit-1.xlsx"), truth)
    times["`audit`"] = seconds(lambda: str(job().audit()))
    times["audited `table`"] = seconds(lambda: job().table(0.9))
    return times


def measure(n_rows: int, id_kind: str, repeats: int) -> pd.Series:
    """Median seconds. Text IDs in no order are the slowest kind, and rising numbers the fastest."""
    x, y = gaussians(n_rows)
    data = pd.DataFrame(x).add_prefix("x")
    shuffled = np.random.default_rng(0).permutation(n_rows)
    data["id"] = np.arange(n_rows) if id_kind == "numbers" else [f"T-{i:08d}" for i in shuffled]
    truth = pd.Series(np.array(CLASSES)[y], data["id"].astype(str))
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(time_job(data, truth, folder))
    return pd.DataFrame(runs).median()


def main() -> None:
    quick = read_arguments(__doc__).quick
    measure(5000, "numbers", 1)  # loads and compiles everything
    rows = []
    for id_kind in "numbers", "text":
        times = measure(50_000 if quick else 1_000_000, id_kind, REPEATS)
        fit = times.pop("fit")
        ratios = {step: f"{time / fit:.2f}" for step, time in times.items()}
        rows.append({"IDs": id_kind, "One fit": f"{fit:.1f} s"} | ratios)
    publish("benchmarks.md", {"job": rows}, not quick)


if __name__ == "__main__":
    main()
