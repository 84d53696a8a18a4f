"""A job in words: what to do next, what is answered and what is out."""

import textwrap
from collections.abc import Iterable, Iterator

import numpy as np

from .._base.messages import count, listed, quoted
from .job_audits import JobAudits
from .records.folder import Folder
from .records.sheet_records import SheetRecord
from .round_effect import RoundEffect
from .seen_rows import MisplacedRows
from .sheets.faults import SheetFaults
from .state import JobState

FAULTS = SheetFaults, MisplacedRows  # a print tells them, as they are what to do next

_MOST_CLASSES_SHOWN = 20
_WIDTH = 88


def describe_faults(folder: Folder, n_rows: int, faults: Exception) -> str:
    return f"{_title(folder, n_rows)}\n\n{faults}"


def describe_job(audits: JobAudits, effect: RoundEffect | None) -> str:
    job = audits.job
    title, n_labeled = _title(job.folder, len(job.ids)), int(np.sum(~np.isnan(job.labels)))
    prose = _on_people(job), _on_round(effect), _on_audits(audits)
    paragraphs = [
        f"{title}, {n_labeled:,} with a label",
        _filled(["Next:", _next_step(audits)]),
        "\n".join(_class_counts(job)),
        "\n".join(_sources(job)),
        *map(_filled, prose),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _filled(sentences: Iterable[str]) -> str:
    return textwrap.fill(" ".join(sentences), _WIDTH, break_on_hyphens=False)


def _title(folder: Folder, n_rows: int) -> str:
    return f"Labeling job in {folder.path}: {count(n_rows, 'row')}"


def _class_counts(job: JobState) -> list[str]:
    codes = job.labels[~np.isnan(job.labels)].astype(np.intp)
    sizes = np.bincount(codes, minlength=len(job.classes))
    counts = [f"{name} ({size:,})" for name, size in zip(job.classes, sizes, strict=True)]
    if (n_more := len(counts) - _MOST_CLASSES_SHOWN) > 0:
        counts[_MOST_CLASSES_SHOWN:] = [f"and {n_more:,} more"]
    return textwrap.wrap(
        ", ".join(counts), _WIDTH, initial_indent="  labels: ", subsequent_indent="  "
    )


def _sources(job: JobState) -> Iterator[str]:
    if n_in_data := int(np.sum(~np.isnan(job.given.codes))):
        yield f"  in the data: {count(n_in_data, 'label')}"
    for record in job.records:
        yield f"  {record.sheet}: {_state_of(record, job)}"
    for name in dict.fromkeys(job.renames.new.values()):
        former = [old for old, new in job.renames.new.items() if new == name]
        yield f"  read as {quoted(name)}: {listed(former)}"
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
    n_answered = len(job.answers.answered[record.sheet])
    state = f"{n_answered:,} answered, {len(record.ids) - n_answered:,} skipped"
    return state + "; kept, as it is not in the folder" * is_away


def _on_people(job: JobState) -> Iterator[str]:
    n_agreed, n_rows = job.answers.agreement
    if n_rows:
        yield f"Where two people answered, they agreed on {n_agreed:,} of {count(n_rows, 'row')}"
        yield f"({n_agreed / n_rows:.0%})."
    if n_disputed := len(job.disputed):
        are = "is" if n_disputed == 1 else "are"
        yield f"{count(n_disputed, 'row')} {are} disputed, and so without a label until a review."


def _on_round(effect: RoundEffect | None) -> Iterator[str]:
    if effect is None or not effect.n_compared:
        return
    share = f"{effect.n_changed / effect.n_compared:.1%}"
    if effect.is_sample:
        yield f"The answers of {effect.sheet} changed about {share} of the inferred labels."
    else:
        yield f"The answers of {effect.sheet} changed {effect.n_changed:,} of"
        yield f"{count(effect.n_compared, 'inferred label')} ({share})."
    yield "Once rounds change few, more of them will help little."


def _on_audits(audits: JobAudits) -> Iterator[str]:
    for audit in audits.recent:
        if audit.lapse:
            yield audit.lapse
            continue
        rows = count(int(audit.covers.sum()), "row")
        yield f"The labels of {rows} are frozen for the audit of {audit.name}."
        if n_changed := int(audit.is_changed.sum()):
            yield f"It does not vouch for {count(n_changed, 'row')} whose cells have changed."
    if audits.holding:
        yield "An audit holds until a round about its rows is answered, or the table loses one."
        if n_new := int(audits.is_uncovered.sum()):
            yield f"No audit covers the other {count(n_new, 'row')}."


def _next_step(audits: JobAudits) -> str:
    job = audits.job
    # A round that was out before an audit was drawn would end that audit.
    first = audits.holding[-1].records[0].number if audits.holding else 0
    held = [record for audit in audits.holding for record in audit.records]
    wanted = (
        record
        for record in job.records
        if record in held
        or record.pick == "review"
        or (record.number > first and audits.is_uncovered[job.rows_in([record])].any())
    )
    if waiting := [record.sheet for record in wanted if not job.is_back(record)]:
        column = job.folder.response
        return f"fill in the column {column!r} of {' and '.join(waiting)}, and save it there."
    if len(job.disputed):
        return "`review` writes a sheet of the disputed rows. The other steps work meanwhile."
    if not job.can_fit:
        return "`ask` writes a sheet of rows to label. A model needs labels of two classes."
    if audits.holding and not audits.needs_freezing:
        step = "`audit` says how right the labels are, and `table` gives them."
        if n_blank := sum(len(audit.blanks) for audit in audits.holding):
            step += f" `ask_blanks` asks again about the audit's {count(n_blank, 'blank row')}."
        return step
    if not job.is_askable.any():
        return "no row is left to ask about, and `table` gives the labels."
    return "`ask` for more labels, or `ask_audit` to learn how right the model's labels are."
