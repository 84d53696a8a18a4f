"""The response: which problem it poses, and the way between its values and numbers."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from ..._core.arrays import Flags, Floats
from ..._core.messages import listed, quoted
from ..design.predictors import numbers_of
from ..design.storage import field, require
from ..formula.evaluation import evaluate
from ..formula.syntax import parse_expression
from ..input.columns import Column, level_name, read_column
from ..input.table import as_series, as_table

# What predictions come back as. "inlier" is one-classification's truth value.
Form: TypeAlias = Literal["number", "inlier", "class", "category", "ordered"]

_JSON_TYPES = (str, bool, int, float)
_INTERVAL_END = re.compile(r"-?(inf|[0-9]{1,19}(\.[0-9]+)?(e[-+][0-9]+)?)")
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

    def read(self, rows: Any) -> Floats:
        """Code another set's response, from its values or from a frame that has it; NaN if none."""
        name = self.name or "y"
        is_values = isinstance(rows, pd.Series)
        if self.expression and not is_values and (table := as_table(rows, "the data")).is_named:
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
        return {**vars(self), "levels": list(map(_level_to_json, self.levels))}

    @classmethod
    def from_json(cls, stored: Any) -> "Response":
        form = field(stored, "form", str, among=get_args(Form))
        levels = list(map(_level_from_json, field(stored, "levels", list)))
        name, note, text = (field(stored, k, str | None) for k in ("name", "note", "expression"))
        require(len(set(levels)) == len(levels), "levels")
        require(not levels if form in ("number", "inlier") else len(levels) > 1, "levels")
        if text is not None:
            parse_expression(text)
        return cls(name, form, tuple(levels), note, text)


def _level_to_json(level: Any) -> Any:
    """Intervals are what `pandas.cut` makes. Their ends are text, as JSON has no infinity."""
    if isinstance(level, pd.Interval) and isinstance(level.left, Real):
        return {"left": str(level.left), "right": str(level.right), "closed": level.closed}
    return level if isinstance(level, _JSON_TYPES) else level_name(level)


def _level_from_json(stored: Any) -> Any:
    if not isinstance(stored, dict):
        require(isinstance(stored, _JSON_TYPES) and stored == stored, "levels")
        return stored
    ends = [field(stored, end, str) for end in ("left", "right")]
    require(all(map(_INTERVAL_END.fullmatch, ends)), "levels")
    left, right = (int(end) if end.lstrip("-").isdigit() else float(end) for end in ends)
    require(left <= right, "levels")
    closed = field(stored, "closed", str, among=("left", "right", "both", "neither"))
    return pd.Interval(left, right, closed)
