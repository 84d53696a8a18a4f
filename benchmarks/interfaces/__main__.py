"""Times every feature through every way of calling it. Nothing else should run on the machine."""

import argparse
import contextlib
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from s4vm_formula import s4vm

from ..report import publish
from ..timing import median_seconds
from . import inputs, jobs, python

JUDGED_SEED = 1  # tune on any other
REPEATS = {"small": 3, "large": 2}


def python_rows(group, size: str, seed: int) -> Iterator[dict]:
    for race in group(size, seed):
        repeats = 1 if group is python.tuning else REPEATS[size]
        warm_ups = int(size == "small")  # which comes first
        ours, theirs = median_seconds(race.ours, race.theirs, repeats=repeats, warm_ups=warm_ups)
        yield _row(race.name, race.table, race.rival, ours, theirs)


def r_rows(size: str, seed: int) -> Iterator[dict]:
    table = inputs.mixed(size, "R", seed)
    table.data.to_csv("table.csv", index=False)
    script, rscript = Path(__file__).with_name("races.R"), os.environ.get("S4VM_RSCRIPT", "Rscript")
    printed = subprocess.check_output([rscript, script, "table.csv", str(REPEATS[size])], text=True)
    for name, rival, *times in (line.split("\t") for line in printed.splitlines()):
        yield _row(name, table, rival, *map(float, times))


def job_rows(seed: int) -> list[dict]:
    tables = [inputs.mixed(size, "job", seed) for size in REPEATS] + [inputs.texts("large", seed)]
    jobs.steps_in_fits(tables[0], 1)  # loads the libraries
    return [
        {"Table": str(table)} | jobs.steps_in_fits(table, repeats).map("{:.2f}".format).to_dict()
        for table, repeats in zip(tables, (3, 3, 1), strict=True)
    ]


def growth_rows(seed: int) -> list[dict]:
    tables = (
        inputs.numbers("large", seed, n_rows=1_000_000),
        inputs.texts("large", seed, n_rows=200_000),
    )
    rows = []
    for table in tables:
        parts = table, table.head(len(table.y) // 10)
        whole, tenth = median_seconds(
            *(partial(s4vm, "y ~ .", p.data) for p in parts), repeats=1, warm_ups=0
        )
        rows.append({"Table": str(table), "A fit": f"{whole:.1f} s"})
        rows[-1]["Against a tenth of the rows"] = f"{whole / tenth:.1f} times as long"
    return rows


def _row(name: str, table: inputs.Table, rival: str, ours: float, theirs: float) -> dict:
    print(f"{ours / theirs:5.2f} {ours:7.3f} s  {name}; {table}; {rival}", flush=True)
    return {"Work": name, "Table": str(table), "Rival": rival, "ours": ours, "ratio": ours / theirs}


def _shown(rows: pd.DataFrame, ratio_title: str) -> list[dict]:
    figures = {"Our time": rows["ours"].map("{:.2f} s".format)}
    figures[ratio_title] = rows["ratio"].map("{:.2f}".format)
    return rows.drop(columns=["ours", "ratio"]).assign(**figures).to_dict("records")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=JUDGED_SEED, help="any other only prints")
    parser.add_argument("--only", nargs="+", help="groups to run and print, such as texts or r")
    arguments = parser.parse_args()
    seed, only = arguments.seed, arguments.only
    write = seed == JUDGED_SEED and not only
    groups = {group.__name__: partial(python_rows, group) for group in python.GROUPS} | {
        "r": r_rows
    }
    warnings.simplefilter("ignore")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is byte-compiled

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        chosen = [group for name, group in groups.items() if not only or name in only]
        rows = pd.DataFrame([row for g in chosen for size in REPEATS for row in g(size, seed)])
    tables = {
        name: make(seed)
        for name, make in {"jobs": job_rows, "growth": growth_rows}.items()
        if not only or name in only
    }
    if not only:
        by_rival = rows["Rival"]
        rivalled = rows[~by_rival.isin([python.FITS, python.LIBSVM])]
        mean = {
            "Work": "**Geometric mean**",
            "Ratio": f"{np.exp(np.log(rivalled['ratio']).mean()):.2f}",
        }
        tables |= {
            "against rivals": [*_shown(rivalled, "Ratio"), mean],
            "against libsvm": _shown(
                rows[by_rival == python.LIBSVM].drop(columns="Rival"), "Ratio"
            ),
            "in fits": _shown(rows[by_rival == python.FITS].drop(columns="Rival"), "Fits"),
        }
    publish("benchmarks.md", tables, write)


if __name__ == "__main__":
    main()
