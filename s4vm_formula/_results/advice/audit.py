"""The audit: the true labels of some random rows, against those that the model gave them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..._core.arrays import NO_ROWS, Flags, Ints
from ..._core.messages import listed, warn
from ..._tables.input.columns import Column, level_name, read_column
from ..._tables.input.misreads import check_classes
from .audit_report import Report
from .evidence import Evidence
from .intervals import Interval
from .labeled_rows import Audited, Inferred, LabeledRows

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `S4VM.audit` returns. Figures are fractions of the rows that got an inferred label.

    Attributes:
        n_audited: The rows that were answered.
        n_blank: Those that were not, which count in no figure.
    """

    n_audited: int
    n_blank: int
    _rows: LabeledRows
    _evidence: Evidence
    _classes: tuple[Any, ...]  # the model's, then those that only the answers have
    _metric: str

    @property
    def is_random(self) -> bool:
        """False if the rows cannot be a random sample. Then no figure holds for the other rows."""
        return self._evidence.sign_of_choice is None

    @property
    def accuracy(self) -> Interval:
        """The share of the inferred labels that is right: `estimate`, `low` and `high`."""
        return self._evidence.accuracy

    @property
    def gain(self) -> Interval | None:
        """`accuracy` less that of the plain SVM, which a model saved with `rows=False` lacks."""
        return self._evidence.gain

    @property
    def balanced_accuracy(self) -> Interval:
        """The mean of the classes' recalls."""
        return self._evidence.balanced_accuracy

    @property
    def balanced_gain(self) -> Interval | None:
        """As `gain`, for `balanced_accuracy`."""
        return self._evidence.balanced_gain

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each class's true share, also of a class that the model lacks."""
        return pd.DataFrame(self._evidence.shares, list(self._classes))

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """Each class's `precision` and `recall`, with the ends of their 95% intervals.

        Precision is the share of the rows with that label that are right, and recall the share of
        the class's true rows that got its label. An estimate that rests on no row is missing.
        """
        figures = {"precision": self._evidence.precisions, "recall": self._evidence.recalls}
        columns = [f"{name}{end}" for name in figures for end in ("", "_low", "_high")]
        return pd.DataFrame(np.hstack(list(figures.values())), list(self._classes), columns)

    def accept(self, precision: float = 0.95, *, by_class: bool = False) -> "pd.Series[bool]":
        """Flag the surest rows, as many as the audit can vouch for. Warns if that is none.

        In at most 5% of random audits is less than `precision` of the flagged labels right. That is
        about the flagged rows together or, with `by_class`, about those of every label apart. It
        needs the arguments and the size of the audit to be chosen beforehand, and blanks that are
        no harder than other rows. An audited row is never flagged if it was found wrong.
        """
        return self._rows.flags_by_key(self._accepted(precision, by_class)).rename("accept")

    def label_table(self, precision: float = 0.95, *, by_class: bool = False) -> pd.DataFrame:
        """The table to deliver: the model's `label_table`, with what the audit found.

        An answered row has the auditor's label and the `source` "audited". The column `accepted`
        marks the labels to rely on: those given, those audited, and those that `accept` flags.
        """
        evidence, flags = self._evidence, self._accepted(precision, by_class)
        return self._rows.table(Audited(evidence.places, evidence.true, self._classes, flags))

    def summary(self) -> "Audit":
        """The result itself, which prints in plain words."""
        return self

    def plot(self, precision: float = 0.95, *, ax: "Axes | None" = None) -> "Axes":
        """The precision of the surest rows against their share, and what `accept` flags."""
        from ..plots.precision import plot_precision

        accepted = self._evidence.accepted(precision, False).mean()
        return plot_precision(*self._evidence.ranking.curve(), precision, accepted, ax)

    def __repr__(self) -> str:
        return str(self._report)

    @property
    def _report(self) -> Report:
        names, n_known = tuple(map(level_name, self._classes)), len(self._rows.response.levels)
        is_balanced = self._metric == "balanced_accuracy"
        return Report(self._evidence, names, n_known, self.n_blank, is_balanced)

    def _accepted(self, precision: float, by_class: bool) -> Flags:
        flags = self._evidence.accepted(precision, by_class)
        if not flags.any():
            warn(self._report.on_accepting_none(precision, by_class))
        return flags


def audit_of_arrays(
    inferred: Inferred,
    levels: Sequence[Any],
    places: Ints,
    answers: "pd.Series[Any]",
    metric: str,
    asked: Ints = NO_ROWS,
) -> Audit:
    """An audit of labels that were kept, without their model. Its rows are numbered from 0."""
    column = read_column(answers, "labels", list(map(level_name, levels)))
    return read_audit(LabeledRows.numbered(inferred, levels), places, column, metric, asked)


def read_audit(rows: LabeledRows, places: Ints, answers: Column, metric: str, asked: Ints) -> Audit:
    """`answers` are the true labels, or blanks, of the inferred rows at `places`.

    `asked` is as in `Evidence`.
    """
    levels, known = rows.response.levels, rows.response.level_names
    answers = answers.as_factor().without_unused_levels()
    classes = (*levels, *(level for level in answers.levels if level_name(level) not in known))
    is_answered = ~answers.missing
    true = answers.codes_among(list(map(level_name, classes)))[is_answered].astype(np.intp)
    if not len(true):
        raise ValueError("`labels` must hold the true label of a row, but has none.")
    if len(classes) > len(levels):
        _warn_of_misreads(replace(answers, values=true.astype(float), levels=classes), known)
    evidence = Evidence(rows.inferred, places[is_answered], true, len(classes), asked)
    audit = Audit(len(true), int(np.sum(~is_answered)), rows, evidence, classes, metric)
    if not audit.is_random:
        warn(audit._report.on_choice())
    return audit


def _warn_of_misreads(true: Column, known: tuple[str, ...]) -> None:
    """Warn of answers that look like misspellings of the `known` classes, or like other codes."""
    # The check suspects a rare level beside a common one, so every known class is made common.
    values = np.r_[true.values, np.repeat(np.arange(len(known)), len(true.values) + 2)]
    check_classes(replace(true, values=values, kind="factor"), "labels", declared=True)
    if np.mean(true.values >= len(known)) > 0.5:
        warn(
            f"Most of `labels`, such as {listed(true.level_names[len(known) :], 2)}, are none of "
            f"the model's classes ({listed(known)}), and count as wrong."
        )
