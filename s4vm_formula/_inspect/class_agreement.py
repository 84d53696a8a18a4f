"""e1071's classAgreement."""

from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Floats, Ints
from .._tables.input.columns import level_name
from .._tables.input.containers import without_mask


def class_agreement(table: Any, match_names: bool | None = None) -> dict[str, float]:
    """How well two classifications of the same rows agree.

    Args:
        table: Their contingency table, such as `pandas.crosstab(predicted, true)`.
        match_names: Whether to pair rows and columns by name, or by position. By default they
            are paired by name if one side has all the names of the other.

    Returns:
        `diag`, the share of the rows on the diagonal; `kappa`, that share corrected for chance;
        `rand`, the Rand index; and `crand`, the Rand index corrected for chance.

    Example:
        >>> class_agreement([[3, 1], [1, 3]])["kappa"]
        0.5
    """
    counts = _read_counts(table)
    rows = columns = np.arange(min(counts.shape))
    if isinstance(table, pd.DataFrame):
        _refuse_margins(table, counts)
        named_rows, named_columns = _pair_by_name(table)
        if match_names or (match_names is None and len(named_rows) == len(rows)):
            rows, columns = named_rows, named_columns
        elif match_names is None and (named_rows != named_columns).any():
            raise ValueError(
                "Some names are in different places among the rows and the columns, and each side "
                "has names of its own. Pass match_names=True to pair them by name, or False to "
                "pair them by position."
            )
    shares = counts / counts.sum()
    diag = shares[rows, columns].sum()
    by_chance = shares.sum(axis=1)[rows] @ shares.sum(axis=0)[columns]
    with np.errstate(invalid="ignore", divide="ignore"):  # undefined for one class, as in R
        kappa = (diag - by_chance) / (1 - by_chance)
        rand, crand = _rand_indices(counts)
    return {"diag": float(diag), "kappa": float(kappa), "rand": rand, "crand": crand}


def _pair_by_name(table: pd.DataFrame) -> Ints:
    """The positions of the rows, and of the columns, that share a name: 1, 1.0 and "1" do."""
    columns = {level_name(name): j for j, name in enumerate(table.columns)}
    names = map(level_name, table.index)
    pairs = [(i, columns[name]) for i, name in enumerate(names) if name in columns]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2).T


def _refuse_margins(table: pd.DataFrame, counts: Floats) -> None:
    if table.index[-1] == table.columns[-1] == "All" and 4 * counts[-1, -1] == counts.sum():
        raise ValueError("`table` must be a table of counts without totals: leave out `margins`.")


def _read_counts(table: Any) -> Floats:
    # Through lists, since NumPy makes objects of pandas' nullable numbers.
    counts = np.array(np.asarray(without_mask(table)).tolist())
    is_table = counts.ndim == 2 and counts.dtype.kind in "iuf" and np.isfinite(counts).all()
    if not (is_table and (counts >= 0).all() and counts.any()):
        raise ValueError("`table` must be a two-way table of counts, as pandas.crosstab gives.")
    return counts.astype(np.float64)


def _rand_indices(counts: Floats) -> tuple[float, float]:
    """The Rand index and its correction for chance, from the pairs of rows that share a class.

    See Hubert and Arabie, "Comparing Partitions" (Journal of Classification, 1985).
    """
    in_both, in_first, in_second, in_all = (
        np.sum(sizes * (sizes - 1) / 2)
        for sizes in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    expected = in_first * in_second / in_all
    rand = 1 - (in_first + in_second - 2 * in_both) / in_all
    return float(rand), float((in_both - expected) / ((in_first + in_second) / 2 - expected))
