"""R's `model.matrix` without an intercept, which is the matrix that e1071 fits."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np

from .._core.arrays import Flags, Floats
from .._core.messages import quoted
from .columns import Column
from .formula.terms import Term
from .predictors import Predictor

MAX_COLUMNS = 200_000
MAX_CELLS = 500_000_000

# A term's predictors, each with whether it gets contrasts rather than all its dummies.
_CodedTerm: TypeAlias = list[tuple[int, bool]]


@dataclass(frozen=True)
class Coding:
    predictors: tuple[Predictor, ...]
    terms: tuple[Term, ...]

    def __post_init__(self) -> None:
        if (width := sum(self._widths)) > MAX_COLUMNS:
            raise ValueError(
                f"The design matrix would have {width:,} columns, and the limit is "
                f"{MAX_COLUMNS:,}; {self._widest()}."
            )

    @property
    def term_labels(self) -> tuple[str, ...]:
        return tuple(":".join(self.predictors[i].label for i in term) for term in self.terms)

    def column_names(self) -> tuple[str, ...]:
        names: list[str] = []
        for term in self._coded:
            parts = [
                [self.predictors[i].label + s for s in self.predictors[i].suffixes(contrasts)]
                for i, contrasts in reversed(term)  # the first predictor varies fastest
            ]
            names += (":".join(reversed(choice)) for choice in itertools.product(*parts))
        return tuple(names)

    def scalable(self) -> Flags:
        """Every column but those of a factor on its own."""
        by_term = [len(t) > 1 or not self.predictors[t[0]].has_contrasts for t in self.terms]
        return np.repeat(by_term, self._widths)

    def matrix(self, columns: Sequence[Column], rows: Flags) -> Floats:
        """The matrix for `rows`, which are complete, from one column for each predictor."""
        x = self._allocate(int(rows.sum()))
        start = 0
        for term, width in zip(self._coded, self._widths, strict=True):
            blocks = (self._block(i, contrasts, columns[i], rows) for i, contrasts in term)
            with np.errstate(all="ignore"):  # the caller refuses what overflowed, by name
                x[:, start : start + width] = reduce(_row_products, blocks)
            start += width
        return x

    def _block(self, position: int, contrasts: bool, column: Column, rows: Flags) -> Floats:
        predictor = self.predictors[position]
        return predictor.block(predictor.values(column, rows), contrasts)

    def _allocate(self, n_rows: int) -> Floats:
        width = sum(self._widths)
        if n_rows * width > MAX_CELLS:
            raise ValueError(
                f"The design matrix would have {n_rows:,} rows and {width:,} columns, and the "
                f"limit is {MAX_CELLS:,} cells; {self._widest()}."
            )
        return np.empty((n_rows, width))

    def _widest(self) -> str:
        width, label = max(zip(self._widths, self.term_labels, strict=True))
        return f"its widest term, {quoted(label)}, has {width:,}"

    @cached_property
    def _widths(self) -> list[int]:
        return [
            math.prod(len(self.predictors[i].levels) - contrasts for i, contrasts in term)
            for term in self._coded
        ]

    @cached_property
    def _coded(self) -> list[_CodedTerm]:
        """A factor gets contrasts when the rest of its term is empty or within an earlier term."""
        earlier: defaultdict[int, set[int]] = defaultdict(set)  # the terms that have a predictor

        def is_covered(rest: list[int]) -> bool:
            return not rest or bool(set.intersection(*(earlier[i] for i in rest)))

        coded = []
        for number, term in enumerate(self.terms):
            coded.append([
                (i, self.predictors[i].has_contrasts and is_covered([j for j in term if j != i]))
                for i in term
            ])  # fmt: skip
            for i in term:
                earlier[i].add(number)
        self._stand_in_for_intercept(coded)
        return coded

    def _stand_in_for_intercept(self, coded: list[_CodedTerm]) -> None:
        """With no intercept, the first factor keeps all its dummies."""
        for term in coded:
            for place, (i, _) in enumerate(term):
                if self.predictors[i].has_contrasts:
                    term[place] = (i, False)
                    return


def _row_products(left: Floats, right: Floats) -> Floats:
    products = right[:, :, None] * left[:, None, :]
    return products.reshape(len(left), left.shape[1] * right.shape[1])
