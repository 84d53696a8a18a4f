"""`Labeling`: a whole labeling job through spreadsheets. Its rules are in `_job`."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from .._audit.audit import Audit
from .._base.arrays import Floats, Ints
from .._base.messages import require
from .._base.options import ROW_ARGUMENTS, Options, checked_flag
from .._fitting.rows.dataset import Dataset
from .._labels.inference import fitted_rows
from .._model.model import S4VM
from .._model.s4vm import fitted_model, prepare
from .._tables.arguments import read_options
from .._tables.input.given_rows import Role
from .._tables.training import Training, read_training
from .audit_state import AuditState
from .job_table import JobTable
from .labeled_table import labeled_columns
from .records.folder import Folder
from .records.kept_vectors import KeptVectors
from .records.sheet_records import Snapshot
from .rounds import add_round
from .state import JobState
from .status import describe_job


class Labeling:
    """Label a table through spreadsheets that people fill in, over as many days as it takes.

    The folder is the job: the same call in a new process, or `labeling()` in R, goes on from the
    sheets that are there. Each step reads them afresh, and none changes or replaces one. Answers
    that a step has read are kept, also if their sheet is moved away.

    Args:
        formula: As in `s4vm`. The response is one column's name, which `data` need not have yet.
        data: The rows, in any data frame. Between steps it may be sorted, and gain or lose rows.
            Labels that it has count too.
        folder: Where the sheets are kept. It is made if it does not exist.
        id: The column by which a row is known: unique text or whole numbers. It is no predictor.
            Save it with the table, so that each row keeps its ID.
        classes: The answers that a sheet allows. By default a new answer becomes a class.
        show: More columns for the sheets, which else show only the ID and the formula's columns.
        arguments: For `s4vm`.

    Example:
        >>> from s4vm_formula.datasets import load_glass
        >>> glass = load_glass().drop(columns="Type")
        >>> glass["piece"] = [f"G-{number}" for number in range(214)]  # once, and then saved
        >>> job = Labeling("Type ~ .", glass, folder="glass", id="piece")
        >>> job.ask(30).name
        'round-1.xlsx'
    """

    def __init__(
        self,
        formula: Any,
        data: Any,
        *,
        folder: str | os.PathLike[str],
        id: str,
        classes: Iterable[Any] | None = None,
        show: str | Iterable[str] | None = None,
        **arguments: Any,
    ) -> None:
        require(isinstance(folder, str | os.PathLike) and folder, "folder", "a path", folder)
        for name in {"subset", "unlabeled", "x", "y"} & set(arguments):
            raise TypeError(f"A job takes no `{name}`: all its rows, and only those, are `data`.")
        self._arguments = {k: v for k, v in arguments.items() if v is not None}
        self._arguments.setdefault("type", "C-classification")
        text_model = self._arguments.pop("text_model", None)
        self._options = _check_options(self._arguments)
        self._arguments["random_state"] = self._options.random_state  # a generator is used once
        marker = self._arguments.pop("unlabeled_label", None)
        self._table = JobTable.read(formula, data, id, classes, marker, show, self._row_columns)
        self._folder = Folder(Path(folder).expanduser().absolute(), id, self._table.response)
        self._vectors = (
            None if text_model is None else KeptVectors(text_model, self._folder.vectors)
        )
        self._folder.open()
        self._fitted: tuple[list[str], Floats, S4VM] | None = None

    def ask(self, n: int = 30) -> Path:
        """Write a sheet of the `n` rows that are most worth labeling, and return its path.

        They are those of `first_labels` until two classes have a label, and then those of
        `next_labels`. No row is asked about twice.
        """
        while True:  # again if another process adds a sheet in the meantime
            job = self._state()
            job.check_can_ask()
            training, dataset, options = self._prepare_round(job)
            if path := add_round(job, dataset, self._rows_at(training.positions), options, n):
                return path

    def ask_audit(self, n: int = 200, *, by_class: bool = False) -> Path:
        """Freeze the model's labels, write a sheet of `n` random rows, and return its path.

        While an audit holds, another call adds rows to it. `by_class` spreads the rows over the
        inferred labels, so that a rare one gets checked.
        """
        while True:
            audit = AuditState(self._state())
            snapshot = audit.frozen or self._snapshot_of(self._fit(audit), audit)
            if path := audit.add_draw(snapshot, n, int(self._options.random_state or 0), by_class):
                return path

    def ask_blanks(self) -> Path:
        """Write a sheet of the audit's rows that have no answer, and return its path.

        They are those that the auditor skipped, and those that the draw passed over as asked
        before. Each blank widens the audit's intervals until it is answered.
        """
        while True:
            if path := AuditState(self._state()).add_blanks():
                return path

    @property
    def model(self) -> S4VM:
        """The model of all labels but those of an audit that holds. It has the rows in ID order."""
        audit = AuditState(self._state())
        model = self._fit(audit)
        if audit.frozen:
            audit.warn_if_not_frozen(self._snapshot_of(model, audit))
        return model

    def audit(self) -> Audit:
        """How right the frozen labels are, by the answers to the sheets of `ask_audit`.

        Raises:
            ValueError: If there are none, or if later labels or other rows have changed the model.
        """
        return AuditState(self._state()).result(self._table.index, self._options.metric)

    def table(self, precision: float | None = None, *, by_class: bool = False) -> Any:
        """`data` in its order and kind of frame, with the response filled and some more columns.

        `source` is "given", "audited", "inferred" or "left out", and `probability` that of an
        inferred label. After an audit, `accepted` marks the labels to rely on: those that a person
        gave, and as many of the surest others as the audit can vouch for at `precision`, which is
        0.95 by default; with `by_class`, for each label apart. A row that has changed since the
        audit was drawn has today's model's label, and is not accepted. Before an audit is answered,
        either argument gets a warning.
        """
        audit = AuditState(self._state())
        fitted = self._snapshot_of(self._fit(audit), audit) if audit.needs_model else None
        labeled = labeled_columns(audit, fitted, self._options.metric, precision, by_class)
        return self._table.filled(labeled, audit.job.levels)

    def __repr__(self) -> str:
        return describe_job(self._folder, self._table.cells, self._table.given)

    @property
    def _row_columns(self) -> list[str]:
        """Those that `weights` and `groups` name, which `.` does not stand for."""
        given = map(self._arguments.get, ("weights", "groups"))
        return [name for name in given if isinstance(name, str)]

    def _state(self) -> JobState:
        return JobState.read(self._folder, self._table.cells, self._table.given)

    def _rows_at(self, positions: Ints) -> Ints:
        return self._table.ids.rows[positions]

    def _snapshot_of(self, model: S4VM, audit: AuditState) -> Snapshot:
        training = model._training
        inferred = fitted_rows(training, model._fit).inferred
        rows = self._rows_at(training.given.positions_of(Role.UNLABELED))
        return audit.snapshot(rows, inferred, training.response.level_names)

    def _fit(self, audit: AuditState) -> S4VM:
        """The last model again, if the labels are still the same."""
        job, labels = audit.job, audit.fitted_labels
        job.check_can_fit()
        if self._fitted is not None:
            classes, fitted_labels, model = self._fitted
            if classes == job.classes and np.array_equal(fitted_labels, labels, True):
                return model
        training, _, options = self._prepare(job, labels)
        model = fitted_model(training, options, self._vectors.keeper if self._vectors else None)
        self._fitted = job.classes, labels, model
        return model

    def _prepare_round(self, job: JobState) -> tuple[Training, Dataset, Options]:
        """Choosing rows takes no fit. An audit's answers help, as the round will end that audit."""
        if job.can_fit:
            return self._prepare(job, job.labels)
        on_rows = {k: v for k, v in self._arguments.items() if k in (*ROW_ARGUMENTS, "progress")}
        with self._text_model() as text_model:
            training = read_training(
                self._table.formula,
                **self._table.for_fit(job.labels, job.levels),
                **on_rows,
                text_model=text_model,
                reads_response=False,
            )
        return training, training.rows, self._options

    def _prepare(self, job: JobState, labels: Floats) -> tuple[Training, Dataset, Options]:
        rows = self._table.for_fit(labels, job.levels)
        with self._text_model() as text_model:
            return prepare(self._table.formula, **rows, text_model=text_model, **self._arguments)

    def _text_model(self) -> AbstractContextManager[Any]:
        return self._vectors.in_use() if self._vectors else nullcontext()


def _check_options(arguments: dict[str, Any]) -> Options:
    """Now, and not on the day of the first fit."""
    checked_flag("text_tuning", arguments.get("text_tuning", True))
    options = read_options({k: v for k, v in arguments.items() if k not in ROW_ARGUMENTS})
    require(options.classifies, "type", "a type of classification in a job", options.type)
    return options
