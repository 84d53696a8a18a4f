"""The cells of the job's table: what a sheet shows of them, and their digests."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Ints
from .._tables.input.frames import in_pandas
from .._tables.input.table import Table
from .._tables.input.text_kinds import is_prose
from .._tables.input.vectors import holds_vectors
from .._tables.text.cells import has_strings, texts_of_any_length
from .digests import CellDigests, RowDigests, cell_digests, row_digests
from .ids import RowIds
from .sheets.writing import Cells


@dataclass(frozen=True, eq=False)
class TableCells:
    """Rows are the job's: they are numbered in the order of their IDs."""

    table: Table
    ids: RowIds
    predictors: list[str]  # the columns that the formula reads
    shown: list[str]  # those, and the ones of `show`
    _row_digests: dict[tuple[str, ...], RowDigests] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, ids: RowIds, predictors: Set[str], more: Set[str]) -> "TableCells":
        """The columns keep the table's order."""
        shown = [name for name in table.names if name in predictors or name in more]
        return cls(table, ids, [name for name in shown if name in predictors], shown)

    def has(self, name: str) -> bool:
        return name in self.table.names

    @property
    def has_prose(self) -> bool:
        """Whether a fit reads some predictor by its words, even outside `text()`."""
        columns = ((name, self.table.series(name)) for name in self.predictors)
        texts = (
            texts_of_any_length([cells], name) for name, cells in columns if has_strings(cells)
        )
        return any(map(is_prose, texts))

    def for_sheet(self, rows: Ints) -> list[Cells]:
        """Nobody can read a column of vectors."""
        columns = ((name, self._series(name, rows)) for name in self.shown)
        return [(name, _values(cells)) for name, cells in columns if not holds_vectors(cells)]

    def digests(self, columns: Sequence[str], rows: Ints) -> CellDigests:
        """(rows, columns)"""
        found = [cell_digests(self._series(name, rows)) for name in columns]
        return np.array(found, np.uint32).reshape(len(columns), len(rows)).T

    def digests_of_all_rows(self, columns: Sequence[str]) -> RowDigests:
        if (key := tuple(columns)) not in self._row_digests:
            cells = (cell_digests(self.table.series(name)) for name in columns)
            self._row_digests[key] = row_digests(cells, len(self.ids))[self.ids.positions]
        return self._row_digests[key]

    def find(self, columns: Sequence[str], wanted: CellDigests) -> tuple[Ints, Ints]:
        """For each of the `wanted` rows: how many rows have just its cells, and one of them."""
        rows = self.ids.rows
        # Mostly, the column with the most values leaves few rows to look at in the others.
        for at in sorted(range(len(columns)), key=lambda at: -len(set(wanted[:, at]))):
            rows = rows[np.isin(cell_digests(self._series(columns[at], rows)), wanted[:, at])]
        found = row_digests(self.digests(columns, rows).T, len(rows)).tolist()
        counts, row_of = Counter(found), dict(zip(found, rows.tolist(), strict=True))
        keys = row_digests(wanted.T, len(wanted)).tolist()
        return np.array([counts[k] for k in keys]), np.array([row_of.get(k, -1) for k in keys])

    def _series(self, name: str, rows: Ints) -> "pd.Series[Any]":
        if rows is self.ids.rows:
            return self.table.series(name)
        frame, at = self.table.cells, self.table.position(name)
        positions = self.ids.positions[rows]
        if isinstance(frame, pd.DataFrame):
            return in_pandas(frame.iloc[:, at].take(positions), pd.RangeIndex(len(rows)))
        return in_pandas(frame[:, at][positions], pd.RangeIndex(len(rows)))


def _values(cells: "pd.Series[Any]") -> list[Any]:
    """Python's own values, with None for a blank."""
    if cells.dtype == np.float32:  # or 0.1 is shown as 0.100000001490116
        cells = cells.astype(str).astype(float)
    values = (cell.item() if isinstance(cell, np.generic) else cell for cell in cells.tolist())
    return [None if is_blank else v for v, is_blank in zip(values, cells.isna(), strict=True)]
