"""How the training rows became a matrix, kept so that new rows become one in the same way."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ..._core.arrays import Flags, Floats, Matrix
from ..._core.blocks import blocks
from ..._core.messages import require
from ..formula.evaluation import evaluate
from ..formula.expressions import backticked
from ..input.columns import Column
from ..input.containers import is_polars
from ..input.table import Table, as_table
from ..input.times import Unit
from .coding import Coding
from .filling import Fill, filled
from .numeric import check_finite, gather
from .storage import (
    coding_from_json,
    coding_to_json,
    field,
    fills_from_json,
    texts,
    units_from_json,
)

Source: TypeAlias = Literal["formula", "frame", "array"]

_UNSEEN = ("error", "missing", "ignore")


class Encoded(NamedTuple):
    x: Matrix  # the complete rows only
    index: "pd.Index[Any]"  # type: ignore[assignment]  # the caller's, for all rows
    complete: Flags


@dataclass(frozen=True)
class Design:
    variables: tuple[str, ...]
    source: Source
    coding: Coding | None = None  # None when the variables are the matrix's columns as they are
    # Of the variables that are not plain numbers; of all variables or, unless it imputes, of none.
    units: dict[str, Unit] = dataclasses.field(default_factory=dict)
    fills: dict[str, Fill] = dataclasses.field(default_factory=dict)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        if self.coding:
            return self.coding.column_names()
        return self.term_labels if self.source == "formula" else self.variables

    @property
    def term_labels(self) -> tuple[str, ...]:
        """The expanded terms in R's syntax."""
        return self.coding.term_labels if self.coding else tuple(map(backticked, self.variables))

    @property
    def scalable(self) -> Flags:
        return self.coding.scalable() if self.coding else np.ones(len(self.variables), dtype=bool)

    def encode(self, newdata: Any, *, times_as_numbers: bool = True) -> Encoded:
        """All rows at once. Times may be the numbers that `Training.variables` has for them."""
        table = self.match(newdata, "newdata")
        units = {
            name: unit
            for name, unit in self.units.items()
            if not (times_as_numbers and table.holds_numbers(name, or_logicals=False))
        }
        matrix, complete = replace(self, units=units)._read(table, "error")
        check_finite(x := matrix(slice(None)), self.columns, table.index[complete])
        return Encoded(x, table.index, complete)

    def apply(
        self, answer: Callable[[Matrix], Floats], newdata: Any, unseen: str, width: int = 1
    ) -> "tuple[Floats, pd.Index[Any]]":
        """`answer` for a block of rows at a time, with NaN for rows that cannot be coded.

        It gives `width` values for each row.
        """
        is_known = isinstance(unseen, str) and unseen in _UNSEEN
        require(is_known, "unseen", '"error", "missing" or "ignore"', unseen)
        index, tables = self._blocks(newdata)
        result, start, coded_width = None, 0, self.coding.dense_width if self.coding else 1
        for table in tables:
            matrix, complete = self._read(table, unseen)
            rows = start + np.flatnonzero(complete)
            for some in blocks(len(rows), max(width, coded_width)):
                check_finite(x := matrix(some), self.columns, index[rows[some]])
                values = answer(x)
                if result is None:
                    result = np.full((len(index), *values.shape[1:]), np.nan)
                result[rows[some]] = values
            start += len(table)
        return np.asarray(result), index

    def _blocks(self, newdata: Any) -> "tuple[pd.Index[Any], Iterator[Table]]":
        if is_polars(newdata) and hasattr(newdata, "height"):  # converting it whole is a copy
            runs = blocks(len(newdata), len(self.variables))
            return pd.RangeIndex(len(newdata)), (self.match(newdata[b], "newdata") for b in runs)
        table = self.match(newdata, "newdata")
        runs = blocks(len(table), 1 if table.is_sparse else len(self.variables))
        return table.index, iter([table]) if len(runs) == 1 else map(table.block, runs)

    def _read(self, table: Table, unseen: str) -> tuple[Callable[[slice], Matrix], Flags]:
        """A way to the matrix of some of the complete rows, and which rows those are."""
        if (coding := self.coding) is None:
            x, complete = gather([(table, np.arange(len(table)))], self.variables, self.fills)
            return x.__getitem__, complete
        lookup = cache(partial(self._variable, table))
        columns = [evaluate(p.expression, lookup, len(table))[0] for p in coding.predictors]
        values, complete = coding.values(columns, unseen, imputes=bool(self.fills))
        return lambda rows: coding.matrix([own[rows] for own in values]), complete

    def _variable(self, table: Table, name: str) -> Column:
        column = table.column(name).in_unit(self.units.get(name, "numbers"), name)
        return filled(column, self.fills[name]) if self.fills else column

    def match(self, rows: Any, role: str) -> Table:
        """Other rows under the training data's names: frames by name, arrays by position."""
        table = as_table(
            self._as_rows(rows), role, lambda all: all if self.source == "array" else self.variables
        )
        if self.source == "formula" and not table.is_named:
            raise TypeError(f"{role} must be a data frame, because the model has a formula.")
        if table.is_sparse and self.coding:
            raise TypeError(f"{role} cannot be sparse, because the training data has factors.")
        if self.source == "array" or not table.is_named:
            return table.named_by_position(self.variables)
        return table

    def _as_rows(self, rows: Any) -> Any:
        """Read a flat sequence as one row, unless there is only one variable."""
        if isinstance(rows, pd.Series):
            is_row = len(self.variables) > 1 or self.variables[0] in rows.index
            return rows.to_frame().T if is_row else rows
        is_flat = isinstance(rows, list | tuple | np.ndarray) and all(
            pd.api.types.is_scalar(cell) for cell in rows[:1]
        )
        if not is_flat or len(self.variables) == 1:
            return rows
        return [list(rows)] if len(rows) else np.empty((0, len(self.variables)))

    def to_json(self) -> dict[str, Any]:
        coding = coding_to_json(self.coding) if self.coding else None
        return {
            "variables": list(self.variables),
            "source": self.source,
            "coding": coding,
            "units": [self.units.get(name, "numbers") for name in self.variables if self.units],
            "fills": [self.fills[name] for name in self.variables if self.fills],
        }

    @classmethod
    def from_json(cls, stored: Any) -> "Design":
        variables = texts(stored, "variables")
        source = field(stored, "source", str, among=("formula", "frame", "array"))
        coding = field(stored, "coding", dict | None)
        if not variables:
            raise ValueError("The saved design is damaged: it has no variables.")
        return cls(
            variables,
            source,
            None if coding is None else coding_from_json(coding, variables),
            units_from_json(stored, variables),
            fills_from_json(stored, variables, has_factors=coding is not None),
        )
