"""Every row's label at one time, as an audit freezes it and as the last fit leaves it."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._base.arrays import Flags, Ints, Singles
from ..digests import RowDigests
from ..ids import RowIds
from .storage import DamagedFile, check_texts, check_written, reading_arrays, write_arrays

NO_LABEL = -1

# The kind of each array with an entry for each row. Version 1 has only the first four.
_KINDS = {
    "is_given": "b",
    "labels": "i",
    "plain": "i",
    "certainty": "f",
    "is_guessed": "b",
    "covers": "b",
    "rows": "u",
}


class Snapshot(NamedTuple):
    """Rows are in the order of their IDs, and labels are positions in `classes`.

    The last four fields are as in `Inferred`.
    """

    classes: list[str]
    is_given: Flags
    labels: Ints  # NO_LABEL for a row that the model left out
    plain: Ints
    certainty: Singles
    is_probability: bool
    is_guessed: Flags | None

    @property
    def is_inferred(self) -> Flags:
        return np.asarray(~self.is_given & (self.labels != NO_LABEL))


class Freeze(NamedTuple):
    """A snapshot, with what it takes to know its rows again. Version 1 has no IDs or digests."""

    snapshot: Snapshot
    covers: Flags  # the rows that the audit is about
    digests: RowDigests | None  # of the predictors
    ids: bytes | None  # joined by NUL
    digest_of_ids: str

    @classmethod
    def of(cls, snapshot: Snapshot, ids: RowIds, covers: Flags, digests: RowDigests) -> "Freeze":
        return cls(snapshot, covers, digests, "\0".join(ids.texts).encode(), ids.digest)

    def in_rows_of(self, ids: RowIds) -> "Freeze | None":
        """For a table that may have other rows too. None if it lacks one that the audit covers."""
        if self.digest_of_ids == ids.digest and len(self.covers) == len(ids):
            return self
        if self.ids is None:
            return None
        frozen = self.ids.decode().split("\0")
        rows = pd.Index(ids.texts, dtype=object).get_indexer(pd.Index(frozen, dtype=object))
        if (self.covers & (rows < 0)).any():
            return None

        def moved(values: Any, otherwise: float) -> Any:
            if values is None:
                return None
            spread = np.full(len(ids), otherwise, values.dtype)
            spread[rows[rows >= 0]] = values[rows >= 0]
            return spread

        then = self.snapshot
        now = then._replace(
            is_given=moved(then.is_given, False),
            labels=moved(then.labels, NO_LABEL),
            plain=moved(then.plain, NO_LABEL),
            certainty=moved(then.certainty, 0),
            is_guessed=moved(then.is_guessed, False),
        )
        return Freeze(now, moved(self.covers, False), moved(self.digests, 0), None, ids.digest)


def write_freeze(path: Path, freeze: Freeze) -> None:
    ids = np.frombuffer(freeze.ids or b"", np.uint8)
    more = {"covers": freeze.covers, "rows": freeze.digests, "ids": ids}
    _write(path, freeze.digest_of_ids, freeze.snapshot, **more)


def read_freeze(path: Path) -> Freeze:
    with reading_arrays(path, path.parent) as ([digest_of_ids, *classes], arrays):
        snapshot, by_row = _read(classes, arrays)
        n_rows = len(snapshot.labels)
        ids = arrays["ids"].tobytes() if "ids" in arrays else None
        check_written(ids is None or ids.decode().count("\0") == n_rows - 1)
        covers = by_row.get("covers", np.ones(n_rows, dtype=bool))
        check_written((covers | ~snapshot.is_inferred).all())
    return Freeze(snapshot, covers, by_row.get("rows"), ids, digest_of_ids)


def keep_snapshot(path: Path, key: str, snapshot: Snapshot) -> None:
    with suppress(OSError):  # it can be fitted again
        _write(path, key, snapshot)


def kept_snapshot(path: Path, key: str) -> Snapshot | None:
    """None if the file has another key, or is missing or damaged."""
    with suppress(DamagedFile), reading_arrays(path, path) as ([kept_key, *classes], arrays):
        if kept_key == key:
            return _read(classes, arrays)[0]
    return None


def _write(path: Path, key: str, snapshot: Snapshot, **more: Any) -> None:
    write_arrays(
        path,
        [key, *snapshot.classes],
        is_given=snapshot.is_given,
        labels=snapshot.labels.astype(np.int16),
        plain=snapshot.plain.astype(np.int16),
        certainty=snapshot.certainty.astype(np.float32),
        is_probability=[snapshot.is_probability],
        **({} if snapshot.is_guessed is None else {"is_guessed": snapshot.is_guessed}),
        **more,
    )


def _read(classes: list[str], arrays: Any) -> tuple[Snapshot, dict[str, Any]]:
    """With all the arrays that have an entry for each row."""
    check_texts(classes)
    by_row = {name: arrays[name] for name in _KINDS if name in arrays}
    for name, values in by_row.items():
        check_written(values.shape == (len(by_row["labels"]),))
        check_written(values.dtype.kind == _KINDS[name])
    snapshot = Snapshot(
        classes,
        by_row["is_given"],
        by_row["labels"].astype(np.intp),
        by_row["plain"].astype(np.intp),
        by_row["certainty"],
        bool(np.all(arrays.get("is_probability", True))),
        by_row.get("is_guessed"),
    )
    for codes in snapshot.labels, snapshot.plain:
        check_written(codes.min() >= NO_LABEL and codes.max() < len(classes))
    check_written(NO_LABEL not in snapshot.labels[snapshot.is_given])
    check_written(NO_LABEL not in snapshot.plain[snapshot.is_inferred])
    check_written(np.isfinite(snapshot.certainty).all())
    return snapshot, by_row
