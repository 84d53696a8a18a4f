"""R's requests for advice on labels and for importance. Rows and classes count from 0."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import NO_ROWS, Floats, Ints
from .._core.messages import Message
from .._fitting.advice import certainty_of, labels_to_check
from .._fitting.rows.dataset import Dataset
from .._results.advice.audit import Audit, audit_of_arrays
from .._results.advice.first import first_rows
from .._results.advice.importance import Shuffles, score_shuffles
from .._results.advice.inference import asked_places, beside_labeled, unfamiliar_scores
from .._results.advice.labeled_rows import Inferred
from .._results.advice.next_batch import rows_to_ask
from .._results.advice.sampling import draw_audit
from .._results.advice.shuffling import Shuffler
from .._tables.input.columns import level_name
from .importing import read_svm
from .values import RList, as_python, read_dataset, read_matrix, read_options


def first_labels(dataset: RList, options: RList, n: Floats) -> RList:
    return {"rows": first_rows(read_dataset(dataset), read_options(options), as_python(n))}


def next_labels(dataset: RList, options: RList, n: Floats, exclude: Ints = NO_ROWS) -> RList:
    found = rows_to_ask(
        read_dataset(dataset), read_options(options), as_python(n), exclude.astype(int)
    )
    return dict(zip(("rows", "score"), found, strict=True))


def suspect_labels(dataset: RList, options: RList, n: Floats) -> RList:
    found = labels_to_check(read_dataset(dataset), read_options(options), as_python(n))
    return dict(zip(("rows", "suggested", "score"), found, strict=True))


def certainty(dataset: RList, options: RList, labels: Floats, new: Any = None) -> RList:
    found = certainty_of(_read_rows(dataset, new), read_options(options), labels.astype(int))
    return {"certainty": found}


def unfamiliar(dataset: RList, options: RList, new: Any = None) -> RList:
    return {"score": unfamiliar_scores(_read_rows(dataset, new), read_options(options))}


def asked(dataset: RList, options: RList) -> RList:
    return {"places": asked_places(read_dataset(dataset), read_options(options))}


def _read_rows(dataset: RList, new: Any) -> Dataset:
    """The rows of the fit, where any `new` ones take the place of the unlabeled."""
    rows = read_dataset(dataset)
    return rows if new is None else beside_labeled(rows, read_matrix(new))


def audit_rows(labels: Floats, n: Floats, by_class: Any, options: RList) -> RList:
    seed = read_options(options).random_state
    return {"places": draw_audit(labels.astype(int), as_python(n), seed, as_python(by_class))}


def audit(**evidence: RList) -> RList:
    return describe_audit(_read_audit(**evidence))


def describe_audit(result: Audit) -> RList:
    """The fields of R's s4vm_audit. Its two tables come as columns, with a row for each class."""
    figures = ("accuracy", "gain", "balanced_accuracy", "balanced_gain")
    intervals = {name: getattr(result, name) for name in figures}
    evidence = result._evidence
    fields = {
        **{name: None if found is None else found._asdict() for name, found in intervals.items()},
        "shares": _columns(result.shares),
        "by_class": _columns(result.by_class),
        "classes": [level_name(level) for level in result.shares.index],
        "n_audited": result.n_audited,
        "n_blank": result.n_blank,
        "is_random": result.is_random,
        "curve": dict(zip(("share", "precision"), evidence.ranking.curve(), strict=True)),
        "report": Message(repr(result)),
        "answered": {"places": evidence.places, "codes": evidence.true},
    }
    return {name.replace("_", "."): value for name, value in fields.items()}


def describe_evidence(result: Audit) -> RList:
    """What R keeps of an audit that was made here, and sends back to `accept`."""
    evidence, levels = result._evidence, result._rows.response.level_names
    labels, plain, certainty, is_probability = evidence.inferred
    names = [level_name(level) for level in result.shares.index]
    return {
        "answers": {
            "places": evidence.places,
            "labels": [names[code] for code in evidence.true],
            "asked": evidence.asked,
        },
        "inferred": {
            "labels": labels,
            "plain": plain,
            "certainty": certainty,
            "is.margin": not is_probability,
            "levels": list(levels),
            "metric": result._metric,
        },
    }


def accept(precision: Floats, by_class: Any, **evidence: RList) -> RList:
    with warnings.catch_warnings(action="ignore"):  # `audit` has given them
        result = _read_audit(**evidence)
    return {"flags": result.accept(as_python(precision), by_class=as_python(by_class)).to_numpy()}


def _read_audit(inferred: RList, answers: RList) -> Audit:
    """An audit that an earlier release made has no `metric` or `asked`, and only probabilities."""
    levels, baseline = inferred["levels"], inferred.get("plain")
    found = Inferred(
        inferred["labels"].astype(int),
        None if baseline is None else baseline.astype(int),
        inferred["certainty"].astype(np.float32),
        not as_python(inferred.get("is.margin")),
    )
    places, labels = answers["places"].astype(int), pd.Series(answers["labels"], dtype=object)
    metric = as_python(inferred.get("metric")) or "accuracy"
    first_asked = answers.get("asked", NO_ROWS).astype(int)
    return audit_of_arrays(found, levels, places, labels, metric, first_asked)


def _columns(table: pd.DataFrame) -> RList:
    return {str(name).replace("_", "."): cells.to_numpy() for name, cells in table.items()}


def shuffles(true: Floats, n_variables: Floats) -> RList:
    """R shuffles the variables that its formula computes with, since only it can evaluate that."""
    drawn = Shuffles.draw(true, as_python(n_variables))
    return {"rows": drawn.rows, "orders": drawn.orders.T}


def importance(true: Floats, svm: RList, x: Any, variables: RList, options: RList) -> RList:
    """Each variable has its own `columns` of `x`, or a column of `answers` for each order."""
    fit, given = read_svm(svm), list(variables.values())
    result = score_shuffles(
        Shuffler(fit, read_matrix(x)),
        Shuffles.draw(true, len(given)),
        list(variables),
        [sent["columns"].astype(int) if "columns" in sent else None for sent in given],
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
    "asked": asked,
    "audit_rows": audit_rows,
    "audit": audit,
    "accept": accept,
    "shuffles": shuffles,
    "importance": importance,
}
