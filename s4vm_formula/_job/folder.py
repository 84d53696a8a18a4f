"""The job's own files, in `records/` beside the sheets. docs/sheets.md describes the format.

Each sheet that we write has a numbered record. A record is put together in a draft folder, with its
sheet inside, and one rename gives it its number. That rename fails if the number is taken, so two
processes need no lock, and one that is killed leaves a whole record or none.
"""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias
from zipfile import ZIP_STORED

import numpy as np
from numpy.lib.npyio import NpzFile

from .._core.arrays import Flags, Ints, Singles
from .._core.messages import quoted
from .._results.files.atomic import replacing

VERSION = 1

Kind: TypeAlias = Literal["round", "audit"]

SHEET_NAME = re.compile(r"(round|audit)-([0-9]{1,9})", re.IGNORECASE)
NO_LABEL = -1

_UNSENT, _FROZEN = "unsent.xlsx", "frozen.npz"
_FIELDS = {"sheet": str, "ids": list, "passed_over": list, "freezes": bool}  # of record.json
_LARGEST_RECORD = 10_000_000  # bytes


class DamagedFile(ValueError):
    """One of the job's own files is not as it was written."""


@dataclass(frozen=True)
class Record:
    """One sheet as it was written. An audit that `freezes` no labels adds to the one before it."""

    number: int
    sheet: str
    ids: list[str]
    passed_over: list[str] = field(default_factory=list)  # drawn for an audit, but asked before
    freezes: bool = False

    @property
    def is_audit(self) -> bool:
        return self.sheet.startswith("audit")


class Snapshot(NamedTuple):
    """Every row's label at one time, in the order of the IDs. Labels are positions in `classes`."""

    digest: str  # of the IDs
    classes: list[str]
    is_given: Flags
    labels: Ints  # NO_LABEL for a row that the model left out
    plain: Ints  # the plain SVM's labels
    certainty: Singles

    @property
    def is_inferred(self) -> Flags:
        return np.asarray(~self.is_given & (self.labels != NO_LABEL))


@dataclass(frozen=True)
class Folder:
    path: Path
    id: str  # the names of the two columns that are read from a sheet
    response: str

    @property
    def _records(self) -> Path:
        return self.path / "records"

    @property
    def vectors(self) -> Path:
        """Where sentence vectors are kept."""
        return self._records / "vectors"

    def open(self) -> None:
        """Begin the job if there is none, and check that it is this one if there is."""
        manifest = self._records / "job.json"
        columns = {"id": self.id, "response": self.response}
        try:
            self._records.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ValueError(
                f"`folder` must be a folder that can be written to: {error}."
            ) from None
        if not self._numbers() and not manifest.exists():
            _write_json(manifest, {"version": VERSION, **columns})
        with _damage_to(manifest):
            found = _read_json(manifest, version=int)
        if found["version"] > VERSION:
            raise ValueError(
                f"The job in {str(self.path)!r} has the format {found['version']}, and this "
                f"release reads up to {VERSION}. Update the package."
            )
        for role, name in columns.items():
            if found.get(role) != name:
                raise ValueError(
                    f"The job in {str(self.path)!r} has the {role} "
                    f"{quoted(str(found.get(role)))}, not {quoted(name)}. Use that name, or "
                    "another `folder`."
                )

    def records(self) -> list[Record]:
        """Oldest first. A sheet that a killed process left in its record is put in its place."""
        records = [self._read_record(number) for number in self._numbers()]
        for record in records:
            self._deliver(record)
        return records

    def snapshot(self, record: Record) -> Snapshot:
        """The labels that the record froze."""
        with reading_arrays(self._records / str(record.number) / _FROZEN) as (names, arrays):
            digest, *classes = names
            snapshot = Snapshot(digest, classes, *(arrays[name] for name in Snapshot._fields[2:]))
            _check(set(map(type, names)) == {str})
            for values, kind in zip(snapshot[2:], "biif", strict=True):
                _check(values.shape == (len(snapshot.labels),) and values.dtype.kind == kind)
            for codes in snapshot.labels, snapshot.plain:
                _check(codes.min() >= NO_LABEL and codes.max() < len(classes))
            given, is_inferred = snapshot.labels[snapshot.is_given], snapshot.is_inferred
            inferred = snapshot.labels[is_inferred], snapshot.plain[is_inferred]
            _check(given.min() > NO_LABEL and np.isin(inferred, given).all())
            _check(np.isfinite(snapshot.certainty).all())
        return snapshot

    def next_record(self, earlier: Sequence[Record], kind: Kind, ids: list[str]) -> Record:
        """Its sheet has a name that no record and no file has."""
        names = [record.sheet for record in earlier] + os.listdir(self.path)
        matches = filter(None, map(SHEET_NAME.match, names))
        last = max((int(match[2]) for match in matches if match[1].lower() == kind), default=0)
        number = earlier[-1].number + 1 if earlier else 1
        return Record(number, f"{kind}-{last + 1}.xlsx", ids)

    def add(self, record: Record, sheet: bytes, frozen: Snapshot | None) -> Path | None:
        """The sheet's path, or None if another process has taken the record's number."""
        draft = self._records / f".{uuid.uuid4().hex}.part"
        target = self._records / str(record.number)
        draft.mkdir()
        try:
            _write_json(draft / "record.json", {name: getattr(record, name) for name in _FIELDS})
            with replacing(draft / _UNSENT) as file:
                file.write(sheet)
            if frozen is not None:
                _write_snapshot(draft / _FROZEN, frozen)
            try:
                draft.rename(target)
            except OSError:
                if target.exists():
                    return None
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self._deliver(record)
        return self.path / record.sheet

    def _numbers(self) -> list[int]:
        names = os.listdir(self._records)
        return sorted(int(name) for name in names if re.fullmatch("[1-9][0-9]*", name))

    def _read_record(self, number: int) -> Record:
        path = self._records / str(number) / "record.json"
        with _damage_to(path):
            fields = _read_json(path, **_FIELDS)
            _check(re.fullmatch(rf"{SHEET_NAME.pattern}\.xlsx", fields["sheet"]))
            _check(fields["ids"] and set(map(type, fields["ids"] + fields["passed_over"])) == {str})
        return Record(number, **{name: fields[name] for name in _FIELDS})

    def _deliver(self, record: Record) -> None:
        unsent, target = self._records / str(record.number) / _UNSENT, self.path / record.sheet
        if unsent.exists() and not target.exists():
            with suppress(FileNotFoundError):  # another process was quicker
                unsent.rename(target)


def _write_json(path: Path, fields: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(fields).encode() + b"\n")


def _write_snapshot(path: Path, snapshot: Snapshot) -> None:
    write_arrays(
        path,
        [snapshot.digest, *snapshot.classes],
        is_given=snapshot.is_given,
        labels=snapshot.labels.astype(np.int16),
        plain=snapshot.plain.astype(np.int16),
        certainty=snapshot.certainty.astype(np.float32),
    )


def write_arrays(path: Path, texts: list[str], **arrays: Any) -> None:
    """An .npz file. The texts go as JSON, since NumPy would pad each to the longest."""
    with replacing(path) as file:
        np.savez(file, texts=np.frombuffer(json.dumps(texts).encode(), np.uint8), **arrays)


@contextmanager
def reading_arrays(path: Path) -> Iterator[tuple[Any, Any]]:
    """The texts and the arrays of `write_arrays`. Any error in the block counts as damage."""
    with _damage_to(path):
        _check(path.is_file())
        with path.open("rb") as file, NpzFile(file) as arrays:
            # Nothing is compressed, so nothing is larger than the file.
            assert arrays.zip is not None
            _check(all(part.compress_type == ZIP_STORED for part in arrays.zip.infolist()))
            yield json.loads(arrays["texts"].tobytes()), arrays


def _read_json(path: Path, **types: type) -> dict[str, Any]:
    _check(path.stat().st_size <= _LARGEST_RECORD and path.is_file())
    fields: dict[str, Any] = json.loads(path.read_bytes())
    _check(all(type(fields[name]) is expected for name, expected in types.items()))
    return fields


def _check(holds: object) -> None:
    if not holds:
        raise ValueError("it is not as it was written")


@contextmanager
def _damage_to(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # json, zipfile and NumPy raise a dozen kinds on a damaged file
        raise DamagedFile(
            f"The job's file {str(path)!r} is damaged or missing ({error!s:.100}). Restore it from "
            "a copy, or remove the whole folder 'records': the sheets keep every answer, and an "
            "audit's answers become ordinary labels."
        ) from None
