"""From the arguments of `s4vm()` to the arrays that it fits."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn, TypeVar

import numpy as np
import pandas as pd

from .._core.arrays import Flags, Floats, Ints, Matrix
from .._core.messages import count, listed, warn
from .._fitting.rows.dataset import Dataset
from .design.coding import MAX_CELLS
from .design.design import Design
from .design.model_frame import Parts, learn_design, positions
from .design.numeric import check_finite
from .input.misreads import warn_of_unlabeled_in_one_class
from .input.sources import Sources, read_sources
from .input.subset import read_subset
from .input.table import Table
from .response.labels import ONE_CLASS, check_labeled, code_labels
from .response.response import Response
from .response.row_values import cells_of, read_groups, read_weights

Values = TypeVar("Values", Floats, Ints, "pd.Index[Any]")


@dataclass(frozen=True, eq=False)
class Training:
    """The `rows` that a fit takes, and what leads from them back to the caller's table."""

    rows: Dataset  # the complete ones: the data's, then those of `unlabeled`
    type: str
    design: Design
    response: Response
    positions: Ints  # each row's position in the data, or len(data) + that in `unlabeled`
    unlabeled_index: "pd.Index[Any]"  # all unlabeled rows, the incomplete ones too
    unlabeled_complete: Flags  # which of those are in x
    n_omitted: int  # labeled rows (in one-classification, any rows) with a missing predictor
    formula: str | None
    variables: pd.DataFrame | None  # the predictors' own columns, for the rows of x
    has_all_rows: bool = True  # False if only the support vectors were saved
    labeled_x: Floats | None = None  # a copy of the labeled rows, if x is the caller's own memory


def dataset_of(design: Design, response: Response, x: Matrix, y: Floats, **by_row: Any) -> Dataset:
    return Dataset(x, y, design.scalable, design.columns, response.level_names, **by_row)


def read_training(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    unlabeled: Any = None,
    type: str | None = None,
    subset: Any = None,
    na_action: str = "omit",
    weights: Any = None,
    groups: Any = None,
) -> Training:
    if not isinstance(na_action, str) or na_action not in ("omit", "impute", "fail"):
        raise ValueError(f"na_action must be 'omit', 'impute' or 'fail', not {na_action!r}.")
    aside = tuple(name for name in (weights, groups) if isinstance(name, str))
    sources, imputes = read_sources(x, y, data, aside), na_action == "impute"
    parts = _rows_taking_part(sources, read_subset(subset, sources.table), unlabeled, imputes)
    type, response, codes = _read_response(sources, parts, type)
    design, matrix, complete, variables = learn_design(sources, parts, imputes)

    index = _index(parts)
    if weights is not None:
        cells = cells_of(weights, "weights", parts, unlabeled)
        in_data = np.arange(len(codes)) < len(parts[0][1])
        is_read = in_data | cells.notna().to_numpy() if type == ONE_CLASS else ~np.isnan(codes)
        weights = read_weights(cells, is_read & complete, index)
        codes[weights == 0] = np.nan
    is_unlabeled = np.isnan(codes)
    is_fitted = is_unlabeled if type == ONE_CLASS else ~is_unlabeled
    if na_action == "fail" and not complete.all():
        _refuse_missing("na_action is 'fail'", sources, parts, index, ~complete)
    if not (is_fitted & complete).any():
        _refuse_missing("No complete row is left to fit", sources, parts, index, is_fitted)
    if (lost := ~is_unlabeled & ~complete).any():
        cause = f"Left out {count(int(lost.sum()), 'labeled row')}"
        warn(_missing(cause, sources, parts, index, lost))
    if groups is not None:
        cells = cells_of(groups, "groups", parts, unlabeled)
        groups = read_groups(cells, is_fitted & complete, index)
    check_finite(matrix, design.columns, _where(complete, index))
    codes = _where(complete, codes)
    check_labeled(response, codes)
    is_borrowed = isinstance(matrix, np.ndarray) and not matrix.flags.writeable
    given = {"index": index, "weights": weights, "groups": groups}
    by_row = {name: _where(complete, own) for name, own in given.items() if own is not None}
    return Training(
        rows=dataset_of(design, response, matrix, codes, **by_row),
        type=type,
        design=design,
        response=response,
        positions=_where(complete, positions(parts)),
        unlabeled_index=index[is_unlabeled],
        unlabeled_complete=complete[is_unlabeled],
        n_omitted=int((is_fitted & ~complete).sum()),
        formula=x if isinstance(x, str) else None,
        variables=variables,
        labeled_x=matrix[is_fitted] if is_borrowed else None,
    )


def _where(wanted: Flags, values: Values) -> Values:
    return values if wanted.all() else values[wanted]


def _read_response(
    sources: Sources, parts: Parts, type: str | None
) -> tuple[str, Response, Floats]:
    rows, n_rows = parts[0][1], sum(len(own) for _, own in parts)
    codes, labels = np.full(n_rows, np.nan), sources.labels
    is_labeled = _is_labeled(sources, rows)
    if labels is not None and type != ONE_CLASS:
        rows = rows[is_labeled]
        taken = replace(labels, column=labels.column.take(rows), source=labels.source.take(rows))
        type, response, codes[np.flatnonzero(is_labeled)] = code_labels(
            taken, type, are_all=len(rows) == n_rows
        )
        return type, response, codes
    if type not in (None, ONE_CLASS):
        raise ValueError(f"{type} needs a response: give y, or a formula such as 'y ~ .'.")
    warn_of_unlabeled_in_one_class(n_rows - (int(is_labeled.sum()) or len(rows)))
    return ONE_CLASS, Response(None, "inlier"), codes


def _is_labeled(sources: Sources, rows: Ints) -> Flags:
    labels = sources.labels
    return np.zeros(len(rows), dtype=bool) if labels is None else ~labels.column.missing[rows]


def _rows_taking_part(sources: Sources, rows: Ints, unlabeled: Any, imputes: bool) -> Parts:
    """The chosen rows of the data and those of `unlabeled`, less the spacers among them."""
    if not len(rows):
        raise ValueError(f"There are no rows to fit: {sources.table.role} or subset is empty.")
    parts = [(sources.table, rows)]
    keep = [_is_labeled(sources, rows) | ~sources.table.is_empty(rows)]
    if unlabeled is not None:
        table = Design(sources.variables, sources.source).match(unlabeled, "unlabeled")
        if table.is_sparse and not sources.table.is_sparse:
            table = _made_dense(table)
        parts.append((table, np.arange(len(table))))
        keep.append(~table.is_empty(parts[1][1], sources.response_columns))
    kept = [(table, _where(flags, own)) for (table, own), flags in zip(parts, keep, strict=True)]
    if imputes and not all(map(np.all, keep)):
        # Where every predictor has blanks, a row with nothing else is a row like the others.
        return parts if all(_blanks(kept, name).any() for name in sources.variables) else kept
    return kept


def _blanks(parts: Parts, name: str) -> Flags:
    return np.concatenate([table.column(name).missing[rows] for table, rows in parts])


def _made_dense(table: Table) -> Table:
    """Sparse rows would make the whole matrix sparse, and so turn off the scaling of the data."""
    if len(table) * len(table.names) > MAX_CELLS:
        raise ValueError(
            f"Sparse unlabeled rows beside dense x are made dense, which is limited to "
            f"{MAX_CELLS:,} cells; make x sparse too."
        )
    return replace(table, cells=pd.DataFrame(table.cells.toarray(), copy=False))


def _index(parts: Parts) -> "pd.Index[Any]":
    first, *others = (t.index if t.are_all(rows) else t.index[rows] for t, rows in parts)
    others = [index for index in others if len(index)]
    index: pd.Index[Any] = first.append(others) if others else first
    return index


def _refuse_missing(
    cause: str, sources: Sources, parts: Parts, index: "pd.Index[Any]", rows: Flags
) -> NoReturn:
    if not rows.any():
        raise ValueError(f"{cause}: every row is empty.")
    raise ValueError(_missing(cause, sources, parts, index, rows))


def _missing(
    cause: str, sources: Sources, parts: Parts, index: "pd.Index[Any]", rows: Flags
) -> str:
    """Name the predictors that `rows` lack, the most often missing first."""
    where = f"row {index[rows][0]}" + (f" and {rows.sum() - 1:,} more" if rows.sum() > 1 else "")
    readable = () if sources.table.is_sparse else sources.variables
    counts = {name: int(_blanks(parts, name)[rows].sum()) for name in readable}
    names = sorted((name for name in counts if counts[name]), key=lambda name: -counts[name])
    culprit = f"a value of {listed(names, 3)}" if names else "a predictor"
    advice = ' To fill the blanks, pass na_action="impute".' if names else ""
    return f"{cause}: {culprit} is missing in {where}.{advice}"
