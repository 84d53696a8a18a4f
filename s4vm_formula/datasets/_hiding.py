from collections.abc import Hashable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from .._tables.input.columns import Column
from .._tables.input.table import as_table
from .._tables.response.labels import are_classes


def hide_labels(
    df: pd.DataFrame, column: Hashable, keep: int, random_state: Any = None
) -> pd.DataFrame:
    """A copy of `df` in which only `keep` random rows still have a value in `column`.

    At least one row of every class is kept, unless the column holds quantities rather than
    classes. `random_state` is a seed or a NumPy generator.

    Example:
        >>> from s4vm_formula.datasets import load_glass
        >>> int(hide_labels(load_glass(), "Type", keep=24)["Type"].count())
        24
    """
    if not isinstance(df, pd.DataFrame):
        raise TypeError(f"df must be a pandas DataFrame, not {type(df).__name__}.")
    if isinstance(keep, bool) or not isinstance(keep, Integral):
        raise TypeError(f"keep must be a whole number of rows, not {keep!r}.")
    table = as_table(df, "df")
    cells = df.iloc[:, table.position(str(column))]
    is_kept = np.zeros(len(df), dtype=bool)
    is_kept[_draw(table.column(str(column)), keep, np.random.default_rng(random_state))] = True
    if cells.dtype == bool:
        cells = cells.astype("boolean")
    hidden = df.copy()
    hidden.isetitem(table.position(str(column)), cells.where(is_kept).array)
    return hidden


def _draw(labels: Column, keep: int, rng: np.random.Generator) -> Any:
    """Shuffle the labeled rows, and take the first of each class and then the first of the rest."""
    rows = rng.permutation(np.flatnonzero(~labels.missing))
    groups = labels.values[rows] if are_classes(labels) else np.zeros(len(rows))
    _, firsts = np.unique(groups, return_index=True)
    if not len(firsts) <= keep <= len(rows):
        raise ValueError(
            f"keep must be from {len(firsts)} (one row of each class) to {len(rows):,} (every "
            f"labeled row), not {keep}."
        )
    return np.concatenate([rows[firsts], np.delete(rows, firsts)])[:keep]
