"""From all answers to one class for each row, or a dispute; or one error with every fault.

An answer in a review overrides the earlier ones and the data's label. All others count alike.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .._base.messages import quoted, warn
from .._base.warning_classes import SheetWarning
from .._tables.input.misreads.labels import sure_slips
from .._tables.response.classes import Classes
from .._tables.response.spelling import folded, text_of
from .records.folder import Folder
from .records.kept_answers import Answer, keep, read_kept
from .records.sheet_records import SheetRecord
from .renames import Renames
from .sheet_answers import SheetAnswers, read_sheet_answers
from .sheets.faults import FaultList
from .sheets.returned import ReturnedSheets, SheetFinder
from .table_cells import TableCells

_COMMON = 100  # so many labels are granted to a class that the caller named, which is no slip


class Agreement(NamedTuple):
    """Among the rows that two people answered in one sheet."""

    n_agreed: int
    n_rows: int


@dataclass(frozen=True)
class JobAnswers:
    """What people have said, by ID and by today's names. Some IDs may have left the table."""

    classes: list[str]  # the known ones, then any that the answers add
    labels: dict[str, str]
    disputes: dict[str, list[str]]  # the classes between which a row is disputed
    reviews: dict[str, SheetRecord]  # the last review that answered a row
    answered: dict[str, set[str]]  # for each sheet that is back, the IDs that got a class there
    agreement: Agreement
    in_folder: set[str]  # the sheets of which a file is there
    seen: set[str]  # the IDs that some file has or had
    other_files: list[str]  # those that are no sheets


@dataclass(frozen=True)
class AnswerReader:
    """`in_data` finds an ID's label in the data. If `is_closed`, no answer may add a class."""

    folder: Folder
    records: Sequence[SheetRecord]
    renames: Renames
    known: Sequence[str]
    is_closed: bool
    in_data: Callable[[str], str | None]

    def read(self, cells: TableCells) -> JobAnswers:
        """What is new and sound in the sheets is kept, even if other rows have faults."""
        faults, kept = FaultList(), read_kept(self.folder.answers)
        returned = SheetFinder(self.folder, self.records, kept, cells, faults).find()
        names = self.renames.with_other_names(self.known, of_any_class=not self.is_closed)
        classes = Classes(names, is_open=not self.is_closed)
        numbers = {record.sheet: record.number for record in self.records}
        found = read_sheet_answers(returned, kept, classes, None if self.is_closed else numbers)

        reviews = self._last_reviews(found)

        def counts(sheet: str, id: str) -> bool:
            return id not in reviews or numbers.get(sheet, 0) >= reviews[id].number

        unread = [cell for cell in found.unread if counts(cell.sheet, cell.id)]
        counted = {a: name for a, name in found.classes.items() if counts(a.sheet, a.id)}
        for cell in unread:
            faults.add(cell.fault)
        self._check_new_classes(counted, found, names, faults)
        self._check_splits(counted, found, faults)
        said = self._said(counted, reviews)
        self._check_loose_rows(returned, classes, said, faults)

        faulty = {cell.id for cell in unread}
        today = {answer: found.sources.get(answer, {}) for answer in (*kept, *found.sources)}
        news = ((a, sources) for a, sources in today.items() if sources != kept.get(a))
        keep(self.folder.answers, ((a, sources) for a, sources in news if a.id not in faulty))
        faults.refuse()

        answered: dict[str, set[str]] = {answer.sheet: set() for answer in found.sources}
        for answer in filter(lambda answer: answer.label, found.sources):
            answered[answer.sheet].add(answer.id)
        if any(record.sheet not in answered for record in self.records):
            for file, doubt in returned.doubts.items():
                warn(f"No answer is taken from {file}, which {doubt}.", SheetWarning)
        new = {label for labels in said.values() for label in labels}.difference(self.known)
        return JobAnswers(
            classes=[*self.known, *sorted(new, key=lambda name: (folded(name), name))],
            labels={id: labels[0] for id, labels in said.items() if len(labels) == 1},
            disputes={id: labels for id, labels in said.items() if len(labels) > 1},
            reviews=reviews,
            answered=answered,
            agreement=self._agreement(found),
            in_folder={sheet for sheet, _ in returned.rows},
            seen={id for _, id in returned.rows} | {answer.id for answer in kept},
            other_files=sorted(returned.others),
        )

    def _last_reviews(self, found: SheetAnswers) -> dict[str, SheetRecord]:
        reviews = {record.sheet: record for record in self.records if record.pick == "review"}
        answers = [answer for answer in found.sources if answer.label and answer.sheet in reviews]
        answers.sort(key=lambda answer: reviews[answer.sheet].number)
        return {answer.id: reviews[answer.sheet] for answer in answers}

    def _said(
        self, counted: Mapping[Answer, str], reviews: Mapping[str, SheetRecord]
    ) -> dict[str, list[str]]:
        """The distinct labels of each answered row."""
        said = defaultdict(set)
        for answer, name in counted.items():
            said[answer.id].add(self.renames.today(name))
            if answer.id not in reviews and (label := self.in_data(answer.id)) is not None:
                said[answer.id].add(label)
        return {id: sorted(labels) for id, labels in said.items()}

    def _agreement(self, found: SheetAnswers) -> Agreement:
        """Files that give just the same answers are taken for copies, and count as one."""
        by_file = defaultdict(set)
        for answer, name in found.classes.items():
            for file in found.sources[answer]:
                by_file[file].add((answer.sheet, answer.id, self.renames.today(name)))
        labels = defaultdict(list)
        for answers in set(map(frozenset, by_file.values())):
            for sheet, id, label in answers:
                labels[sheet, id].append(label)
        n_distinct = [len(set(given)) for given in labels.values() if len(given) > 1]
        return Agreement(n_distinct.count(1), len(n_distinct))

    def _check_new_classes(
        self,
        counted: Mapping[Answer, str],
        found: SheetAnswers,
        named: Sequence[str],
        faults: FaultList,
    ) -> None:
        """A rare one that is nearly spelled as a common class, such as "biling", is a slip."""
        slips = sure_slips(Counter(counted.values()) + Counter(dict.fromkeys(named, _COMMON)))
        for answer, name in counted.items():
            if name in slips:
                faults.add(
                    f"{found.place_of(answer)}: {quoted(name)} looks like a slip for "
                    f"{quoted(slips[name])}; respell it, or pass `classes` if it is a class"
                )

    def _check_splits(
        self, counted: Mapping[Answer, str], found: SheetAnswers, faults: FaultList
    ) -> None:
        """Where a class is being split, a name that it has swallowed may be meant as a part."""
        splits = {record.sheet: record.number for record in self.records if record.of}
        for answer, name in counted.items():
            if name in self.renames.new and splits.get(answer.sheet, 0) > self.renames.after[name]:
                faults.add(
                    f"{found.place_of(answer)}: {quoted(name)} is a former name of "
                    f"{quoted(self.renames.today(name))}; write that, or a name that no class had"
                )

    def _check_loose_rows(
        self,
        returned: ReturnedSheets,
        classes: Classes,
        said: Mapping[str, list[str]],
        faults: FaultList,
    ) -> None:
        """On a tab with no header, a class that the row does not have is an answer that we miss."""
        for file, id, cells in returned.loose_rows:
            named = {address: classes.meanings(cell) for address, cell in cells.items()}
            meant = {self.renames.today(name) for names in named.values() for name in names}
            if meant and meant.isdisjoint(said.get(id, ())):
                address = next(address for address, names in named.items() if names)
                faults.add(
                    f"{file}, cell {address}: {quoted(text_of(cells[address]))} looks like an "
                    f"answer about {quoted(id)}, but its tab has no header row; give the tab the "
                    "headings of the sheet, or delete it"
                )
