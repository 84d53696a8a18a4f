"""The part "fit" of a saved model. Its keys are the format: they outlive any class here.

To save another attribute of `Fit`, add it to `PREDICTORS` if new rows need it, and otherwise to
`_FINDINGS`. Then give older files its key, in `migrations.py`.

Every table here knows these lengths:

    rows       the training rows
    unlabeled  those that were given a class; 0 unless the model classifies
    columns    of the design matrix
    levels     of the response
    classes    the levels that have a labeled row: the SVM's `labels`
    pairs      of those classes
    folds      of the cross-validation

A model that came from R knows only `columns`, `classes` and `pairs`, so `PREDICTORS` use no other.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..._base.arrays import Matrix
from ..._base.options import Options
from ..._fitting.fit import Fit
from ..._fitting.rows.scaling import Scaling
from ..._fitting.scoring.calibration import Calibration
from ..._fitting.scoring.cross import CrossValidation, HeldOut
from ..._fitting.seen import SeenRanges
from ..._method.baseline import PlainSvm
from ..._method.outcome import Labelings, Safety
from ..._method.predictors.by_guesses import GuessPredictor
from ..._method.svm.kernels import Kernel
from ..._method.svm.machine import Svm
from ..._tables.training import Training
from .checks import expect, one
from .saved_predictor import GUESSING, SURROGATE, read_predictor, saved_guessing, saved_surrogate
from .schema import (
    Array,
    ByName,
    Converted,
    DenseOrSparse,
    Known,
    Maybe,
    Positions,
    Record,
    Saved,
    Scalar,
    Table,
    read_table,
    write_table,
)

# `Options` checks these itself.
_ARGUMENTS = (
    *("type", "kernel", "degree", "gamma", "coef0", "cost", "nu", "epsilon", "tolerance"),
    *("shrinking", "cachesize", "scale", "class_weights", "cross", "probability", "fitted"),
    *("cost_unlabeled", "balance", "class_prior", "risk_aversion", "search", "n_starts"),
    *("n_separators", "search_rows", "random_state", "n_jobs", "progress"),
    *("search_kernel", "metric", "predictor"),
)


def _check_svm(svm: Svm) -> None:
    n_classes = len(svm.labels) or 2  # libsvm counts two classes where there are none
    expect(svm.coefs.shape[1] == n_classes - 1, "a coefficient for each other class")
    expect(len(svm.rho) == n_classes * (n_classes - 1) // 2, "an intercept for each pair")
    if len(svm.labels):
        expect(len(set(svm.labels)) == len(svm.labels) >= 2, "two classes or more")
        expect(sum(svm.n_per_class.tolist()) == len(svm.index), "a class for each support vector")


_SVM = (
    Record(
        Svm,
        SV=DenseOrSparse("support vectors", "columns"),
        index=Positions("support vectors", below="rows"),
        coefs=Array("support vectors", None),
        rho=Array(None),
        labels=Positions("classes", below="levels"),
        nSV=Positions("classes"),
    )
    .renaming(SV="support_vectors", nSV="n_per_class")
    .given("kernel")
    .checked_by(_check_svm)
)


def _check_seen(seen: SeenRanges) -> None:
    expect(0 < seen.n_rows < 2**62, "rows")
    expect(seen.sizes is None or (abs(seen.sizes) < 2**62).all(), "counts and logarithms")


_SEEN = Record(
    SeenRanges,
    columns=Positions("numbers", below="columns"),
    low=Array("numbers", finite=False),
    high=Array("numbers", finite=False),
    n_rows=Scalar(int),
    sizes=Maybe(Array(3, "numbers")),
).checked_by(_check_seen)


def _scaling(n_columns: int | str) -> Record:
    record = Record(
        Scaling,
        scaled=Array(n_columns, dtype=bool),
        center=Array(n_columns),
        scale=Array(n_columns),
    )
    return record.renaming(scale="spread").checked_by(
        lambda scaling: expect((scaling.spread > 0).all(), "positive scales")
    )


def _check_separators(separators: Labelings) -> None:
    expect(len(separators.objective), "a separator")
    for shares in separators.kernel_weights, separators.structures:
        expect(not shares or abs(sum(shares.values()) - 1) < 1e-4, "shares of the kernel")


_SHARES = Converted(
    ByName(Scalar(float)), lambda shares: shares or {}, lambda shares: shares or None
)
_SEPARATORS = Record(
    Labelings,
    labels=Positions("unlabeled", "separators", below="levels"),
    objective=Array("separators", finite=False),
    weight=Array("separators"),
    n_searched=Scalar(int),
    kernel_weights=_SHARES,
    structures=_SHARES,
).checked_by(_check_separators)

_SAFETY = Record(
    Safety,
    n_changed=Scalar(int),
    worst_case_gain=Scalar(float),
    fell_back=Scalar(bool),
    reason=Scalar(str),
)

_CALIBRATION = Record(
    Calibration, probA=Array("pairs"), probB=Array("pairs"), sigma=Maybe(Scalar(float))
).checked_by(lambda fitted: expect(len(fitted.probA) or fitted.sigma is not None, "a sigma"))

_HELD_OUT = Record(
    HeldOut,
    rows=Positions("scored", below="rows"),
    fold=Positions("scored", below="scored"),
    predicted=Array("scored", finite=False),
    probabilities=Maybe(Array("scored", "levels")),
)

_CROSS: Table = {
    "folds": Array("folds", finite=False),
    "total": Scalar(float),
    "held_out": Maybe(_HELD_OUT),
}
_CROSS_ACCURACY = Record(CrossValidation, **_CROSS).renaming(
    folds="accuracies", total="tot_accuracy"
)
_CROSS_SQUARED_ERROR = Record(CrossValidation, **_CROSS, scorrcoeff=Scalar(float)).renaming(
    folds="MSE", total="tot_MSE"
)

# The keys of the next tables are attributes of `Fit`.

# What the model and its baseline have in common.
_COMMON: Table = {
    "x_scaling": _scaling("columns"),
    "y_scaling": Maybe(_scaling(1)),
    "safety": _SAFETY,
    "wild": Positions(None, below="rows"),
}

# What the model found out about its unlabeled rows.
_FINDINGS: Table = {
    "separators": Maybe(_SEPARATORS),
    "certainty": Maybe(Array("unlabeled", dtype=np.float32)),
}

# What answers for new rows, beside the SVM. Each is also a field of R's model, and comes back.
PREDICTORS: Table = {
    "surrogate": Maybe(SURROGATE),
    "guessing": Maybe(GUESSING),
    "seen": Maybe(_SEEN),
}


def predictor_values(fit: Fit) -> dict[str, Any]:
    """For the keys of `PREDICTORS`."""
    surrogate, guessing = saved_surrogate(fit.predictor), saved_guessing(fit.predictor)
    return {"surrogate": surrogate, "guessing": guessing, "seen": fit.seen}


def _results(options: Options) -> Table:
    """What the model and its baseline each have, beside an SVM."""
    return {
        "transduction": Positions("unlabeled", below="levels"),
        "cross": Maybe(_CROSS_SQUARED_ERROR if options.regresses else _CROSS_ACCURACY),
        "calibration": Maybe(_CALIBRATION),
    }


def write_fit(fit: Fit, training: Training) -> Saved:
    results, baseline = _results(fit.options), fit.baseline
    write_svm = partial(_write_svm, x=training.rows.x, scaling=fit.x_scaling)
    improved_svm = None if fit.svm is baseline.svm else write_svm(fit.svm)
    return {
        "arguments": {name: getattr(fit.options, name) for name in _ARGUMENTS},
        "gamma": fit.svm.kernel.gamma,
        "model": {"svm": improved_svm, **write_table(results, vars(fit))},
        "baseline": {"svm": write_svm(baseline.svm), **write_table(results, vars(baseline))},
        **write_table({**_COMMON, **_FINDINGS}, vars(fit)),
        **write_table(PREDICTORS, predictor_values(fit)),
    }


def read_fit(saved: Saved, training: Training) -> Fit:
    options = Options.checked(**saved["arguments"])
    known: Known = {
        "kernel": Kernel(options.kernel, one(float, saved["gamma"]), options.degree, options.coef0),
        "rows": len(training.rows.y),
        "unlabeled": len(training.rows.unlabeled) if options.classifies else 0,
        "columns": len(training.design.columns),
        "levels": len(training.response.levels),
        "folds": options.cross,
    }
    common = read_table(_COMMON, saved, known)
    read_svm = partial(_read_svm, x=training.rows.x, scaling=common["x_scaling"])
    svm = read_svm(saved["baseline"]["svm"], known)
    known |= lengths_of(svm)
    for_new_rows = read_table(PREDICTORS, saved, known)
    improved = svm if saved["model"]["svm"] is None else read_svm(saved["model"]["svm"], known)
    predictor = read_predictor(improved, for_new_rows["surrogate"], for_new_rows["guessing"])
    baseline = Fit(
        options,
        predictor.keeping_guesses if isinstance(predictor, GuessPredictor) else PlainSvm(svm),
        **common,
        **read_table(_results(options), saved["baseline"], known),
        seen=for_new_rows["seen"],
    )
    findings = read_table(_FINDINGS, saved, known)
    has_baseline = findings["separators"] or baseline.has_guesses
    fit = replace(
        baseline,
        predictor=predictor,
        plain=baseline.as_baseline(baseline.transduction) if has_baseline else None,
        **read_table(_results(options), saved["model"], known),
        **findings,
    )
    expect(np.array_equal(fit.svm.labels, svm.labels), "one order of classes")
    _check_against_training(baseline, training)
    _check_against_training(fit, training)
    return fit


def _write_svm(svm: Svm, x: Matrix, scaling: Scaling) -> Saved:
    """The key "SV" is None if the dense training rows give the support vectors exactly."""
    is_dense = isinstance(x, np.ndarray) and isinstance(svm.support_vectors, np.ndarray)
    are_in_x = is_dense and np.array_equal(svm.support_vectors, scaling.apply(x[svm.index]))
    are_distinct = len(np.unique(svm.index)) == len(svm.index)
    return {**_SVM.write(svm), **({"SV": None} if are_in_x and are_distinct else {})}


def _read_svm(saved: Saved, known: Known, x: Matrix, scaling: Scaling) -> Svm:
    if saved["SV"] is None:
        index = Positions(None, below="rows").read(saved["index"], known)
        # Repeated or sparse rows could take far more memory than the file.
        expect(isinstance(x, np.ndarray) and len(np.unique(index)) == len(index), "distinct rows")
        saved = saved | {"SV": scaling.apply(x[index])}
    svm: Svm = _SVM.read(saved, known)
    return svm


def lengths_of(svm: Svm) -> Known:
    n_classes, n_columns = len(svm.labels), svm.support_vectors.shape[1]
    return {"columns": n_columns, "classes": n_classes, "pairs": n_classes * (n_classes - 1) // 2}


def _check_against_training(fit: Fit, training: Training) -> None:
    """The relations between records, each of which is sound in itself."""
    options, form, n_levels = fit.options, training.response.form, len(training.response.levels)
    is_one_class = options.type == "one-classification"
    expect(options.type == training.type, "one type")
    expect((form == "number", form == "inlier") == (options.regresses, is_one_class), "its form")
    expect(len(fit.svm.labels) or not n_levels, "classes")
    expect((fit.y_scaling is not None) == options.regresses, "a scaled response in a regression")
    expect(fit.cross or not options.cross, "the figures of `cross`")
    is_calibrated = fit.calibration or fit.has_guesses
    expect(is_calibrated or not options.probability, "the figures of `probability`")
    expect(fit.has_guesses == training.rows.has_guesses or not len(training.rows.y), "guesses")
    if fit.certainty is not None:
        expect(((fit.certainty >= 0) & (fit.certainty <= 1)).all(), "probabilities")
    if n_levels and fit.cross and (held_out := fit.cross.held_out):
        codes = np.r_[held_out.predicted, training.rows.y[held_out.rows]]
        expect(len(codes) and np.isin(codes, range(n_levels)).all(), "class codes")
