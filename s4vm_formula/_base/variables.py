"""Which columns of the design matrix make one variable, and of what kind."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from .arrays import Flags

VariableKind: TypeAlias = Literal["factor", "vector", "text"]


class Variable(NamedTuple):
    """The columns `start` to `stop` of the design matrix. A column in no variable is a number.

    A "factor" has indicators of its levels, and a "vector" a user's own embedding. A "text" has
    the coordinates of its words, and then `n_sentence_columns` from a sentence model. A text's
    columns are never scaled: their spreads are the signal, and its rows have a length of about 1.
    """

    kind: VariableKind
    start: int
    stop: int
    n_sentence_columns: int = 0

    @property
    def columns(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def width(self) -> int:
        return self.stop - self.start


def of_kind(variables: Sequence[Variable], *kinds: VariableKind) -> list[Variable]:
    return [variable for variable in variables if variable.kind in kinds]


def columns_outside(variables: Sequence[Variable], n_columns: int) -> Flags:
    """For each column of the design matrix, whether it is in none of the `variables`."""
    is_outside = np.ones(n_columns, dtype=bool)
    for variable in variables:
        is_outside[variable.columns] = False
    return is_outside
