"""R's requests for advice on labels and for importance. Rows and classes count from 0."""

from collections.abc import Callable
from typing import Any

from .._base.arrays import NO_ROWS, Floats, Ints
from .._fitting.rows.dataset import Dataset
from .._inspect.importance import Shuffles, score_shuffles
from .._inspect.shuffling import Shuffler
from .._labels.adviser import certainty_of, labels_to_check
from .._labels.clusters import first_rows
from .._labels.inference import asked_places, beside_labeled, unfamiliar_scores
from .._labels.next_batch import rows_to_ask
from . import audits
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
    "shuffles": shuffles,
    "importance": importance,
    **audits.TASKS,
}
