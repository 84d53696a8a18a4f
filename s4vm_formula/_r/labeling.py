"""R's requests for a labeling job. R makes the matrix and the fit, and `_job` does the rest.

A step takes several requests. The first, `job_progress`, reads the folder, and the others go on
from what it found. Rows are positions in the table, and they and the classes count from 0.
"""

import datetime
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import Floats, Ints
from .._core.messages import Message
from .._job.folder import Folder, Snapshot
from .._job.ids import RowIds
from .._job.labels import GivenLabels, added_names, refuse_guesses
from .._job.progress import Progress
from .._job.rounds import choose_round
from .._job.status import describe_job
from .._job.vectors import add_vectors, read_vectors
from .._job.writing import Cells
from .._results.advice.labeled_rows import Inferred
from .._tables.input.columns import Column, in_dictionary_order, with_levels
from .advice import describe_audit, describe_evidence
from .values import RList, as_python, read_dataset, read_options

_ID_SEPARATOR = "\x01"  # one long text travels far faster than a million short ones


@dataclass
class _Step:
    progress: Progress
    snapshot: Snapshot | None


_step: _Step


def job_open(job: RList, options: RList, n_guesses: RList) -> None:
    """Check the arguments, and begin the job if there is none."""
    read_options(options)
    for source, n in n_guesses.items():
        refuse_guesses(as_python(n), source)
    _read_job(**job)[0].open()


def job_status(job: RList) -> RList:
    return {"text": Message(describe_job(*_read_job(**job)))}


def job_progress(job: RList, needs: list[str]) -> RList:
    """`needs` has "rows" for a step that asks about some, and "model" for one that fits."""
    global _step
    progress = Progress.read(*_read_job(**job))
    _step = _Step(progress, progress.frozen)
    if "rows" in needs:
        progress.check_can_ask()
    if "model" in needs:
        progress.check_can_fit()
    labels = progress.labels if "rows" in needs else progress.fitted_labels
    return {
        "classes": progress.classes,
        "labels": labels[progress.ids.rows],
        "order": progress.ids.positions,
        "can.fit": progress.can_fit,
        "is.frozen": progress.frozen is not None,
    }


def job_model(
    rows: Floats, labels: Floats, plain: Floats, certainty: Floats, levels: list[str]
) -> None:
    """What the model inferred for these rows. Frozen labels stay as they are."""
    inferred = Inferred(labels.astype(int), plain.astype(int), certainty.astype(np.float32))
    snapshot = _step.progress.snapshot(_rows_at(rows), inferred, levels)
    _step.progress.warn_if_not_frozen(snapshot)
    _step.snapshot = _step.progress.frozen or snapshot


def job_choose_round(dataset: RList, rows: Floats, options: RList, n: Floats) -> RList:
    progress, settings = _step.progress, read_options(options)
    chosen = choose_round(progress, read_dataset(dataset), _rows_at(rows), settings, as_python(n))
    return {"rows": progress.ids.positions[chosen]}


def job_add_round(rows: Floats, columns: RList) -> RList:
    return _path(_step.progress.add_round(_rows_at(rows), _read_cells(columns)))


def job_draw_audit(n: Floats, by_class: Any, options: RList) -> RList:
    assert _step.snapshot is not None
    progress, seed = _step.progress, read_options(options).random_state or 0
    rows, passed_over = progress.draw_audit(_step.snapshot, as_python(n), seed, as_python(by_class))
    return {
        "rows": progress.ids.positions[rows],
        "passed_over": progress.ids.positions[passed_over],
    }


def job_add_audit(rows: Floats, passed_over: Floats, columns: RList) -> RList:
    assert _step.snapshot is not None
    drawn = _rows_at(rows), _rows_at(passed_over)
    return _path(_step.progress.add_audit(*drawn, _read_cells(columns), _step.snapshot))


def job_audit(options: RList) -> RList:
    progress = _step.progress
    audit = progress.audit(pd.RangeIndex(len(progress.ids)), read_options(options).metric)
    assert progress.frozen is not None
    return {
        "described": describe_audit(audit),
        "evidence": describe_evidence(audit),
        "unlabeled": progress.frozen.is_inferred[~progress.frozen.is_given],
    }


def job_table(options: RList, precision: Floats | None, by_class: Any, taken: list[str]) -> RList:
    """`taken` are the names of the table's columns."""
    assert _step.snapshot is not None
    progress, metric = _step.progress, read_options(options).metric
    table = progress.table(_step.snapshot, metric, as_python(precision), as_python(by_class))
    labels, source = table.pop("label").to_numpy(), table["source"].cat
    added = table.assign(source=source.codes)
    return {
        "labels": labels,
        "sources": source.categories.tolist(),
        "added": {str(name): cells.to_numpy() for name, cells in added.items()},
        "names": added_names(added.columns.tolist(), taken, progress.folder.response),
    }


def job_kept_vectors(job: list[str], probe: Floats, texts: list[str]) -> RList:
    """`job` has the names of the folder, the ID and the response."""
    known = read_vectors(_folder(job).vectors, probe.astype(np.float32))
    vectors = np.array([known[text] for text in texts if text in known])
    return {"is_kept": np.array([text in known for text in texts]), "vectors": vectors}


def job_keep_vectors(job: list[str], probe: Floats, texts: list[str], vectors: Floats) -> None:
    new = dict(zip(texts, vectors.astype(np.float32), strict=True))
    add_vectors(_folder(job).vectors, probe.astype(np.float32), new)


def _folder(names: list[str]) -> Folder:
    return Folder(Path(names[0]), *names[1:])


def _read_job(
    names: list[str], ids: Any, given: RList, classes: list[str] | None
) -> tuple[Folder, RowIds, GivenLabels]:
    """`names` are those of the folder, the ID and the response."""
    folder = _folder(names)
    if isinstance(ids, list):  # a separator inside an ID stays in the last one, and is refused
        ids = np.array(ids[0].split(_ID_SEPARATOR, len(given["codes"]) - 1), dtype=object)
    codes = np.where(np.isnan(given["codes"]), np.nan, given["codes"])  # R's NA makes NumPy warn
    column = Column(codes, as_python(given["kind"]), tuple(given["levels"]))
    if column.kind == "text":
        column = with_levels(column, in_dictionary_order(column.levels), "text")
    rows = RowIds.read(pd.Series(ids, dtype=ids.dtype), folder.id)
    return folder, rows, GivenLabels.read(column, folder.response, classes)


def _rows_at(positions: Floats) -> Ints:
    return _step.progress.ids.rows[positions.astype(np.intp)]


def _read_cells(columns: RList) -> list[Cells]:
    """Each column has its `name`, the `values` that are not `missing`, and its `kind`."""
    readers: dict[str, Callable[[Any], Any]] = {
        "date": datetime.date.fromisoformat,
        "time": datetime.datetime.fromisoformat,
        "plain": lambda value: value,
    }
    read: list[Cells] = []
    for column in columns.values():
        sent = column["values"]
        values = map(readers[column["kind"][0]], sent if isinstance(sent, list) else sent.tolist())
        cells = [None if is_missing else next(values) for is_missing in column["missing"]]
        read.append((column["name"][0], cells))
    return read


def _path(path: Path | None) -> RList:
    return {"path": None if path is None else str(path)}


TASKS: dict[str, Callable[..., RList | None]] = {
    "job_open": job_open,
    "job_status": job_status,
    "job_progress": job_progress,
    "job_model": job_model,
    "job_choose_round": job_choose_round,
    "job_add_round": job_add_round,
    "job_draw_audit": job_draw_audit,
    "job_add_audit": job_add_audit,
    "job_audit": job_audit,
    "job_table": job_table,
    "job_kept_vectors": job_kept_vectors,
    "job_keep_vectors": job_keep_vectors,
}
