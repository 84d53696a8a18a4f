"""What the job records with each sheet that it writes. docs/limits.md describes the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ..seen_rows import SeenRows
from .storage import (
    check_texts,
    check_types,
    check_written,
    damage_to,
    read_json,
    reading_arrays,
    write_arrays,
    write_json,
)

# How a sheet's rows were picked. The last four are an audit's.
Pick: TypeAlias = Literal[
    "round", "review", "simple draw", "draw by class", "unknown draw", "blanks"
]

_RECORD, _SEEN = "record.json", "seen.npz"
_FIELDS = {
    "sheet": str,
    "ids": list,
    "pick": str,
    "passed_over": list,
    "audit": int,
    "frozen_columns": list,
    "beside": list,
    "of": str,
}


@dataclass(frozen=True, eq=False)
class SheetRecord:
    """One sheet as it was written.

    Attributes:
        seen: What it showed of its rows. Version 1 of the folder did not record that.
        passed_over: The rows that an audit drew, but that an earlier sheet had asked about.
        audit: The number of the record that froze the labels for its audit; 0 for a round.
        frozen_columns: In that record, the predictors, whose digests it froze too.
        beside: In that record, the audits that held for other rows.
        of: The class whose rows a review shows, or "".
    """

    number: int
    sheet: str
    ids: list[str]
    pick: Pick
    seen: SeenRows | None
    passed_over: list[str] = field(default_factory=list)
    audit: int = 0
    frozen_columns: list[str] = field(default_factory=list)
    beside: list[int] = field(default_factory=list)
    of: str = ""


def write_record(folder: Path, record: SheetRecord) -> None:
    write_json(folder / _RECORD, {name: getattr(record, name) for name in _FIELDS})
    if seen := record.seen:
        write_arrays(
            folder / _SEEN, [seen.ids, seen.columns], digests=seen.digests, n_alike=seen.n_alike
        )


def read_record(folder: Path, last_audit: int) -> SheetRecord:
    """`last_audit` is the `audit` of the audit's record before this one, or 0."""
    number = int(folder.name)
    with damage_to(folder / _RECORD, folder):
        fields = read_json(folder / _RECORD)
        if is_first_version := "freezes" in fields:
            fields |= _second_version_of(fields, number, last_audit)
        check_types(fields, _FIELDS)
        for name in "ids", "passed_over", "frozen_columns":
            check_texts(fields[name])
        check_written(re.fullmatch(r"(round|review|audit)-[0-9]{1,10}\.xlsx", fields["sheet"]))
        check_written(fields["ids"] and fields["pick"] in get_args(Pick))
        check_written(fields["audit"] != number or "draw" in fields["pick"])
    seen = None if is_first_version else _read_seen(folder, fields["ids"])
    return SheetRecord(number, seen=seen, **{name: fields[name] for name in _FIELDS})


def _second_version_of(fields: dict[str, Any], number: int, last_audit: int) -> dict[str, Any]:
    """The fields that version 1 lacks. Its records stay as they are on the disk."""
    added = {"pick": "round", "audit": 0, "frozen_columns": [], "beside": [], "of": ""}
    if fields["sheet"].startswith("audit"):
        added |= {"pick": "unknown draw", "audit": number if fields["freezes"] else last_audit}
    return added


def _read_seen(folder: Path, asked: list[str]) -> SeenRows:
    with reading_arrays(folder / _SEEN, folder) as ((ids, columns), arrays):
        seen = SeenRows(ids, columns, arrays["digests"], arrays["n_alike"])
        check_texts(ids + columns)
        check_written(ids[:-1] == asked)
        check_written(seen.digests.shape == (len(ids), len(columns)))
        check_written(seen.n_alike.shape == (len(ids),))
        check_written(seen.digests.dtype == np.uint32 and seen.n_alike.dtype.kind == "i")
    return seen
