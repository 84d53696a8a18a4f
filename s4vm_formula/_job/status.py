"""A job in words: what is answered, what is out, and what to do next."""

import textwrap
from collections.abc import Iterator

import numpy as np

from .._core.messages import count
from .answers import SheetFaults
from .folder import Folder, Record
from .ids import RowIds
from .labels import GivenLabels
from .progress import Progress

_MOST_CLASSES_SHOWN = 20
_WIDTH = 88


def describe_job(folder: Folder, ids: RowIds, given: GivenLabels) -> str:
    """Faults in the sheets are told and not raised, as they are what to do next."""
    title = f"Labeling job in {folder.path}: {count(len(ids), 'row')}"
    try:
        progress = Progress.read(folder, ids, given)
    except SheetFaults as faults:
        return f"{title}\n\n{faults}"
    n_labeled = int(np.sum(~np.isnan(progress.labels)))
    paragraphs = [
        "\n".join([f"{title}, {n_labeled:,} with a label", *_class_counts(progress)]),
        "\n".join(_sources(progress)),
        textwrap.fill(" ".join(_on_audit(progress)), _WIDTH),
        textwrap.fill(f"Next: {_next_step(progress)}", _WIDTH),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _class_counts(progress: Progress) -> list[str]:
    codes = progress.labels[~np.isnan(progress.labels)].astype(np.intp)
    sizes = np.bincount(codes, minlength=len(progress.classes))
    counts = [f"{name} ({size:,})" for name, size in zip(progress.classes, sizes, strict=True)]
    if (n_more := len(counts) - _MOST_CLASSES_SHOWN) > 0:
        counts[_MOST_CLASSES_SHOWN:] = [f"and {n_more:,} more"]
    return textwrap.wrap(", ".join(counts), _WIDTH, initial_indent="  ", subsequent_indent="  ")


def _sources(progress: Progress) -> Iterator[str]:
    if n_in_data := int(np.sum(~np.isnan(progress.given.codes))):
        yield f"  in the data: {count(n_in_data, 'label')}"
    for record in progress.records:
        yield f"  {record.sheet}: {_state_of(record, progress)}"
    if n_lost := sum(id not in progress.ids for id in progress.answers.labels):
        yield f"  not used: {count(n_lost, 'answer')} about rows that the table no longer has"


def _state_of(record: Record, progress: Progress) -> str:
    if progress.is_back(record):
        n_answered = sum(id in progress.answers.labels for id in record.ids)
        return f"{n_answered:,} answered, {len(record.ids) - n_answered:,} skipped"
    is_away = progress.answers.seen.isdisjoint(record.ids)
    return f"{count(len(record.ids), 'row')} out{', and not in the folder' * is_away}"


def _on_audit(progress: Progress) -> Iterator[str]:
    if progress.lapse:
        yield progress.lapse
    elif progress.frozen:
        yield "The labels are frozen for the audit. It holds until a round is answered, or the"
        yield "table gains or loses rows."


def _next_step(progress: Progress) -> str:
    out = [record for record in progress.records if not progress.is_back(record)]
    audit = progress.audit_records if progress.frozen else []
    if waiting := [record for record in out if record in audit] or out * (not audit):
        sheets = " and ".join(record.sheet for record in waiting)
        return f"fill in the column {progress.folder.response!r} of {sheets}, and save it there."
    if not progress.can_fit:
        return "`ask` writes a sheet of rows to label. A model needs labels of two classes."
    if progress.has_audit_answers:
        return "`audit` says how right the labels are, and `table` gives them."
    if not progress.is_askable.any():
        return "no row is left to ask about, and `table` gives the labels."
    return "`ask` for more labels, or `ask_audit` to learn how right the model's labels are."
