"""A key to all that a fit depends on, so that its labels can be kept for later steps.

Unlike the digests of rows it is exact: any other type, digit or space gives another key.
"""

import hashlib
import pickle
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Floats
from .._tables.input.table import Table
from .state import JobState


def fit_key(job: JobState, labels: Floats, inputs: Iterable[Any]) -> str | None:
    """`inputs` are the fit's other ones: plain values and arrays. None if one cannot be read."""
    of_job = job.classes, job.classes_for_fit, job.renames.new, job.ids.digest
    digest = hashlib.sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update), protocol=5)
    pickler.fast = True  # so that equal values give equal bytes, whichever are one object
    try:
        for parts in (_code(), of_job, job.ids.positions, np.nan_to_num(labels, nan=-1)), inputs:
            for part in parts:
                pickler.dump(part)
    except (pickle.PicklingError, TypeError, AttributeError, ValueError):
        return None
    return digest.hexdigest()


def is_plain(value: Any) -> bool:
    """Whether an argument is only its value. An object may hide a state, or have an index."""
    if isinstance(value, Mapping):
        return is_plain([*value, *value.values()])
    if isinstance(value, list | tuple):
        return all(map(is_plain, value))
    return value is None or isinstance(value, str | int | float | np.generic)


def exact_cells(table: Table, names: Iterable[str]) -> Iterator[Any]:
    """What decides all cells of these columns, one column at a time."""
    for name in names:
        cells = table.series(name)
        yield name, str(cells.dtype)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            yield cells.cat.categories.tolist(), cells.cat.ordered
            cells = cells.cat.codes
        is_array = isinstance(cells.dtype, np.dtype) and cells.dtype != object
        yield np.ascontiguousarray(cells) if is_array else cells.tolist()


@cache
def _code() -> tuple[str, ...]:
    """The package's source stands for its version, which an edit does not change."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest(), *map(version, ("numpy", "pandas", "scipy", "scikit-learn"))
