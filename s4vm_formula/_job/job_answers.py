"""From the sheets and the kept answers to one class for each answered ID, or one error."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._base.messages import listed, quoted, warn
from .._base.warning_classes import SheetWarning
from .._tables.input.misreads.labels import sure_slips
from .._tables.response.classes import Classes, LabelError
from .._tables.response.spelling import Says, folded, key_of, says, text_of
from .ids import LONGEST_NAME, UNWRITABLE
from .records.folder import Folder
from .records.kept_answers import KeptAnswer, Question, keep, read_kept
from .records.sheet_records import SheetRecord
from .sheets.faults import FaultList, SheetFaults, how_spoiled
from .sheets.limits import MOST_CLASSES
from .sheets.reading import SheetRow
from .sheets.returned import ReturnedSheets, SheetFinder, is_blank
from .sheets.writing import SKIP
from .table_cells import TableCells

_COMMON = 100  # so many labels are granted to a class of the data, which is no slip


@dataclass(frozen=True)
class JobAnswers:
    """What people have said. IDs that the table no longer has are among them."""

    classes: list[str]  # the known ones, then any that the answers add
    labels: dict[str, str]  # by ID
    back: set[str]  # the sheets with a class or a mark of a skipped row
    in_folder: set[str]  # the sheets of which a file is there
    seen: set[str]  # the IDs that some file has or had
    other_files: list[str]  # those that are no sheets


def read_job_answers(
    folder: Folder,
    records: Sequence[SheetRecord],
    cells: TableCells,
    given: Callable[[str], str | None],
    known: Sequence[str],
    is_closed: bool,
) -> JobAnswers:
    """`given` finds an ID's label in the data. If `is_closed`, no answer may add a class.

    What is new and sound in the sheets is kept, even if other rows have faults.
    """
    faults, kept = FaultList(), read_kept(folder.answers)
    returned = SheetFinder(folder, records, kept, cells, faults).find()
    standing = _standing(kept, returned, records)
    classes = Classes(known, is_open=not is_closed)
    if not is_closed:
        _learn(classes, records, returned, standing.values())

    answers, places, faulty = _read_labels(returned, standing, classes, faults)
    if not is_closed:
        _check_slips(places, known, faults)
    labels = {}
    for id, by_label in places.items():
        if (label := given(id)) is not None:
            by_label = {label: "the data"} | {k: v for k, v in by_label.items() if k != label}
        if len(by_label) > 1:
            sides = " but ".join(f"{quoted(label)} in {place}" for label, place in by_label.items())
            faults.add(f"the row {quoted(id)} is {sides}; make them agree")
            faulty.add(id)
        labels[id] = next(iter(by_label))
    _check_loose_rows(returned, classes, labels, faults)

    withdrawn = [kept[question]._replace(cells={}) for question in kept if question not in answers]
    news = [answer for question, answer in answers.items() if answer != kept.get(question)]
    keep(folder.answers, (answer for answer in withdrawn + news if answer.id not in faulty))
    faults.refuse()

    back = {sheet for sheet, _ in answers}
    if any(record.sheet not in back for record in records):
        for file, doubt in returned.doubts.items():
            warn(f"No answer is taken from {file}, which {doubt}.", SheetWarning)
    return JobAnswers(
        [*known, *sorted(classes.names[len(known) :], key=folded)],
        labels,
        back,
        {sheet for sheet, _ in returned.rows},
        {id for _, id in (*returned.rows, *kept)},
        sorted(returned.others),
    )


def can_be_class(text: str) -> bool:
    is_writable = len(text) <= LONGEST_NAME and not UNWRITABLE.search(text)
    return is_writable and folded(text) not in ("", SKIP)


def _standing(
    kept: Mapping[Question, KeptAnswer], returned: ReturnedSheets, records: Sequence[SheetRecord]
) -> dict[Question, KeptAnswer]:
    """The kept answers that no file in the folder repeats, corrects or withdraws.

    Only a file that gave an answer can withdraw it. Any other may be the blank original, and one
    that answers another sheet is a second opinion.
    """
    old_names, recorded = _old_names(kept, returned), {record.sheet for record in records}
    by_id: dict[str, list[tuple[str, SheetRow]]] = defaultdict(list)
    for (sheet, id), rows in returned.rows.items():
        by_id[id] += [(sheet, row) for row in rows]

    def replaces(sheet: str, row: SheetRow, answer: KeptAnswer) -> bool:
        gave_it = row.file in answer.cells or not old_names[row.file].isdisjoint(answer.cells)
        is_same_sheet = sheet == answer.sheet or answer.sheet not in recorded
        return gave_it or (is_same_sheet and says(row.answer) is Says.NAME)

    return {
        question: answer
        for question, answer in kept.items()
        if not any(replaces(sheet, row, answer) for sheet, row in by_id[answer.id])
    }


def _old_names(
    kept: Mapping[Question, KeptAnswer], returned: ReturnedSheets
) -> dict[str, set[str]]:
    """A new file that repeats most answers of one that is gone is that file, renamed."""
    n_given = Counter(file for answer in kept.values() for file in answer.cells)
    gone = n_given.keys() - {file.name for file in returned.files}
    n_repeated = Counter(
        (row.file, old)
        for question, answer in kept.items()
        for old in gone.intersection(answer.cells)
        for row in returned.rows.get(question, ())
        if row.file not in n_given and key_of(text_of(row.answer)) == key_of(answer.label or SKIP)
    )
    old_names = defaultdict(set)
    for (new, old), n in n_repeated.items():
        if 2 * n > n_given[old]:
            old_names[new].add(old)
    return old_names


def _learn(
    classes: Classes,
    records: Sequence[SheetRecord],
    returned: ReturnedSheets,
    standing: Iterable[KeptAnswer],
) -> None:
    """A new class has its commonest spelling in the first sheet with it, so later ones keep it."""
    numbers = defaultdict(lambda: len(records), {r.sheet: at for at, r in enumerate(records)})
    # R writes NA for a blank, but only in a text file. A blank beside it makes it a class.
    columns: dict[tuple[int, str], list[Any]] = defaultdict(list)
    workbooks = {file.name for file in returned.files if file.is_workbook}
    for answer in standing:
        columns[numbers[answer.sheet], ""] += [answer.label, None]
    for (sheet, _), rows in returned.rows.items():
        for row in rows:
            columns[numbers[sheet], row.file] += [row.answer, *[None] * (row.file in workbooks)]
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


def _read_labels(
    returned: ReturnedSheets,
    standing: Mapping[Question, KeptAnswer],
    classes: Classes,
    faults: FaultList,
) -> tuple[dict[Question, KeptAnswer], dict[str, dict[str, str]], set[str]]:
    """The answer to each question; by ID, where each label stands; and the IDs with faults."""
    answers = dict(standing)
    places: dict[str, dict[str, str]] = defaultdict(dict)
    faulty = set()

    def label_in(cell: Any, id: str, place: str) -> str | None:
        try:
            if not classes.meanings(cell) and (flaw := _flaw_of(cell)):
                raise LabelError(flaw)
            if (label := classes.read(cell)) is not None:
                places[id].setdefault(label, place)
            return label
        except LabelError as error:
            faults.add(f"{place}: {error}")
            faulty.add(id)
            return None

    for answer in standing.values():
        file, cell = next(iter(answer.cells.items()))
        label_in(answer.label, answer.id, f"{file}, cell {cell} (kept; put it back to correct it)")
    for (sheet, id), rows in returned.rows.items():
        cells: dict[str, dict[str, str]] = defaultdict(dict)  # by label and file
        for row in rows:
            label = label_in(row.answer, id, f"{row.file}, cell {row.answer_cell}")
            if label or not is_blank(row.answer):
                cells[label or ""].setdefault(row.file, row.answer_cell)
        label = max(cells, default="")  # a class goes before the mark of a skipped row
        if cells and (label or (sheet, id) not in standing):
            answers[sheet, id] = KeptAnswer(sheet, id, label, cells[label])
    return answers, places, faulty


def _check_slips(
    places: Mapping[str, Mapping[str, str]], known: Sequence[str], faults: FaultList
) -> None:
    """A rare new class that is nearly spelled as a common one, such as "biling"."""
    counts = Counter(label for by_label in places.values() for label in by_label)
    slips = sure_slips(counts + Counter(dict.fromkeys(known, _COMMON)))
    for by_label in places.values() if slips else ():
        for label in filter(slips.__contains__, by_label):
            faults.add(
                f"{by_label[label]}: {quoted(label)} looks like a slip for {quoted(slips[label])}; "
                "respell it, or pass `classes` if it is a class"
            )


def _check_loose_rows(
    returned: ReturnedSheets, classes: Classes, labels: Mapping[str, str], faults: FaultList
) -> None:
    """On a tab with no header, a class beside a row that has no label is an answer that we miss."""
    for file, id, cells in returned.loose_rows:
        named = {address: classes.meanings(cell) for address, cell in cells.items()}
        found = [address for address, meanings in named.items() if meanings]
        if found and not any(labels.get(id) in meanings for meanings in named.values()):
            faults.add(
                f"{file}, cell {found[0]}: {quoted(text_of(cells[found[0]]))} looks like an answer "
                f"about {quoted(id)}, but its tab has no header row; give the tab the headings of "
                "the sheet, or delete it"
            )
