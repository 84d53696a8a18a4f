"""The reasons for the labels of some rows, in terms of arrays and strings. R calls this too."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ..._base.arrays import Flags, Floats, Ints, Matrix
from ..._base.messages import require
from ..._base.options import is_count
from ..._base.variables import guess_columns, of_kind
from ..._fitting.fit import Fit
from ..._fitting.rows.dataset import Dataset
from .neighbours import most_alike
from .variables import choose_donors, strongest_variables, support_for
from .words import RowWords

MOST_ROWS, MOST_CHARACTERS, MOST_REASONS = 1000, 1_000_000, 20

Kind: TypeAlias = Literal["word", "variable", "guess", "labeled row"]
# For each row, some names with their effects, the largest first.
Named: TypeAlias = list[list[tuple[str, float]]]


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
    words: Named,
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
    found: dict[Kind, Named] = {"word": words}
    if len(words):
        found |= _strongest_columns(rows, known, sources, n)
    reasons: list[list[Reason]] = [[] for _ in words]
    for kind, by_row in found.items():
        for of_row, best, label in zip(reasons, by_row, rows.labels.tolist(), strict=True):
            of_row += (Reason(kind, name, effect, label) for name, effect in best)
    for of_row, alike in zip(reasons, most_alike(rows.fit, rows.x, known, n), strict=True):
        for row, likeness in alike:
            (name,) = known.names_of(np.array([row]))
            of_row.append(Reason("labeled row", name, likeness, int(known.y[row])))
    return reasons


def _strongest_columns(
    rows: PredictedRows, known: Dataset, sources: Sequence[str], n: int
) -> dict[Kind, Named]:
    """The variables and the guesses. A text that is the only variable would tell nothing."""
    owners, names = pd.factorize(np.array(sources, dtype=object))
    is_guess = np.isin(np.arange(len(owners)), guess_columns(known.variables))

    def strongest(may_go: Flags, donors: Matrix) -> Named:
        parts = np.where(may_go, owners, -1)
        found = strongest_variables(rows.fit, rows.x, rows.labels, parts, donors, n)
        return [[(names[part], effect) for part, effect in best] for best in found]

    by_kind: dict[Kind, Named] = {}
    is_one_text = [text.width for text in of_kind(known.variables, "text")] == [sum(~is_guess)]
    if len(known.y) and not is_one_text:
        by_kind["variable"] = strongest(~is_guess, choose_donors(rows.fit, known.x))
    if is_guess.any():
        by_kind["guess"] = strongest(is_guess, np.zeros((1, len(owners))))  # 0 is no guess
    return by_kind
