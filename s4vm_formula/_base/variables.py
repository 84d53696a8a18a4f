"""Which columns of the design matrix make one variable, and of what kind."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from .arrays import Flags, Ints, Matrix, class_type, dense

VariableKind: TypeAlias = Literal["factor", "vector", "text", "guess"]
NO_GUESS = -1


class Variable(NamedTuple):
    """The columns `start` to `stop` of the design matrix. A column in no variable is a number.

    A "factor" has indicators of its levels, and a "vector" a user's own embedding. A "text" has
    the coordinates of its words, then `n_sentence_columns` from a sentence model, and then
    `n_score_columns` from a tuned one: a score for each class code. A text's columns are never
    scaled: their spreads are the signal, and its rows have a length of about 1.
    A "guess" is one column, with a class's code + 1, or 0 for none. Guesses come last, and no
    kernel sees them.
    """

    kind: VariableKind
    start: int
    stop: int
    n_sentence_columns: int = 0
    n_score_columns: int = 0

    @property
    def columns(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def width(self) -> int:
        return self.stop - self.start

    @property
    def sentence_columns(self) -> slice:
        stop = self.stop - self.n_score_columns
        return slice(stop - self.n_sentence_columns, stop)

    @property
    def score_columns(self) -> slice:
        return slice(self.stop - self.n_score_columns, self.stop)


def of_kind(variables: Sequence[Variable], *kinds: VariableKind) -> list[Variable]:
    return [variable for variable in variables if variable.kind in kinds]


def columns_outside(variables: Sequence[Variable], n_columns: int) -> Flags:
    """For each column of the design matrix, whether it is in none of the `variables`."""
    is_outside = np.ones(n_columns, dtype=bool)
    for variable in variables:
        is_outside[variable.columns] = False
    return is_outside


def guess_columns(variables: Sequence[Variable]) -> Ints:
    return np.array([guess.start for guess in of_kind(variables, "guess")], dtype=np.intp)


def guesses_in(x: Matrix, columns: Ints, class_codes: Ints) -> Ints:
    """(rows, sources): each guess as a position in `class_codes`, or else `NO_GUESS`."""
    positions = np.full(class_codes.max() + 3, NO_GUESS, dtype=class_type(len(class_codes)))
    positions[class_codes + 1] = np.arange(len(class_codes))
    return np.asarray(positions.take(dense(x[:, columns]).astype(np.intp), mode="clip"))


def without_guesses(x: Matrix, columns: Ints) -> Matrix:
    """With zeros in the `columns` of the guesses."""
    if not len(columns):
        return x
    x = x.copy()
    if sparse.issparse(x):
        x.data[np.isin(x.indices, columns)] = 0
        x.eliminate_zeros()
    else:
        x[:, columns] = 0
    return x


def outside_scores(variables: Sequence[Variable], n_columns: int) -> Flags:
    """For each column, whether it is any but a tuned model's, which was learned from labels."""
    scores = [text._replace(start=text.score_columns.start) for text in variables]
    return columns_outside(scores, n_columns)
