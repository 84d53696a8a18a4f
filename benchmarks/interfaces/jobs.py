"""The time of each step of a job. As on a new day, a step makes the job and calls one member."""

import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

from s4vm_formula import Labeling, s4vm

from ..timing import seconds
from .inputs import Table


def fill(path: Path, truth: pd.Series) -> None:
    workbook = openpyxl.load_workbook(path)
    for id_cell, answer_cell in workbook.worksheets[0].iter_rows(min_row=2, max_col=2):
        answer_cell.value = truth[id_cell.value]
    workbook.save(path)


def steps_in_fits(table: Table, repeats: int) -> pd.Series:
    """Medians. The IDs are text and in no order, which is the slowest kind."""
    ids = [f"T-{number:08d}" for number in np.random.default_rng(0).permutation(len(table.y))]
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(_time_job(table, ids, folder))
    times = pd.DataFrame(runs).median()
    return times.drop("fit") / times["fit"]


def _time_job(table: Table, ids: list[str], folder: str) -> dict[str, float]:
    data, truth = table.x.assign(id=ids), table.y.set_axis(ids)

    def job() -> Labeling:
        return Labeling("y ~ .", data, folder=folder, id="id")

    times = {}
    for name, sheet in ("first `ask`", "round-1.xlsx"), ("next `ask`", "round-2.xlsx"):
        times[name] = seconds(lambda: job().ask(50))
        fill(Path(folder, sheet), truth)
    tables = []
    times["`table`"] = seconds(lambda: tables.append(job().table()))
    times["`print`"] = seconds(lambda: str(job()))
    times["`table` again"] = seconds(lambda: job().table())
    times["`model`"] = seconds(lambda: job().model)

    rows = table.x.assign(y=tables[0]["y"].where(tables[0]["source"] == "given"))
    times["fit"] = seconds(lambda: s4vm("y ~ .", rows))

    times["`ask_audit`"] = seconds(lambda: job().ask_audit(200))
    fill(Path(folder, "audit-1.xlsx"), truth)
    times["`audit`"] = seconds(lambda: str(job().audit()))
    times["audited `table`"] = seconds(lambda: job().table(0.9))
    return times
