"""Columns of guesses: how their cells are read, and their place at the end of the design matrix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._base.arrays import Floats, Matrix
from ..._base.messages import listed, quoted
from ..formula.expressions import Call, Name
from ..formula.functions import GUESS
from ..input.columns import Column, read_column, translate
from ..input.table import Table
from ..response.classes import Classes
from ..response.spelling import Says, says
from .numeric import for_libsvm

# r-bridge/R/model-guesses.R has the same. Signs are not among them, as in "A-" and "-1".
_AROUND = re.compile(r"""^[\s*_`"'(\[{#>]+|[\s*_`"')\]}.,;:!]+$""")
_FEWEST_JUDGED = 10  # fewer cells that name no class may all be stray replies


@dataclass(frozen=True)
class GuessColumns:
    """The columns with these `names`, whose cells are guesses among the `classes`.

    If a job has `renamed` classes, a guess may have a former name. That has today's by each.
    """

    names: tuple[str, ...]
    classes: tuple[str, ...]
    renamed: dict[str, str] | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(str(Call(GUESS, (Name(name),))) for name in self.names)

    def read(self, table: Table) -> Floats:
        """Their columns of the design matrix. Other rows need not come with guesses."""
        cells = np.zeros((len(table), len(self.names)))
        meanings = {name: name for name in self.classes} | (self.renamed or {})
        codes = np.array([0, *(self.classes.index(name) + 1 for name in meanings.values())])
        for place, name in enumerate(self.names):
            if name in table.names:
                column = read_guesses(table.series(name), name, list(meanings))
                cells[:, place] = codes[code_guesses(column, name, list(meanings)).astype(np.intp)]
        return cells

    def after(self, renames: dict[str, str]) -> "GuessColumns":
        renamed = {old: new for old, new in renames.items() if new in self.classes}
        return replace(self, renamed=renamed or None)


def read_guesses(cells: "pd.Series[Any]", name: str, classes: Sequence[str]) -> Column:
    """With the distinct cells as its levels."""
    column = read_column(cells, name, classes)
    if column.unit != "numbers":
        raise ValueError(f"The guesses in {quoted(name)} must be classes, not {column.unit}.")
    return column.as_factor().without_unused_levels()


def code_guesses(column: Column, name: str, classes: Sequence[str]) -> Floats:
    """Each cell's class as its code + 1, or 0 if it names none."""
    known, counts = Classes(classes), column.counts
    code_of = {text: code for code, text in enumerate(classes, start=1)}
    codes = np.array([code_of.get(class_of(level, known) or "", 0) for level in column.levels])
    by_size = np.argsort(-counts, kind="stable")
    strays = [at for at in by_size if not codes[at] and says(column.levels[at]) is Says.NAME]
    if counts[strays].sum() >= max(counts[codes > 0].sum() + 1, _FEWEST_JUDGED):
        raise unlike_classes(name, [column.level_names[at] for at in strays], classes)
    return np.nan_to_num(translate(column.values, codes))


def class_of(cell: Any, classes: Classes) -> str | None:
    """A language model may wrap its answer in more punctuation than a person does."""
    meanings = classes.meanings(cell)
    if not meanings and isinstance(cell, str):
        meanings = classes.meanings(unwrapped(cell))
    return meanings[0] if len(meanings) == 1 else None


def unwrapped(text: str) -> str:
    return _AROUND.sub("", text[:200]) + text[200:]


def unlike_classes(name: str, guesses: Sequence[str], classes: Sequence[str]) -> ValueError:
    known = f"none of the classes ({listed(classes)})" if classes else "no class"
    return ValueError(
        f"Most guesses in {quoted(name)}, such as {listed(guesses[:3])}, name {known}. Make each "
        "cell the name of a class or a blank, or list all classes in `classes`."
    )


def with_guesses(x: Matrix, cells: Floats) -> Matrix:
    if sparse.issparse(x):
        return for_libsvm(sparse.hstack([x, sparse.csr_array(cells)], format="csr"))
    return np.hstack([x, cells])
