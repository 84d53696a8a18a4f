"""One variable of a formula, as it was found in the training rows."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeAlias

import numpy as np

from ..._base.arrays import Floats
from ..._base.messages import Fix, Message, listed, quoted
from ..formula.expressions import Expression, Name
from ..input.columns import Column
from ..input.misreads import numbers_of
from .filling import MISSING_LEVEL

PredictorKind: TypeAlias = Literal["number", "logical", "factor", "ordered", "text"]

# What a predictor makes of a column, on the way to the matrix. It can be indexed by rows.
Values: TypeAlias = Any

MAX_ORDERED_LEVELS = 95  # as in R: polynomials of higher degree cannot be made accurately


@dataclass(frozen=True)
class FormulaVariable:
    label: str  # as the formula has it: `scale(a)`
    expression: Expression  # with what it learned: `scale(a, center = 1.5, scale = 0.2)`
    kind: PredictorKind
    levels: tuple[str, ...]  # for numbers and texts, the suffix of each column: ("",) or ("1", "2")

    @classmethod
    def of(cls, label: str, expression: Expression, column: Column) -> "FormulaVariable":
        if column.kind != "number":
            kind = "factor" if column.kind == "text" else column.kind
            return cls(label, expression, kind, column.level_names)
        suffixes = ("",) if column.width == 1 else tuple(str(k + 1) for k in range(column.width))
        return cls(label, expression, "number", suffixes)

    @property
    def has_levels(self) -> bool:
        return self.kind not in ("number", "text")

    @property
    def n_features(self) -> int:
        """How many of its columns, with an indicator for every level, help to fill a blank."""
        return len(self.levels)

    @property
    def has_contrasts(self) -> bool:
        """Whether it has levels to tell apart. One level alone is just a constant column."""
        return self.has_levels and len(self.levels) > 1

    @property
    def holds_vectors(self) -> bool:
        return self.kind == "number" and len(self.levels) > 1 and isinstance(self.expression, Name)

    def suffixes(self, contrasts: bool) -> tuple[str, ...]:
        if not contrasts:
            return self.levels
        if self.kind != "ordered":
            return self.levels[1:]
        higher = (f"^{degree}" for degree in range(4, len(self.levels)))
        return (".L", ".Q", ".C", *higher)[: len(self.levels) - 1]

    def values(self, column: Column, unseen: str = "error", imputes: bool = False) -> Values:
        """The numbers, or the codes in the training levels, of a column with no blank.

        A level that no row had gets the code after the last, or NaN if `unseen` is "missing".
        """
        if self.kind == "number":
            return numbers_of(column, self.label, len(self.levels)).reshape(-1, len(self.levels))
        is_blank_new = imputes and MISSING_LEVEL not in self.levels
        codes = column.codes_among(self.levels + (MISSING_LEVEL,) * is_blank_new)
        if unseen == "error" and np.isnan(codes).any():
            factor = column.as_factor()
            level = factor.level_names[int(factor.values[np.isnan(codes)][0])]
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

    def block(self, values: Values, contrasts: bool) -> Floats:
        """Its columns of the design matrix."""
        if self.kind == "number":
            return np.asarray(values)
        count = len(self.levels)
        if not (contrasts and self.kind == "ordered"):
            codes = np.arange(int(contrasts), count)
            return np.asarray((codes[:, None] == values).T, float)  # NumPy is slow on narrow rows
        if count > MAX_ORDERED_LEVELS:
            raise ValueError(
                f"Ordered column {quoted(self.label)} has {count:,} levels, and the limit is "
                f"{MAX_ORDERED_LEVELS}; use its codes as numbers instead."
            )
        return np.asarray(_contrasts(count)[values.astype(int)])


@cache
def _contrasts(count: int) -> Floats:
    """A row for each level, and one of zeros for a level that no row had."""
    from formulaic.transforms import poly

    return np.vstack([poly(np.arange(count), count - 1), np.zeros(count - 1)])
