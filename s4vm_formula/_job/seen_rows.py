"""An answer belongs to the row that the person saw. Is that the row that its ID names today?

A cell is *telling* if no other row of its sheet has the same value. A changed row is *strange* if
none of its telling cells has stayed. A corrected text makes a strange row too, so a few do no harm,
unless their old cells are now another row's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._base.arrays import Flags, Ints
from .._base.messages import count, listed, quoted
from .digests import BLANK, CellDigests
from .sheets.id_spellings import id_key
from .table_cells import TableCells

_FEW_ROWS, _FEW_SHARE = 5, 0.1  # so many strange rows, or this share of all, are corrections
_MOST_CORRECTED_CELLS = 2  # a strange row with more telling cells than this is another row


class MisplacedRows(ValueError):
    """The table's IDs no longer name the rows that people were asked about."""


class Likeness(NamedTuple):
    """For each row that was compared with what a sheet showed under its ID."""

    is_changed: Flags
    is_strange: Flags
    is_another: Flags


@dataclass(frozen=True, eq=False)
class SeenRows:
    """Digests of a sheet's rows, and after them of the table's last row.

    Nobody saw that one, but it moves whenever rows are numbered anew. So it tells a row that has
    taken the ID of a deleted one from a corrected row.
    """

    ids: list[str]
    columns: list[str]
    digests: CellDigests  # (rows, columns)
    n_alike: Ints  # for each row, how many of the table had just its cells

    @classmethod
    def of(
        cls, cells: TableCells, rows: Ints, columns: list[str], counts_twins: bool = True
    ) -> "SeenRows":
        """Counting twins takes a pass over the table."""
        rows = np.append(rows, len(cells.ids) - 1)
        digests = cells.digests(columns, rows)
        ids = [cells.ids.texts[row] for row in rows]
        n_alike = cells.find(columns, digests)[0] if counts_twins else np.ones_like(rows)
        return cls(ids, columns, digests, n_alike)

    @cached_property
    def place_of(self) -> dict[str, int]:
        return {id: place for place, id in enumerate(self.ids[:-1])}

    @cached_property
    def is_telling(self) -> Flags:
        """(rows, columns)"""
        is_telling = np.zeros(self.digests.shape, dtype=bool)
        for at, column in enumerate(self.digests[:-1].T):
            _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
            is_telling[:-1, at] = (counts[codes] == 1) & (column != BLANK)
        return is_telling

    def only(self, columns: Sequence[str]) -> "SeenRows":
        kept = [self.columns.index(name) for name in columns]
        return SeenRows(self.ids, list(columns), self.digests[:, kept], self.n_alike)

    def compare(self, places: Ints, found: CellDigests, is_known: Flags | bool = True) -> Likeness:
        """`found` are today's cells of the rows at `places`, as far as they are known."""
        is_same, is_telling = found == self.digests[places], self.is_telling[places] & is_known
        is_changed = (~is_same & is_known).any(axis=1)
        is_strange = is_changed & ~(is_same & is_telling).any(axis=1)
        is_another = is_strange & (is_telling.sum(axis=1) > _MOST_CORRECTED_CELLS)
        return Likeness(is_changed, is_strange, is_another)

    def steady_columns(self, places: Ints, found: CellDigests) -> list[int]:
        """If columns were made anew, such as an age: the others, if they tell most rows apart."""
        is_steady = 2 * (found == self.digests[places]).sum(axis=0) > len(places)
        n_distinct = len({row.tobytes() for row in self.digests[:, is_steady]})
        are_enough = n_distinct > max(_FEW_ROWS, len(self.ids) / 2)
        return np.flatnonzero(is_steady).tolist() if are_enough and not is_steady.all() else []

    def owner_of(self, found: CellDigests, place: int) -> str | None:
        """The ID of another row of the sheet whose cells these are, if there is one."""
        is_same = self.digests[:-1] == found
        is_known = (is_same & self.is_telling[:-1]).any(axis=1) | is_same.all(axis=1)
        n_same = is_same.sum(axis=1)
        best = int(np.argmax(n_same * is_known))
        return self.ids[best] if is_known[best] and n_same[best] > n_same[place] else None


def changed_rows(sheets: Sequence[tuple[str, SeenRows]], cells: TableCells) -> set[str]:
    """The IDs of the asked rows that were corrected. Rows that are not the same are an error."""
    changed: set[str] = set()
    strange: dict[str, str] = {}  # the sheet, by ID
    n_compared, has_another, columns = 0, False, set[str]()
    for sheet, seen in sheets:
        if not (seen := seen.only(list(filter(cells.has, seen.columns)))).columns:
            continue
        places = np.flatnonzero([id in cells.ids for id in seen.ids])
        found = cells.digests(seen.columns, cells.ids.rows_of(seen.ids))
        likeness = seen.compare(places, found)
        _refuse_moves(sheet, seen, places, likeness, cells)
        if steady := seen.steady_columns(places, found):
            seen, found = seen.only([seen.columns[at] for at in steady]), found[:, steady]
            _refuse_moves(sheet, seen, places, on_steady := seen.compare(places, found), cells)
            likeness = on_steady._replace(is_changed=likeness.is_changed)

        is_asked = places < len(seen.ids) - 1
        changed.update(seen.ids[at] for at in places[likeness.is_changed & is_asked])
        strange |= {seen.ids[at]: sheet for at in places[likeness.is_strange & is_asked]}
        n_compared += int(is_asked.sum())
        has_another |= bool(likeness.is_another.any())
        differs = (found != seen.digests[places])[likeness.is_strange & is_asked].any(axis=0)
        columns.update(np.array(seen.columns)[differs].tolist())
    are_all = len(strange) == n_compared > 1
    if has_another or are_all or len(strange) > max(_FEW_ROWS, _FEW_SHARE * n_compared):
        id, sheet = next(iter(strange.items()))
        raise MisplacedRows(
            f"Under the IDs of {count(len(strange), 'row')} that people were asked about, such as "
            f"{quoted(id)} of {sheet}, `data` now has other cells in {listed(sorted(columns), 3)}. "
            "An answer belongs to the row that was shown, so give those rows their IDs back, or "
            "use another `folder` for other rows. If they are the same rows and a column was "
            "rewritten, give that column a new name."
        )
    return changed


def _refuse_moves(
    sheet: str, seen: SeenRows, places: Ints, likeness: Likeness, cells: TableCells
) -> None:
    """Look for the old cells of rows that have changed or gone. `places` have those that stay."""
    is_lost, is_changed = np.ones(len(seen.ids), dtype=bool), np.zeros(len(seen.ids), dtype=bool)
    is_lost[places], is_changed[places] = False, likeness.is_changed
    if not (is_lost | is_changed)[:-1].any():
        return
    n_alike, rows = cells.find(seen.columns, seen.digests)
    # A row that was corrected or dropped leaves its twins one fewer.
    has_moved = (is_lost | is_changed) & (n_alike == seen.n_alike) & (rows >= 0)
    # Lost rows alone misplace nothing, and a new row may happen to be like one of them.
    are_most = has_moved[:-1].sum() > max(1, len(seen.place_of) / 2)
    has_strange = likeness.is_strange[places < len(seen.ids) - 1].any()
    for at in np.flatnonzero(has_moved):
        old, new = seen.ids[at], cells.ids.texts[rows[at]]
        if is_lost[at] and id_key(old) == id_key(new):
            raise respelled_id(sheet, old, new)
        if has_strange or are_most or (is_changed[at] and old in seen.place_of):
            raise MisplacedRows(
                f"The rows of `data` were renumbered or swapped since {sheet} was written: the "
                f"cells of the ID {quoted(old)} are now those of {quoted(new)}. Its answers would "
                "go to the wrong rows. Give each row the ID that it had, and save the IDs with the "
                "table, so that they are not made anew."
            )


def respelled_id(sheet: str, old: str, new: str) -> MisplacedRows:
    return MisplacedRows(
        f"The ID {quoted(old)} of {sheet} is now {quoted(new)} in `data`, so its answer would be "
        "lost. Read the `id` column as you did when that sheet was written: as text if it had "
        "leading zeros, and in the same letter case."
    )
