"""The response: which problem it poses, and the way between its values and numbers."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from .._core.arrays import Flags, Floats
from .columns import Column, level_name, read_column
from .formula.evaluation import evaluate
from .formula.syntax import parse_expression
from .messages import listed, quoted
from .predictors import numbers_of
from .storage import field, require
from .table import as_series, as_table

# What predictions come back as. "inlier" is one-classification's truth value.
Form: TypeAlias = Literal["number", "inlier", "class", "category", "ordered"]

_JSON_TYPES = (str, bool, int, float)
_DTYPES = {bool: ("bool", "boolean"), int: ("int64", "Int64"), float: ("float64", "float64")}


@dataclass(frozen=True)
class Response:
    name: str | None
    form: Form
    levels: tuple[Any, ...] = ()
    note: str | None = None
    expression: str | None = None  # the formula's left side

    @property
    def level_names(self) -> tuple[str, ...]:
        return tuple(map(level_name, self.levels))

    def decode(self, values: Any, index: "pd.Index[Any]", complete: Flags) -> "pd.Series[Any]":
        """One entry per row of `index`, from the codes or numbers of the complete rows.

        In one-classification, a value above zero (or True) marks an inlier.
        """
        if self.form == "number":
            numbers = np.full(len(index), np.nan)
            numbers[complete] = values
            return pd.Series(numbers, index=index, name=self.name)
        codes = np.full(len(index), -1)
        codes[complete] = np.asarray(values) > 0 if self.form == "inlier" else values
        return pd.Series(self._classes(codes), index=index, name=self.name)

    def _classes(self, codes: Any) -> Any:
        levels = [False, True] if self.form == "inlier" else list(self.levels)
        if self.form in ("category", "ordered"):
            return pd.Categorical.from_codes(codes, pd.Index(levels), self.form == "ordered")
        types = {type(level) for level in levels}
        dtypes = _DTYPES.get(float if types == {int, float} else types.pop())
        is_numeric = dtypes is not None and not any(isinstance(level, str) for level in levels)
        dtype = dtypes[bool((codes < 0).any())] if dtypes and is_numeric else None
        return pd.Series(levels, dtype=dtype).array.take(codes, allow_fill=True)

    def code_of(self, key: Any) -> int:
        """The code of a class, given as its own value or as its text."""
        for names in (self.level_names, tuple(map(str, self.levels))):
            if level_name(key) in names:
                return names.index(level_name(key))
        if key in self.levels:  # 1 for True
            return self.levels.index(key)
        raise ValueError(
            f"{quoted(level_name(key))} is not a class of the response; the classes are "
            f"{listed(self.level_names, 30)}."
        )

    def read(self, rows: Any) -> Floats:
        """Code another set's response, from its values or from a frame that has it; NaN if none."""
        name = self.name or "y"
        if self.expression is not None and (table := as_table(rows, "the data")).is_named:
            is_values = isinstance(rows, pd.Series)
            if not is_values:
                column, _ = evaluate(parse_expression(self.expression), table.column, len(table))
                return self._code(column, name)
        return self._code(read_column(as_series(rows, "y"), name), name)

    def _code(self, column: Column, name: str) -> Floats:
        if self.form in ("number", "inlier"):
            return numbers_of(column, name).copy()
        for level in column.as_factor().without_unused_levels().levels:
            if level_name(level) not in self.level_names:
                raise ValueError(
                    f"The response {quoted(name)} has the class {quoted(level_name(level))}, which "
                    f"the training data did not have; its classes are {listed(self.level_names)}."
                )
        return column.codes_among(self.level_names)

    def to_json(self) -> dict[str, Any]:
        levels = [v if isinstance(v, _JSON_TYPES) else level_name(v) for v in self.levels]
        return {**vars(self), "levels": levels}

    @classmethod
    def from_json(cls, stored: Any) -> "Response":
        form, levels = (
            field(stored, "form", str, among=get_args(Form)),
            field(stored, "levels", list),
        )
        name, note, text = (field(stored, k, str | None) for k in ("name", "note", "expression"))
        require(all(isinstance(v, _JSON_TYPES) and v == v for v in levels), "levels")
        require(len(set(levels)) == len(levels), "levels")
        require(not levels if form in ("number", "inlier") else len(levels) > 1, "levels")
        if text is not None:
            parse_expression(text)
        return cls(name, form, tuple(levels), note, text)
