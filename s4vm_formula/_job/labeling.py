"""`Labeling`: a whole labeling job through spreadsheets. Its rules are in `_job`."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._audit.audit import Audit
from .._base.arrays import Floats, Ints
from .._base.messages import require
from .._base.options import ROW_ARGUMENTS, Options, checked_flag
from .._base.warning_classes import S4VMWarning
from .._fitting.pipeline import fit_part
from .._fitting.rows.dataset import Dataset
from .._labels.inference import fitted_rows
from .._model.model import S4VM
from .._model.s4vm import fitted_model, prepare
from .._tables.arguments import read_options
from .._tables.guidance import Guidance
from .._tables.input.given_rows import Role
from .._tables.training import Training, read_training
from .fit_keys import fit_key, is_plain
from .job_audits import JobAudits
from .job_table import JobTable
from .labeled_table import labeled_columns
from .records.folder import Folder
from .records.kept_vectors import KeptVectors
from .records.snapshots import Snapshot, keep_snapshot, kept_snapshot
from .renames import Renames
from .reviews import Review
from .round_effect import RoundEffect, RoundTrial
from .rounds import add_round
from .state import JobState
from .status import FAULTS, describe_faults, describe_job


class _Fitted(NamedTuple):
    key: str | None
    classes: list[str]
    labels: Floats
    model: S4VM
    has_warned: bool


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
        classes: The answers that a sheet allows. By default a new answer becomes a class. A dict
            also describes each: sheets show that, and beside a text it gives a model with no label.
        show: More columns for the sheets, which else show only the ID and the formula's columns.
        arguments: For `s4vm`. With guesses there is a model at once. Sheets do not show them.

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
        guidance = Guidance.of(self._arguments.get("guesses"), classes)
        self._table = JobTable.read(formula, data, id, guidance, marker, show, self._row_columns)
        self._folder = Folder(Path(folder).expanduser().absolute(), id, self._table.response)
        self._vectors = (
            None if text_model is None else KeptVectors(text_model, self._folder.vectors)
        )
        self._table.labels.today(Renames.read(self._folder.renames))  # which checks them
        self._folder.open()
        self._fitted: _Fitted | None = None

    def ask(self, n: int = 30, *, everywhere: bool = False) -> Path:
        """Write a sheet of the `n` rows that are most worth labeling, and return its path.

        They are those of `first_labels` until there is a model, and then those of `next_labels`.
        No round repeats a row. An answer about an audit's rows ends that audit, so while the table
        has newer rows a round keeps to those, unless it is to look `everywhere`.
        """
        while True:  # again if another process adds a sheet in the meantime
            audits = self._audits()
            audits.job.check_can_ask()
            if path := add_round(audits, *self._rows_to_choose_from(audits.job), n, everywhere):
                return path

    def review(self, n: int = 30, of: Any = None) -> Path:
        """Write a sheet of `n` answered rows to look at again, and return its path.

        First come the rows on which people disagree, and then those of `suspect_labels`. An answer
        there overrides the earlier ones and the data's label. A blank leaves the row as it is.

        Args:
            n: The most rows to show. Another call goes on with the next ones.
            of: A class whose rows to show, so that it can be split. If the job has `classes`, add
                the new ones there first. An audit of the class as it was then no longer holds.
        """
        while True:
            review = Review.plan(audits := self._audits(), n, of)
            if review.needs_suspects:
                path = review.add(review.suspects(*self._rows_to_choose_from(audits.job)))
            else:
                path = review.add()
            if path:
                return path

    def rename(self, names: Mapping[Any, Any]) -> None:
        """Rename classes, or merge those that get one name: `{"cancel": "account"}`.

        It is recorded in the folder, and no sheet is edited. From then on an old name means its new
        class in every sheet, in the data, in its guesses and in `classes`. An audit still holds.
        To undo a merge, give the old name to itself: `{"cancel": "cancel"}`.
        """
        self._audits().job.rename(names)

    def ask_audit(self, n: int = 200, *, by_class: bool = False) -> Path:
        """Freeze the model's labels, write a sheet of `n` random rows, and return its path.

        Rows that the table has gained since the last audit get one of their own. If there are none,
        another call adds rows to the last audit. `by_class` spreads the rows over the inferred
        labels, so that a rare one gets checked.
        """
        while True:
            audits = self._audits()
            fitted = self._snapshot(audits) if audits.needs_freezing else None
            if path := audits.add_draw(fitted, n, int(self._options.random_state or 0), by_class):
                return path

    def ask_blanks(self) -> Path:
        """Write a sheet of an audit's rows that have no answer, and return its path.

        They are those that the auditor skipped, and those that the draw passed over as asked
        before. Each blank widens the audit's intervals until it is answered.
        """
        while True:
            if path := self._audits().add_blanks():
                return path

    @property
    def model(self) -> S4VM:
        """The model of all labels but those of its own audit. It has the rows in ID order."""
        audits = self._audits()
        model = self._fit(audits, self._fit_key(audits)).model
        if audits.of_model:
            audits.warn_if_not_frozen(self._snapshot_of(model, audits))
        return model

    def audit(self, sheet: str | Path | None = None) -> Audit:
        """How right the frozen labels are, by the answers to the sheets of `ask_audit`.

        Args:
            sheet: Where a growing table has several audits, a sheet of the one that is wanted, such
                as "audit-1". By default it is the last.

        Raises:
            ValueError: If it has no answer, or no longer holds.
        """
        return self._audits().one(sheet).result(self._table.index, self._options.metric)

    def table(self, precision: float | None = None, *, by_class: bool = False) -> Any:
        """`data` in its order and kind of frame, with the response filled and some more columns.

        `source` is "given", "audited", "inferred" or "left out", and `probability` that of an
        inferred label. After an audit, `accepted` marks the labels to rely on: those that a person
        gave, and as many of the surest others as the audit can vouch for at `precision`, which is
        0.95 by default; with `by_class`, for each label apart. A row that is new or has changed
        since then has today's model's label, and is not accepted. Before an audit is answered,
        either argument gets a warning.
        """
        audits = self._audits()
        fitted = self._snapshot(audits) if audits.needs_model else None
        labeled = labeled_columns(audits, fitted, self._options.metric, precision, by_class)
        return self._table.filled(labeled, audits.job.levels)

    def __repr__(self) -> str:
        try:
            audits = self._audits()
        except FAULTS as faults:
            return describe_faults(self._folder, len(self._table.ids), faults)
        return describe_job(audits, self._effect_of_last_round(audits))

    @property
    def _row_columns(self) -> list[str]:
        """Those that `weights` and `groups` name, which `.` does not stand for."""
        given = map(self._arguments.get, ("weights", "groups"))
        return [name for name in given if isinstance(name, str)]

    def _audits(self) -> JobAudits:
        return JobAudits(JobState.read(self._folder, self._table.cells, self._table.labels))

    def _rows_at(self, positions: Ints) -> Ints:
        return self._table.ids.rows[positions]

    def _inferred_rows(self, training: Training) -> Ints:
        return self._rows_at(training.given.positions_of(Role.UNLABELED))

    def _snapshot(self, audits: JobAudits) -> Snapshot:
        """The labels of today's model. They are kept in the folder, unless its fit warned."""
        key, path = self._fit_key(audits), self._folder.last_fit
        if key and (kept := kept_snapshot(path, key)):
            return kept
        fitted = self._fit(audits, key)
        snapshot = self._snapshot_of(fitted.model, audits)
        if key and not fitted.has_warned:
            keep_snapshot(path, key, snapshot)
        return snapshot

    def _snapshot_of(self, model: S4VM, audits: JobAudits) -> Snapshot:
        training = model._training
        inferred, classes = (
            fitted_rows(training, model._fit).inferred,
            training.response.level_names,
        )
        return audits.snapshot(self._inferred_rows(training), inferred, classes)

    def _fit_key(self, audits: JobAudits) -> str | None:
        """None where an argument is an object, of which no key can be sure."""
        audits.job.check_can_fit()
        if not is_plain(self._arguments) or (self._vectors and self._vectors.name is None):
            return None
        text_model = self._vectors and (self._vectors.name, self._vectors.probes)
        settings = sorted(self._arguments.items()), text_model
        inputs = chain(settings, self._table.inputs_of_fit(self._row_columns))
        return fit_key(audits.job, audits.fitted_labels, inputs)

    def _fit(self, audits: JobAudits, key: str | None) -> _Fitted:
        """The last one again, if it had the same `key`, classes and labels."""
        job, labels, last = audits.job, audits.fitted_labels, self._fitted
        if last and last[:2] == (key, job.classes) and np.array_equal(last.labels, labels, True):
            return last
        with _noting_warnings() as given:
            training, _, options = self._prepare(job, labels)
            if guesses := training.design.guesses:  # those of new rows may have former names
                design = replace(training.design, guesses=guesses.after(job.renames.new))
                training = replace(training, design=design)
            model = fitted_model(training, options, self._vectors.keeper if self._vectors else None)
        self._fitted = _Fitted(key, job.classes, labels, model, bool(given))
        return self._fitted

    def _effect_of_last_round(self, audits: JobAudits) -> RoundEffect | None:
        if (trial := RoundTrial.of(audits)) is None:
            return None
        if kept := trial.kept_effect():
            return kept
        try:  # what a fit has to say is for the steps that give its results
            with warnings.catch_warnings(action="ignore"):
                labels = trial.before, trial.after
                return trial.effect(*(self._infer(audits.job, y, trial.rows) for y in labels))
        except (ValueError, TypeError, ImportError):
            return None

    def _infer(self, job: JobState, labels: Floats, rows: Ints) -> Floats:
        """For each of the `rows`, the label that a fit to just those infers, or NaN."""
        training, dataset, options = self._prepare(job, labels, rows)
        fit = fit_part(dataset, options)
        codes = np.array(list(map(job.classes.index, training.response.level_names)))
        inferred = np.full(len(rows), np.nan)
        inferred[np.searchsorted(rows, self._inferred_rows(training))] = codes[fit.transduction]
        return inferred

    def _rows_to_choose_from(self, job: JobState) -> tuple[Dataset, Ints, Options]:
        """With the job's number of each. Choosing takes no fit, so an audit's answers may help."""
        if job.can_fit:
            training, dataset, options = self._prepare(job, job.labels)
            return dataset, self._rows_at(training.positions), options
        wanted = *ROW_ARGUMENTS, "progress", "n_jobs"
        on_rows = {name: value for name, value in self._arguments.items() if name in wanted}
        with self._text_model() as text_model:
            training = read_training(
                self._table.formula,
                **self._table.for_fit(job, job.labels),
                **on_rows,
                text_model=text_model,
                reads_response=False,
            )
        return training.rows, self._rows_at(training.positions), self._options

    def _prepare(
        self, job: JobState, labels: Floats, rows: Ints | None = None
    ) -> tuple[Training, Dataset, Options]:
        arguments = self._arguments | self._table.for_fit(job, labels, rows)
        with self._text_model() as text_model:
            return prepare(
                self._table.formula, **arguments, text_model=text_model, classes=job.classes_for_fit
            )

    def _text_model(self) -> AbstractContextManager[Any]:
        return self._vectors.in_use() if self._vectors else nullcontext()


@contextmanager
def _noting_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Also those that the caller's filters hide. They are given when the block ends."""
    noted: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True, action="always", category=S4VMWarning) as noted:
            yield noted
    finally:
        for warning in noted:
            warnings.warn_explicit(
                warning.message, warning.category, warning.filename, warning.lineno
            )


def _check_options(arguments: dict[str, Any]) -> Options:
    """Now, and not on the day of the first fit."""
    checked_flag("text_tuning", arguments.get("text_tuning", True))
    options = read_options({k: v for k, v in arguments.items() if k not in ROW_ARGUMENTS})
    require(options.classifies, "type", "a type of classification in a job", options.type)
    return options
