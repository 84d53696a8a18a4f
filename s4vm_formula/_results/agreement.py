"""e1071's classAgreement."""

from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import Floats


def class_agreement(table: Any, match_names: bool = False) -> dict[str, float]:
    """How well two classifications of the same rows agree.

    Args:
        table: Their contingency table, such as `pandas.crosstab(predicted, true)`.
        match_names: Pair rows and columns by name, not by position. Use it when a class may be
            absent from one side, or the two sides are in different orders.

    Returns:
        `diag`, the share of the rows on the diagonal; `kappa`, that share corrected for chance;
        `rand`, the Rand index; and `crand`, the Rand index corrected for chance.
    """
    counts = _read_counts(table)
    rows = columns = np.arange(min(counts.shape))
    if match_names and isinstance(table, pd.DataFrame):
        matches = table.columns.astype(object).get_indexer(table.index.astype(object))
        rows, columns = np.flatnonzero(matches >= 0), matches[matches >= 0]
    shares = counts / counts.sum()
    diag = shares[rows, columns].sum()
    by_chance = shares.sum(axis=1)[rows] @ shares.sum(axis=0)[columns]
    with np.errstate(invalid="ignore", divide="ignore"):  # undefined for one class, as in R
        kappa = (diag - by_chance) / (1 - by_chance)
        rand, crand = _rand_indices(counts)
    return {"diag": float(diag), "kappa": float(kappa), "rand": rand, "crand": crand}


def _read_counts(table: Any) -> Floats:
    counts = np.asarray(table)
    is_table = counts.ndim == 2 and counts.dtype.kind in "iuf" and np.isfinite(counts).all()
    if not (is_table and (counts >= 0).all() and counts.any()):
        raise ValueError("`table` must be a two-way table of counts, as pandas.crosstab gives.")
    return counts.astype(np.float64)


def _rand_indices(counts: Floats) -> tuple[float, float]:
    """Hubert and Arabie's formulas, on the pairs of rows that share a class."""
    in_both, in_first, in_second, in_all = (
        np.sum(sizes * (sizes - 1) / 2)
        for sizes in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    expected = in_first * in_second / in_all
    rand = 1 - (in_first + in_second - 2 * in_both) / in_all
    return float(rand), float((in_both - expected) / ((in_first + in_second) / 2 - expected))
