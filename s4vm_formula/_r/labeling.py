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

from .._base.arrays import Flags, Floats, Ints
from .._base.messages import Message
from .._base.options import Options
from .._fitting.rows.dataset import Dataset
from .._job.fit_keys import fit_key
from .._job.given_labels import DataLabels
from .._job.ids import RowIds
from .._job.job_audits import JobAudits
from .._job.labeled_table import added_names, labeled_columns
from .._job.records.folder import Folder
from .._job.records.kept_vectors import add_vectors, read_vectors
from .._job.records.snapshots import Snapshot, keep_snapshot, kept_snapshot
from .._job.renames import Renames
from .._job.reviews import Review
from .._job.round_effect import RoundTrial
from .._job.rounds import add_round
from .._job.state import JobState
from .._job.status import FAULTS, describe_faults, describe_job
from .._job.table_cells import TableCells
from .._tables.input.columns import Column, in_dictionary_order, with_levels
from .._tables.input.table import as_table
from .._tables.response.cells import respelled, settled
from .._tables.response.listed import read_classes
from .audits import describe_audit, describe_evidence, read_inferred
from .values import RList, as_python, read_dataset, read_options

_SEPARATOR = "\x01"  # one long text travels far faster than a million short ones


@dataclass
class _HeldJob:
    token: list[str]  # which of R's jobs it is
    folder: Folder
    cells: TableCells
    labels: DataLabels


@dataclass
class _Step:
    audits: JobAudits
    fitted: Snapshot | None = None
    key: str | None = None  # under which that may be kept


_held: _HeldJob | None = None
_step: _Step


def job_open(
    token: list[str],
    names: list[str],
    ids: Any,
    given: RList,
    guidance: RList,
    predictors: list[str],
    shown: list[str],
    columns: RList,
    options: RList,
) -> None:
    """Check the arguments, and begin the job if there is none.

    `names` are those of the folder, the ID and the response. `columns` are those that are `shown`,
    and the first guesses.
    """
    global _held
    read_options(options)
    folder, n_rows = _folder(names), len(given["codes"])
    if isinstance(ids, list):  # a separator inside an ID stays in the last one, and is refused
        ids = np.array(ids[0].split(_SEPARATOR, n_rows - 1), dtype=object)
    rows = RowIds.read(pd.Series(ids, dtype=ids.dtype), folder.id)
    table = as_table(_read_frame(columns, n_rows), "data")
    cells = TableCells.of(table, rows, set(predictors), set(shown))
    labels = _read_labels(given, folder.response, cells, **guidance)
    labels.today(Renames.read(folder.renames))  # which checks them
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
    """The `text`, or else the `rows` and labels of the two fits that `job_judge_round` needs."""
    assert _held is not None
    try:
        audits = _begin_step()
    except FAULTS as faults:
        return {"text": Message(describe_faults(_held.folder, len(_held.cells.ids), faults))}
    job, trial = audits.job, RoundTrial.of(audits)
    effect = trial.kept_effect() if trial else None
    if trial is None or effect:
        return {"text": Message(describe_job(audits, effect))}
    fits = {"before": trial.before, "after": trial.after}
    return {"fits": {name: _for_fit(job, labels, trial.rows) for name, labels in fits.items()}}


def job_judge_round(before: Floats, after: Floats) -> RList:
    """From the labels that those fits inferred."""
    audits = _step.audits
    trial = RoundTrial.of(audits)
    assert trial is not None
    effect = trial.effect(_without_na(before), _without_na(after))
    return {"text": Message(describe_job(audits, effect))}


def job_state(needs: list[str]) -> RList:
    """`needs` has "rows" for a step that asks about new rows, and "model" for one that fits.

    A step that is only "choosing" rows takes no fit, so an audit's answers may help.
    """
    audits = _begin_step()
    job = audits.job
    if "rows" in needs:
        job.check_can_ask()
    if "model" in needs:
        job.check_can_fit()
    return _for_fit(job, job.labels if "choosing" in needs else audits.fitted_labels) | {
        "can.fit": job.can_fit,
        "is.frozen": audits.of_model is not None,
        "needs.model": audits.needs_model,
        "needs.freezing": audits.needs_freezing,
    }


def job_rename(old: list[str], new: list[str]) -> None:
    _step.audits.job.rename(dict(zip(old, new, strict=True)))


def job_rename_guesses(guesses: list[str]) -> RList:
    job = _step.audits.job
    return {"guesses": job.renames.in_guesses(guesses, job.classes)}


def job_kept_model(inputs: list[str]) -> RList:
    """Take the last fit's labels, if it had the `inputs` of which R sends a digest."""
    audits = _step.audits
    _step.key = fit_key(audits.job, audits.fitted_labels, inputs)
    _step.fitted = kept_snapshot(audits.job.folder.last_fit, _step.key) if _step.key else None
    return {"is.kept": _step.fitted is not None}


def job_model(rows: Floats, inferred: RList, has_warned: Flags) -> None:
    """What the model inferred for these rows."""
    audits = _step.audits
    _step.fitted = audits.snapshot(_rows_at(rows), read_inferred(inferred), inferred["levels"])
    if _step.key and not has_warned[0]:
        keep_snapshot(audits.job.folder.last_fit, _step.key, _step.fitted)


def job_compare_model() -> None:
    assert _step.fitted is not None
    _step.audits.warn_if_not_frozen(_step.fitted)


def job_add_round(choices: RList, n: Floats, everywhere: Any) -> RList:
    settings = as_python(n), as_python(everywhere)
    return _path(add_round(_step.audits, *_read_choices(**choices), *settings))


def job_plan_review(n: Floats, of: list[str] | None) -> RList:
    return {"needs.suspects": Review.plan(_step.audits, as_python(n), as_python(of)).needs_suspects}


def job_add_review(n: Floats, of: list[str] | None, choices: RList | None) -> RList:
    review = Review.plan(_step.audits, as_python(n), as_python(of))
    if choices is None:
        return _path(review.add())
    return _path(review.add(review.suspects(*_read_choices(**choices))))


def job_add_draw(n: Floats, by_class: Any, options: RList) -> RList:
    seed = read_options(options).random_state or 0
    return _path(_step.audits.add_draw(_step.fitted, as_python(n), seed, as_python(by_class)))


def job_add_blanks() -> RList:
    return _path(_step.audits.add_blanks())


def job_audit(sheet: Any, options: RList) -> RList:
    index = pd.RangeIndex(len(_step.audits.job.ids))
    audit = _step.audits.one(as_python(sheet)).result(index, read_options(options).metric)
    return {"described": describe_audit(audit), "evidence": describe_evidence(audit)}


def job_table(options: RList, precision: Floats | None, by_class: Any, taken: list[str]) -> RList:
    """`taken` are the names of the table's columns."""
    audits, metric = _step.audits, read_options(options).metric
    table = labeled_columns(audits, _step.fitted, metric, as_python(precision), as_python(by_class))
    labels, source = table.pop("label").to_numpy(), table["source"].cat
    added = table.assign(source=source.codes)
    return {
        "labels": labels,
        "sources": source.categories.tolist(),
        "added": {str(name): cells.to_numpy() for name, cells in added.items()},
        "names": added_names(added.columns.tolist(), taken, audits.job.folder.response),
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


def _begin_step() -> JobAudits:
    global _step
    assert _held is not None
    _step = _Step(JobAudits(JobState.read(_held.folder, _held.cells, _held.labels)))
    return _step.audits


def _for_fit(job: JobState, labels: Floats, rows: Ints | None = None) -> RList:
    """The `labels` in the table's order, and the `order` of the job's `rows` or of all."""
    is_described = isinstance(job.classes_for_fit, dict)
    return {
        "classes": job.classes,
        "labels": labels[job.ids.rows],
        "order": job.ids.positions if rows is None else job.ids.positions[rows],
        "is.guided": job.given.is_guided,
        "descriptions": job.given.descriptions if is_described else None,
        "renames": job.renames.new,
    }


def _read_choices(dataset: RList, rows: Floats, options: RList) -> tuple[Dataset, Ints, Options]:
    return read_dataset(dataset), _rows_at(rows), read_options(options)


def _read_labels(
    given: RList,
    response: str,
    cells: TableCells,
    classes: list[str] | None,
    descriptions: list[str] | None,
    guesses: list[str],
    has_text: Flags,
) -> DataLabels:
    column = Column(_without_na(given["codes"]), as_python(given["kind"]), tuple(given["levels"]))
    if column.kind == "text":
        column = with_levels(column, in_dictionary_order(column.levels), "text")
    column = settled(column, response) if classes is None else respelled(column, classes)
    listed = read_classes(classes)
    if listed and descriptions:
        listed = listed._replace(descriptions=tuple(map(str.strip, descriptions)))
    first = cells.table.series(guesses[0]) if guesses else None
    return DataLabels.read(column, response, listed, first, lambda: has_text[0] or cells.has_prose)


def _without_na(numbers: Floats) -> Floats:
    """R's NA makes NumPy warn."""
    return np.where(np.isnan(numbers), np.nan, numbers)


def _rows_at(positions: Floats) -> Ints:
    return _step.audits.job.ids.rows[positions.astype(np.intp)]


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
    "job_judge_round": job_judge_round,
    "job_state": job_state,
    "job_rename": job_rename,
    "job_rename_guesses": job_rename_guesses,
    "job_plan_review": job_plan_review,
    "job_add_review": job_add_review,
    "job_kept_model": job_kept_model,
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
