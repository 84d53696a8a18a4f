"""How the training rows became a matrix, kept so that new rows become one in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Flags, Matrix
from .coding import Coding
from .columns import Column
from .formula.evaluation import evaluate
from .formula.expressions import backticked
from .numeric import check_finite, gather
from .storage import coding_from_json, coding_to_json, field, texts
from .table import Table, as_table

Source: TypeAlias = Literal["formula", "frame", "array"]


class Encoded(NamedTuple):
    x: Matrix  # the complete rows only
    index: "pd.Index[Any]"  # type: ignore[assignment]  # the caller's, for all rows
    complete: Flags


@dataclass(frozen=True)
class Design:
    variables: tuple[str, ...]
    source: Source
    coding: Coding | None = None  # None when the variables are the matrix's columns as they are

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

    def encode(self, newdata: Any) -> Encoded:
        table = self.match(newdata, "newdata")
        if self.coding is None:
            x, complete = gather([(table, np.arange(len(table)))], self.variables)
        else:
            lookup = cache(table.column)
            columns = [
                evaluate(p.expression, lookup, len(table))[0] for p in self.coding.predictors
            ]
            complete = complete_rows(columns)
            x = self.coding.matrix(columns, complete)
        check_finite(x, self.columns, table.index[complete])
        return Encoded(x, table.index, complete)

    def match(self, rows: Any, role: str) -> Table:
        """Other rows under the training data's names: frames by name, arrays by position."""
        table = as_table(self._as_rows(rows), role)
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
        return {"variables": list(self.variables), "source": self.source, "coding": coding}

    @classmethod
    def from_json(cls, stored: Any) -> "Design":
        variables = texts(stored, "variables")
        source = field(stored, "source", str, among=("formula", "frame", "array"))
        coding = field(stored, "coding", dict | None)
        if not variables:
            raise ValueError("The saved design is damaged: it has no variables.")
        return cls(
            variables, source, None if coding is None else coding_from_json(coding, variables)
        )


def complete_rows(columns: Sequence[Column]) -> Flags:
    missing = np.zeros(len(columns[0].values), dtype=bool)
    for column in columns:
        missing |= column.missing
    return ~missing
