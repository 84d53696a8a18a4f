"""R's `model.matrix` without an intercept, which is the matrix that e1071 fits."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np
from scipy import sparse

from ..._base.arrays import Flags, Floats, Ints, Matrix
from ..._base.blocks import blocks
from ..._base.messages import quoted
from ..._base.variables import Variable
from ..._base.workers import with_progress
from ..formula.terms import Term
from ..input.rows import MAX_CELLS
from .numeric import for_libsvm
from .predictors import FormulaVariable, Values
from .texts import TextPredictor

MAX_COLUMNS = 200_000
MOST_DENSE_LEVELS = 512
_COPIES_IN_A_FIT = 4  # the matrix, its scaled rows, the labeled ones, and the support vectors
# Rows of up to this width stay in the processor's cache while one term after another is written.
_CACHED_WIDTH = 256

# A term's predictors, each with whether it gets contrasts rather than all its dummies.
_CodedTerm: TypeAlias = list[tuple[int, bool]]


@dataclass(frozen=True)
class Coding:
    predictors: tuple[FormulaVariable, ...]
    terms: tuple[Term, ...]

    def __post_init__(self) -> None:
        if (width := self.width) > MAX_COLUMNS:
            raise ValueError(
                f"The design matrix would have {width:,} columns, and the limit is "
                f"{MAX_COLUMNS:,}; {self._widest()}."
            )

    @property
    def width(self) -> int:
        return sum(self._widths)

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
        """Every column but those of a text, or of a factor on its own."""
        is_exempt = [p.has_contrasts or p.kind == "text" for p in self.predictors]
        return np.repeat([len(t) > 1 or not is_exempt[t[0]] for t in self.terms], self._widths)

    def matrix_variables(self) -> tuple[Variable, ...]:
        """The terms that are one unordered factor, one column of vectors or one text."""
        variables = []
        edges = itertools.pairwise(itertools.accumulate(self._widths, initial=0))
        for term, (start, stop) in zip(self.terms, edges, strict=True):
            predictor = self.predictors[term[0]]
            if len(term) > 1:
                continue
            if isinstance(predictor, TextPredictor):
                encoder = predictor.encoder
                widths = encoder.n_sentence_columns, encoder.n_score_columns
                variables.append(Variable("text", start, stop, *widths))
            elif predictor.holds_vectors:
                variables.append(Variable("vector", start, stop))
            elif predictor.has_contrasts and predictor.kind != "ordered":
                variables.append(Variable("factor", start, stop))
        return tuple(variables)

    def columns_of_terms(self) -> list[Ints]:
        return np.split(np.arange(self.width), np.cumsum(self._widths)[:-1])

    @property
    def dense_width(self) -> int:
        """The cells that a row needs in memory."""
        return max(self.width - sum(self._widths[term] for term in self._sparse), 1)

    def matrix(self, values: Sequence[Values], progress: bool | None = False) -> Matrix:
        """From each predictor's `values`. It is sparse if a factor has very many levels."""
        if not self._sparse:
            return self._dense(values, range(len(self.terms)), progress)
        parts = []
        for is_sparse, run in itertools.groupby(range(len(self.terms)), self._sparse.__contains__):
            if is_sparse:
                parts += [self._indicators(values, term) for term in run]
            else:
                parts.append(sparse.csr_array(self._dense(values, list(run), progress)))
        return for_libsvm(sparse.hstack(parts, format="csr"))

    def _indicators(self, values: Sequence[Values], term: int) -> Matrix:
        ((i, contrasts),), width = self._coded[term], self._widths[term]
        columns = values[i].astype(np.intp) - contrasts
        rows = np.flatnonzero((columns >= 0) & (columns < width))
        return sparse.csr_array((np.ones(len(rows)), (rows, columns[rows])), (len(columns), width))

    def _dense(
        self, values: Sequence[Values], terms: Sequence[int], progress: bool | None
    ) -> Floats:
        widths = [self._widths[term] for term in terms]
        x = self._allocate(len(values[0]), sum(widths))
        edges = list(itertools.pairwise(np.cumsum([0, *widths])))
        row_blocks = blocks(len(x), max(*widths, min(x.shape[1], _CACHED_WIDTH)))
        for rows in with_progress(row_blocks, len(row_blocks), "Texts", progress):
            for term, (start, end) in zip(terms, edges, strict=True):
                parts = (self.predictors[i].block(values[i][rows], c) for i, c in self._coded[term])
                with np.errstate(all="ignore"):  # the caller refuses what overflowed, by name
                    x[rows, start:end] = reduce(_row_products, parts)
        return x

    def _allocate(self, n_rows: int, width: int) -> Floats:
        size = f"The design matrix would have {n_rows:,} rows and {self.width:,} columns"
        widest = self._widest(but=self._sparse)
        if n_rows * self.dense_width > MAX_CELLS:
            raise ValueError(f"{size}, and the limit is {MAX_CELLS:,} cells; {widest}.")
        try:
            np.empty((_COPIES_IN_A_FIT, n_rows, self.dense_width))  # never written to, so instant
        except MemoryError:
            raise ValueError(
                f"{size}, which is too much for the memory; {widest}. Merge rare levels, or fit to "
                "a sample of the rows."
            ) from None
        return np.empty((n_rows, width))

    def _widest(self, but: Collection[int] = ()) -> str:
        term = max(
            (t for t in range(len(self.terms)) if t not in but), key=self._widths.__getitem__
        )
        return f"its widest term, {quoted(self.term_labels[term])}, has {self._widths[term]:,}"

    @cached_property
    def _sparse(self) -> frozenset[int]:
        """The terms that are one factor with very many levels. Only those are never centered."""
        lone = ((n, self.predictors[t[0]]) for n, t in enumerate(self.terms) if len(t) == 1)
        return frozenset(
            n for n, p in lone if p.kind == "factor" and len(p.levels) > MOST_DENSE_LEVELS
        )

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
