"""The response: which problem it poses, and the way between its values and numbers."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..._base.arrays import Floats
from ..._base.messages import listed, quoted
from ..formula.evaluation import evaluate
from ..formula.expressions import Expression, Name, names_in
from ..formula.syntax import parse_expression
from ..input.columns import Column, index_of_levels, level_name
from ..input.misreads import numbers_of
from ..input.table import Table, as_series, as_table
from .cells import read_known_labels, respelled, unmarked

# What predictions come back as. "inlier" is one-classification's truth value.
Form: TypeAlias = Literal["number", "inlier", "class", "category", "ordered"]

# For each type of level, the dtype of predictions without and with missing ones.
_DTYPES = {bool: ("bool", "boolean"), int: ("int64", "Int64"), float: ("float64", "float64")}


@dataclass(frozen=True)
class Response:
    """Turns the caller's labels into class codes (positions in `levels`) or numbers, and back."""

    name: str | None
    form: Form
    levels: tuple[Any, ...] = ()
    note: str | None = None  # for the summary, on how the response was read
    expression: str | None = None  # the formula's left side
    marker: str | None = None  # `unlabeled_label`, as a level's name

    @property
    def level_names(self) -> tuple[str, ...]:
        return tuple(map(level_name, self.levels))

    def decode(self, values: Any, index: "pd.Index[Any] | None" = None) -> "pd.Series[Any]":
        """From codes or numbers, with NaN for none. In one-classification, 1 marks an inlier."""
        if self.form != "number":
            values = self._classes(np.nan_to_num(values, nan=-1).astype(np.intp))
        return pd.Series(values, index, name=self.name, copy=True)

    def _classes(self, codes: Any) -> Any:
        """The class of each code, in the dtype that the caller's labels had. -1 is missing."""
        levels = [False, True] if self.form == "inlier" else list(self.levels)
        if self.form in ("category", "ordered"):
            return pd.Categorical.from_codes(codes, index_of_levels(levels), self.form == "ordered")
        if any(isinstance(level, str) for level in levels):
            return pd.Series(index_of_levels(levels)).array.take(codes, allow_fill=True)
        types = {type(level) for level in levels}
        level_type = float if types == {int, float} else types.pop()
        plain, nullable = _DTYPES.get(level_type, (None, None))
        dtype = nullable if (codes < 0).any() else plain
        return pd.Series(levels, dtype=dtype).array.take(codes, allow_fill=True)

    def read(self, values: Any) -> Floats:
        """Code another set's response, from its values or from a frame that has it; NaN if none."""
        if self.expression and not isinstance(values, pd.Series):
            table = as_table(values, "the data")
            if table.is_named:
                return self._evaluated(table)
        return self._code(self.column_of(as_series(values, "y")))

    def column_of(self, cells: "pd.Series[Any]") -> Column:
        """Labels read as the training data's were, but not yet checked against its classes."""
        return read_known_labels(cells, self.name or "y", self.marker, self.level_names)

    def found_in(self, rows: Any, n_rows: int) -> Floats:
        """The coded response of these rows; NaN if they lack a column that it is made of."""
        table = as_table(rows, "data")
        is_there = table.is_named and self.name and set(names_in(self._source)) <= set(table.names)
        return self._evaluated(table) if is_there else np.full(n_rows, np.nan)

    @property
    def _source(self) -> Expression:
        return parse_expression(self.expression) if self.expression else Name(self.name or "y")

    def _evaluated(self, table: Table) -> Floats:
        def lookup(name: str) -> Column:
            return unmarked(table.column(name, self.level_names), self.marker)

        return self._code(
            respelled(evaluate(self._source, lookup, len(table))[0], self.level_names)
        )

    def _code(self, column: Column) -> Floats:
        name = self.name or "y"
        if self.form in ("number", "inlier"):
            return numbers_of(column, name).copy()
        for level in column.as_factor().without_unused_levels().levels:
            if level_name(level) not in self.level_names:
                raise ValueError(
                    f"The response {quoted(name)} has the class {quoted(level_name(level))}, which "
                    f"the training data did not have; its classes are {listed(self.level_names)}."
                )
        return column.codes_among(self.level_names)
