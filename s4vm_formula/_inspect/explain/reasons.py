"""The reasons for the labels of some rows, in terms of arrays and strings. R calls this too."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ..._base.arrays import Floats, Ints, Matrix
from ..._base.messages import require
from ..._base.options import is_count
from ..._base.variables import columns_outside, of_kind
from ..._fitting.fit import Fit
from ..._fitting.rows.dataset import Dataset
from .neighbours import most_alike
from .variables import choose_donors, strongest_variables, support_for
from .words import RowWords

MOST_ROWS, MOST_CHARACTERS, MOST_REASONS = 1000, 1_000_000, 20

Kind: TypeAlias = Literal["word", "variable", "guess", "labeled row"]


class Reason(NamedTuple):
    kind: Kind
    name: str
    effect: float
    label: int  # the code of the explained row's label, or of a labeled row's own


def check_size(n: int, n_rows: int, n_characters: int = 0) -> None:
    is_allowed = is_count(n, 1) and n <= MOST_REASONS
    require(is_allowed, "n", f"a whole number from 1 to {MOST_REASONS}", n)
    for size, most, unit in (
        (n_rows, MOST_ROWS, "rows"),
        (n_characters, MOST_CHARACTERS, "characters of text"),
    ):
        if size > most:
            raise ValueError(
                f"`rows` has {size:,} {unit}, and `explain` takes {most:,} at a time. Pass only "
                "the rows in question, or a part at a time."
            )


@dataclass(frozen=True, eq=False)
class PredictedRows:
    """The rows to explain that `predict` gives a label: their unscaled matrix, and their words."""

    fit: Fit
    x: Matrix
    words: Sequence[RowWords]

    @cached_property
    def labels(self) -> Ints:
        return self.fit.predict(self.x).astype(np.intp)

    @cached_property
    def support(self) -> Floats:
        return support_for(self.fit, self.x, self.labels)


def find_reasons(
    rows: PredictedRows,
    words: Sequence[Sequence[tuple[str, float]]],
    known: Dataset,
    sources: Sequence[str],
    n: int,
) -> list[list[Reason]]:
    """For each row, up to `n` reasons of each kind.

    Args:
        words: What `strongest_words` found.
        known: The rows of the fit.
        sources: For each column of the matrix, the name of its variable.
    """
    fit, x, labels = rows.fit, rows.x, rows.labels
    reasons = [
        [Reason("word", word, effect, label) for word, effect in best]
        for best, label in zip(words, labels.tolist(), strict=True)
    ]
    if not reasons:
        return reasons

    owners, names = pd.factorize(np.array(sources, dtype=object))
    if len(names) > 1 or columns_outside(of_kind(known.variables, "text"), len(owners)).any():
        found = strongest_variables(fit, x, labels, owners, choose_donors(fit, known.x), n)
        for own, best, label in zip(reasons, found, labels.tolist(), strict=True):
            own += (Reason("variable", names[part], effect, label) for part, effect in best)

    for own, best in zip(reasons, most_alike(fit, x, known, n), strict=True):
        for row, likeness in best:
            (name,) = known.names_of(np.array([row]))
            own.append(Reason("labeled row", name, likeness, int(known.y[row])))
    return reasons
