"""R's requests for a labeling job. R makes the matrix and the fit, and `_job` does the rest.

Python holds the job that R last worked on, so its table travels once. A step takes several
requests: `job_state` reads the folder, and the others go on from what it found. Rows are positions
in the table, and they and the classes count from 0.
"""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Floats, Ints
from .._base.messages import Message
from .._job.audit_state import AuditState
from .._job.given_labels import GivenLabels, added_names
from .._job.ids import RowIds
from .._job.labeled_table import labeled_columns
from .._job.records.folder import Folder
from .._job.records.kept_vectors import add_vectors, read_vectors
from .._job.records.sheet_records import Snapshot
from .._job.rounds import add_round
from .._job.state import JobState
from .._job.status import describe_job
from .._job.table_cells import TableCells
from .._labels.label_table import Inferred
from .._tables.input.columns import Column, in_dictionary_order, with_levels
from .._tables.input.table import as_table
from .._tables.response.cells import respelled, settled
from .audits import describe_audit, describe_evidence
from .values import RList, as_python, read_dataset, read_options

_SEPARATOR = "\x01"  # one long text travels far faster than a million short ones


@dataclass
class _HeldJob:
    token: list[str]  # which of R's jobs it is
    folder: Folder
    cells: TableCells
    given: GivenLabels


@dataclass
class _Step:
    audit: AuditState
    fitted: Snapshot | None = None


_held: _HeldJob | None = None
_step: _Step


def job_open(
    token: list[str],
    names: list[str],
    ids: Any,
    given: RList,
    classes: list[str] | None,
    predictors: list[str],
    columns: RList,
    options: RList,
) -> None:
    """Check the arguments, and begin the job if there is none.

    `names` are those of the folder, the ID and the response, and `columns` those that sheets show.
    """
    global _held
    read_options(options)
    folder, n_rows = _folder(names), len(given["codes"])
    if isinstance(ids, list):  # a separator inside an ID stays in the last one, and is refused
        ids = np.array(ids[0].split(_SEPARATOR, n_rows - 1), dtype=object)
    rows = RowIds.read(pd.Series(ids, dtype=ids.dtype), folder.id)
    table = as_table(_read_frame(columns, n_rows), "data")
    cells = TableCells.of(table, rows, set(predictors), set(table.names))
    labels = _read_given(given, folder.response, classes)
    folder.open()
    _held = _HeldJob(token, folder, cells, labels)


def job_lacks(token: list[str]) -> RList:
    """Whether R must open the job again, and else which columns of its records it has not sent."""
    if _held is None or _held.token != token:
        return {"job": True}
    records = _held.folder.records()
    names = {n for r in records for n in (*r.frozen_columns, *(r.seen.columns if r.seen else ()))}
    return {"job": False, "columns": sorted(names - set(_held.cells.table.names))}


def job_add_columns(columns: RList) -> None:
    assert _held is not None
    frames = _held.cells.table.cells, _read_frame(columns, len(_held.cells.ids))
    _held.cells = replace(_held.cells, table=as_table(pd.concat(frames, axis=1), "data"))


def job_status() -> RList:
    assert _held is not None
    return {"text": Message(describe_job(_held.folder, _held.cells, _held.given))}


def job_state(needs: list[str]) -> RList:
    """`needs` has "rows" for a step that asks about some, and "model" for one that fits."""
    global _step
    assert _held is not None
    job = JobState.read(_held.folder, _held.cells, _held.given)
    _step = _Step(audit := AuditState(job))
    if "rows" in needs:
        job.check_can_ask()
    if "model" in needs:
        job.check_can_fit()
    labels = job.labels if "rows" in needs else audit.fitted_labels
    return {
        "classes": job.classes,
        "labels": labels[job.ids.rows],
        "order": job.ids.positions,
        "can.fit": job.can_fit,
        "is.frozen": audit.frozen is not None,
        "needs.model": audit.needs_model,
    }


def job_model(
    rows: Floats, labels: Floats, plain: Floats, certainty: Floats, levels: list[str]
) -> None:
    """What the model inferred for these rows."""
    inferred = Inferred(labels.astype(int), plain.astype(int), certainty.astype(np.float32))
    _step.fitted = _step.audit.snapshot(_rows_at(rows), inferred, levels)


def job_compare_model() -> None:
    assert _step.fitted is not None
    _step.audit.warn_if_not_frozen(_step.fitted)


def job_add_round(dataset: RList, rows: Floats, options: RList, n: Floats) -> RList:
    job, settings = _step.audit.job, read_options(options)
    return _path(add_round(job, read_dataset(dataset), _rows_at(rows), settings, as_python(n)))


def job_add_draw(n: Floats, by_class: Any, options: RList) -> RList:
    snapshot, seed = _step.audit.frozen or _step.fitted, read_options(options).random_state or 0
    assert snapshot is not None
    return _path(_step.audit.add_draw(snapshot, as_python(n), seed, as_python(by_class)))


def job_add_blanks() -> RList:
    return _path(_step.audit.add_blanks())


def job_audit(options: RList) -> RList:
    index = pd.RangeIndex(len(_step.audit.job.ids))
    audit = _step.audit.result(index, read_options(options).metric)
    return {"described": describe_audit(audit), "evidence": describe_evidence(audit)}


def job_table(options: RList, precision: Floats | None, by_class: Any, taken: list[str]) -> RList:
    """`taken` are the names of the table's columns."""
    audit, metric = _step.audit, read_options(options).metric
    table = labeled_columns(audit, _step.fitted, metric, as_python(precision), as_python(by_class))
    labels, source = table.pop("label").to_numpy(), table["source"].cat
    added = table.assign(source=source.codes)
    return {
        "labels": labels,
        "sources": source.categories.tolist(),
        "added": {str(name): cells.to_numpy() for name, cells in added.items()},
        "names": added_names(added.columns.tolist(), taken, audit.job.folder.response),
    }


def job_kept_vectors(job: list[str], probes: Floats, texts: list[str]) -> RList:
    """`job` has the names of the folder, the ID and the response."""
    known = read_vectors(_folder(job).vectors, probes.astype(np.float32))
    vectors = np.array([known[text] for text in texts if text in known])
    return {"is_kept": np.array([text in known for text in texts]), "vectors": vectors}


def job_keep_vectors(job: list[str], probes: Floats, texts: list[str], vectors: Floats) -> None:
    new = dict(zip(texts, vectors.astype(np.float32), strict=True))
    add_vectors(_folder(job).vectors, probes.astype(np.float32), new)


def _folder(names: list[str]) -> Folder:
    return Folder(Path(names[0]), *names[1:])


def _read_given(given: RList, response: str, classes: list[str] | None) -> GivenLabels:
    column = Column(_without_na(given["codes"]), as_python(given["kind"]), tuple(given["levels"]))
    if column.kind == "text":
        column = with_levels(column, in_dictionary_order(column.levels), "text")
    column = settled(column, response) if classes is None else respelled(column, classes)
    return GivenLabels.read(column, response, classes)


def _without_na(numbers: Floats) -> Floats:
    """R's NA makes NumPy warn."""
    return np.where(np.isnan(numbers), np.nan, numbers)


def _rows_at(positions: Floats) -> Ints:
    return _step.audit.job.ids.rows[positions.astype(np.intp)]


def _read_frame(columns: RList, n_rows: int) -> pd.DataFrame:
    """Each column has its `name`, its `kind` and its `values`."""
    read = {c["name"][0]: _read_cells(c["kind"][0], c["values"]) for c in columns.values()}
    return pd.DataFrame(read, pd.RangeIndex(n_rows), copy=False)


def _read_cells(kind: str, values: Any) -> "pd.Series[Any]":
    """Texts, dates and times come as one text, in which a missing cell is empty."""
    if isinstance(values, list):
        readers: dict[str, Callable[[str], Any]] = {
            "text": str,
            "date": datetime.date.fromisoformat,
            "time": datetime.datetime.fromisoformat,
        }
        read, texts = readers[kind], values[0].split(_SEPARATOR)
        return pd.Series([read(text) if text else None for text in texts], dtype=object)
    numbers = _without_na(values)
    if kind == "vector":
        return pd.Series(list(numbers), dtype=object)
    if kind == "duration":
        return pd.Series(pd.to_timedelta(numbers, unit="s"))
    return pd.Series(numbers).astype("boolean") if kind == "logical" else pd.Series(numbers)


def _path(path: Path | None) -> RList:
    return {"path": None if path is None else str(path)}


TASKS: dict[str, Callable[..., RList | None]] = {
    "job_open": job_open,
    "job_lacks": job_lacks,
    "job_add_columns": job_add_columns,
    "job_status": job_status,
    "job_state": job_state,
    "job_model": job_model,
    "job_compare_model": job_compare_model,
    "job_add_round": job_add_round,
    "job_add_draw": job_add_draw,
    "job_add_blanks": job_add_blanks,
    "job_audit": job_audit,
    "job_table": job_table,
    "job_kept_vectors": job_kept_vectors,
    "job_keep_vectors": job_keep_vectors,
}
