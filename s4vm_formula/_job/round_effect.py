"""How many labels the last round changed, by which a user decides when to stop asking."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats, Ints
from .job_audits import JobAudits
from .records.storage import DamagedFile, check_types, damage_to, read_json, write_json

_MOST_COMPARED = 2500  # unlabeled rows, and labels of the data, in the fits that judge a round


class RoundEffect(NamedTuple):
    """Of the inferred labels that no audit has frozen."""

    sheet: str
    n_changed: int
    n_compared: int
    is_sample: bool


class RoundTrial(NamedTuple):
    """Two fits that show what the last round did. They take few rows, so that a print is quick."""

    sheet: str
    rows: Ints  # to fit, in rising order
    before: Floats  # the labels of all rows without the round's answers, and with them
    after: Floats
    is_sample: bool
    path: Path  # where the effect is kept, so that later prints fit nothing

    @classmethod
    def of(cls, audits: JobAudits) -> "RoundTrial | None":
        """None if no round is back, there was no model before it, or an audit followed it."""
        job = audits.job
        rounds = [
            record for record in job.records if record.pick == "round" and job.is_back(record)
        ]
        unlabeled = np.flatnonzero(np.isnan(job.labels) & audits.is_uncovered)
        if not (rounds and len(unlabeled)):
            return None
        if any(audit.records[0].number > rounds[-1].number for audit in audits.holding):
            return None
        before, asked = job.labels.copy(), job.rows_in(rounds[-1:])
        before[asked] = job.given.codes[job.ids.positions[asked]]
        answered = job.ids.rows_of(list(job.answers.labels))
        in_data = np.setdiff1d(np.flatnonzero(~np.isnan(job.labels)), answered)
        rows = np.unique(np.r_[answered, asked, _some_of(in_data), _some_of(unlabeled)])
        if not (job.gives_model(before[rows]) and job.gives_model(job.labels[rows])):
            return None
        is_sample = max(len(in_data), len(unlabeled)) > _MOST_COMPARED
        return cls(rounds[-1].sheet, rows, before, job.labels, is_sample, job.folder.last_round)

    def kept_effect(self) -> RoundEffect | None:
        with suppress(DamagedFile), damage_to(self.path, self.path):
            check_types(kept := read_json(self.path), {"key": str, "changed": int, "compared": int})
            if kept["key"] == self._key:
                return RoundEffect(self.sheet, kept["changed"], kept["compared"], self.is_sample)
        return None

    def effect(self, before: Floats, after: Floats) -> RoundEffect | None:
        """From the labels that the two fits inferred for the `rows`, or NaN."""
        is_compared = ~np.isnan(before) & ~np.isnan(after)
        if not (n_compared := int(is_compared.sum())):
            return None
        n_changed = int(np.sum((before != after) & is_compared))
        with suppress(OSError):  # it can be worked out again
            write_json(self.path, {"key": self._key, "changed": n_changed, "compared": n_compared})
        return RoundEffect(self.sheet, n_changed, n_compared, self.is_sample)

    @property
    def _key(self) -> str:
        cells = np.nan_to_num([self.rows, self.before[self.rows], self.after[self.rows]], nan=-1)
        return hashlib.sha256(cells.tobytes()).hexdigest()


def _some_of(rows: Ints) -> Ints:
    size = min(len(rows), _MOST_COMPARED)
    return np.random.default_rng(0).choice(rows, size, replace=False)
