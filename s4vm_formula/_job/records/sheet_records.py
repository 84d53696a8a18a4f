"""What the job records with each sheet that it writes. docs/sheets.md describes the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from ..._base.arrays import Flags, Ints, Singles
from ..digests import RowDigests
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

NO_LABEL = -1

# How a sheet's rows were picked: for a round, by one of an audit's two draws, or as its blanks.
Pick: TypeAlias = Literal["round", "simple draw", "draw by class", "unknown draw", "blanks"]

_RECORD, _SEEN, _FROZEN = "record.json", "seen.npz", "frozen.npz"
_FIELDS = {
    "sheet": str,
    "ids": list,
    "pick": str,
    "passed_over": list,
    "audit": int,
    "frozen_columns": list,
}


class Snapshot(NamedTuple):
    """Every row's label at one time, in the order of the IDs. Labels are positions in `classes`."""

    digest: str  # of the IDs
    classes: list[str]
    is_given: Flags
    labels: Ints  # NO_LABEL for a row that the model left out
    plain: Ints  # the plain SVM's labels
    certainty: Singles
    rows: RowDigests | None = None  # of the predictors, once the labels are frozen

    @property
    def is_inferred(self) -> Flags:
        return np.asarray(~self.is_given & (self.labels != NO_LABEL))


@dataclass(frozen=True, eq=False)
class SheetRecord:
    """One sheet as it was written.

    Attributes:
        seen: What it showed of its rows. Version 1 of the folder did not record that.
        passed_over: The rows that an audit drew, but that an earlier sheet had asked about.
        audit: The number of the record that froze the labels for its audit; 0 for a round.
        frozen_columns: In that record, the columns of `Snapshot.rows`.
    """

    number: int
    sheet: str
    ids: list[str]
    pick: Pick
    seen: SeenRows | None
    passed_over: list[str] = field(default_factory=list)
    audit: int = 0
    frozen_columns: list[str] = field(default_factory=list)


def write_record(folder: Path, record: SheetRecord, frozen: Snapshot | None) -> None:
    write_json(folder / _RECORD, {name: getattr(record, name) for name in _FIELDS})
    if seen := record.seen:
        write_arrays(
            folder / _SEEN, [seen.ids, seen.columns], digests=seen.digests, n_alike=seen.n_alike
        )
    if frozen:
        write_arrays(
            folder / _FROZEN,
            [frozen.digest, *frozen.classes],
            is_given=frozen.is_given,
            labels=frozen.labels.astype(np.int16),
            plain=frozen.plain.astype(np.int16),
            certainty=frozen.certainty.astype(np.float32),
            rows=frozen.rows,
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
        check_written(re.fullmatch(r"(round|audit)-[0-9]{1,10}\.xlsx", fields["sheet"]))
        check_written(fields["ids"] and fields["pick"] in get_args(Pick))
        check_written(fields["audit"] != number or "draw" in fields["pick"])
    seen = None if is_first_version else _read_seen(folder, fields["ids"])
    return SheetRecord(number, seen=seen, **{name: fields[name] for name in _FIELDS})


def _second_version_of(fields: dict[str, Any], number: int, last_audit: int) -> dict[str, Any]:
    """The fields that version 1 lacks. Its records stay as they are on the disk."""
    if not fields["sheet"].startswith("audit"):
        return {"pick": "round", "audit": 0, "frozen_columns": []}
    audit = number if fields["freezes"] else last_audit
    return {"pick": "unknown draw", "audit": audit, "frozen_columns": []}


def _read_seen(folder: Path, asked: list[str]) -> SeenRows:
    with reading_arrays(folder / _SEEN, folder) as ((ids, columns), arrays):
        seen = SeenRows(ids, columns, arrays["digests"], arrays["n_alike"])
        check_texts(ids + columns)
        check_written(ids[:-1] == asked)
        check_written(seen.digests.shape == (len(ids), len(columns)))
        check_written(seen.n_alike.shape == (len(ids),))
        check_written(seen.digests.dtype == np.uint32 and seen.n_alike.dtype.kind == "i")
    return seen


def read_snapshot(folder: Path, record: SheetRecord) -> Snapshot:
    """The labels that the record froze."""
    with reading_arrays(folder / _FROZEN, folder) as (names, arrays):
        check_texts(names)
        digest, *classes = names
        stored = Snapshot._fields[2:] if record.frozen_columns else Snapshot._fields[2:-1]
        values = [arrays[name] for name in stored]
        snapshot = Snapshot(digest, classes, *values)
        for array, kind in zip(values, "biifu", strict=False):
            check_written(array.shape == (len(snapshot.labels),) and array.dtype.kind == kind)
        for codes in snapshot.labels, snapshot.plain:
            check_written(codes.min() >= NO_LABEL and codes.max() < len(classes))
        given, is_inferred = snapshot.labels[snapshot.is_given], snapshot.is_inferred
        inferred = snapshot.labels[is_inferred], snapshot.plain[is_inferred]
        check_written(given.min() > NO_LABEL and np.isin(inferred, given).all())
        check_written(np.isfinite(snapshot.certainty).all())
    return snapshot
