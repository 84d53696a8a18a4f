"""R's requests for advice on labels and for importance. Rows and classes count from 0."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import NO_ROWS, Floats, Ints
from .._core.messages import Message
from .._fitting.advice import certainty_of, labels_to_check
from .._results.advice.audit import Audit, Inferred, draw_audit, read_audit
from .._results.advice.first import first_rows
from .._results.advice.importance import Shuffles, score_shuffles
from .._results.advice.shuffling import Shuffler
from .._results.advice.unfamiliar import Familiarity, rows_to_ask
from .._tables.input.columns import read_column
from .importing import read_svm
from .values import RList, plain, read_dataset, read_matrix, read_options


def first_labels(dataset: RList, options: RList, n: Floats) -> RList:
    return {"rows": first_rows(read_dataset(dataset), read_options(options), plain(n))}


def next_labels(dataset: RList, options: RList, n: Floats, exclude: Ints = NO_ROWS) -> RList:
    found = rows_to_ask(read_dataset(dataset), read_options(options), plain(n), exclude.astype(int))
    return dict(zip(("rows", "score"), found, strict=True))


def suspect_labels(dataset: RList, options: RList, n: Floats) -> RList:
    found = labels_to_check(read_dataset(dataset), read_options(options), plain(n))
    return dict(zip(("rows", "suggested", "score"), found, strict=True))


def certainty(dataset: RList, options: RList, labels: Floats) -> RList:
    found = certainty_of(read_dataset(dataset), read_options(options), labels.astype(int))
    return {"certainty": found}


def unfamiliar(dataset: RList, options: RList) -> RList:
    rows = read_dataset(dataset)
    return {"score": Familiarity(rows, rows.scaled(read_options(options).scale)[1]).scores()}


def audit_rows(n_rows: Floats, n: Floats, options: RList) -> RList:
    return {"places": draw_audit(plain(n_rows), plain(n), read_options(options).random_state)}


def audit(**evidence: RList) -> RList:
    result = _read_audit(**evidence)
    return {
        "accuracy": result.accuracy._asdict(),
        "gain": result.gain._asdict(),
        "shares": {str(name): cells.to_numpy() for name, cells in result.shares.items()},
        "classes": list(result.shares.index),
        "n.audited": result.n_audited,
        "n.blank": result.n_blank,
        "curve": dict(zip(("share", "precision"), result._curve(), strict=True)),
        "report": Message(repr(result)),
    }


def accept(precision: Floats, **evidence: RList) -> RList:
    with warnings.catch_warnings(action="ignore"):  # `audit` has given them
        result = _read_audit(**evidence)
    return {"flags": result.accept(plain(precision)).to_numpy()}


def _read_audit(inferred: RList, answers: RList) -> Audit:
    labels, baseline = (inferred[name].astype(int) for name in ("labels", "plain"))
    return read_audit(
        Inferred(labels, baseline, inferred["certainty"]),
        answers["places"].astype(int),
        read_column(pd.Series(answers["labels"], dtype=object), "labels", inferred["levels"]),
        inferred["levels"],
        pd.RangeIndex(len(labels)),
        np.ones(len(labels), dtype=bool),
    )


def shuffles(true: Floats, n_variables: Floats) -> RList:
    """R shuffles the variables that its formula computes with, since only it can evaluate that."""
    drawn = Shuffles.draw(true, plain(n_variables))
    return {"rows": drawn.rows, "orders": drawn.orders.T}


def importance(true: Floats, svm: RList, x: Any, variables: RList, options: RList) -> RList:
    """Each variable has its own `columns` of `x`, or a column of `answers` for each order."""
    fit, given = read_svm(svm), list(variables.values())
    result = score_shuffles(
        Shuffler(fit, read_matrix(x)),
        Shuffles.draw(true, len(given)),
        list(variables),
        [own["columns"].astype(int) if "columns" in own else None for own in given],
        lambda j: given[j]["answers"].T,
        read_options(options),
    )
    columns = {str(name): cells.to_numpy() for name, cells in result.table.items()}
    return {"table": columns, "variables": list(result.table.index), "measure": result.measure}


TASKS: dict[str, Callable[..., RList | None]] = {
    "first_labels": first_labels,
    "next_labels": next_labels,
    "suspect_labels": suspect_labels,
    "certainty": certainty,
    "unfamiliar": unfamiliar,
    "audit_rows": audit_rows,
    "audit": audit,
    "accept": accept,
    "shuffles": shuffles,
    "importance": importance,
}
