"""Datasets, options and fits as the lists that R sends and receives."""

from dataclasses import asdict
from typing import Any

import numpy as np

from .._base.arrays import Floats
from .._base.messages import Message
from .._base.options import KERNELS, TYPES, Options
from .._base.variables import Variable, of_kind
from .._fitting.fit import Fit
from .._fitting.rows.dataset import Dataset
from .._fitting.rows.scaling import Scaling
from .._inspect.keywords import against_the_rest
from .._model.files.saved_fit import PREDICTORS, predictor_values
from .._model.findings import Findings, held_out_classes
from .records import RList as RList
from .records import describe_matrix, dotted, table_to_r
from .records import read_matrix as read_matrix
from .sentence_models import read_row_texts

_VARIABLE_NUMBERS = ("start", "stop", "n_sentence_columns", "n_score_columns")


def read_dataset(sent: RList) -> Dataset:
    return Dataset(
        x=read_matrix(sent["x"]),
        y=sent["y"],
        scalable=sent["scalable"],
        columns=tuple(sent["columns"]),
        level_names=tuple(sent["levels"]),
        weights=sent["weights"],
        index=read_row_names(sent["rows"]),
        groups=sent["groups"],
        descriptions=sent.get("descriptions"),
        variables=read_variables(sent.get("variables")),
        texts=read_row_texts(sent.get("texts")),
    )


def read_variables(sent: RList | None) -> tuple[Variable, ...]:
    """From a vector for each field of `Variable`, with an entry for each variable."""
    if not sent:
        return ()
    names = [name for name in map(dotted, _VARIABLE_NUMBERS) if name in sent]  # else 0 throughout
    numbers = (sent[name].astype(int).tolist() for name in names)
    return tuple(Variable(*fields) for fields in zip(sent["kind"], *numbers, strict=True))


def _describe_variables(variables: tuple[Variable, ...]) -> RList | None:
    if not variables:
        return None
    numbers = {
        dotted(name): np.array([getattr(variable, name) for variable in variables])
        for name in _VARIABLE_NUMBERS
    }
    return {"kind": [variable.kind for variable in variables], **numbers}


def read_row_names(sent: Any) -> Any:
    """Names that are all whole numbers come as numbers, which is far quicker."""
    return sent if isinstance(sent, list) else sent.astype(np.int64)


def read_options(sent: RList) -> Options:
    arguments = {name.replace(".", "_"): as_python(value) for name, value in sent.items()}
    return Options.checked(**arguments)


def as_python(sent: Any) -> Any:
    """An R vector as Python would spell it: one value on its own, and whole numbers as int."""
    if sent is None:
        return None
    if isinstance(sent, dict):
        return {name: as_python(value) for name, value in sent.items()}
    cells = sent if isinstance(sent, list) else sent.ravel().tolist()
    cells = [int(c) if isinstance(c, float) and c % 1 == 0 and abs(c) < 2**53 else c for c in cells]
    return cells[0] if len(cells) == 1 else cells


plain = as_python


def describe_fit(fit: Fit, dataset: Dataset) -> RList:
    """Class codes and row numbers count from 0."""
    return {**_describe_model(fit, dataset), "baseline": _describe_model(fit.baseline, dataset)}


def _describe_model(fit: Fit, dataset: Dataset) -> RList:
    """What `new_s4vm` in r-bridge/R/model-fields.R takes."""
    regresses = fit.options.regresses
    return {
        "svm": _describe_svm(fit),
        "transduction": (
            fit.predict(dataset.x[dataset.unlabeled]) if regresses else fit.transduction
        ),
        "certainty": fit.certainty,
        "predictors": table_to_r(PREDICTORS, predictor_values(fit)),
        "separators": fit.separators and vars(fit.separators),
        "safety": _dotted(asdict(fit.safety)) | {"reason": Message(fit.safety.reason)},
        "findings": _describe_findings(Findings.of(fit, dataset)),
        "out.of.fold": _describe_held_out(fit, dataset),
        "by.class": _describe_classes(fit, dataset),
        # What advice on labels and importance need to know of the fit.
        "scalable": dataset.scalable,
        "variables": _describe_variables(dataset.variables),
        "class.contrasts": _class_contrasts(fit, dataset),
        "groups": None if dataset.groups is None else dataset.groups[dataset.labeled],
        "settings": {
            "metric": fit.options.metric,
            "scale": "range" if fit.options.scale == "range" else fit.x_scaling.scaled,
            "class.weights": fit.options.class_weights,
        },
    }


def _class_contrasts(fit: Fit, dataset: Dataset) -> Floats | None:
    """All that `keywords` needs of the rows, which R's model does not hold."""
    if not (fit.options.classifies and of_kind(dataset.variables, "text")):
        return None
    classes = dataset.y.copy()
    classes[dataset.unlabeled] = fit.transduction
    return against_the_rest(dataset.x, classes.astype(np.intp), len(dataset.level_names))


def _describe_findings(findings: Findings) -> RList:
    return {
        "to.check": {str(n): Message(point) for n, point in enumerate(findings.to_check)},
        "guesses": {str(n): Message(point) for n, point in enumerate(findings.guesses)},
        "unlabeled.rows": Message(findings.unlabeled_rows),
        "new.rows": Message(findings.new_rows),
        "method": Message(findings.method),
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
        "cost": options.label_cost,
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


def _dotted(fields: RList) -> RList:
    return {dotted(name): value for name, value in fields.items()}


def _without_none(fields: RList) -> RList:
    return {name: value for name, value in fields.items() if value is not None}
