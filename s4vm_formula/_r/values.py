"""Datasets, options and fits as the plain lists that R sends and receives."""

from dataclasses import asdict
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from .._core.arrays import Matrix
from .._core.messages import Message
from .._core.options import KERNELS, TYPES, Options
from .._fitting.fit import Fit
from .._fitting.rows.dataset import Dataset
from .._fitting.rows.scaling import Scaling
from .._results.explanation import explain, held_out_classes

RList: TypeAlias = dict[str, Any]


def read_dataset(sent: RList) -> Dataset:
    names = tuple(sent["columns"]), tuple(sent["levels"])
    extras = sent["weights"], read_row_names(sent["rows"]), sent["groups"]
    return Dataset(read_matrix(sent["x"]), sent["y"], sent["scalable"], *names, *extras)


def read_row_names(sent: Any) -> Any:
    """Names that are all whole numbers come as numbers, which is far quicker."""
    return sent if isinstance(sent, list) else sent.astype(np.int64)


def read_matrix(sent: Any) -> Matrix:
    """A sparse matrix is a list of its cells, with rows and columns counted from 0."""
    if not isinstance(sent, dict):
        return sent
    rows, columns, shape = (sent[name].astype(np.int32) for name in ("i", "j", "dim"))
    return sparse.csr_array((sent["x"], (rows, columns)), shape=tuple(shape.tolist()))


def read_options(sent: RList) -> Options:
    return Options.checked(**{name.replace(".", "_"): plain(value) for name, value in sent.items()})


def plain(sent: Any) -> Any:
    """An R vector as Python would spell it: one value on its own, and whole numbers as int."""
    if sent is None:
        return None
    if isinstance(sent, dict):
        return {name: plain(value) for name, value in sent.items()}
    cells = sent if isinstance(sent, list) else sent.ravel().tolist()
    cells = [int(c) if isinstance(c, float) and c % 1 == 0 and abs(c) < 2**53 else c for c in cells]
    return cells[0] if len(cells) == 1 else cells


def describe_fit(fit: Fit, dataset: Dataset) -> RList:
    """Class codes and row numbers count from 0."""
    return {**_describe_record(fit, dataset), "baseline": _describe_record(fit.baseline, dataset)}


def _describe_record(fit: Fit, dataset: Dataset) -> RList:
    regresses = fit.options.regresses
    return {
        "svm": _describe_svm(fit),
        "transduction": (
            fit.predict(dataset.x[dataset.unlabeled]) if regresses else fit.transduction
        ),
        "certainty": fit.certainty,
        "surrogate": fit.surrogate
        and _dotted(vars(fit.surrogate) | {"rows": describe_matrix(fit.surrogate.rows)}),
        "separators": fit.separators and vars(fit.separators),
        "safety": _dotted(asdict(fit.safety)) | {"reason": Message(fit.safety.reason)},
        "explanation": explain(fit, dataset),
        "out.of.fold": _describe_held_out(fit, dataset),
        "by.class": _describe_classes(fit, dataset),
        # What advice on labels and importance need to know of the fit.
        "scalable": dataset.scalable,
        "groups": None if dataset.groups is None else dataset.groups[dataset.labeled],
        "settings": {
            "metric": fit.options.metric,
            "scale": "range" if fit.options.scale == "range" else fit.x_scaling.scaled,
            "class.weights": fit.options.class_weights,
        },
    }


def _describe_held_out(fit: Fit, dataset: Dataset) -> RList | None:
    if not (fit.cross and (held_out := fit.cross.held_out)):
        return None
    # One-classification's rows are inside.
    return {**vars(held_out), "true": np.nan_to_num(dataset.y[held_out.rows], nan=1)}


def _describe_classes(fit: Fit, dataset: Dataset) -> RList | None:
    report = held_out_classes(fit, dataset)
    return None if report is None else {"table": report[0], "note": report[1]}


def _describe_svm(fit: Fit) -> RList:
    """Under the names of e1071's fields."""
    svm, options, calibration, cross = fit.svm, fit.options, fit.calibration, fit.cross
    return {
        "type": TYPES.index(str(options.type)),
        "kernel": KERNELS.index(svm.kernel.name),
        "cost": options.cost,
        "degree": svm.kernel.degree,
        "gamma": svm.kernel.gamma,
        "coef0": svm.kernel.coef0,
        "nu": options.nu,
        "epsilon": options.epsilon,
        "scaled": fit.x_scaling.scaled,
        "x.scale": _describe_scaling(fit.x_scaling),
        "y.scale": _describe_scaling(fit.y_scaling),
        "nSV": svm.n_per_class,
        "labels": svm.labels,
        "SV": describe_matrix(svm.support_vectors),
        "index": svm.index,
        "rho": svm.rho,
        "coefs": svm.coefs,
        "compprob": calibration is not None,
        **_without_none(asdict(calibration) if calibration else {}),
        **_without_none(_dotted(vars(cross) | {"held_out": None}) if cross else {}),
    }


def _describe_scaling(scaling: Scaling | None) -> RList | None:
    if scaling is None or not scaling.scaled.any():
        return None
    return {
        "scaled:center": scaling.center[scaling.scaled],
        "scaled:scale": scaling.spread[scaling.scaled],
    }


def describe_matrix(x: Matrix) -> Any:
    if not sparse.issparse(x):
        return x
    cells = x.tocoo()
    return {"i": cells.row, "j": cells.col, "x": cells.data, "dim": np.array(x.shape)}


def _dotted(fields: RList) -> RList:
    return {name.replace("_", "."): value for name, value in fields.items()}


def _without_none(fields: RList) -> RList:
    return {name: value for name, value in fields.items() if value is not None}
