"""The rows that take part in a fit: the chosen ones of the data, and then those of `unlabeled`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..._base.arrays import Flags, Floats, Ints
from ..._base.messages import quoted
from .columns import NA, Column, blanks, in_dictionary_order, level_name, with_levels
from .given_rows import GivenRows, Role, roles_of
from .table import Table

MAX_CELLS = 500_000_000  # of a dense matrix: 4 GB

Part: TypeAlias = tuple[Table, Ints]  # a table, and the positions of its rows that take part


@dataclass(frozen=True, eq=False)
class ChosenRows:
    """The rows that a fit reads, complete or not, still in the caller's tables."""

    parts: Sequence[Part]  # the data, and `unlabeled` if it was given
    variables: tuple[str, ...]  # the columns that the predictors read
    n_empty: int = 0  # the rows with nothing in any cell that take part all the same

    def __len__(self) -> int:
        return sum(len(rows) for _, rows in self.parts)

    @property
    def n_given(self) -> int:
        """The rows of the tables, whether or not they take part."""
        return sum(len(table) for table, _ in self.parts)

    @cached_property
    def positions(self) -> Ints:
        """Counted through the data, and on through the unlabeled table."""
        (data, first), *others = self.parts
        return np.concatenate([first, len(data) + others[0][1]]) if others else first

    @cached_property
    def index(self) -> "pd.Index[Any]":
        first, *others = (
            table.index if table.are_all(rows) else table.index[rows] for table, rows in self.parts
        )
        index: pd.Index[Any] = first.append(others) if others and len(others[0]) else first
        return index

    def column(self, name: str) -> Column:
        """A cell for each row of the tables, chosen or not: `positions` picks the chosen."""
        column = self.parts[0][0].column(name)
        for table, _ in self.parts[1:]:
            column = _stack(column, table.column(name, column.level_names or None), name)
        return column

    def blanks(self, name: str) -> Flags:
        return self.column(name).missing[self.positions]

    def record(self, data: Part, complete: Flags, y: Floats) -> GivenRows:
        """The record of these rows, and of the spacers among `data`'s and `unlabeled`'s.

        `complete` and the response `y` have a value for each of these rows.
        """
        roles = roles_of(np.isnan(y), complete)
        omitted_y = y[roles == Role.INCOMPLETE_LABELED]
        table, in_subset = data
        n_with_spacers = len(in_subset) + self.n_given - len(table)
        if len(self) == n_with_spacers:
            return GivenRows(self.index, self.positions, roles, omitted_y)
        unlabeled = [(more, np.arange(len(more))) for more, _ in self.parts[1:]]
        given = replace(self, parts=[data, *unlabeled])
        is_chosen = np.zeros(self.n_given, dtype=bool)
        is_chosen[self.positions] = True
        all_roles = np.full(len(given), Role.EMPTY, dtype=np.int8)
        all_roles[is_chosen[given.positions]] = roles
        return GivenRows(given.index, given.positions, all_roles, omitted_y)


def choose_rows(
    data: Part,
    y: "pd.Series[Any] | None",
    unlabeled: Table | None,
    variables: tuple[str, ...],
    in_response: Sequence[str],
    imputes: bool,
) -> ChosenRows:
    """The rows of `data` and `unlabeled`, less the spacers: rows with nothing in any cell.

    The columns `in_response` do not count as cells of `unlabeled`, whose labels are never read.
    """
    table, chosen = data
    if not len(chosen):
        raise ValueError(f"There are no rows to fit: {table.role} or subset is empty.")
    parts, spacers = [data], [table.empty_rows()]
    if y is not None:
        spacers[0][spacers[0]] = blanks(y[spacers[0]])
    if unlabeled is not None:
        more = _made_dense(unlabeled) if unlabeled.is_sparse and not table.is_sparse else unlabeled
        parts.append((more, np.arange(len(more))))
        spacers.append(more.empty_rows(in_response))
        # The text "NA" fills a cell where the data have it as a level.
        for name in variables if spacers[1].any() else ():
            if not table.has_number_dtype(name) and NA in table.column(name).levels:
                spacers[1] &= more.column(name, [NA]).missing
    if not any(map(np.any, spacers)):
        return ChosenRows(parts, variables)
    pairs = zip(parts, spacers, strict=True)
    filled = [(part, rows[~is_spacer[rows]]) for (part, rows), is_spacer in pairs]
    kept = ChosenRows(filled, variables)
    # Where every predictor has blanks, a row with nothing else is a row like the others.
    if imputes and _all_have_blanks(kept):
        return ChosenRows(parts, variables, sum(len(rows) for _, rows in parts) - len(kept))
    return kept


def _all_have_blanks(rows: ChosenRows) -> bool:
    with suppress(ValueError, TypeError):  # the design names each column that cannot be read
        return not rows.parts[0][0].is_sparse and all(rows.blanks(n).any() for n in rows.variables)
    return False


def _made_dense(table: Table) -> Table:
    """Sparse rows would make the whole matrix sparse, and so turn off the scaling of the data."""
    if len(table) * len(table.names) > MAX_CELLS:
        raise ValueError(
            f"Sparse unlabeled rows beside dense x are made dense, which is limited to "
            f"{MAX_CELLS:,} cells; make x sparse too."
        )
    return replace(table, cells=pd.DataFrame(table.cells.toarray(), copy=False))


def _stack(top: Column, bottom: Column, name: str) -> Column:
    """Join a column of the data to the same column of the unlabeled rows."""
    if top.missing.all() and top.kind == "number" and not bottom.missing.all():
        top = bottom.blank(len(top.values))
    elif bottom.missing.all():
        bottom = top.blank(len(bottom.values))
    elif not top.missing.all():
        bottom = bottom.in_unit(top.unit, name)
    if top.width != bottom.width or (
        top.is_numeric != bottom.is_numeric and top.kind not in ("factor", "ordered")
    ):
        raise ValueError(
            f"Column {quoted(name)} holds {top.contents} in the data but {bottom.contents} "
            "in unlabeled; give it one type in both."
        )
    if not top.is_numeric:
        levels = _joint_levels(top, bottom.as_factor(), name)
        top, bottom = (with_levels(part, levels, top.kind) for part in (top, bottom))
    values = np.concatenate([top.values, bottom.values])
    is_mixed = top.kind == "logical" and not np.isin(values[~np.isnan(values)], (0, 1)).all()
    return Column(values) if is_mixed else replace(top, values=values)


def _joint_levels(top: Column, bottom: Column, name: str) -> list[Any]:
    """The levels of the data's column, with those that only the unlabeled rows have."""
    known = set(top.level_names)
    new = [v for v in bottom.without_unused_levels().levels if level_name(v) not in known]
    if top.kind == "text":
        return in_dictionary_order([*top.levels, *new])
    if top.kind == "factor" or not new:
        return [*top.levels, *new]
    if bottom.kind == "ordered" and known <= set(bottom.level_names):
        return list(bottom.levels)
    raise ValueError(
        f"Ordered column {quoted(name)} has the level {quoted(level_name(new[0]))} only in "
        "unlabeled; add it to the data's categories, so that its place in the order is known."
    )
