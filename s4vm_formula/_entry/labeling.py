"""`Labeling`: a whole labeling job through spreadsheets. Its rules are in `_job`."""

import os
import warnings
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from .._core.arrays import Floats, Ints
from .._core.messages import require
from .._core.options import ROW_ARGUMENTS, Options
from .._fitting.arrays import fit_and_warn
from .._fitting.rows.dataset import Dataset
from .._job.folder import Folder, Snapshot
from .._job.progress import Progress
from .._job.rounds import choose_round
from .._job.status import describe_job
from .._job.vectors import KeptVectors
from .._results.advice.audit import Audit
from .._results.advice.inference import fitted_rows
from .._results.model import S4VM
from .._tables.arguments import read_options
from .._tables.input.given_rows import Role
from .._tables.training import Training
from .fit import prepare
from .job_table import JobTable

_DEFAULTS = {
    "na_action": "impute",
    "predictor": "committee",
    "random_state": 0,  # so that every process finds the same model
    "type": "C-classification",
}
_FIRST_ROUND_ARGUMENTS = ("scale", "na_action", "random_state", "progress")


class Labeling:
    """Label a table through spreadsheets that people fill in, over as many days as it takes.

    The folder is the job: the same call in a new process, or `labeling()` in R, goes on from the
    sheets that are there. Each step reads them afresh, and none changes or replaces one.

    Args:
        formula: As in `s4vm`. The response is one column's name, which `data` need not have yet.
        data: The rows, in any data frame. Between steps it may be sorted, and gain or lose rows.
            Labels that it has count too.
        folder: Where the sheets are kept. It is made if it does not exist.
        id: The column by which a row is known: unique text or whole numbers. It is no predictor.
        classes: The answers that a sheet allows. By default a new answer becomes a class.
        arguments: For `s4vm`. Here the defaults are `na_action="impute"`, `predictor="committee"`
            and `random_state=0`.

    Example:
        >>> from s4vm_formula.datasets import load_glass
        >>> glass = load_glass().drop(columns="Type").reset_index(names="piece")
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
        **arguments: Any,
    ) -> None:
        require(isinstance(folder, str | os.PathLike) and folder, "folder", "a path", folder)
        for name in {"subset", "unlabeled", "x", "y"} & set(arguments):
            raise TypeError(f"A job takes no `{name}`: all its rows, and only those, are `data`.")
        self._arguments = _DEFAULTS | {k: v for k, v in arguments.items() if v is not None}
        text_model = self._arguments.pop("text_model", None)
        self._options = _check_options(self._arguments)
        self._arguments["random_state"] = self._options.random_state  # a generator is used once
        marker = self._arguments.pop("unlabeled_label", None)
        self._table = JobTable.read(formula, data, id, classes, marker)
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
            progress = self._progress()
            progress.check_can_ask()
            training, dataset, options = self._prepare_round(progress)
            rows = choose_round(progress, dataset, self._rows_at(training.positions), options, n)
            if path := progress.add_round(rows, self._table.cells(rows)):
                return path

    def ask_audit(self, n: int = 200, *, by_class: bool = False) -> Path:
        """Freeze the model's labels, write a sheet of `n` random rows, and return its path.

        While an audit holds, another call adds rows to it. `by_class` spreads the rows over the
        inferred labels, so that a rare one gets checked.
        """
        while True:
            progress = self._progress()
            snapshot = self._snapshot(progress)
            rows, passed_over = progress.draw_audit(snapshot, n, self._seed, by_class)
            if path := progress.add_audit(rows, passed_over, self._table.cells(rows), snapshot):
                return path

    @property
    def model(self) -> S4VM:
        """The model of all labels but those of an audit that holds. It has the rows in ID order."""
        progress = self._progress()
        model = self._fit(progress)
        if progress.frozen:
            progress.warn_if_not_frozen(self._snapshot_of(model, progress))
        return model

    def audit(self) -> Audit:
        """How right the frozen labels are, by the answers to the sheets of `ask_audit`.

        Raises:
            ValueError: If there are none, or if later labels or other rows have changed the model.
        """
        return self._progress().audit(self._table.index, self._options.metric)

    def table(self, precision: float | None = None, *, by_class: bool = False) -> Any:
        """`data` in its order and kind of frame, with the response filled and some more columns.

        `source` is "given", "audited", "inferred" or "left out", and `probability` that of an
        inferred label. After an audit, `accepted` marks the labels to rely on: those that a person
        gave, and as many of the surest others as the audit can vouch for at `precision`, which is
        0.95 by default; with `by_class`, for each label apart. Before an audit is answered, either
        argument gets a warning.
        """
        progress = self._progress()
        labeled = progress.table(
            self._snapshot(progress), self._options.metric, precision, by_class
        )
        return self._table.filled(labeled, progress.levels)

    def __repr__(self) -> str:
        return describe_job(self._folder, self._table.ids, self._table.given)

    @property
    def _seed(self) -> int:
        return int(self._options.random_state or 0)

    def _progress(self) -> Progress:
        return Progress.read(self._folder, self._table.ids, self._table.given)

    def _rows_at(self, positions: Ints) -> Ints:
        return self._table.ids.rows[positions]

    def _snapshot(self, progress: Progress) -> Snapshot:
        return progress.frozen or self._snapshot_of(self._fit(progress), progress)

    def _snapshot_of(self, model: S4VM, progress: Progress) -> Snapshot:
        training = model._training
        inferred = fitted_rows(training, model._fit).inferred
        rows = self._rows_at(training.given.positions_of(Role.UNLABELED))
        return progress.snapshot(rows, inferred, training.response.level_names)

    def _fit(self, progress: Progress) -> S4VM:
        """The last model again, if the labels are still the same."""
        progress.check_can_fit()
        labels = progress.fitted_labels
        if self._fitted is not None:
            classes, fitted_labels, model = self._fitted
            if classes == progress.classes and np.array_equal(fitted_labels, labels, True):
                return model
        training, dataset, options = self._prepare(progress, labels, self._arguments)
        with warnings.catch_warnings():  # our own default, which no committee may be left to serve
            warnings.filterwarnings("ignore", "`predictor` is ignored")
            model = S4VM(training, fit_and_warn(dataset, options))
        self._fitted = progress.classes, labels, model
        return model

    def _prepare_round(self, progress: Progress) -> tuple[Training, Dataset, Options]:
        """Choosing rows takes no fit. An audit's answers help, as the round will end that audit."""
        if progress.can_fit:
            return self._prepare(progress, progress.labels, self._arguments)
        arguments = {k: v for k, v in self._arguments.items() if k in _FIRST_ROUND_ARGUMENTS}
        with warnings.catch_warnings():  # this type reads no label, and says so
            warnings.filterwarnings("ignore", "One-classification")
            return self._prepare(
                progress, progress.labels * np.nan, arguments | {"type": "one-classification"}
            )

    def _prepare(
        self, progress: Progress, labels: Floats, arguments: dict[str, Any]
    ) -> tuple[Training, Dataset, Options]:
        unused = (self._arguments.get(k) for k in ("weights", "groups") if k not in arguments)
        aside = [name for name in unused if isinstance(name, str)]
        data = self._table.for_fit(labels, progress.levels, aside)
        with self._vectors.in_use() if self._vectors else nullcontext() as text_model:
            rows = {"data": data, "subset": self._table.ids.positions}
            return prepare(self._table.formula, **rows, text_model=text_model, **arguments)


def _check_options(arguments: dict[str, Any]) -> Options:
    """Now, and not on the day of the first fit."""
    options = read_options({k: v for k, v in arguments.items() if k not in ROW_ARGUMENTS})
    require(options.classifies, "type", "a type of classification in a job", options.type)
    return options
