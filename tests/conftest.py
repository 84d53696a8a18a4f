"""Seeds for every test, live R as the oracle, mlbench's data sets, and a Ctrl-C that works."""

import functools
import itertools
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

HOW_TO_GET_R = (
    "needs R with e1071, mlbench and jsonlite: run `make test` with micromamba, mamba or conda "
    "installed, or set S4VM_RSCRIPT to an Rscript that has them"
)

PRELUDE = """
suppressPackageStartupMessages(library(e1071))
invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
.column <- function(x) {
  cells <- unlist(lapply(x$values, function(cell) if (is.null(cell)) NA else cell))
  if (x$type != "factor") return(as.vector(cells, x$type))
  factor(cells, seq_along(x$levels) - 1, unlist(x$levels), ordered = x$ordered)
}
.input <- function(x) switch(x$kind,
  frame = data.frame(lapply(x$columns, .column), check.names = FALSE),
  matrix = matrix(.column(x$column), x$rows, byrow = TRUE),
  vector = .column(x$column))
invisible(list2env(lapply(jsonlite::read_json("inputs.json"), .input), globalenv()))
.result <- eval(parse("code.R", encoding = "UTF-8"), globalenv())
jsonlite::write_json(.result, "result.json", digits = I(17), auto_unbox = TRUE, na = "null",
                     null = "null", dataframe = "columns", force = TRUE)
"""

DESCRIBE_FRAME = """
data(list = name, package = "mlbench")
lapply(get(name), function(x) list(
  values = I(as.numeric(x)), levels = if (is.factor(x)) I(levels(x)), ordered = is.ordered(x)))
"""


def draw_seeds_in_order(seeded=np.random.default_rng):
    """Unseeded calls still differ from each other, but are the same in every run."""
    first = int(os.environ.get("S4VM_TEST_SEED", 0))
    seeds = itertools.count(first * 2**32 + 2**31)
    np.random.default_rng = lambda seed=None: seeded(next(seeds) if seed is None else seed)
    np.random.seed(first)  # noqa: NPY002 (scikit-learn's own draws)


def pytest_collectstart():
    draw_seeds_in_order()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    draw_seeds_in_order()


def describe_column(values):
    cells = pd.Series(values)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return {
            "type": "factor",
            "values": [None if code < 0 else code for code in cells.cat.codes.tolist()],
            "levels": [str(level) for level in cells.cat.categories],
            "ordered": bool(cells.cat.ordered),
        }
    types = {"boolean": "logical", "string": "character"}
    return {
        "type": types.get(pd.api.types.infer_dtype(cells), "double"),
        "values": [None if pd.isna(cell) else cell for cell in cells.tolist()],
    }


def describe(value):
    if isinstance(value, pd.DataFrame):
        return {"kind": "frame", "columns": {str(k): describe_column(v) for k, v in value.items()}}
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return {"kind": "matrix", "rows": len(value), "column": describe_column(value.ravel())}
    return {"kind": "vector", "column": describe_column(value)}


@pytest.fixture(scope="session")
def rscript():
    """The path of an Rscript that has the packages the tests compare with."""
    path = shutil.which(os.environ.get("S4VM_RSCRIPT") or "Rscript")
    probe = "for (p in c('e1071', 'mlbench', 'jsonlite')) find.package(p)"
    if path is None or subprocess.run([path, "-e", probe], capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(HOW_TO_GET_R)
    return os.path.abspath(path)


@pytest.fixture(scope="session")
def r(rscript):
    """`r(code, name=value, ...)` runs R, with e1071 attached, and returns its last value.

    Values may be data frames (categoricals become factors), matrices, vectors or scalars. The
    result comes through JSON at full precision: NA is None, a matrix is a list of rows, and a
    vector of length one is a scalar unless it is wrapped in `I()`.
    """

    def run(code, **inputs):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            described = {key: describe(value) for key, value in inputs.items()}
            (folder / "inputs.json").write_text(json.dumps(described))
            (folder / "code.R").write_text(code, encoding="utf-8")
            (folder / "run.R").write_text(PRELUDE)
            done = subprocess.run([rscript, "run.R"], cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, f"R failed:\n{done.stderr}"
            return json.loads((folder / "result.json").read_text(encoding="utf-8"))

    return run


@pytest.fixture(scope="session")
def mlbench(r):
    """`mlbench("Ozone")` is a fresh copy of that data frame, with its factors and NAs."""

    def column(values, levels, ordered):
        numbers = np.array(values, dtype=float)
        if levels is None:
            return numbers
        return pd.Categorical.from_codes(np.nan_to_num(numbers).astype(int) - 1, levels, ordered)

    @functools.cache
    def load(name):
        return pd.DataFrame({k: column(**v) for k, v in r(DESCRIBE_FRAME, name=name).items()})

    return lambda name: load(name).copy()


@pytest.fixture
def ctrl_c():
    """SIGINT raises KeyboardInterrupt, even in a shell's background job, which ignores it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
