"""The columns that a job adds to its table: a label for every row, and where that comes from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._base.messages import quoted, warn
from .._base.warning_classes import AuditWarning, DataWarning
from .job_audits import JobAudits
from .records.snapshots import Snapshot

_SOURCES = ("given", "inferred", "left out", "audited")
_GIVEN, _INFERRED, _LEFT_OUT, _AUDITED = range(len(_SOURCES))


def labeled_columns(
    audits: JobAudits, fitted: Snapshot | None, metric: str, precision: float | None, by_class: bool
) -> pd.DataFrame:
    """In the table's order: `label`, `source`, `probability` and, by an audit, `accepted`.

    A person's label goes before a frozen one, and that before the one of today's model. `fitted`
    has the latter, if the audits say that it `needs_model`.
    """
    job, n_rows = audits.job, len(audits.job.ids)
    labels, probability = np.full((2, n_rows), np.nan)
    layers = [(fitted, np.ones(n_rows, dtype=bool))] if fitted else []
    for snapshot, is_used in layers + [(a.labels, a.is_settled) for a in audits.holding]:
        rows = snapshot.is_inferred & is_used
        labels[rows] = snapshot.labels[rows]
        probability[rows] = snapshot.certainty[rows] if snapshot.is_probability else np.nan
    source = np.where(np.isnan(labels), _LEFT_OUT, _INFERRED)
    is_said = ~np.isnan(job.labels)
    labels[is_said], probability[is_said], source[is_said] = job.labels[is_said], np.nan, _GIVEN

    answered = [audit for audit in audits.holding if len(audit.answered)]
    _warn_of_missing_audits(audits, bool(answered), precision, by_class)
    accepted, asked = is_said.copy(), () if precision is None else (precision,)
    for audit in answered:
        flags = audit.result(pd.RangeIndex(n_rows), metric).accept(*asked, by_class=by_class)
        accepted[~audit.labels.is_given] |= flags.to_numpy()
        source[audit.drawn[is_said[audit.drawn]]] = _AUDITED

    order, sources = job.ids.rows, pd.Index(_SOURCES if answered else _SOURCES[:_AUDITED])
    columns = {
        "label": labels[order],
        "source": pd.Categorical.from_codes(source[order], sources),
        "probability": probability[order],
    }
    return pd.DataFrame(columns | ({"accepted": accepted[order]} if answered else {}))


def added_names(names: Sequence[str], taken: Sequence[str], response: str) -> list[str]:
    """The names of those columns in a table, where they replace none of its own."""
    added = []
    for name in names:
        free = name
        while free in (*taken, response):
            free = f"{response}_{free}"
        if free != name:
            warn(
                f"`data` has a column {quoted(name)}, so the new one is named {quoted(free)}.",
                DataWarning,
            )
        added.append(free)
    return added


def _warn_of_missing_audits(
    audits: JobAudits, has_answers: bool, precision: float | None, by_class: bool
) -> None:
    lapses = [audit.lapse for audit in audits.recent if audit.lapse]
    for lapse in lapses:
        warn(
            f"{lapse} Its rows are not accepted until `ask_audit` has drawn a new one.",
            AuditWarning,
        )
    if not (lapses or has_answers) and (precision is not None or by_class):
        warn(
            f"`{'by_class' if precision is None else 'precision'}` is ignored, and the table "
            "has no column `accepted`, until a sheet of `ask_audit` is answered.",
            AuditWarning,
        )
