"""All answers that stand: those in the folder's files, and the kept ones that no file replaces."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._base.messages import listed, quoted
from .._tables.response.classes import Classes, LabelError
from .._tables.response.spelling import key_of, text_of
from .ids import LONGEST_NAME, UNWRITABLE
from .records.kept_answers import Answer, Sources
from .sheets.faults import SheetFaults, how_spoiled
from .sheets.limits import MOST_CLASSES
from .sheets.returned import ReturnedSheets, is_blank
from .sheets.writing import SKIP


class UnreadCell(NamedTuple):
    sheet: str
    id: str
    fault: str  # with its file and cell


@dataclass
class SheetAnswers:
    sources: dict[Answer, Sources] = field(default_factory=dict)
    classes: dict[Answer, str] = field(default_factory=dict)  # of those that are no skips
    unread: list[UnreadCell] = field(default_factory=list)

    def place_of(self, answer: Answer) -> str:
        file, cell = next(iter(self.sources[answer].items()))
        return f"{file}, cell {cell}"


def read_sheet_answers(
    returned: ReturnedSheets,
    kept: Mapping[Answer, Sources],
    classes: Classes,
    numbers: Mapping[str, int] | None,
) -> SheetAnswers:
    """With the `numbers` of the sheets' records, new answers are added to the `classes`."""
    remaining = _remaining_sources(kept, returned)
    # Copies share an answer, so the word of any file that gave it replaces it.
    standing = {answer: kept[answer] for answer in kept if remaining[answer] == kept[answer]}
    if numbers is not None:
        _learn(classes, numbers, returned, standing)
    found = SheetAnswers()

    def read(cell: Any, sheet: str, id: str, place: str) -> str | None:
        """The cell's class, "" for a blank or a skip, and None for a fault."""
        try:
            if not classes.meanings(cell) and (flaw := _flaw_of(cell)):
                raise LabelError(flaw)
            return classes.read(cell) or ""
        except LabelError as error:
            found.unread.append(UnreadCell(sheet, id, f"{place}: {error}"))
            return None

    for answer, sources in standing.items():
        found.sources[answer] = dict(sources)
        place = f"{found.place_of(answer)} (kept; put it back to correct it)"
        if label := read(answer.label, answer.sheet, answer.id, place):
            found.classes[answer] = label
    for (sheet, id), rows in returned.rows.items():
        for row in rows:
            label = read(row.answer, sheet, id, f"{row.file}, cell {row.answer_cell}")
            if label is None or (not label and is_blank(row.answer)):
                continue
            answer = Answer(sheet, id, label)
            sources = found.sources.setdefault(answer, dict(remaining.get(answer, {})))
            sources.setdefault(row.file, row.answer_cell)
            if label:
                found.classes[answer] = label
    return found


def _remaining_sources(
    kept: Mapping[Answer, Sources], returned: ReturnedSheets
) -> dict[Answer, Sources]:
    """Of each kept answer: the files that are gone, or that no longer have its row."""
    old_names, has_row = _old_names(kept, returned), defaultdict[str, set[str]](set)
    for (_, id), rows in returned.rows.items():
        for row in rows:
            has_row[id] |= {row.file, *old_names[row.file]}
    return {
        answer: {file: cell for file, cell in sources.items() if file not in has_row[answer.id]}
        for answer, sources in kept.items()
    }


def _old_names(kept: Mapping[Answer, Sources], returned: ReturnedSheets) -> dict[str, set[str]]:
    """A new file that repeats most answers of one that has vanished is that file, renamed."""
    n_given = Counter(file for sources in kept.values() for file in sources)
    vanished = n_given.keys() - {file.name for file in returned.files} - returned.filed
    n_repeated = Counter(
        (row.file, old)
        for (sheet, id, label), sources in kept.items()
        for old in vanished.intersection(sources)
        for row in returned.rows.get((sheet, id), ())
        if row.file not in n_given and key_of(text_of(row.answer)) == key_of(label or SKIP)
    )
    old_names = defaultdict(set)
    for (new, old), n in n_repeated.items():
        if 2 * n > n_given[old]:
            old_names[new].add(old)
    return old_names


def _learn(
    classes: Classes,
    numbers: Mapping[str, int],
    returned: ReturnedSheets,
    standing: Iterable[Answer],
) -> None:
    """A new class has its commonest spelling in the first sheet with it, so later ones keep it."""
    last = max(numbers.values(), default=0) + 1
    # R writes NA for a blank, but only in a text file. A blank beside it makes it a class.
    columns: dict[tuple[int, str], list[Any]] = defaultdict(list)
    workbooks = {file.name for file in returned.files if file.is_workbook}
    for answer in standing:
        columns[numbers.get(answer.sheet, last), ""] += [answer.label, None]
    for (sheet, _), rows in returned.rows.items():
        for row in rows:
            blanks = [None] * (row.file in workbooks)
            columns[numbers.get(sheet, last), row.file] += [row.answer, *blanks]
    for _, cells in sorted(columns.items()):
        classes.learn(cell for cell in cells if not _flaw_of(cell))
        if len(classes.names) > MOST_CLASSES:
            raise SheetFaults(
                f"The answers make over {MOST_CLASSES:,} classes, which is the limit; they include "
                f"{listed(classes.names[-3:])}. Pass `classes` to be told of each answer that is "
                "none."
            )


def _flaw_of(cell: Any) -> str | None:
    """Why no class can be in the cell, whatever the classes are."""
    if how := how_spoiled(cell):
        return how
    if len(text := text_of(cell)) > LONGEST_NAME or UNWRITABLE.search(text):
        return (
            f"{quoted(text)} is no class, which has at most {LONGEST_NAME} characters and no "
            "control character"
        )
    if text.startswith("#") and text.endswith(("!", "?")) and text.isupper():
        return f"{quoted(text)} is the error of a formula; a blank or {SKIP} skips the row"
    return None
