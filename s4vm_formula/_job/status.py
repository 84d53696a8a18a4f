"""A job in words: what is answered, what is out, and what to do next."""

import textwrap
from collections.abc import Iterator

import numpy as np

from .._base.messages import count, listed
from .audit_state import AuditState
from .given_labels import GivenLabels
from .records.folder import Folder
from .records.sheet_records import SheetRecord
from .seen_rows import MisplacedRows
from .sheets.faults import SheetFaults
from .state import JobState
from .table_cells import TableCells

_MOST_CLASSES_SHOWN = 20
_WIDTH = 88


def describe_job(folder: Folder, cells: TableCells, given: GivenLabels) -> str:
    """Faults in the sheets are told and not raised, as they are what to do next."""
    title = f"Labeling job in {folder.path}: {count(len(cells.ids), 'row')}"
    try:
        job = JobState.read(folder, cells, given)
    except (SheetFaults, MisplacedRows) as faults:
        return f"{title}\n\n{faults}"
    audit = AuditState(job)
    n_labeled = int(np.sum(~np.isnan(job.labels)))
    paragraphs = [
        "\n".join([f"{title}, {n_labeled:,} with a label", *_class_counts(job)]),
        "\n".join(_sources(job)),
        textwrap.fill(" ".join(_on_audit(audit)), _WIDTH),
        textwrap.fill(f"Next: {_next_step(job, audit)}", _WIDTH),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _class_counts(job: JobState) -> list[str]:
    codes = job.labels[~np.isnan(job.labels)].astype(np.intp)
    sizes = np.bincount(codes, minlength=len(job.classes))
    counts = [f"{name} ({size:,})" for name, size in zip(job.classes, sizes, strict=True)]
    if (n_more := len(counts) - _MOST_CLASSES_SHOWN) > 0:
        counts[_MOST_CLASSES_SHOWN:] = [f"and {n_more:,} more"]
    return textwrap.wrap(", ".join(counts), _WIDTH, initial_indent="  ", subsequent_indent="  ")


def _sources(job: JobState) -> Iterator[str]:
    if n_in_data := int(np.sum(~np.isnan(job.given.codes))):
        yield f"  in the data: {count(n_in_data, 'label')}"
    for record in job.records:
        yield f"  {record.sheet}: {_state_of(record, job)}"
    if n_lost := sum(id not in job.ids for id in job.answers.labels):
        yield f"  not used: {count(n_lost, 'answer')} about rows that the table no longer has"
    if n_corrected := len(job.corrected & job.answers.labels.keys()):
        yield f"  still used: {count(n_corrected, 'answer')} about rows that have changed since"
    if job.answers.other_files:
        yield f"  not read, as no sheet of this job: {listed(job.answers.other_files, 3)}"


def _state_of(record: SheetRecord, job: JobState) -> str:
    is_away = record.sheet not in job.answers.in_folder
    if not job.is_back(record):
        return f"{count(len(record.ids), 'row')} out{', and not in the folder' * is_away}"
    n_answered = sum(id in job.answers.labels for id in record.ids)
    state = f"{n_answered:,} answered, {len(record.ids) - n_answered:,} skipped"
    return state + "; kept, as it is not in the folder" * is_away


def _on_audit(audit: AuditState) -> Iterator[str]:
    if audit.lapse:
        yield audit.lapse
    elif audit.frozen:
        yield "The labels are frozen for the audit. It holds until a round is answered, or the"
        yield "table gains or loses rows."
        if n_changed := int(audit.is_changed.sum()):
            yield f"It does not vouch for {count(n_changed, 'row')} whose cells have changed."


def _next_step(job: JobState, audit: AuditState) -> str:
    sheets = audit.records if audit.frozen else job.records
    if waiting := [record.sheet for record in sheets if not job.is_back(record)]:
        column = job.folder.response
        return f"fill in the column {column!r} of {' and '.join(waiting)}, and save it there."
    if not job.can_fit:
        return "`ask` writes a sheet of rows to label. A model needs labels of two classes."
    if audit.has_answers:
        step = "`audit` says how right the labels are, and `table` gives them."
        if n_blank := len(audit.blanks):
            step += f" `ask_blanks` asks again about the audit's {count(n_blank, 'blank row')}."
        return step
    if not job.is_askable.any():
        return "no row is left to ask about, and `table` gives the labels."
    return "`ask` for more labels, or `ask_audit` to learn how right the model's labels are."
