"""What a fit is told beside its labels: columns of guesses, and `classes` with descriptions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Flags, Floats, Matrix
from .._base.messages import closest, count, listed, quoted, require
from .._base.variables import of_kind
from .design.design import Design
from .design.guesses import (
    GuessColumns,
    class_of,
    code_guesses,
    read_guesses,
    unlike_classes,
    unwrapped,
    with_guesses,
)
from .formula.expressions import Expression, names_in
from .formula.terms import Terms
from .input.columns import Column, in_dictionary_order, level_name
from .input.faults import for_each
from .input.rows import ChosenRows
from .input.table import Table
from .response.classes import Classes
from .response.labels import read_response
from .response.listed import ListedClasses, codes_among_listed, read_classes
from .response.response import Response
from .response.spelling import key_of
from .text.encoder import TextColumn

# A guess that is no label's class brings a new one, unless it looks like a stray reply: it is long,
# or it is once among so many guesses or in so small a share of them, or it holds the name of a
# class that is so many times as common.
_LONGEST_CLASS, _MOST_WORDS = 60, 6
_FEW_GUESSES, _LEAST_SHARE = 30, 0.001
_FAR_COMMONER = 20


class Guided(NamedTuple):
    """The response, with the classes that the guidance brings."""

    response: Response
    codes: Floats  # of each row's label
    cells: Floats  # (rows, sources): the guesses' columns of the design matrix


@dataclass(frozen=True)
class Guidance:
    guesses: tuple[str, ...]  # the columns, of which the first is the baseline
    classes: ListedClasses | None

    @classmethod
    def of(cls, guesses: Any, classes: Any) -> "Guidance":
        """From the arguments of those names."""
        is_one = not pd.api.types.is_list_like(guesses)
        names = () if guesses is None else (guesses,) if is_one else tuple(guesses)
        are_names = all(isinstance(name, str) for name in names)
        is_cells = isinstance(guesses, pd.Series | np.ndarray)
        require(are_names and not is_cells, "guesses", "the names of columns", guesses)
        return cls(tuple(dict.fromkeys(names)), read_classes(classes))

    def __bool__(self) -> bool:
        return bool(self.guesses or self.classes)

    @property
    def replaces_labels(self) -> bool:
        return bool(self.guesses or (self.classes and self.classes.descriptions))

    def within(self, table: Table, terms: Terms | None) -> "Guidance":
        """With the `guess()` terms of a formula too. The `table` must have all those columns."""
        guesses = tuple(dict.fromkeys((terms.guesses if terms else ()) + self.guesses))
        if guesses and not table.is_named:
            raise TypeError("`guesses` names columns, so x must be a data frame.")
        for_each(table.position, guesses)
        return replace(self, guesses=guesses)

    def lacks_response(self, left: Expression | None, table: Table, used: Sequence[str]) -> bool:
        """Whether the table has no column for the response, nor any that was meant to be it."""
        names = list(names_in(left)) if left else []
        if not (self.replaces_labels and len(names) == 1) or names[0] in table.names:
            return False
        return closest(names[0], set(table.names).difference(used, self.guesses)) is None

    def read_response(
        self,
        left: Expression | None,
        y: "pd.Series[Any] | None",
        rows: ChosenRows,
        type: str,
        marker: Any,
    ) -> Guided:
        if not type.endswith("-classification") or type == "one-classification":
            raise ValueError(f"`classes` and guesses need classes, and {type} has none.")
        known = self.classes.names if self.classes else ()
        _, response, codes = read_response(left, y, rows, type, marker, known, self.replaces_labels)
        known = known or response.level_names
        columns = {name: read_guesses(_cells(rows, name), name, known) for name in self.guesses}
        return self.guided(response, codes, columns)

    def guided(self, response: Response, codes: Floats, columns: dict[str, Column]) -> Guided:
        """`columns` has each source's guesses. R calls this too."""
        labels = Column(codes, "factor", response.levels)
        if self.classes:
            levels = self.classes.levels
            codes = codes_among_listed(labels, response.name or "y", self.classes.names)
        else:
            levels = (*response.levels, *_new_classes(*next(iter(columns.items())), labels))
            if response.form == "class":
                are_texts = any(isinstance(level, str) for level in levels)
                levels = tuple(in_dictionary_order(levels) if are_texts else sorted(levels))
            codes = labels.codes_among(list(map(level_name, levels)))
        response = replace(response, levels=levels)

        cells, notes = np.zeros((len(codes), len(columns))), [response.note]
        for place, (name, column) in enumerate(columns.items()):
            cells[:, place] = code_guesses(column, name, response.level_names)
            notes.append(_note_on_unread(column.take(cells[:, place] == 0), name))
        if len(levels) < 2:
            found = f"only the class {listed(response.level_names)}" if levels else "no class"
            raise ValueError(f"The labels and the guesses hold {found}; list all in `classes`.")
        return Guided(replace(response, note=" ".join(filter(None, notes)) or None), codes, cells)

    def added_to(
        self, design: Design, x: Matrix, guided: Guided, complete: Flags
    ) -> tuple[Design, Matrix]:
        """The design and the matrix of the `complete` rows, with guesses and descriptions."""
        if self.guesses:
            design = replace(
                design, guesses=GuessColumns(self.guesses, guided.response.level_names)
            )
            x = with_guesses(x, guided.cells[complete])
        if not (self.classes and self.classes.descriptions and design.texts):
            return design, x
        texts = described_classes(self.classes)
        rows = np.zeros((len(texts), len(design.columns)))
        column = Column(np.arange(len(texts), dtype=float), "text", texts)
        variables = of_kind(design.matrix_variables, "text")
        for encoder, variable in zip(design.texts.values(), variables, strict=True):
            rows[:, variable.columns] = encoder.transform(TextColumn.of(column, encoder.model))
        return replace(design, descriptions=rows), x


def described_classes(classes: ListedClasses) -> tuple[str, ...]:
    """The text that stands for each class."""
    texts = []
    for level, description in zip(classes.levels, classes.descriptions or (), strict=True):
        name = level_name(level).replace("_", " ")
        is_word = isinstance(level, str)
        texts.append(f"{name}: {description}" if description and is_word else description or name)
    return tuple(texts)


def _cells(rows: ChosenRows, name: str) -> "pd.Series[Any]":
    """Of the rows that take part. Those of `unlabeled` need not come with guesses."""
    (table, chosen), *others = rows.parts
    cells = table.series(name) if table.are_all(chosen) else table.series(name).iloc[chosen]
    for more, chosen in others:
        added = more.series(name).iloc[chosen] if name in more.names else [None] * len(chosen)
        cells = pd.Series([*cells, *added], dtype=object)
    return cells


def _new_classes(name: str, column: Column, labels: Column) -> list[Any]:
    """The classes that only the guesses in the `column` have, the commonest first."""
    known, sizes = Classes(labels.level_names), Counter[str]()
    are_numbers = bool(labels.levels) and not any(isinstance(v, str) for v in labels.levels)
    others = Counter[Any]()
    for level, size in zip(column.levels, column.counts.tolist(), strict=True):
        if found := class_of(level, known):
            sizes[found] += size
        elif isinstance(level, int) or (isinstance(level, str) and not are_numbers):
            others[unwrapped(level) if isinstance(level, str) else level] += size
    n_known, n_guesses = sizes.total(), int(column.counts.sum())

    spelled: dict[str, Any] = {}  # the commonest spelling, by key
    for level, size in others.most_common():
        sizes[level_name(spelled.setdefault(key_of(level_name(level)), level))] += size
    fewest = 1 if n_guesses <= _FEW_GUESSES else max(2, _LEAST_SHARE * n_guesses)
    common = [v for v in spelled.values() if sizes[level_name(v)] >= fewest]
    named = set(Classes(labels.level_names).learn(common))
    new = [v for v in common if level_name(v) in named and _is_name(level_name(v), sizes)]

    n_unguessed = sum(
        n for v, n in zip(labels.level_names, labels.counts, strict=True) if not sizes[v]
    )
    if 2 * n_known < sizes.total() and 2 * n_unguessed > labels.counts.sum():
        raise unlike_classes(name, list(map(level_name, spelled.values())), labels.level_names)
    if -1 in new and sizes["0"]:
        raise ValueError(
            f"The guess -1 in {quoted(name)} may be a class, or mean that there is no guess. List "
            "the classes in `classes`, or make it missing."
        )
    return new


def _is_name(text: str, sizes: Counter[str]) -> bool:
    if len(text) > _LONGEST_CLASS or len(text.split()) > _MOST_WORDS:
        return False
    commoner = (name for name, size in sizes.items() if size >= _FAR_COMMONER * sizes[text])
    return not any(re.search(rf"\b{re.escape(key_of(n))}\b", key_of(text)) for n in commoner)


def _note_on_unread(unread: Column, name: str) -> str:
    counts = unread.counts
    if not counts.any():
        return ""
    texts = [unread.level_names[at] for at in np.argsort(-counts, kind="stable")[:3] if counts[at]]
    return (
        f"In {quoted(name)}, there is no guess in {count(int(counts.sum()), 'cell')} whose text is "
        f"no class, such as {listed(texts)}."
    )
