"""The audit: the true labels of some random rows, against those that the model gave them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._base.arrays import NO_ROWS, Flags, Ints
from .._base.messages import warn
from .._base.warning_classes import AuditWarning
from .._labels.label_table import Audited, LabeledRows
from .._tables.input.columns import Column, level_name
from .figures import BLANK, AuditFigures
from .grouped_shares import GroupedShares, grouped_shares, read_groups
from .intervals import Interval
from .report import Report
from .sampling import Draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `S4VM.audit` returns. Figures are fractions of the rows that got an inferred label.

    Attributes:
        n_audited: The rows that were answered.
        n_blank: Those that were not. They count against the labels in each interval's lower end
            and in accepting, and for them in its upper end. Estimates leave them out.
    """

    n_audited: int
    n_blank: int
    _rows: LabeledRows
    _evidence: AuditFigures
    _classes: tuple[Any, ...]  # the model's, then those that only the answers have
    _metric: str

    @property
    def is_random(self) -> bool:
        """False if the rows cannot be a random sample. Then the intervals rule nothing out."""
        return self._evidence.sign_of_choice is None

    @property
    def accuracy(self) -> Interval:
        """The share of the inferred labels that is right: `estimate`, `low` and `high`."""
        return self._if_random(self._evidence.accuracy)

    @property
    def guess_accuracy(self) -> Interval | None:
        """For a model with guesses, the share of them that is right, among the rows with one."""
        accuracy = self._evidence.guess_accuracy
        return accuracy and self._if_random(accuracy)

    @property
    def gain(self) -> Interval | None:
        """`accuracy` less that of the guesses, or else of the plain SVM.

        A row with no guess gains nothing. A model saved with `rows=False` has no plain SVM.
        """
        gain = self._evidence.gain
        return gain and self._if_random(gain, lowest=-1.0)

    @property
    def balanced_accuracy(self) -> Interval:
        """The mean of the classes' recalls."""
        return self._if_random(self._evidence.balanced_accuracy)

    @property
    def balanced_gain(self) -> Interval | None:
        """As `gain`, for `balanced_accuracy`."""
        gain = self._evidence.balanced_gain
        return gain and self._if_random(gain, lowest=-1.0)

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each class's true share, also of a class that the model lacks.

        It starts from the inferred labels of all rows, and corrects them by the audit's errors.
        """
        return self._by_classes(self._evidence.shares)

    def shares_by(self, groups: Any) -> GroupedShares:
        """As `shares`, within each group of rows, such as a month. The table has a `plot()`.

        It has a row for each `group` and `class`, with `estimate`, `low` and `high`. `n_rows`
        counts the group's inferred labels, and `n_audited` those that were checked.

        Args:
            groups: A column of the audited table. A Series is paired with the rows by its index,
                and anything else by position.
        """
        evidence = self._evidence
        return grouped_shares(
            evidence,
            read_groups(groups, self._rows.given),
            lambda is_inside: self._by_classes(evidence.shares_within(is_inside)),
        )

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """Each class's `precision` and `recall`, with the ends of their 95% intervals.

        Precision is the share of the rows with that label that are right, and recall the share of
        the class's true rows that got its label. An estimate that rests on no row is missing.
        """
        figures = {"precision": self._evidence.precisions, "recall": self._evidence.recalls}
        cells = np.hstack([self._by_classes(figure) for figure in figures.values()])
        columns = [f"{name}{end}" for name in figures for end in ("", "_low", "_high")]
        return pd.DataFrame(cells, list(self._classes), columns)

    def accept(self, precision: float = 0.95, *, by_class: bool = False) -> "pd.Series[bool]":
        """Flag the surest rows, as many as the audit can vouch for. Warns if that is none.

        In at most 5% of random audits is less than `precision` of the flagged labels right. That is
        about the flagged rows together or, with `by_class`, about those of every label apart. It
        needs the arguments and the size of the audit to be chosen beforehand. An audited row is
        never flagged if it was found wrong or left blank.
        """
        return self._rows.flags_by_key(self._accepted(precision, by_class)).rename("accept")

    def label_table(self, precision: float = 0.95, *, by_class: bool = False) -> pd.DataFrame:
        """The table to deliver: the model's `label_table`, with what the audit found.

        An answered row has the auditor's label and the `source` "audited". The column `accepted`
        marks the labels to rely on: those given, those audited, and those that `accept` flags.
        """
        evidence, flags = self._evidence.answered, self._accepted(precision, by_class)
        return self._rows.table(Audited(evidence.places, evidence.true, self._classes, flags))

    def summary(self) -> "Audit":
        """The result itself, which prints in plain words."""
        return self

    def plot(self, precision: float = 0.95, *, ax: "Axes | None" = None) -> "Axes":
        """The precision of the surest rows against their share, and what `accept` flags."""
        from .precision_plot import plot_precision

        accepted = self._evidence.accepted(precision, False).mean()
        return plot_precision(*self._evidence.ranking.curve(), precision, accepted, ax)

    def __repr__(self) -> str:
        return str(self._report)

    @property
    def _report(self) -> Report:
        names, n_known = tuple(map(level_name, self._classes)), len(self._rows.response.levels)
        is_balanced = self._metric == "balanced_accuracy"
        return Report(self._evidence, names, n_known, is_balanced)

    def _if_random(self, figure: Interval, lowest: float = 0.0) -> Interval:
        return figure if self.is_random else Interval(figure.estimate, lowest, 1.0)

    def _by_classes(self, figures: Sequence[Interval]) -> pd.DataFrame:
        return pd.DataFrame(list(map(self._if_random, figures)), list(self._classes))

    def _accepted(self, precision: float, by_class: bool) -> Flags:
        flags = self._evidence.accepted(precision, by_class)
        if not flags.any():
            warn(self._report.on_accepting_none(precision, by_class), AuditWarning)
        return flags


def read_audit(
    rows: LabeledRows,
    places: Ints,
    answers: Column,
    metric: str,
    asked: Ints = NO_ROWS,
    draw: Draw | None = None,
) -> Audit:
    """`answers` are the true labels, or blanks, of the inferred rows at `places`.

    They are taken as they are spelled. `asked` and `draw` are as in `AuditFigures`.
    """
    levels, known = rows.response.levels, rows.response.level_names
    answers = answers.as_factor().without_unused_levels()
    classes = (*levels, *(level for level in answers.levels if level_name(level) not in known))
    if (n_blank := int(answers.missing.sum())) == len(places):
        raise ValueError("`labels` must hold the true label of a row, but has none.")
    true = np.nan_to_num(answers.codes_among(list(map(level_name, classes))), nan=BLANK)
    evidence = AuditFigures(rows.inferred, places, true.astype(np.intp), len(classes), asked, draw)
    audit = Audit(len(places) - n_blank, n_blank, rows, evidence, classes, metric)
    if not audit.is_random:
        warn(audit._report.on_choice(), AuditWarning)
    return audit
