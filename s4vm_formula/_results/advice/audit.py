"""The audit: the true labels of some random rows, against those that the model gave them."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ..._core.arrays import Flags, Floats, Ints, Singles
from ..._core.messages import count, listed, require, warn
from ..._core.options import is_count
from ..._tables.input.columns import Column, level_name
from ..._tables.input.misreads import check_classes
from .intervals import Interval, gain_of, n_accepted, n_more_needed, share_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_audit(n_rows: int, n: int, seed: int | None) -> Ints:
    """Places among the unlabeled rows. With one seed, a larger draw begins with the smaller."""
    require(is_count(n, 1), "n", "a whole number of at least 1", n)
    if not n_rows:
        raise ValueError("`audit_rows` chooses among the unlabeled rows, but there are none.")
    return np.random.default_rng(seed).permutation(n_rows)[:n]


class Inferred(NamedTuple):
    """For each unlabeled row in the fit: its class, the plain SVM's, and how sure the first is."""

    labels: Ints
    plain: Ints
    certainty: Singles


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `S4VM.audit` returns. Figures are fractions of the unlabeled rows that got a label.

    Attributes:
        n_audited: The rows that were answered.
        n_blank: Those that were not, which count in no figure.
    """

    n_audited: int
    n_blank: int
    _inferred: Inferred
    _places: Ints
    _true: Ints
    _classes: tuple[Any, ...]  # the model's, then those that only the answers have
    _n_known: int
    _index: "pd.Index[Any]"  # of all unlabeled rows, of which the `_complete` ones are inferred
    _complete: Flags

    @cached_property
    def accuracy(self) -> Interval:
        """The share of `transduction` that is right: `estimate`, `low` and `high`."""
        return share_of(self._is_right.sum(), self.n_audited)

    @cached_property
    def gain(self) -> Interval:
        """`accuracy` less that of the plain SVM on the same rows."""
        labels, plain, _ = self._inferred
        changed, ours, theirs = labels != plain, self._is_right, plain[self._places] == self._true
        return gain_of(ours & ~theirs, theirs & ~ours, changed[self._places], float(changed.mean()))

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each class's true share, also of a class that the model lacks."""
        sizes = np.bincount(self._true, minlength=len(self._classes))
        return pd.DataFrame([share_of(size, self.n_audited) for size in sizes], list(self._classes))

    def accept(self, precision: float = 0.95) -> "pd.Series[bool]":
        """Flag the surest rows, as many as the audit can vouch for. Warns if that is none.

        In at most 5% of random audits is less than `precision` of the flagged labels right. That is
        about the flagged rows together, not about each row or each class. It needs `precision` and
        the size of the audit to be chosen beforehand, and blanks that are no harder than other
        rows. An audited row counts like any other, but is never flagged if it was found wrong.
        """
        flags = np.zeros(len(self._index), dtype=bool)
        flags[self._complete] = self._accepted(precision)
        if not flags.any():
            warn(self._on_accepting(precision))
        return pd.Series(flags, self._index, name="accept").astype(bool)

    def summary(self) -> "Audit":
        """The result itself, which prints in plain words."""
        return self

    def plot(self, precision: float = 0.95, *, ax: "Axes | None" = None) -> "Axes":
        """The precision of the surest rows against their share, and what `accept` flags."""
        from ..plots.precision import plot_precision

        return plot_precision(*self._curve(), precision, self._accepted(precision).mean(), ax)

    def __repr__(self) -> str:
        shares = self.shares.to_string(float_format="{:.1%}".format)
        title = "The true shares of the classes, with 95% intervals:"
        paragraphs = " ".join(self._findings()), self._on_accepting(0.95), title
        return "\n\n".join([*(textwrap.fill(text, 88) for text in paragraphs), shares])

    @property
    def _is_right(self) -> Flags:
        return np.asarray(self._inferred.labels[self._places] == self._true)

    @cached_property
    def _ranks(self) -> Ints:
        """Each row's place when the surest come first."""
        order = np.argsort(-self._inferred.certainty, kind="stable")
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order))
        return ranks

    @property
    def _sample(self) -> tuple[Ints, Flags, int]:
        ranks = self._ranks[self._places]
        return np.sort(ranks), ~self._is_right[np.argsort(ranks)], len(self._ranks)

    def _accepted(self, precision: Any) -> Flags:
        is_share = isinstance(precision, Real) and 0 < float(precision) < 1
        require(is_share, "precision", "a number between 0 and 1", precision)
        flags = self._ranks < n_accepted(*self._sample, precision)
        flags[self._places] &= self._is_right
        return flags

    def _curve(self) -> tuple[Floats, Floats]:
        ranks, is_wrong, n_rows = self._sample
        return (ranks + 1) / n_rows, np.cumsum(~is_wrong) / np.arange(1, len(ranks) + 1)

    def _findings(self) -> Iterator[str]:
        (estimate, low, high), gain = self.accuracy, self.gain
        yield (
            f"By an audit of {count(self.n_audited, 'random row')}, {estimate:.1%} of the "
            f"{len(self._inferred.labels):,} inferred labels are right (95% interval {low:.1%} to "
            f"{high:.1%})."
        )
        points = "{:+.1f} points ({:+.1f} to {:+.1f})".format(*(100 * end for end in gain))
        verdict = "helped" if gain.low > 0 else "hurt" if gain.high < 0 else "may or may not help"
        if gain.low == gain.high:
            yield "They are the plain SVM's labels, so the gain is 0."
        else:
            yield f"The gain over the plain SVM is {points}, so the changes {verdict}."
        if new := [level_name(level) for level in self._classes[self._n_known :]]:
            rows = count(int(np.sum(self._true >= self._n_known)), "row")
            yield f"The model has no class {listed(new)}, which makes {rows} wrong."
        if self.n_blank:
            worst = self._is_right.sum() / (self.n_audited + self.n_blank)
            yield (
                f"Left out: {count(self.n_blank, 'blank answer')}. Counted as wrong, blanks would "
                f"make the accuracy {worst:.1%}."
            )

    def _on_accepting(self, precision: float) -> str:
        aim = f"at a precision of {100 * precision:g}%"
        if (flags := self._accepted(precision)).any():
            return f"`accept` flags {count(int(flags.sum()), 'row')} ({flags.mean():.0%}) {aim}."
        if more := n_more_needed(*self._sample, precision):
            return (
                f"No row can be accepted {aim}; about {count(more, 'more audited row')} might do."
            )
        return (
            f"No row can be accepted {aim}, and more audited rows are unlikely to change that. "
            "Lower `precision`, or label more rows and fit again."
        )


def read_audit(
    inferred: Inferred,
    places: Ints,
    answers: Column,
    levels: Sequence[Any],
    index: "pd.Index[Any]",
    complete: Flags,
) -> Audit:
    """`answers` are the true labels of the inferred rows at `places`."""
    answers, known = answers.as_factor().without_unused_levels(), list(map(level_name, levels))
    classes = (*levels, *(level for level in answers.levels if level_name(level) not in known))
    codes = answers.codes_among(list(map(level_name, classes)))
    is_answered = ~answers.missing
    true, n_blank = codes[is_answered].astype(np.intp), int(np.sum(~is_answered))
    if not len(true):
        raise ValueError("`labels` must hold the true label of a row, but has none.")
    if len(classes) > len(levels):
        _warn_of_misreads(replace(answers, values=true.astype(float), levels=classes), known)
    places = places[is_answered]
    return Audit(len(true), n_blank, inferred, places, true, classes, len(levels), index, complete)


def _warn_of_misreads(true: Column, known: list[str]) -> None:
    """Beside the answers, every class of the model is made a common one."""
    values = np.r_[true.values, np.repeat(np.arange(len(known)), len(true.values) + 2)]
    column = replace(true, values=values, kind="factor")
    check_classes(column, "labels", declared=True)
    if np.mean(true.values >= len(known)) > 0.5:
        warn(
            f"Most of `labels`, such as {listed(true.level_names[len(known) :], 2)}, are none of "
            f"the model's classes ({listed(known)}), and count as wrong."
        )
