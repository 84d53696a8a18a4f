"""From what the sheets hold to one class for each answered ID, or one error with every fault."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._core.messages import count, listed, quoted, warn
from .._tables.input.columns import NA
from .._tables.input.misreads.labels import is_non_answer
from .folder import SHEET_NAME, Folder, Record
from .ids import LONGEST_NAME, UNWRITABLE, RowIds
from .limits import MOST_CLASSES, SheetError
from .reading import Entry, read_sheet, sheet_files
from .spellings import Spellings, folded, may_be_rounded, text_of

SKIP = "?"

_MOST_FAULTS = 200  # that an error lists
_NOT_UTF8 = "\ufffd"
# What people and formulas put in a cell that has no answer.
_PLACEHOLDER = re.compile(r"[?._*\u2013\u2014-]+|#?n[/.]a\.?|#[a-z/0]+[!?]", re.IGNORECASE)


class SheetFaults(ValueError):
    """Everything in the sheets that a person must correct."""


@dataclass(frozen=True)
class Answers:
    """What all sheets say. IDs that the table no longer has are among them."""

    classes: list[str]  # the known ones, then any that the answers add
    labels: dict[str, str]  # by ID
    marked: set[str]  # the IDs with a class or a "?"
    seen: set[str]  # the IDs that some file has


class _CellError(ValueError):
    """Why a cell cannot be read, in words that follow its address."""


class _Faults(list[str]):
    def add(self, fault: str) -> None:
        self.append(fault)
        if len(self) > _MOST_FAULTS:
            self.refuse()

    def refuse(self) -> None:
        if shown := self[:_MOST_FAULTS]:
            number = f"{'over ' * (len(self) > len(shown))}{count(len(shown), 'fault')}"
            lines = "".join(f"\n- {fault}." for fault in shown)
            raise SheetFaults(
                f"The sheets have {number}. Correct and save them, then go on:{lines}"
            )


def read_answers(
    folder: Folder,
    records: Sequence[Record],
    ids: RowIds,
    given: Callable[[str], str | None],
    classes: Sequence[str],
    is_closed: bool,
) -> Answers:
    """`given` finds an ID's label in the data. If `is_closed`, no answer may add a class."""
    faults = _Faults()
    by_id: dict[str, list[Entry]] = defaultdict(list)
    asked = Spellings(id for record in records for id in record.ids)
    for path in sheet_files(folder):
        try:
            for id, entry in _identified(path, read_sheet(path, folder), asked, ids, faults):
                by_id[id].append(entry)
        except SheetError as error:
            if SHEET_NAME.search(path.name):
                faults.add(f"{path.name} {error}")
            else:  # people keep other tables beside the sheets
                warn(f"No answer is taken from {path.name}, which {error}.")

    classes = list(classes) if is_closed else _with_new_classes(classes, by_id, records)
    spellings, labels = Spellings(classes), {}
    for id, entries in by_id.items():
        places = {} if (label := given(id)) is None else {label: "the data"}
        for entry in entries:
            place = f"{entry.file}, cell {entry.answer_cell}"
            try:
                if (label := _class_of(entry.answer, spellings)) is not None:
                    labels[id] = label
                    places.setdefault(label, place)
            except _CellError as error:
                faults.add(f"{place}: {error}")
        if len(places) > 1:
            sides = " but ".join(f"{quoted(label)} in {place}" for label, place in places.items())
            faults.add(f"the row {quoted(id)} is {sides}; make them agree")
    faults.refuse()
    marked = {id for id, entries in by_id.items() if not all(_is_blank(e.answer) for e in entries)}
    return Answers(classes, labels, marked | set(labels), set(by_id))


def _identified(
    path: Path, entries: Sequence[Entry], asked: Spellings, ids: RowIds, faults: _Faults
) -> list[tuple[str, Entry]]:
    """One file's rows under their IDs. A row with no answer and no known ID is someone's note."""
    found, unknown = [], []
    for entry in entries:
        try:
            id = _id_of(entry, asked, ids)
        except _CellError as error:
            if not _is_blank(entry.answer):
                unknown.append(f"{entry.file}, cell {entry.id_cell}: {error}")
            continue
        # A saved table of results must not turn the model's guesses into answers.
        if id not in asked.meanings(id) and not SHEET_NAME.fullmatch(path.stem):
            raise SheetError(
                f"has rows that no sheet asked about, such as {quoted(id)} in cell "
                f"{entry.id_cell}; put such labels in the data, or move the file away if it is no "
                "sheet of this job"
            )
        found.append((id, entry))
    for fault in unknown:
        faults.add(fault)
    return found


def _id_of(entry: Entry, asked: Spellings, ids: RowIds) -> str:
    text = text_of(entry.id)
    meanings = asked.meanings(text)
    if len(meanings) == 1 and text_of(meanings[0]) == text:
        return meanings[0]
    if not text:
        raise _CellError(f"the answer {quoted(text_of(entry.answer))} has no ID")
    _check_unconverted(entry.id)
    if text in ids:
        meanings = [*meanings, text]
    elif may_be_rounded(text):
        raise _CellError(
            f"the ID {quoted(text)} was taken for a number and has lost digits; copy the IDs back "
            "from the .xlsx sheet, and keep them as text"
        )
    if len(meanings) > 1:
        raise _CellError(f"the ID {quoted(text)} may be any of {listed(meanings)}")
    if not meanings:
        raise _CellError(f"the ID {quoted(text)} is unknown: no sheet or row of the data has it")
    return meanings[0]


def _class_of(answer: Any, classes: Spellings) -> str | None:
    """None for a row that is skipped."""
    text = text_of(answer)
    meanings = classes.meanings(text)
    if len(meanings) == 1:
        return meanings[0]
    if meanings:
        raise _CellError(f"{quoted(text)} may be any of {listed(meanings)}")
    if _is_blank(answer) or folded(text) == SKIP:
        return None
    _check_unconverted(answer)
    if _PLACEHOLDER.fullmatch(text) or is_non_answer(text):
        raise _CellError(f"{quoted(text)} is no class; a blank or {SKIP} skips the row")
    if not can_be_class(text):
        raise _CellError(
            f"{quoted(text)} is no class, which has at most {LONGEST_NAME} characters and no "
            "control character"
        )
    raise _CellError(f"{quoted(text)} is no class; the nearest is {quoted(classes.nearest(text))}")


def can_be_class(text: str) -> bool:
    is_writable = len(text) <= LONGEST_NAME and not UNWRITABLE.search(text)
    return is_writable and folded(text) not in ("", SKIP)


def _is_blank(cell: Any) -> bool:
    """R writes NA for a blank."""
    return text_of(cell) in ("", NA)


def _check_unconverted(cell: Any) -> None:
    if _is_time(cell):
        raise _CellError(
            f"what was typed has become the date or time {cell}; format the cell as text, and "
            "type it again"
        )
    if _NOT_UTF8 in (text := text_of(cell)):
        raise _CellError(f"{quoted(text)} is not in UTF-8; save the sheet as .xlsx or CSV UTF-8")


def _is_time(cell: Any) -> bool:
    return isinstance(cell, datetime.date | datetime.time | datetime.timedelta)


def _with_new_classes(
    known: Sequence[str], by_id: dict[str, list[Entry]], records: Sequence[Record]
) -> list[str]:
    """A new class has its commonest spelling in the first sheet with it, so later ones keep it."""
    new, spellings = [], Spellings(known)
    for ids in (*(record.ids for record in records), by_id):
        answers = (entry.answer for id in ids for entry in by_id.get(id, ()))
        counts = Counter(text_of(a) for a in answers if not (_is_time(a) or _is_blank(a)))
        for text in sorted(counts, key=lambda text: (-counts[text], text.swapcase())):
            is_name = can_be_class(text) and not _PLACEHOLDER.fullmatch(text)
            if is_name and _NOT_UTF8 not in text and not spellings.meanings(text):
                new.append(" ".join(text.split()))
                spellings.add(new[-1])
        if len(known) + len(new) > MOST_CLASSES:
            raise SheetFaults(
                f"The answers make over {MOST_CLASSES:,} classes, which is the limit; they include "
                f"{listed(new, 3)}. Pass `classes` to be told of each answer that is none."
            )
    return [*known, *sorted(new, key=folded)]
