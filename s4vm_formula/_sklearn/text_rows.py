"""The estimator's rows when they have a text, which scikit-learn's checks would refuse."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Flags, Matrix
from .._tables.design.design import Design
from .._tables.design.model_frame import learn_design
from .._tables.design.numeric import check_finite
from .._tables.design.texts import find_texts
from .._tables.design.tuned_texts import tunable_texts
from .._tables.formula.terms import Terms
from .._tables.input.rows import ChosenRows
from .._tables.input.sources import read_data, read_other_rows
from .._tables.text.cells import has_strings
from .checked_rows import CheckedRows

_NAME = "text"  # of the column that a bare list of texts becomes


def as_table(X: Any) -> Any:
    """A bare list, array or Series of texts as a frame, and anything else as it is."""
    if isinstance(X, list | tuple):
        is_flat = not any(map(pd.api.types.is_list_like, X))
    else:
        is_flat = len(getattr(X, "shape", ())) == 1
    if is_flat and has_strings(cells := pd.Series(np.asarray(X, dtype=object), dtype=object)):
        return cells.to_frame(_NAME)
    return X


def learn_text_rows(
    given: list[Any], text_model: Any, tunes: bool, progress: bool | None, n_jobs: int | None
) -> CheckedRows | None:
    """From `X` and any `unlabeled`. None unless `X` is a list of texts or has a column of prose."""
    X, *others = map(as_table, given)
    if (terms := _terms_with_text(X, is_bare=X is not given[0])) is None:
        if text_model is not None:
            raise ValueError("`text_model` needs a list of texts as `X`, or a column of prose.")
        return None
    source, table, _ = read_data(X, None, None)
    tables = [table, *(read_other_rows(more, "unlabeled", table.names, source) for more in others)]
    rows = ChosenRows([(part, np.arange(len(part))) for part in tables], table.names)
    design, x, complete, variables = learn_design(
        rows,
        source,
        terms,
        np.full(len(rows), np.nan),
        has_unlabeled=bool(others),
        na_action="omit",
        text_model=text_model,
        progress=progress,
        n_jobs=n_jobs,
    )
    _check_complete(complete, rows.index)
    check_finite(x, design.columns, rows.index)
    texts = tunable_texts(design, tables, rows.positions) if tunes else ()
    return CheckedRows(given, list(map(len, tables)), design, x, variables, texts)


def encode_text_rows(design: Design, X: Any) -> Matrix:
    encoded = design.encode(as_table(X), times_as_numbers=False)
    _check_complete(encoded.complete, encoded.index)
    return encoded.x


def _terms_with_text(X: Any, is_bare: bool) -> Terms | None:
    if is_bare:
        return Terms.of_columns([_NAME]).with_texts([_NAME])
    if hasattr(X, "columns"):
        with suppress(ValueError, TypeError):  # scikit-learn names the fault in its own words
            table = read_data(X, None, None)[1]
            terms = Terms.of_columns(table.names)
            if texts := find_texts(
                ChosenRows([(table, np.arange(len(table)))], table.names), terms
            ):
                return terms.with_texts(texts)
    return None


def _check_complete(complete: Flags, index: "pd.Index[Any]") -> None:
    if not complete.all():
        raise ValueError(
            f"Row {index[~complete][0]} has a missing value, which the estimator does not take; "
            'fill it in, with "" for a text.'
        )
