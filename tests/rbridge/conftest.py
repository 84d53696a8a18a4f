"""The R package, installed for the session, and the same R embedded through rpy2."""

import importlib.util
import os
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def r_variables(rscript, tmp_path_factory):
    """The environment variables under which R finds the package, and the package this Python."""
    library, program = tmp_path_factory.mktemp("library"), Path(rscript).with_name("R")
    subprocess.run([program, "CMD", "INSTALL", "-l", library, ROOT / "r-bridge"], check=True)
    return {
        "R_HOME": subprocess.check_output([rscript, "-e", "cat(R.home())"], text=True),
        "R_LIBS": os.pathsep.join(filter(None, [str(library), os.environ.get("R_LIBS")])),
        "RETICULATE_PYTHON": sys.executable,
        "S4VM_PYTHON_SOURCE": str(ROOT),  # whose solver is compiled already
    }


@pytest.fixture
def with_r_package(r_variables, monkeypatch, tmp_path):
    for name, value in r_variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def with_rpy2(with_r_package):
    if importlib.util.find_spec("rpy2") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs rpy2: run `make test`")


@pytest.fixture
def embedded(with_rpy2):
    """`embedded(code, name=value, ...)` runs R in this process, after `register()`."""
    from s4vm_formula.rbridge import register

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # rpy2 remarks on each variable that R's start-up sets
        from rpy2 import robjects
    register()

    def run(code, **values):
        for name, value in values.items():
            robjects.globalenv[name] = value
        return robjects.r(f"({{\n{code}\n}})")  # visibly, or rpy2 3.6 returns None

    return run


@pytest.fixture
def plants(tmp_path):
    """Two bands with four labels, in columns of every kind, with gaps; and R code to read them."""
    row = np.arange(80)
    frame = pd.DataFrame(
        {
            "along": row % 40 / 8,
            "across": np.where(row < 40, -1, 1) + row * 7 % 5 / 16,
            "leaves": pd.array(row * 3 % 7, "Int64"),
            "wet": pd.array(row % 5 < 2, "boolean"),
            "site": np.where(row % 4 == 0, "north", "south"),
            "soil": pd.Categorical.from_codes(row % 3, ["sand", "loam", "clay"]),
            "size": pd.Categorical.from_codes(row // 2 % 3, ["S", "M", "L"], ordered=True),
            "band": pd.Series(np.where(row < 40, "low", "high")).where(
                np.isin(row, [3, 4, 74, 75])
            ),
        }
    )
    for position, name in enumerate(frame.columns[:-1]):
        frame.loc[10 + position, name] = None
    frame.to_csv(tmp_path / "plants.csv", index=False, na_rep="NA")
    code = """
        plants <- read.csv("%s")
        plants$soil <- factor(plants$soil, c("sand", "loam", "clay"))
        plants$size <- ordered(plants$size, c("S", "M", "L"))
        plants$wet <- as.logical(plants$wet)
    """
    return frame, code % (tmp_path / "plants.csv").as_posix()
