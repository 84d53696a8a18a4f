"""The caller's data frame in a labeling job: what the job reads from it, and adds to it."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .._base.arrays import Floats, Ints
from .._base.messages import quoted, require
from .._tables.design.guesses import read_guesses
from .._tables.formula.expressions import Name
from .._tables.formula.spellings import from_formulaic
from .._tables.formula.terms import Terms, read_formula, within_factor
from .._tables.guidance import Guidance
from .._tables.input.columns import Column, level_name
from .._tables.input.r_objects import from_rpy2
from .._tables.input.table import Table, as_table
from .._tables.response.cells import read_known_labels, read_labels
from .._tables.response.inferred import check_not_inferred
from .._tables.response.response import Form, Response
from .fit_keys import exact_cells
from .given_labels import DataLabels
from .ids import RowIds
from .labeled_table import added_names
from .state import JobState
from .table_cells import TableCells


@dataclass(frozen=True, eq=False)
class JobTable:
    table: Table
    frame: Any  # the same cells, as a pandas frame or a narwhals one of the caller's library
    formula: str
    id: str
    response: str
    names_id: bool  # whether the formula spells out the ID, as "y ~ . - id" does
    form: Form  # of the response's column
    cells: TableCells
    labels: DataLabels
    guesses: tuple[str, ...]  # the columns

    @classmethod
    def read(
        cls,
        formula: Any,
        data: Any,
        id: str,
        guidance: Guidance,
        marker: Any,
        show: Any,
        aside: Sequence[str],
    ) -> "JobTable":
        """`.` does not stand for the columns that are set `aside`."""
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
        terms, response, names_id = _read_formula(formula, table.usable_names(), id)
        guidance = guidance.within(table, terms)
        used = set(terms.variables) - {*aside, *guidance.guesses}.intersection(terms.under_dot)
        cells = TableCells.of(table, ids, used, _read_show(show, table) - {id, response})

        listed, column = guidance.classes, Column(np.full(len(table), np.nan))
        if response in table.names:
            labels = table.series(response)
            marker = None if marker is None else level_name(marker).strip()
            if listed is None:
                column = read_labels(labels, response, marker)
            else:
                column = read_known_labels(labels, response, marker, listed.names)
            check_not_inferred(table, np.flatnonzero(~column.missing), response)
        forms: dict[str, Form] = {"factor": "category", "ordered": "ordered"}
        form, guesses = forms.get(column.kind, "class"), guidance.guesses
        first = table.series(guesses[0]).rename(guesses[0]) if guesses else None
        given = DataLabels.read(
            column, response, listed, first, lambda: bool(terms.texts) or cells.has_prose
        )
        return cls(table, frame, formula, id, response, names_id, form, cells, given, guesses)

    @property
    def index(self) -> "pd.Index[Any]":
        return self.table.index

    @property
    def ids(self) -> RowIds:
        return self.cells.ids

    def for_fit(self, job: JobState, labels: Floats, rows: Ints | None = None) -> dict[str, Any]:
        """The arguments `data` and `subset`: the job's `rows`, by default all, with its `labels`.

        The labels go as categories, since the job has already read them.
        """
        form = "category" if self.form == "class" else self.form
        columns = {self.response: self._decoded(labels[self.ids.rows], job.levels, form)}
        if job.renames.new:
            columns |= {name: self._renamed_guesses(name, job) for name in self.guesses}
        frame = _with(self.table.cells, columns)
        dropped = [] if self.names_id else [self.id]
        if isinstance(frame, pd.DataFrame):
            data = frame.loc[:, [str(name) not in dropped for name in frame.columns]]
        else:
            data = frame.drop(dropped).to_native()
        return {"data": data, "subset": self.ids.positions[slice(None) if rows is None else rows]}

    def inputs_of_fit(self, aside: Sequence[str]) -> Iterator[Any]:
        """For `fit_key`. Columns that no fit reads only decide which rows are empty."""
        yield self.formula, self.form, self.table.names
        yield self.table.empty_rows([self.id, self.response])
        used = {*self.cells.predictors, *self.guesses, *aside}
        yield from exact_cells(self.table, (name for name in self.table.names if name in used))

    def filled(self, labeled: pd.DataFrame, levels: Sequence[Any]) -> Any:
        """The caller's frame with the columns of `labeled_columns`."""
        columns = {self.response: self._decoded(labeled.pop("label").to_numpy(), levels, self.form)}
        names = added_names(labeled.columns.tolist(), self.table.names, self.response)
        frame = _with(
            self.frame, columns | dict(zip(names, (labeled[c] for c in labeled), strict=True))
        )
        return frame if isinstance(frame, pd.DataFrame) else frame.to_native()

    def _renamed_guesses(self, name: str, job: JobState) -> "pd.Series[Any]":
        column = read_guesses(self.table.series(name), name, job.classes)
        names = np.array([*job.renames.in_guesses(column.levels, job.classes), None], dtype=object)
        return pd.Series(names[np.nan_to_num(column.values, nan=-1).astype(np.intp)], dtype=object)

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


def _read_formula(formula: str, columns: Sequence[str], id: str) -> tuple[Terms, str, bool]:
    """Its terms, the name of the response, and whether the formula spells out the ID."""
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
    return terms, response.name, names_id


def _read_show(show: Any, table: Table) -> set[str]:
    names = [] if show is None else list(show) if pd.api.types.is_list_like(show) else [show]
    require(all(isinstance(name, str) for name in names), "show", "the names of columns", show)
    for name in names:
        table.position(name)  # which refuses an unknown one, with the nearest
    return set(names)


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
