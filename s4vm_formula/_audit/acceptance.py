"""How many of the surest rows an audit can vouch for."""

import math
from dataclasses import dataclass, replace

import numpy as np
import scipy  # it loads `stats`, which is slow, at first use

from .._base.arrays import Flags, Floats, Ints
from .intervals import RISK, Sample

_STEPS = 40  # the shares of the rows that may be accepted
_MARGIN = 1.4  # over the fewest rows that could pass, since a sample may hold fewer than its share
_GROWTH = 1.25  # between the sizes of audit that are tried out


@dataclass(frozen=True, eq=False)
class Ranking:
    """A table's rows with the surest first, and what the audit found among them.

    Attributes:
        labels: (n_rows,) The inferred label at each rank.
        audited: (n_audited,) The ranks of the audited rows, ascending.
        is_wrong: (n_audited,) Whether each of those has the wrong label, or has no answer.
        by_class: Whether the sample is random only among the rows of each label.
    """

    labels: Ints
    audited: Ints
    is_wrong: Flags
    by_class: bool

    def accepted(self, precision: float) -> Flags:
        """For each rank, whether it is among the rows that together have that precision."""
        return np.arange(len(self.labels)) < self._n_accepted(precision, RISK)

    def accepted_by_class(self, precision: float) -> Flags:
        """The same within each label. Those with enough audited rows to pass share the risk."""
        parts = {label: self._of_label(label) for label in np.unique(self.labels[self.audited])}
        hopeful = {
            label: part
            for label, part in parts.items()
            if part._could_pass(np.array([len(part.labels)]), precision, RISK).all()
        }
        flags = np.zeros(len(self.labels), dtype=bool)
        for label, part in hopeful.items():
            n_accepted = part._n_accepted(precision, RISK / len(hopeful))
            flags[np.flatnonzero(self.labels == label)[:n_accepted]] = True
        return flags

    def n_more_needed(self, precision: float, by_class: bool) -> int | None:
        """The further rows with which some would be accepted, if they came out as these did."""
        size = n_audited = len(self.audited)
        while size < min(len(self.labels), 100 * n_audited):
            size = min(math.ceil(_GROWTH * size), len(self.labels))
            alike = np.arange(size) * n_audited // size
            larger = replace(self, audited=self.audited[alike], is_wrong=self.is_wrong[alike])
            if (larger.accepted_by_class if by_class else larger.accepted)(precision).any():
                return size - n_audited
        return None

    def curve(self) -> tuple[Floats, Floats]:
        """At each audited row: the share of all rows up to it, and their estimated precision."""
        sample = self._sample(len(self.labels))
        weights = sample.weights[sample.labels]
        precisions = np.cumsum(weights * ~self.is_wrong) / np.cumsum(weights)
        return (self.audited + 1) / len(self.labels), precisions

    def _n_accepted(self, precision: float, risk: float) -> int:
        """Ever more of the surest rows are tested, in steps.

        The risk is dealt out beforehand among a few of the steps. One that passes hands its share
        on to the next, and one that fails loses it (the fallback procedure of Wiens 2003). So the
        chance that any step passes wrongly is at most the whole risk.
        """
        n_rows = len(self.labels)
        steps = np.unique(-(-np.arange(1, _STEPS + 1) * n_rows // _STEPS))
        fewest = steps[self._could_pass(steps, precision, risk)].min(initial=n_rows)
        starts = _MARGIN * fewest * 2.0 ** np.arange(_STEPS)
        # The risk goes to the first step that could pass, and then to each doubling of it.
        funded = np.searchsorted(steps, starts[starts < n_rows] if starts[0] < n_rows else [n_rows])
        dealt = np.bincount(funded, minlength=len(steps)) * risk / len(funded)

        n_accepted, level = 0, 0.0
        for step, share in zip(steps.tolist(), dealt, strict=True):
            level += share
            if level and self._p_value(step, precision) <= level:
                n_accepted = step
            else:
                level = 0.0
        return n_accepted

    def _p_value(self, n_surest: int, precision: float) -> float:
        """The chance of finding so few wrong rows among these, if they had too many."""
        too_many = int(_too_many(np.array(n_surest), precision))
        is_wrong = self.is_wrong[: np.searchsorted(self.audited, n_surest)]
        if self.by_class:
            return self._sample(n_surest).p_value(is_wrong, too_many / n_surest)
        n_checked = min(len(is_wrong), n_surest)
        return float(scipy.stats.hypergeom.cdf(is_wrong.sum(), n_surest, too_many, n_checked))

    def _could_pass(self, steps: Ints, precision: float, risk: float) -> Flags:
        """Which steps would pass with no wrong row, at the thinnest rate of sampling."""
        weights = self._sample(len(self.labels)).weights
        n_checked = np.minimum(steps / weights[np.isfinite(weights)].max() + 1e-9, steps)
        too_many = _too_many(steps, precision)
        log_chance = scipy.stats.hypergeom.logpmf(0, steps, too_many, n_checked.astype(int))
        return np.asarray(log_chance <= math.log(risk))

    def _sample(self, n_surest: int) -> Sample:
        labels = self.labels[self.audited[self.audited < n_surest]]
        no_blanks = np.zeros(len(labels), dtype=bool)
        return Sample(np.bincount(self.labels[:n_surest]), labels, no_blanks, self.by_class)

    def _of_label(self, label: int) -> "Ranking":
        ranks, is_inside = np.flatnonzero(self.labels == label), self.labels[self.audited] == label
        audited = np.searchsorted(ranks, self.audited[is_inside])
        return Ranking(self.labels[ranks], audited, self.is_wrong[is_inside], by_class=False)


def _too_many(steps: Ints, precision: float) -> Ints:
    """The fewest wrong rows with which each step would fall short of the precision."""
    return np.asarray(steps - np.ceil(precision * steps - 1e-9).astype(int) + 1)
