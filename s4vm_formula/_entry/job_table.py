"""The caller's data frame in a labeling job: what the job reads from it, and adds to it."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._core.arrays import Floats, Ints
from .._core.messages import quoted, require
from .._job.ids import RowIds
from .._job.labels import GivenLabels, added_names, refuse_guesses
from .._job.writing import Cells
from .._tables.design.predictors import within_factor
from .._tables.formula.expressions import Name
from .._tables.formula.spellings import from_formulaic
from .._tables.formula.terms import read_formula
from .._tables.input.columns import Column, level_name, read_column
from .._tables.input.r_objects import from_rpy2
from .._tables.input.table import Table, as_table
from .._tables.input.vectors import holds_vectors
from .._tables.response.response import Form, Response, unmarked


@dataclass(frozen=True, eq=False)
class JobTable:
    table: Table
    frame: Any  # the same cells, as a pandas frame or a narwhals one of the caller's library
    formula: str
    id: str
    response: str
    names_id: bool  # whether the formula spells out the ID, as "y ~ . - id" does
    form: Form  # of the response's column
    ids: RowIds
    given: GivenLabels

    @classmethod
    def read(
        cls, formula: Any, data: Any, id: str, classes: Iterable[Any] | None, marker: Any
    ) -> "JobTable":
        formula, table = from_formulaic(from_rpy2(formula)), as_table(data, "data")
        require(isinstance(formula, str), "formula", "a formula such as 'topic ~ .'", formula)
        require(isinstance(id, str), "id", "the name of a column", id)
        if not table.is_named:
            raise TypeError("`data` must be a data frame.")
        if isinstance(table.cells, pd.DataFrame):  # the caller may sort theirs in place
            table = replace(table, cells=table.cells.copy(deep=False))
        is_arrow = nw.dependencies.is_pyarrow_table(data)  # which `table` may hold as pandas'
        frame = nw.from_native(data) if is_arrow else table.cells
        ids = RowIds.read(table.series(id), id)
        response, names_id = _read_formula(formula, table.usable_names(), id)

        levels, column = _read_classes(classes), Column(np.full(len(table), np.nan))
        if response in table.names:
            known = None if levels is None else list(map(level_name, levels))
            marker = None if marker is None else level_name(marker).strip()
            column = unmarked(read_column(table.series(response), response, known), marker)
            for name in {"source", f"{response}_source"} & set(table.names):
                is_guess = table.series(name).isin(["inferred"]).to_numpy() & ~column.missing
                refuse_guesses(int(is_guess.sum()), name)
        forms: dict[str, Form] = {"factor": "category", "ordered": "ordered"}
        form, given = forms.get(column.kind, "class"), GivenLabels.read(column, response, levels)
        return cls(table, frame, formula, id, response, names_id, form, ids, given)

    @property
    def index(self) -> "pd.Index[Any]":
        return self.table.index

    def cells(self, rows: Ints) -> list[Cells]:
        """What a sheet shows of the job's `rows`. Nobody can read a column of vectors."""
        positions, frame = self.ids.positions[rows], self.table.cells
        part = frame.take(positions) if isinstance(frame, pd.DataFrame) else frame[positions]
        table = replace(self.table, cells=part, index=pd.RangeIndex(len(rows)))
        columns = ((name, table._series_at(at)) for at, name in enumerate(table.names))
        return [
            (name, _values(cells))
            for name, cells in columns
            if name not in (self.id, self.response) and not holds_vectors(cells)
        ]

    def for_fit(self, labels: Floats, levels: Sequence[Any], aside: Sequence[str]) -> Any:
        """The frame with the job's `labels`, and without the ID and the columns set `aside`."""
        form = "category" if self.given.is_closed and self.form == "class" else self.form
        frame = _with(
            self.table.cells, {self.response: self._decoded(labels[self.ids.rows], levels, form)}
        )
        dropped = {*aside, *[self.id] * (not self.names_id)}
        is_kept = [str(name) not in dropped for name in frame.columns]
        if isinstance(frame, pd.DataFrame):
            return frame.loc[:, is_kept]
        return frame.drop(dropped).to_native()

    def filled(self, labeled: pd.DataFrame, levels: Sequence[Any]) -> Any:
        """The caller's frame with the columns of `Progress.table`."""
        columns = {self.response: self._decoded(labeled.pop("label").to_numpy(), levels, self.form)}
        names = added_names(labeled.columns.tolist(), self.table.names, self.response)
        frame = _with(
            self.frame, columns | dict(zip(names, (labeled[c] for c in labeled), strict=True))
        )
        return frame if isinstance(frame, pd.DataFrame) else frame.to_native()

    def _decoded(self, codes: Floats, levels: Sequence[Any], form: Form) -> "pd.Series[Any]":
        return Response(None, form, tuple(levels)).decode(codes) if levels else pd.Series(codes)


def _with(frame: Any, columns: "dict[str, pd.Series[Any]]") -> Any:
    """A new frame, with these columns added or in the place of those that have their names."""
    if not isinstance(frame, pd.DataFrame):
        return frame.with_columns(*(_beside(frame, name, c) for name, c in columns.items()))
    frame, keys = frame.copy(deep=False), {str(key): key for key in frame.columns}
    for name, cells in columns.items():
        frame[keys.get(name, name)] = cells.array
    return frame


def _read_formula(formula: str, columns: Sequence[str], id: str) -> tuple[str, bool]:
    """The name of the response, and whether the formula spells out the ID."""
    with warnings.catch_warnings(action="ignore"):  # the fit gives them
        terms = read_formula(formula, [name for name in columns if name != id])
        names_id = id in terms.spelled_out
        terms = read_formula(formula, columns) if names_id else terms
    response = terms.response and within_factor(terms.response)
    if not isinstance(response, Name) or response.name == id:
        raise ValueError(
            "The formula of a job must begin with the name of the column to fill, which is not "
            f"`id`, as in 'topic ~ .'; but it is {quoted(formula)}."
        )
    if id in terms.variables:
        raise ValueError(
            f"The `id` column {quoted(id)} is no predictor; take it out of the formula."
        )
    return response.name, names_id


def _read_classes(classes: Iterable[Any] | None) -> list[Any] | None:
    if classes is None:
        return None
    require(pd.api.types.is_list_like(classes), "classes", "a list", classes)
    # A set has another order in each process.
    levels = sorted(classes, key=str) if isinstance(classes, set | frozenset) else list(classes)
    levels = [level.item() if isinstance(level, np.generic) else level for level in levels]
    are_plain = all(isinstance(v, str | int | float) and not pd.isna(v) for v in levels)
    require(are_plain, "classes", "text or numbers", levels)
    return levels


def _values(cells: "pd.Series[Any]") -> list[Any]:
    """Python's own values, with None for a blank."""
    if cells.dtype == np.float32:  # or 0.1 is shown as 0.100000001490116
        cells = cells.astype(str).astype(float)
    values = (cell.item() if isinstance(cell, np.generic) else cell for cell in cells.tolist())
    return [None if is_blank else v for v, is_blank in zip(values, cells.isna(), strict=True)]


def _beside(frame: Any, name: str, cells: "pd.Series[Any]") -> Any:
    """A pandas column as one of the library of a narwhals `frame`."""
    backend = frame.implementation
    if cells.dtype == float:
        return nw.new_series(name, cells.to_numpy(), backend=backend).fill_nan(None)
    if is_categorical := isinstance(cells.dtype, pd.CategoricalDtype):
        codes, levels = cells.cat.codes.to_numpy(dtype=np.intp), cells.cat.categories.tolist()
    else:
        codes, distinct = pd.factorize(cells)
        levels = distinct.tolist()
    if len(set(map(type, levels))) > 1:
        levels = list(map(level_name, levels))
    column = nw.new_series(name, [None, *levels], backend=backend)[codes + 1]
    if is_categorical and column.dtype == nw.String:
        return column.cast(nw.Enum(levels) if backend.is_polars() else nw.Categorical)
    return column
