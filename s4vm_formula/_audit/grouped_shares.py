"""The classes' shares within each group of rows, such as a month or a region."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._base.arrays import Flags
from .._tables.input.given_rows import GivenRows, Role
from .._tables.input.table import as_series
from .figures import AuditFigures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_GROUPS = 1000


class GroupedShares(pd.DataFrame):
    """What `Audit.shares_by` returns: a table with a row for each `group` and `class`."""

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":  # type: ignore[override]
        """Each class's share in each group, with its interval."""
        from .shares_plot import plot_shares

        return plot_shares(self, ax)


def grouped_shares(
    evidence: AuditFigures, groups: "pd.Series[Any]", shares_within: Callable[[Flags], pd.DataFrame]
) -> GroupedShares:
    """`groups` has a value for each inferred row. The rows without one are the last group."""
    codes, distinct = pd.factorize(groups, sort=True, use_na_sentinel=False)
    if len(distinct) > _MOST_GROUPS:
        raise ValueError(
            f"`groups` has {len(distinct):,} different values, and at most {_MOST_GROUPS:,} can be "
            "groups. Make them coarser, such as months in place of days."
        )
    parts = [shares_within(codes == code) for code in range(len(distinct))]
    table = pd.concat(parts).reset_index(names="class")
    group = np.repeat(np.arange(len(distinct)), evidence.n_classes)
    table.insert(0, "group", distinct.take(group))
    table["n_rows"] = np.bincount(codes)[group]
    table["n_audited"] = np.bincount(codes[evidence.answered.places], minlength=len(parts))[group]
    return GroupedShares(table)


def read_groups(groups: Any, given: GivenRows) -> "pd.Series[Any]":
    """The group of each inferred row: by the index of a Series, and else by position."""
    if not pd.api.types.is_list_like(groups):
        raise TypeError("`groups` must be a column, with a value for each row of the table.")
    cells, keys = as_series(groups, "`groups`"), given.keys_of(Role.UNLABELED)
    has_index = isinstance(groups, pd.Series | pd.DataFrame)
    is_for_each_row = len(cells) == len(given) == given.positions.max() + 1
    if is_for_each_row and (not has_index or cells.index.take(given.positions).equals(given.keys)):
        return cells.iloc[given.positions_of(Role.UNLABELED)]
    if not has_index:
        raise ValueError(
            f"`groups` must have a value for each of the {len(given):,} rows that the audited "
            f"table has, but has {len(cells):,}."
        )
    if not (keys.is_unique and cells.index.is_unique and keys.isin(cells.index).all()):
        raise ValueError(
            "The index of `groups` must name each row that got an inferred label once. To pair "
            "them by position, pass groups.to_numpy()."
        )
    return cells.reindex(keys)
