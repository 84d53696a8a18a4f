"""One variable of a formula, as it was found in the training rows."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from ..._core.arrays import Flags, Floats
from ..._core.messages import Fix, Message, listed, quoted
from ..formula.expressions import Expression
from ..input.columns import Column
from ..input.misreads import check_not_numbers
from .filling import MISSING_LEVEL

PredictorKind: TypeAlias = Literal["number", "logical", "factor", "ordered"]

MAX_ORDERED_LEVELS = 95  # as in R: polynomials of higher degree cannot be made accurately


@dataclass(frozen=True)
class Predictor:
    label: str  # as the formula has it: `scale(a)`
    expression: Expression  # with what it learned: `scale(a, center = 1.5, scale = 0.2)`
    kind: PredictorKind
    levels: tuple[str, ...]  # for numbers, the suffix of each column: ("",) or ("1", "2")

    @classmethod
    def of(cls, label: str, expression: Expression, column: Column) -> "Predictor":
        if column.kind != "number":
            kind = "factor" if column.kind == "text" else column.kind
            return cls(label, expression, kind, column.level_names)
        width = column.values.shape[1] if column.values.ndim == 2 else 1
        suffixes = ("",) if width == 1 else tuple(str(k + 1) for k in range(width))
        return cls(label, expression, "number", suffixes)

    @property
    def has_contrasts(self) -> bool:
        """Whether it has levels to tell apart. One level alone is just a constant column."""
        return self.kind != "number" and len(self.levels) > 1

    def suffixes(self, contrasts: bool) -> tuple[str, ...]:
        if not contrasts:
            return self.levels
        if self.kind != "ordered":
            return self.levels[1:]
        higher = (f"^{degree}" for degree in range(4, len(self.levels)))
        return (".L", ".Q", ".C", *higher)[: len(self.levels) - 1]

    def values(self, column: Column, rows: Flags, unseen: str, imputes: bool) -> Floats:
        """The numbers, or the codes in the training levels, of `rows`, which are complete.

        A level that no row had gets the code after the last, or NaN if `unseen` is "missing".
        """
        if self.kind == "number":
            return self._numbers(column)[rows]
        is_blank_new = imputes and MISSING_LEVEL not in self.levels
        codes = column.codes_among(self.levels + (MISSING_LEVEL,) * is_blank_new)[rows]
        if unseen == "error" and np.isnan(codes).any():
            factor = column.as_factor()
            level = factor.level_names[int(factor.values[rows][np.isnan(codes)][0])]
            raise ValueError(
                Message(
                    f"Column {quoted(self.label)} has the level {quoted(level)}, which the "
                    f"training data did not have; its levels are {listed(self.levels)}. To predict "
                    "all the same, set `unseen` to ",
                    Fix("value", "ignore"),
                    ", or to ",
                    Fix("value", "missing"),
                    " for no prediction in such rows.",
                )
            )
        return np.nan_to_num(codes, nan=len(self.levels)) if unseen == "ignore" else codes

    def _numbers(self, column: Column) -> Floats:
        values = numbers_of(column, self.label)
        values = values[:, None] if values.ndim == 1 else values
        if values.shape[1] != len(self.levels):
            raise ValueError(f"{quoted(self.label)} must give {len(self.levels)} columns.")
        return values

    def block(self, values: Floats, contrasts: bool) -> Floats:
        """Its columns of the design matrix."""
        if self.kind == "number":
            return values
        if contrasts and self.kind == "ordered":
            return np.asarray(self._polynomial_contrasts()[values.astype(int)])
        return np.asarray(values[:, None] == np.arange(int(contrasts), len(self.levels)), float)

    def _polynomial_contrasts(self) -> Floats:
        count = len(self.levels)
        if count > MAX_ORDERED_LEVELS:
            raise ValueError(
                f"Ordered column {quoted(self.label)} has {count:,} levels, and the limit is "
                f"{MAX_ORDERED_LEVELS}; use its codes as numbers instead."
            )
        return _contrasts(count)


@cache
def _contrasts(count: int) -> Floats:
    """A row for each level, and one of zeros for a level that no row had."""
    from formulaic.transforms import poly

    return np.vstack([poly(np.arange(count), count - 1), np.zeros(count - 1)])


def numbers_of(column: Column, name: str) -> Floats:
    """The values of a column that held numbers in the training data."""
    if column.is_numeric or column.missing.all():
        return column.values
    if column.kind == "text":
        check_not_numbers(column, name)
    raise ValueError(
        f"Column {quoted(name)} must hold numbers, as it does in the training data, not levels "
        f"such as {quoted(column.level_names[-1])}."
    )
