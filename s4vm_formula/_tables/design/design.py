"""How the training rows became a matrix, kept so that new rows become one in the same way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..._base.arrays import Flags, Floats, Ints, Matrix, stacked
from ..._base.blocks import blocks
from ..._base.messages import require
from ..._base.variables import Variable, of_kind
from ..._base.workers import with_progress
from ..formula.evaluation import Lookup, evaluate
from ..formula.expressions import Expression, Name, backticked, names_in
from ..formula.terms import text_in, within_factor
from ..input.columns import Column, complete_rows
from ..input.faults import Faults
from ..input.sources import Source, read_other_rows
from ..input.table import Table
from ..input.times import Unit
from ..text.cells import blanks_as_empty, read_texts
from ..text.encoder import TextEncoder
from ..text.sentences import SentenceModel
from .coding import Coding
from .filling import MISSING_LEVEL, Fill, filled
from .guesses import GuessColumns, with_guesses
from .imputing import Cells, Imputer
from .numeric import check_finite, for_libsvm, gather, without_blanks
from .predictors import FormulaVariable, Values
from .texts import TextPredictor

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
    units: dict[str, Unit] = field(default_factory=dict)
    fills: dict[str, Fill] = field(default_factory=dict)
    sees_blanks: bool = True  # False if the formula's calls get only filled variables
    imputer: Imputer | None = field(default=None, compare=False)
    guesses: GuessColumns | None = None  # they are not among the `variables`
    descriptions: Floats | None = field(default=None, compare=False)  # as in a `Dataset`

    @cached_property
    def columns(self) -> tuple[str, ...]:
        guesses = self.guesses.labels if self.guesses else ()
        if self.coding:
            return self.coding.column_names() + guesses
        return (self.term_labels if self.source == "formula" else self.variables) + guesses

    @property
    def guess_names(self) -> tuple[str, ...]:
        return self.guesses.names if self.guesses else ()

    @property
    def term_labels(self) -> tuple[str, ...]:
        """The expanded terms in R's syntax."""
        return self.coding.term_labels if self.coding else tuple(map(backticked, self.variables))

    @property
    def scalable(self) -> Flags:
        flags = self.coding.scalable() if self.coding else np.ones(len(self.variables), dtype=bool)
        return np.append(flags, np.zeros(len(self.guess_names), dtype=bool))

    @cached_property
    def vectors(self) -> dict[str, int]:
        """The variables that have a vector in each row, and its length."""
        vectors = (p for p in self._predictors if p.holds_vectors)
        return {name: len(p.levels) for p in vectors for name in names_in(p.expression)}

    @cached_property
    def texts(self) -> dict[str, TextEncoder]:
        """The variables that are read as text, and their encoders, in the matrix's order."""
        in_order = (self._predictors[term[0]] for term in self.coding.terms) if self.coding else ()
        texts = (p for p in in_order if isinstance(p, TextPredictor))
        return {name: p.encoder for p in texts for name in names_in(p.expression)}

    @property
    def sentence_model(self) -> SentenceModel | None:
        """All texts share one."""
        return next((encoder.model for encoder in self.texts.values()), None)

    @property
    def matrix_variables(self) -> tuple[Variable, ...]:
        """What the core is told of the matrix's columns."""
        starts = range(len(self.columns) - len(self.guess_names), len(self.columns))
        guesses = tuple(Variable("guess", start, start + 1) for start in starts)
        return (self.coding.matrix_variables() if self.coding else ()) + guesses

    @property
    def _predictors(self) -> tuple[FormulaVariable, ...]:
        return self.coding.predictors if self.coding else ()

    @cached_property
    def _medians(self) -> Floats:
        """The `fills` of a design with no coding, for each column."""
        return np.array([self.fills[name] for name in self.variables if self.fills], dtype=float)

    @cached_property
    def _levels(self) -> dict[str, tuple[str, ...]]:
        """Of each variable that is a factor. They say whether "NA" is one of them."""
        given = ((within_factor(p.expression), p.levels) for p in self._predictors)
        return {inner.name: levels for inner, levels in given if isinstance(inner, Name)}

    def match(self, rows: Any, role: str) -> Table:
        is_matrix = isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.dtype != object
        if is_matrix and self.vectors and len(self.variables) == 1:
            rows = {self.variables[0]: list(rows)}
        table = read_other_rows(rows, role, self.variables, self.source)
        if table.is_sparse and self.coding:
            raise TypeError(f"{role} cannot be sparse, because the training data has factors.")
        return table

    def encode(
        self,
        newdata: Any,
        *,
        times_as_numbers: bool = True,
        strict: bool = True,
        text_from: Matrix | None = None,
    ) -> Encoded:
        """All rows at once. Times may be the numbers that `Training.variables` has for them.

        Unless `strict`, a row with an infinite value or a new level counts as incomplete.
        `Training.variables` has no texts or guesses, so their columns can be taken from
        `text_from`, which is the matrix of the same rows.
        """
        copies_texts = text_from is not None and bool(self.texts or self.guesses)
        if copies_texts:
            newdata = newdata.assign(**dict.fromkeys(self.texts, ""))  # which gives zeros
        table = self.match(newdata, "newdata")
        units = {
            name: unit
            for name, unit in self.units.items()
            if not (times_as_numbers and table.holds_numbers(name))
        }
        parts = replace(self, units=units)._blocks(table, "error" if strict else "missing", strict)
        positions, matrices = zip(*parts, strict=True)
        complete = np.zeros(len(table), dtype=bool)
        complete[np.concatenate(positions)] = True
        x = stacked(list(matrices))
        x = for_libsvm(x) if sparse.issparse(x) else x
        if copies_texts:
            x = self._with_texts(x, text_from, complete)
        return Encoded(x, table.index, complete)

    def _with_texts(self, x: Matrix, source: Matrix, rows: Flags) -> Matrix:
        is_text = np.zeros(len(self.columns))
        for text in of_kind(self.matrix_variables, "text", "guess"):
            is_text[text.columns] = 1
        x = x + source[np.flatnonzero(rows)] * is_text
        return for_libsvm(sparse.csr_array(x)) if sparse.issparse(x) else x

    def apply(
        self, answer: Callable[[Matrix], Floats], newdata: Any, unseen: str, width: int = 1
    ) -> "tuple[Floats, pd.Index[Any]]":
        """`answer` for a block of rows at a time, with NaN for rows that cannot be coded.

        It gives `width` values for each row.
        """
        is_known = isinstance(unseen, str) and unseen in _UNSEEN
        require(is_known, "unseen", '"error", "missing" or "ignore"', unseen)
        table, result = self.match(newdata, "newdata"), None
        if self.sentence_model:
            self.sentence_model.check_again()
        for rows, x in self._blocks(table, unseen, answer_width=width):
            values = answer(x)
            if result is None:
                result = np.full((len(table), *values.shape[1:]), np.nan)
            result[rows] = values
        return np.asarray(result), table.index

    def _blocks(
        self, table: Table, unseen: str, strict: bool = True, answer_width: int = 1
    ) -> Iterator[tuple[Ints, Matrix]]:
        """The one way from new rows to the matrix: the positions of some rows, and their matrix.

        Incomplete rows are left out. There is always a block, if only an empty one.
        """
        sentence_width = sum(encoder.n_sentence_columns for encoder in self.texts.values())
        read_width = len(self.variables) + sum(self.vectors.values()) + sentence_width
        width = max(answer_width, self.coding.dense_width if self.coding else 1)
        row_blocks = blocks(len(table), 1 if table.is_sparse else read_width)
        progress = None if self.texts and len(row_blocks) > 1 else False
        guesses = self.guesses.read(table) if self.guesses else None
        for block in with_progress(row_blocks, len(row_blocks), "Texts", progress):
            matrix, complete = self._read(table.block(block), unseen)
            positions = block.start + np.flatnonzero(complete)
            for some in blocks(len(positions), width):
                rows, x = positions[some], matrix(some)
                if guesses is not None:
                    x = with_guesses(x, guesses[rows])
                if not strict:
                    finite = np.flatnonzero(np.isfinite(abs(x).sum(axis=1)))
                    rows, x = rows[finite], x[finite]
                check_finite(x, self.columns, table.index[rows])
                yield rows, x

    def _read(self, table: Table, unseen: str) -> tuple[Callable[[slice], Matrix], Flags]:
        """A way to the matrix of some of the complete rows, and which rows those are."""
        if (coding := self.coding) is None:
            x = gather([(table, np.arange(len(table)))], self.variables)
            if self.imputer and sparse.issparse(x) and np.isnan(x.data).any():
                x = x.toarray()
            if self.imputer and not sparse.issparse(x):
                self.imputer.fill_numbers(x)
            x, complete = without_blanks(x, self._medians)
            return x.__getitem__, complete
        lookup: Lookup = cache(partial(self._variable, table))
        with_fills: Lookup | None = cache(partial(self._filled, lookup)) if self.fills else None
        if with_fills and not self.sees_blanks:
            lookup, with_fills = with_fills, None
        columns, values, faults = [], [], Faults()
        for predictor in coding.predictors:
            with faults:
                column, _ = column_of(predictor.expression, len(table), lookup, with_fills)
                columns.append((predictor, column))
        complete = complete_rows((column for _, column in columns), len(table))
        for predictor, column in columns:
            with faults:
                values.append(predictor.values(column.take(complete), unseen, bool(self.fills)))
        faults.refuse()
        if unseen == "missing":
            codes = (Column(part) for part in values if isinstance(part, np.ndarray))
            complete[complete] = known = complete_rows(codes, len(values[0]))
            values = [part[known] for part in values]
        if self.imputer:
            given = zip(coding.predictors, values, strict=True)
            self.imputer.fill([cells_of(*pair, lookup, complete, len(table)) for pair in given])
        return lambda rows: coding.matrix([part[rows] for part in values]), complete

    def _variable(self, table: Table, name: str) -> Column:
        if name in self.texts:
            return read_texts([table.series(name)], name)
        column = table.column(name, self._levels.get(name))
        return column.in_unit(self.units.get(name, "numbers"), name)

    def _filled(self, lookup: Lookup, name: str) -> Column:
        if name in self.texts:
            return blanks_as_empty(lookup(name))
        return filled(lookup(name), self.fills[name], name)


def column_of(
    expression: Expression, n_rows: int, lookup: Lookup, with_fills: Lookup | None
) -> tuple[Column, Expression]:
    """As `evaluate`, but a text is left for its encoder, and blanks may be filled.

    A call sees the blanks, as `is.na(a)` must. Only where it has no value do the fills stand in.
    """
    name = expression.name if isinstance(expression, Name) else text_in(expression)
    if name is not None:
        return (with_fills or lookup)(name), expression
    column, fitted = evaluate(expression, lookup, n_rows)
    if with_fills is None or not column.missing.any():
        return column, fitted
    if column.kind != "number":
        return filled(column, MISSING_LEVEL, str(expression)), fitted
    stand_in, fitted = evaluate(expression, with_fills, n_rows)
    seen = evaluate(fitted, lookup, n_rows)[0].values
    return replace(stand_in, values=np.where(np.isnan(seen), stand_in.values, seen)), fitted


def cells_of(
    predictor: FormulaVariable, values: Values, lookup: Lookup, rows: Flags | Ints, n_rows: int
) -> Cells:
    """For the imputer. The `values` are those of these `rows`, and `lookup` has their blanks."""
    if predictor.has_levels:
        return Cells(predictor, values, values == len(predictor.levels))
    if predictor.kind == "number" and len(predictor.levels) == 1:
        is_blank = evaluate(predictor.expression, lookup, n_rows)[0].missing[rows]
        return Cells(predictor, values, is_blank)
    return Cells(predictor, values, np.zeros(len(values), dtype=bool))
