"""The part "fit" of a saved model. Its keys are the format: they outlive any class here."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.options import Options
from ..._core.outcome import Labelings, Safety
from ..._core.svm.imitation import Surrogate
from ..._core.svm.kernels import Kernel
from ..._core.svm.machine import Svm
from ..._fitting.fit import Fit
from ..._fitting.rows.scaling import Scaling
from ..._fitting.scoring.calibration import Calibration
from ..._fitting.scoring.cross import CrossValidation, HeldOut
from ..._tables.training import Training
from .checks import expect, flags, floats, one, positions, read_matrix, write_matrix

Saved = dict[str, Any]

_ARGUMENTS = (
    *("type", "kernel", "degree", "gamma", "coef0", "cost", "nu", "epsilon", "tolerance"),
    *("shrinking", "cachesize", "scale", "class_weights", "cross", "probability", "fitted"),
    *("cost_unlabeled", "balance", "class_prior", "risk_aversion", "search", "n_starts"),
    *("n_separators", "search_rows", "random_state", "n_jobs", "progress"),
    *("search_kernel", "metric"),
)


def write_fit(fit: Fit) -> Saved:
    return {
        "arguments": {name: getattr(fit.options, name) for name in _ARGUMENTS},
        "gamma": fit.svm.kernel.gamma,
        "x_scaling": _write_scaling(fit.x_scaling),
        "y_scaling": fit.y_scaling and _write_scaling(fit.y_scaling),
        "model": _write_side(fit, has_svm=fit.svm is not fit.baseline.svm),
        "baseline": _write_side(fit.baseline, has_svm=True),
        "separators": fit.separators and _write_separators(fit.separators),
        "safety": _write_safety(fit.safety),
        "wild": fit.wild,
        "certainty": fit.certainty,
        "surrogate": fit.surrogate and _write_surrogate(fit.surrogate),
    }


def read_fit(saved: Saved, training: Training) -> Fit:
    options = Options.checked(**saved["arguments"])
    form = training.response.form
    is_one_class = options.type == "one-classification"
    expect(options.type == training.type, "one type")
    expect((form == "number", form == "inlier") == (options.regresses, is_one_class), "its form")
    kernel = Kernel(options.kernel, one(float, saved["gamma"]), options.degree, options.coef0)
    plain = Fit(
        options,
        _read_svm(saved["baseline"]["svm"], kernel, training),
        _read_scaling(saved["x_scaling"], len(training.design.columns)),
        _read_scaling(saved["y_scaling"], 1) if options.regresses else None,
        _read_safety(saved["safety"]),
        wild=positions(saved["wild"], None, below=len(training.rows.y)),
    )
    fit = _read_side(saved["baseline"], plain, training)
    if saved["separators"] is not None:
        n_rows, n_levels = len(fit.transduction), len(training.response.levels)
        fit = fit.improved(separators=_read_separators(saved["separators"], n_rows, n_levels))
    if saved["model"]["svm"] is not None:
        fit = replace(fit, svm=_read_svm(saved["model"]["svm"], kernel, training))
    expect(np.array_equal(fit.svm.labels, plain.svm.labels), "one order of classes")
    if saved["certainty"] is not None:
        certainty = floats(saved["certainty"], len(fit.transduction))
        expect(((certainty >= 0) & (certainty <= 1)).all(), "probabilities")
        fit = replace(fit, certainty=certainty.astype(np.float32))
    if saved["surrogate"] is not None:
        fit = replace(fit, surrogate=_read_surrogate(saved["surrogate"], fit))
    return _read_side(saved["model"], fit, training)


def _write_side(fit: Fit, has_svm: bool) -> Saved:
    return {
        "svm": _write_svm(fit.svm) if has_svm else None,
        "transduction": fit.transduction,
        "cross": fit.cross and _write_cross(fit.cross),
        "calibration": fit.calibration and _write_calibration(fit.calibration),
    }


def _read_side(saved: Saved, fit: Fit, training: Training) -> Fit:
    options, n_levels = fit.options, len(training.response.levels)
    n_rows = len(training.rows.unlabeled) if options.classifies else 0
    lines = _read_calibration(saved["calibration"], fit.svm) if options.probability else None
    return replace(
        fit,
        transduction=positions(saved["transduction"], n_rows, below=n_levels),
        cross=_read_cross(saved["cross"], options, training) if options.cross else None,
        calibration=lines,
    )


def _write_svm(svm: Svm) -> Saved:
    return {
        "SV": write_matrix(svm.support_vectors),
        "index": svm.index,
        "coefs": svm.coefs,
        "rho": svm.rho,
        "labels": svm.labels,
        "nSV": svm.n_per_class,
    }


def _read_svm(saved: Saved, kernel: Kernel, training: Training) -> Svm:
    index = positions(saved["index"], None, below=len(training.rows.y))
    labels = positions(saved["labels"], None, below=len(training.response.levels))
    n_per_class = positions(saved["nSV"], len(labels), below=len(index) + 1)
    if training.response.levels:
        expect(len(set(labels)) == len(labels) >= 2, "two classes or more")
        expect(n_per_class.sum() == len(index), "a class for each support vector")
    n_classes = len(labels) or 2
    vectors = read_matrix(saved["SV"], len(index), len(training.design.columns))
    coefs = floats(saved["coefs"], len(index), n_classes - 1)
    rho = floats(saved["rho"], n_classes * (n_classes - 1) // 2)
    return Svm(kernel, vectors, index, coefs, rho, labels, n_per_class)


def _write_surrogate(surrogate: Surrogate) -> Saved:
    fields = {name: getattr(surrogate, name) for name in ("reach", "weights", "biases")}
    return fields | {"rows": write_matrix(surrogate.rows), "follows_svm": surrogate.follows_svm}


def _read_surrogate(saved: Saved, fit: Fit) -> Surrogate:
    reach, n_classes = one(float, saved["reach"]), len(fit.svm.labels)
    weights, biases = floats(saved["weights"], None, n_classes), floats(saved["biases"], n_classes)
    expect(n_classes and len(weights) and 0 <= reach < np.inf, "classes, rows and a reach")
    rows = read_matrix(saved["rows"], len(weights), len(fit.x_scaling.scaled))
    return Surrogate(reach, rows, weights, biases, one(bool, saved["follows_svm"]))


def _write_scaling(scaling: Scaling) -> Saved:
    return {"scaled": scaling.scaled, "center": scaling.center, "scale": scaling.spread}


def _read_scaling(saved: Saved, n_columns: int) -> Scaling:
    center, spread = floats(saved["center"], n_columns), floats(saved["scale"], n_columns)
    expect((spread > 0).all(), "positive scales")
    return Scaling(flags(saved["scaled"], n_columns), center, spread)


def _write_separators(separators: Labelings) -> Saved:
    return {
        "labels": separators.labels,
        "objective": separators.objective,
        "weight": separators.weight,
        "n_searched": separators.n_searched,
        "kernel_weights": list((separators.kernel_weights or {}).items()),
    }


def _read_separators(saved: Saved, n_rows: int, n_levels: int) -> Labelings:
    objective = floats(saved["objective"], None, finite=False)
    expect(len(objective), "a separator")
    labels = positions(saved["labels"], n_rows, len(objective), below=n_levels)
    weight = floats(saved["weight"], len(objective))
    kernels = {one(str, name): one(float, share) for name, share in saved["kernel_weights"]}
    expect(not kernels or abs(sum(kernels.values()) - 1) < 1e-4, "shares of the kernel")
    return Labelings(labels, objective, weight, one(int, saved["n_searched"]), kernels or None)


def _write_safety(safety: Safety) -> Saved:
    return {
        "n_changed": safety.n_changed,
        "worst_case_gain": safety.worst_case_gain,
        "fell_back": safety.fell_back,
        "reason": safety.reason,
    }


def _read_safety(saved: Saved) -> Safety:
    return Safety(
        n_changed=one(int, saved["n_changed"]),
        worst_case_gain=one(float, saved["worst_case_gain"]),
        fell_back=one(bool, saved["fell_back"]),
        reason=one(str, saved["reason"]),
    )


def _write_cross(cross: CrossValidation) -> Saved:
    figures: Saved = {"folds": cross.accuracies, "total": cross.tot_accuracy}
    if cross.MSE is not None:
        figures = {"folds": cross.MSE, "total": cross.tot_MSE, "scorrcoeff": cross.scorrcoeff}
    return figures | {"held_out": cross.held_out and _write_held_out(cross.held_out)}


def _read_cross(saved: Saved, options: Options, training: Training) -> CrossValidation:
    folds, total = floats(saved["folds"], options.cross, finite=False), one(float, saved["total"])
    rows = None if saved["held_out"] is None else _read_held_out(saved["held_out"], training)
    if options.regresses:
        return CrossValidation(None, None, folds, total, one(float, saved["scorrcoeff"]), rows)
    return CrossValidation(folds, total, held_out=rows)


def _write_held_out(held_out: HeldOut) -> Saved:
    return {
        name: getattr(held_out, name) for name in ("rows", "fold", "predicted", "probabilities")
    }


def _read_held_out(saved: Saved, training: Training) -> HeldOut:
    rows = positions(saved["rows"], None, below=len(training.rows.y))
    n_levels = len(training.response.levels)
    predicted, shares = floats(saved["predicted"], len(rows), finite=False), saved["probabilities"]
    codes = np.r_[predicted, training.rows.y[rows]]
    expect(not n_levels or (len(rows) and np.isin(codes, range(n_levels)).all()), "class codes")
    shares = None if shares is None else floats(shares, len(rows), n_levels)
    return HeldOut(rows, positions(saved["fold"], len(rows), below=len(rows)), predicted, shares)


def _write_calibration(calibration: Calibration) -> Saved:
    return {"probA": calibration.probA, "probB": calibration.probB, "sigma": calibration.sigma}


def _read_calibration(saved: Saved, svm: Svm) -> Calibration:
    n_pairs = len(svm.rho) if len(svm.labels) else 0
    sigma = None if n_pairs else one(float, saved["sigma"])
    return Calibration(floats(saved["probA"], n_pairs), floats(saved["probB"], n_pairs), sigma)
