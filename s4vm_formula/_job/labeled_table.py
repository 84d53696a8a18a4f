"""The columns that a job adds to its table: a label for every row, and where that comes from."""

import numpy as np
import pandas as pd

from .._base.messages import warn
from .._base.warning_classes import AuditWarning
from .._tables.input.columns import level_name, translate
from .audit_state import AuditState
from .records.sheet_records import Snapshot

_COLUMNS = ["label", "source", "probability", "accepted"]


def labeled_columns(
    audit: AuditState, fitted: Snapshot | None, metric: str, precision: float | None, by_class: bool
) -> pd.DataFrame:
    """In the table's order: `label`, `source`, `probability` and, by an audit, `accepted`.

    `fitted` has the labels of today's model, if the audit `needs_model`.
    """
    if audit.has_answers:
        result = audit.result(pd.RangeIndex(len(audit.job.ids)), metric)
        asked = () if precision is None else (precision,)
        table = _in_codes(result.label_table(*asked, by_class=by_class), audit)
    else:
        _warn_of_no_audit(audit, precision, by_class)
        labels = audit.frozen or fitted
        assert labels is not None
        table = _unaudited(labels, audit)
    if audit.frozen and fitted:
        _relabel_changed_rows(table, _unaudited(fitted, audit), audit)
    return table


def _unaudited(snapshot: Snapshot, audit: AuditState) -> pd.DataFrame:
    """In the order of the IDs first, which spares a sort."""
    ids = audit.job.ids
    table = audit.labeled_rows(snapshot, pd.RangeIndex(len(ids)), np.arange(len(ids))).table()
    return _in_codes(table.filter(_COLUMNS).take(ids.rows), audit)


def _in_codes(table: pd.DataFrame, audit: AuditState) -> pd.DataFrame:
    found = table["label"].cat
    codes = [audit.job.classes.index(level_name(level)) for level in found.categories]
    labels = translate(np.where(found.codes < 0, np.nan, found.codes), codes)
    return table.filter(_COLUMNS).assign(label=labels).reset_index(drop=True)


def _relabel_changed_rows(table: pd.DataFrame, fitted: pd.DataFrame, audit: AuditState) -> None:
    """A changed row has a person's label if there is one, and else that of today's model."""
    rows = audit.job.ids.rows
    is_changed, said = audit.is_changed[rows], audit.job.labels[rows]
    is_inferred, is_said = is_changed & np.isnan(said), is_changed & ~np.isnan(said)
    for name in "label", "probability":
        table.loc[is_inferred, name] = fitted[name][is_inferred]
    table.loc[is_inferred, "source"] = fitted["source"][is_inferred].astype(object)
    table.loc[is_said, "label"] = said[is_said]
    table.loc[is_said, "probability"] = np.nan
    table.loc[is_said, "source"] = "audited" if audit.has_answers else "given"
    if audit.has_answers:
        table.loc[is_changed, "accepted"] = is_said[is_changed]


def _warn_of_no_audit(audit: AuditState, precision: float | None, by_class: bool) -> None:
    if audit.lapse:
        warn(
            f"{audit.lapse} No label is accepted until `ask_audit` has drawn a new one.",
            AuditWarning,
        )
    elif precision is not None or by_class:
        warn(
            f"`{'by_class' if precision is None else 'precision'}` is ignored, and the table "
            "has no column `accepted`, until a sheet of `ask_audit` is answered.",
            AuditWarning,
        )
