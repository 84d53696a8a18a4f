"""From the arguments of `s4vm()` to the arrays that it fits."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from .._core.arrays import Flags, Floats, Ints, Matrix
from .._core.messages import listed
from .coding import MAX_CELLS
from .dataset import Dataset
from .design import Design
from .labels import ONE_CLASS, check_labeled, code_labels
from .model_frame import Parts, learn_design, positions
from .numeric import check_finite
from .response import Response
from .sources import Sources, read_sources
from .subset import read_subset
from .table import Table


@dataclass(frozen=True, eq=False)
class Training:
    x: Matrix  # unscaled, complete rows only: the data's, then those of `unlabeled`
    y: Floats  # class codes or numbers; NaN for unlabeled rows and in one-classification
    type: str
    design: Design
    response: Response
    index: "pd.Index[Any]"  # the caller's label for each row of x
    positions: Ints  # each row's position in the data, or len(data) + that in `unlabeled`
    unlabeled_index: "pd.Index[Any]"  # all unlabeled rows, the incomplete ones too
    unlabeled_complete: Flags  # which of those are in x
    n_omitted: int  # labeled rows (in one-classification, any rows) with a missing predictor
    formula: str | None
    variables: pd.DataFrame | None  # the predictors' own columns, for the rows of x

    def dataset(self) -> Dataset:
        """The rows as the fit takes them."""
        design = self.design
        return Dataset(self.x, self.y, design.scalable, design.columns, self.response.level_names)


def read_training(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    unlabeled: Any = None,
    type: str | None = None,
    subset: Any = None,
    na_action: str = "omit",
) -> Training:
    if not isinstance(na_action, str) or na_action not in ("omit", "fail"):
        raise ValueError(f"na_action must be 'omit' or 'fail', not {na_action!r}.")
    sources = read_sources(x, y, data, wants_labels=type != ONE_CLASS)
    rows = read_subset(subset, sources.table)
    type, response, codes = _read_response(sources, rows, type)
    parts, codes = _rows_taking_part(sources, rows, codes, unlabeled)
    design, matrix, complete, variables = learn_design(sources, parts)

    index, is_unlabeled = _index(parts), np.isnan(codes)
    is_fitted = is_unlabeled if type == ONE_CLASS else ~is_unlabeled
    if na_action == "fail" and not complete.all():
        _refuse_missing("na_action is 'fail'", sources, parts, index, ~complete)
    if not (is_fitted & complete).any():
        _refuse_missing("No complete row is left to fit", sources, parts, index, is_fitted)
    check_finite(matrix, design.columns, index[complete])
    check_labeled(response, codes[complete])
    return Training(
        x=matrix,
        y=codes[complete],
        type=type,
        design=design,
        response=response,
        index=index[complete],
        positions=positions(parts)[complete],
        unlabeled_index=index[is_unlabeled],
        unlabeled_complete=complete[is_unlabeled],
        n_omitted=int((is_fitted & ~complete).sum()),
        formula=x if isinstance(x, str) else None,
        variables=variables,
    )


def _read_response(sources: Sources, rows: Ints, type: str | None) -> tuple[str, Response, Floats]:
    if not len(rows):
        raise ValueError(f"There are no rows to fit: {sources.table.role} or subset is empty.")
    if (labels := sources.labels) is not None:
        taken = replace(labels, column=labels.column.take(rows), source=labels.source.take(rows))
        return code_labels(taken, type)
    if type not in (None, ONE_CLASS):
        raise ValueError(f"{type} needs a response: give y, or a formula such as 'y ~ .'.")
    return ONE_CLASS, Response(None, "inlier"), np.full(len(rows), np.nan)


def _rows_taking_part(
    sources: Sources, rows: Ints, codes: Floats, unlabeled: Any
) -> tuple[Parts, Floats]:
    """The chosen rows of the data and those of `unlabeled`, less the wholly empty ones."""
    keep = ~np.isnan(codes)
    keep[~keep] = ~sources.table.is_empty(rows[~keep])
    parts, codes = [(sources.table, rows[keep])], codes[keep]
    if unlabeled is None:
        return parts, codes
    table = Design(sources.variables, sources.source).match(unlabeled, "unlabeled")
    if table.is_sparse and not sources.table.is_sparse:
        table = _made_dense(table)
    others = np.flatnonzero(~table.is_empty(np.arange(len(table)), sources.response_columns))
    return [*parts, (table, others)], np.append(codes, np.full(len(others), np.nan))


def _made_dense(table: Table) -> Table:
    """Sparse rows would make the whole matrix sparse, and so turn off the scaling of the data."""
    if len(table) * len(table.names) > MAX_CELLS:
        raise ValueError(
            f"Sparse unlabeled rows beside dense x are made dense, which is limited to "
            f"{MAX_CELLS:,} cells; make x sparse too."
        )
    return replace(table, cells=pd.DataFrame(table.cells.toarray(), copy=False))


def _index(parts: Parts) -> "pd.Index[Any]":
    first, *others = (table.index[rows] for table, rows in parts)
    others = [index for index in others if len(index)]
    index: pd.Index[Any] = first.append(others) if others else first
    return index


def _refuse_missing(
    cause: str, sources: Sources, parts: Parts, index: "pd.Index[Any]", rows: Flags
) -> NoReturn:
    """Name the predictors that `rows` lack, the most often missing first."""
    if not rows.any():
        raise ValueError(f"{cause}: every row is empty.")
    where = f"row {index[rows][0]}" + (f" and {rows.sum() - 1:,} more" if rows.sum() > 1 else "")
    counts = {}
    if not sources.table.is_sparse:
        for name in sources.variables:
            missing = np.concatenate([table.column(name).missing[own] for table, own in parts])
            counts[name] = int(missing[rows].sum())
    names = sorted((name for name in counts if counts[name]), key=lambda name: -counts[name])
    culprit = f"a value of {listed(names, 3)}" if names else "a predictor"
    raise ValueError(f"{cause}: {culprit} is missing in {where}.")
