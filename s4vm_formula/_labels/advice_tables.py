"""Advice as tables under the caller's index, and the way back from that index to the rows."""

from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import NO_ROWS, Ints
from .._base.messages import require
from .._fitting.fit import Fit
from .._tables.input.given_rows import IN_X, GivenRows
from .._tables.training import Training
from .adviser import labels_to_check
from .label_table import shown, warn_if_shared
from .next_batch import rows_to_ask


def table_of(training: Training, rows: Ints, **columns: Any) -> pd.DataFrame:
    """A table with these `columns` for some rows of the fit's matrix."""
    return table_of_given(
        training.given, np.flatnonzero(training.given.having(*IN_X))[rows], **columns
    )


def next_labels(training: Training, fit: Fit, n: int, exclude: Any) -> pd.DataFrame:
    rows, scores = rows_to_ask(training.rows, fit.options, n, _excluded(training, exclude))
    codes = fit.transduction[np.searchsorted(training.rows.unlabeled, rows)]
    return table_of(training, rows, label=training.response.decode(codes).array, score=scores)


def suspect_labels(training: Training, fit: Fit, n: int) -> pd.DataFrame:
    rows, others, scores = labels_to_check(training.rows, fit.options, n)
    label, suggested = map(training.response.decode, (training.rows.y[rows], others))
    return table_of(training, rows, label=label.array, suggested=suggested.array, score=scores)


def table_of_given(given: GivenRows, entries: Ints, **columns: Any) -> pd.DataFrame:
    keys = given.keys.take(entries)
    warn_if_shared(keys, given.keys_of(*IN_X))
    return pd.DataFrame({**columns, "row": given.positions[entries]}, keys)


def _excluded(training: Training, exclude: Any) -> Ints:
    """The rows of the fit's matrix that `exclude` names: by one key, by several, or by a table."""
    if exclude is None:
        return NO_ROWS
    if isinstance(exclude, pd.DataFrame):
        exclude = exclude.index
    index = training.rows.index
    is_one = not pd.api.types.is_list_like(exclude) or (
        index.nlevels > 1 and isinstance(exclude, tuple)
    )
    keys = pd.Index([exclude] if is_one else list(exclude))
    require(keys.inferred_type != "boolean", "exclude", "values of the index", list(keys[:3]))
    if len(unknown := keys[~keys.isin(training.given.keys)]):
        raise ValueError(f"`exclude` names a row that is not in the index: {shown(unknown)}.")
    return np.flatnonzero(index.isin(keys))
