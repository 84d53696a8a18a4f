"""The auditor's answers as they come back: which rows they are about, and what they say."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Ints
from .._base.messages import Fix, Message, listed
from .._labels.label_table import LabeledRows, shown
from .._tables.input.columns import Column, level_name, translate
from .._tables.input.given_rows import Role
from .._tables.input.misreads import check_classes
from .._tables.input.table import Table, as_table
from .._tables.response.classes import Classes, LabelError
from .._tables.response.response import Response

# The columns that only a table of advice has, and what makes it.
_MARKS = {
    "suggested": "suspect_labels",
    "score": "next_labels",
    "from": "next_labels",  # in a table that R wrote
    "source": "label_table",
    "changed": "label_table",
    "probability": "label_table",
    "unfamiliar": "label_table",
    "accepted": "label_table",
}
# Users often have columns of these names too, so they mark advice only by these values.
_MARKING_VALUES = {"source": ["inferred", "audited"], "from": ["data", "unlabeled"]}


def read_answers(labels: Any, rows: LabeledRows, variables: tuple[str, ...]) -> tuple[Ints, Column]:
    """The places of the audited rows among the inferred ones, and their answers.

    The model's `variables` may have been joined to the table, so their names mark no advice.
    """
    if isinstance(labels, Mapping) and not any(map(pd.api.types.is_list_like, labels.values())):
        labels = pd.Series(labels)
    if isinstance(labels, pd.Series):
        places = _places(rows.given.keys_of(Role.UNLABELED), labels.index)
        return places, _read_labels(labels, rows.response)

    table = _as_table(labels)
    marks = [name for name in _MARKS if _is_marked(table, name)]
    _refuse_advice([name for name in marks if name not in variables])
    if not {"row", "label"} <= set(table.names):
        raise _neither_series_nor_table()
    places = _places(pd.Index(rows.given.positions_of(Role.UNLABELED)), _positions(table))
    answers = _read_labels(table.series("label"), rows.response)
    # Such a name does mark advice if every answer is the model's own.
    if np.array_equal(answers.codes_among(rows.response.level_names), rows.inferred.labels[places]):
        _refuse_advice(marks)
    return places, answers


def _read_labels(cells: "pd.Series[Any]", response: Response) -> Column:
    """The levels are the model's classes, and then those that only the answers have."""
    column = response.column_of(cells).as_factor().without_unused_levels()
    classes = Classes(response.level_names)
    new = classes.learn(column.levels)
    try:
        names = list(map(classes.read, column.levels))
    except LabelError as error:
        raise ValueError(f"In `labels`, {error}.") from None
    codes = [np.nan if name is None else classes.names.index(name) for name in names]
    as_given = {level_name(level): level for level in column.levels}  # so a number stays one
    levels = (*response.levels, *(as_given.get(name, name) for name in new))
    answers = Column(translate(column.values, codes), "factor", levels)
    if new and not isinstance(cells.dtype, pd.CategoricalDtype):
        _check_new_classes(answers, len(response.levels))
    return answers


def _check_new_classes(answers: Column, n_known: int) -> None:
    """Answers may name a class that the model lacks, but not misspell or recode those it has."""
    true, names = answers.values[~answers.missing], answers.level_names
    if np.mean(true >= n_known) > 0.5:
        raise ValueError(
            Message(
                f"Most of `labels`, such as {listed(names[n_known:], 2)}, are none of the model's "
                f"classes ({listed(names[:n_known])}). Write those, or use ",
                Fix("as_factor"),
                " to confirm that these are new ones.",
            )
        )
    # The check suspects a rare level beside a common one, so every known class is made common.
    values = np.r_[true, np.repeat(np.arange(n_known), len(true) + 2)]
    check_classes(replace(answers, values=values), "labels")


def _as_table(labels: Any) -> Table:
    try:
        return as_table(labels, "labels")
    except TypeError:
        raise _neither_series_nor_table() from None


def _neither_series_nor_table() -> TypeError:
    return TypeError(
        "`labels` must be the table of `audit_rows` with a column `label`, or the labels under "
        "the index or the names of its rows."
    )


def _is_marked(table: Table, name: str) -> bool:
    if name in table.names and name in _MARKING_VALUES:
        return bool(table.series(name).isin(_MARKING_VALUES[name]).any())
    return name in table.names


def _refuse_advice(marks: list[str]) -> None:
    if marks:
        raise ValueError(
            f"`labels` is a table of `{_MARKS[marks[0]]}`, whose rows are not random and whose "
            "labels are the model's own, so it proves nothing. Draw the rows with `audit_rows`, "
            f"and put the answers in a column `label`. If the column {marks[0]!r} is your own, "
            "drop it."
        )


def _positions(table: Table) -> "pd.Index[Any]":
    """The column `row`, which a sheet that was read as text has as digits."""
    cells = table.series("row")
    numbers = pd.to_numeric(cells, errors="coerce")
    positions: pd.Index[Any] = pd.Index(numbers if numbers.notna().all() else cells)
    return positions


def _places(keys: "pd.Index[Any]", asked: "pd.Index[Any]") -> Ints:
    """Where each of the audited rows is among the `keys` of the inferred ones."""
    places = np.flatnonzero(keys.isin(asked))
    found = keys[places]
    if len(unknown := asked[~asked.isin(found)]):
        raise ValueError(
            "`labels` names a row that is not one of the unlabeled rows that got a label: "
            f"{shown(unknown)}. Rows that were drawn from `newdata` need the same `newdata` here."
        )
    if not found.is_unique:
        raise ValueError(
            f"Several unlabeled rows are called {shown(found[found.duplicated()][:1])}. Pass the "
            "table of `audit_rows` itself, with the answers in a column `label`."
        )
    if not asked.is_unique:
        raise ValueError(f"`labels` names a row twice: {shown(asked[asked.duplicated()])}.")
    return places[found.get_indexer(asked)]
