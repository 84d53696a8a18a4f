"""A review: a sheet of answered rows to look at again, whose answers override the earlier ones."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .._base.arrays import NO_ROWS, Flags, Ints
from .._base.messages import quoted, require
from .._base.options import Options, is_count
from .._fitting.rows.dataset import Dataset
from .._labels.adviser import labels_to_check
from .._tables.response.classes import Classes
from .job_audits import JobAudits
from .renames import class_meant
from .sheets.limits import MOST_ROWS_WRITTEN
from .sheets.writing import EARLIER_ANSWERS


@dataclass(frozen=True, eq=False)
class Review:
    audits: JobAudits
    n: int
    of: str  # the class to split, or ""

    @classmethod
    def plan(cls, audits: JobAudits, n: Any, of: Any) -> "Review":
        job, most = audits.job, MOST_ROWS_WRITTEN
        require(is_count(n, 1) and n <= most, "n", f"a whole number from 1 to {most}", n)
        if of is None:
            return cls(audits, n, "")
        known = Classes(job.renames.with_other_names(job.classes))
        return cls(audits, n, job.renames.today(class_meant(of, known)))

    @property
    def needs_suspects(self) -> bool:
        has_room = not self.of and len(self._disputed) < self.n
        return has_room and self.audits.job.can_fit and bool(self._is_candidate.any())

    def suspects(self, dataset: Dataset, rows: Ints, options: Options) -> Ints:
        """Most doubtful first. `rows` has the job's number of each dataset row."""
        return rows[labels_to_check(dataset, options, max(1, len(dataset.labeled)))[0]]

    def add(self, suspects: Ints = NO_ROWS) -> Path | None:
        """The sheet's path, or None if another process has added a sheet first."""
        job = self.audits.job
        others = np.flatnonzero(job.labels == job.classes.index(self.of)) if self.of else suspects
        rows = np.r_[self._disputed, others[self._is_candidate[others]]][: self.n]
        if not len(rows):
            which = f"of {quoted(self.of)}" if self.of else "with a label"
            raise ValueError(f"No row {which} is left to review.")
        earlier = [" or ".join(self._labels_of(row)) for row in rows]
        record, workbook = job.next_sheet(rows, "review", [(EARLIER_ANSWERS, earlier)])
        return job.folder.add(replace(record, of=self.of), workbook, None)

    @cached_property
    def _disputed(self) -> Ints:
        rows = [row for row in self.audits.job.disputed if not self._is_out[row]]
        return np.array([r for r in rows if not self.of or self.of in self._labels_of(r)], np.intp)

    @cached_property
    def _is_out(self) -> Flags:
        job = self.audits.job
        is_out = np.zeros(len(job.ids), dtype=bool)
        out = (r for r in job.records if r.pick == "review" and not job.is_back(r))
        is_out[job.rows_in(out)] = True
        return is_out

    @cached_property
    def _is_candidate(self) -> Flags:
        """The labeled rows that no review like this one has shown."""
        job = self.audits.job
        is_candidate = ~np.isnan(job.labels) & ~self._is_out
        reviews = (record for record in job.records if record.pick == "review")
        shown = (r for r in reviews if not self.of or job.renames.today(r.of) == self.of)
        is_candidate[job.rows_in(shown)] = False
        # A second look at only the audit's answers that the model doubts would flatter the model.
        for audit in () if self.of else self.audits.holding:
            is_candidate[audit.drawn] = False
        return np.asarray(is_candidate)

    def _labels_of(self, row: int) -> list[str]:
        job = self.audits.job
        return job.answers.disputes.get(job.ids.texts[row]) or [job.classes[int(job.labels[row])]]
