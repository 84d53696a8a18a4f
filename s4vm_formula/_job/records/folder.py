"""The job's own files, in `records/` beside the sheets. docs/limits.md describes the format.

Each sheet that we write has a numbered record. A record is put together in a draft folder, with its
sheet inside, and one rename gives it its number. That rename fails if the number is taken, so two
processes need no lock, and one that is killed leaves a whole record or none.
"""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ..._base.atomic import new_draft, replacing
from ..._base.messages import quoted
from .sheet_records import SheetRecord, read_record, write_record
from .snapshots import Freeze, read_freeze, write_freeze
from .storage import check_types, damage_to, read_json, write_json

VERSION = 2

_SHEET_NAME = re.compile(r"(?<![a-z])(round|review|audit)-[0-9]+", re.IGNORECASE)
_UNSENT, _FROZEN = "unsent.xlsx", "frozen.npz"


def sheet_named_in(file: str) -> str | None:
    """The sheet that a file's name speaks of: "round-1.xlsx" for "Anna Round-1 (2).csv"."""
    found = _SHEET_NAME.search(file)
    return found and f"{found[0].lower()}.xlsx"


@dataclass(frozen=True)
class Folder:
    path: Path
    id: str  # the names of the two columns that are read from a sheet
    response: str

    @property
    def _records(self) -> Path:
        return self.path / "records"

    @property
    def answers(self) -> Path:
        """Where the answers that were read are kept."""
        return self._records / "answers"

    @property
    def renames(self) -> Path:
        return self._records / "renames"

    @property
    def last_fit(self) -> Path:
        """Where the labels of the last fit are kept."""
        return self._records / "last-fit.npz"

    @property
    def last_round(self) -> Path:
        """Where the effect of the last round is kept."""
        return self._records / "last-round.json"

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
        if not manifest.exists():
            write_json(manifest, {"version": VERSION, **columns})
        with damage_to(manifest, manifest):
            check_types(found := read_json(manifest), {"version": int})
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
        if found["version"] < VERSION:  # an older release would miss the answers that we keep
            with suppress(OSError):  # a folder that cannot be written to gets none
                write_json(manifest, {"version": VERSION, **columns})

    def records(self) -> list[SheetRecord]:
        """Oldest first. A sheet that a killed process left in its record is put in its place."""
        names = os.listdir(self._records)
        records, last_audit = [], 0
        for number in sorted(int(name) for name in names if re.fullmatch("[1-9][0-9]*", name)):
            records.append(record := read_record(self._records / str(number), last_audit))
            last_audit = record.audit or last_audit
            self._deliver(record)
        return records

    def freeze(self, record: SheetRecord) -> Freeze:
        return read_freeze(self._records / str(record.number) / _FROZEN)

    def next_name(self, kind: str, earlier: Sequence[str]) -> str:
        """For a "round", "review" or "audit": a name after the `earlier` ones that no file has."""
        numbers = (re.fullmatch(rf"{kind}-([0-9]+)\.xlsx", name) for name in earlier)
        last = max((int(number[1]) for number in numbers if number), default=0)
        taken = set(map(sheet_named_in, os.listdir(self.path)))
        names = (f"{kind}-{number}.xlsx" for number in count(last + 1))
        return next(name for name in names if name not in taken)

    def add(self, record: SheetRecord, sheet: bytes, freeze: Freeze | None) -> Path | None:
        """The sheet's path, or None if another process has taken the record's number."""
        draft, target = new_draft(self._records), self._records / str(record.number)
        draft.mkdir()
        try:
            write_record(draft, record)
            if freeze:
                write_freeze(draft / _FROZEN, freeze)
            with replacing(draft / _UNSENT) as file:
                file.write(sheet)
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

    def _deliver(self, record: SheetRecord) -> None:
        unsent, target = self._records / str(record.number) / _UNSENT, self.path / record.sheet
        if unsent.exists() and not target.exists():
            with suppress(FileNotFoundError):  # another process was quicker
                unsent.rename(target)
