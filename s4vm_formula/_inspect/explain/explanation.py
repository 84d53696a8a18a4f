"""`S4VM.explain`: from the caller's rows to the table of reasons."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..._base.arrays import Flags, Floats, Ints
from ..._fitting.fit import Fit
from ..._labels.inference import encoded_rows
from ..._tables.design.design import Design
from ..._tables.formula.expressions import names_in
from ..._tables.input.given_rows import Role
from ..._tables.input.table import Table
from ..._tables.text.cells import blanks_as_empty, read_texts
from ..._tables.training import Training
from .reasons import PredictedRows, Reason, check_size, find_reasons
from .variables import support_for
from .wording import Wording, put_in_words
from .words import RowWords, strongest_words


class Explanation(pd.DataFrame):
    """What `S4VM.explain` returns: a data frame that prints as sentences.

    In a notebook it also shows each text, with the words marked. Whatever is made of it, such as
    `why[why["kind"] == "word"]` or `pandas.DataFrame(why)`, is a plain data frame.

    Attributes:
        row: The position of the explained row in `rows`.
        kind: "word", "variable", "guess" or "labeled row".
        name: The word, the variable, the column of guesses, or the labeled row's index, as text.
        effect: How far the probability of the row's label falls without the word, the variable or
            the guess. For a labeled row, how alike the two are: 1 for a copy, and near 0 if they
            are as far apart as two rows usually are.
        label: The label that `predict` gives the row. For a labeled row, its own label.
    """

    _metadata: ClassVar[list[str]] = ["_worded"]
    _worded: tuple[pd.DataFrame, Wording] | None = None

    @classmethod
    def of(cls, table: pd.DataFrame, wording: Wording) -> "Explanation":
        explanation = cls(table.copy())
        explanation._worded = table, wording
        return explanation

    @property
    def _wording(self) -> Wording | None:
        """None once the table has been edited, since the sentences may then be untrue."""
        return self._worded[1] if self._worded and self._worded[0].equals(self) else None

    def __repr__(self) -> str:
        return self._wording.text if self._wording else super().__repr__()

    def _repr_html_(self) -> str | None:
        return self._wording.html if self._wording else pd.DataFrame(self)._repr_html_()  # type: ignore[operator]


def explain(training: Training, fit: Fit, data: Any, n: int, unseen: str) -> Explanation:
    design, response = training.design, training.response
    table = design.match(data, "rows")
    check_size(n, len(table))
    texts = {name: _texts_in(table, name) for name in design.texts}
    check_size(n, len(table), sum(len(text) for cells in texts.values() for text in cells))

    given, x = encoded_rows(training, fit, data, unseen)
    has_label, places = given.having(Role.UNLABELED), given.positions_of(Role.UNLABELED)
    words = RowWords.of_rows({name: texts[name][places].tolist() for name in texts}, len(places))
    rows = PredictedRows(fit, x, words)

    def rewritten(some: Ints, new_texts: dict[str, list[str]]) -> Floats:
        cells = {
            name: pd.Series(new_texts[name], dtype=object)
            if name in new_texts
            else table.series(name).array.take(places[some])
            for name in design.variables + design.guess_names
            if name in table.names
        }
        unwatched = replace(fit, seen=None)  # any warning about the rows' range has been given
        _, new_x = encoded_rows(training, unwatched, pd.DataFrame(cells), unseen)
        return support_for(fit, new_x, rows.labels[some])

    strongest = strongest_words(words, rows.support, rewritten, n)
    known = training.rows
    if not training.has_all_rows:  # its rows have lost their index
        known = replace(known, index=training.positions)
    reasons = find_reasons(rows, strongest, known, _sources(design), n)
    columns = as_columns(reasons, has_label)
    columns["label"] = response.decode(columns["label"])
    keys = [str(key) for key in table.index]
    wording = put_in_words(rows, reasons, keys, has_label, known)
    return Explanation.of(pd.DataFrame(columns).astype({"kind": str, "name": str}), wording)


def as_columns(reasons: Sequence[Sequence[Reason]], has_label: Flags) -> dict[str, Any]:
    """The table, with class codes for labels. `reasons` are those of the rows that have a label."""
    flat = [reason for of_row in reasons for reason in of_row]
    return {
        "row": np.flatnonzero(has_label).repeat([len(of_row) for of_row in reasons]),
        "kind": [reason.kind for reason in flat],
        "name": [reason.name for reason in flat],
        "effect": np.array([reason.effect for reason in flat]),
        "label": np.array([reason.label for reason in flat]),
    }


def _texts_in(table: Table, name: str) -> Any:
    column = blanks_as_empty(read_texts([table.series(name)], name))
    return np.array(column.levels, dtype=object)[column.values.astype(np.intp)]


def _sources(design: Design) -> Sequence[str]:
    """For each column, the one variable that it is made of, or else its term, such as `a:b`."""
    if (coding := design.coding) is None:
        return design.variables + design.guess_names
    sources: list[str] = []
    terms = zip(coding.terms, coding.term_labels, coding.columns_of_terms(), strict=True)
    for term, label, columns in terms:
        names = {name for i in term for name in names_in(coding.predictors[i].expression)}
        sources += [names.pop() if len(names) == 1 else label] * len(columns)
    return (*sources, *design.guess_names)
