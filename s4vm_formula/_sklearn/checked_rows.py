"""The estimator's rows as a `Training`. scikit-learn has checked them, by its own rules."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from .._base.arrays import Floats, Matrix, stacked
from .._base.options import Options
from .._fitting.text_tuning.network import RowTexts
from .._tables.design.design import Design
from .._tables.design.model_frame import plain_variables
from .._tables.design.numeric import copied_or_borrowed, for_libsvm, is_borrowed
from .._tables.input.given_rows import GivenRows
from .._tables.input.table import as_series
from .._tables.response.response import Response
from .._tables.response.row_values import read_groups, read_weights
from .._tables.training import Training, checksum, dataset_of


class CheckedRows(NamedTuple):
    """`X` and any `unlabeled`: as they were `given`, their numbers of rows, and as one matrix."""

    given: list[Any]
    sizes: list[int]
    design: Design
    x: Matrix
    variables: pd.DataFrame | None
    texts: tuple[RowTexts, ...] = ()

    @classmethod
    def of_numbers(cls, given: list[Any], matrices: list[Matrix], names: Any) -> "CheckedRows":
        x = stacked(matrices)
        if sparse.issparse(x):
            x = for_libsvm(x)
        elif len(matrices) == 1:
            x = copied_or_borrowed(x)
        columns = [f"x{j}" for j in range(x.shape[1])] if names is None else list(names)
        design = Design(tuple(columns), "array" if names is None else "frame")
        sizes = [matrix.shape[0] for matrix in matrices]
        return cls(given, sizes, design, x, plain_variables(design, x))


def as_training(
    rows: CheckedRows,
    labels: Any,
    classes: Any,
    codes: Floats,
    weights: Any,
    groups: Any,
    options: Options,
) -> tuple[Training, Any]:
    """Also the classes that kept a label."""
    design, x, n_given = rows.design, rows.x, len(codes)
    first, *others = (
        given.index if _has_index(given) else pd.RangeIndex(size)
        for given, size in zip(rows.given, rows.sizes, strict=True)
    )
    if isinstance(labels, pd.Series) and not _has_index(rows.given[0]):
        first = labels.index  # a Pipeline's steps drop the index of X, but pass y on as it is
    index = first.append(others) if others else first
    y = np.r_[codes, np.full(len(index) - n_given, np.nan)]
    if weights is not None:
        weights = read_weights(
            _cells(weights, "sample_weight", n_given, len(y)), ~np.isnan(y), index
        )
        y[weights == 0] = np.nan
    labeled = ~np.isnan(y)
    if groups is not None:
        groups = read_groups(_cells(groups, "groups", n_given, len(y)), labeled, index)
    kept, y[labeled] = np.unique(y[labeled], return_inverse=True)
    classes = classes[kept.astype(np.intp)]
    response = Response(None, "class", tuple(classes.tolist()))
    return Training(
        rows=dataset_of(
            design, response, x, y, index=index, weights=weights, groups=groups, texts=rows.texts
        ),
        type=str(options.type),
        design=design,
        response=response,
        given=GivenRows.all_in_x(index, y),
        formula=None,
        variables=rows.variables,
        labeled_x=x[labeled] if is_borrowed(x) else None,
        checksum=checksum(x) if is_borrowed(x) else None,
    ), classes


def _has_index(given: Any) -> bool:
    return isinstance(given, pd.DataFrame | pd.Series)


def _cells(given: Any, role: str, n_given: int, n_rows: int) -> "pd.Series[Any]":
    cells = as_series(given, f"`{role}`")
    if len(cells) != n_given:
        raise ValueError(f"`{role}` must have {n_given:,} values, as `X` has, not {len(cells):,}.")
    return cells.astype(object).reset_index(drop=True).reindex(range(n_rows))
