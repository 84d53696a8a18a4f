"""The warnings of a fit, given once for each call by a user."""

from collections.abc import Iterator

import numpy as np

from .._base.arrays import Ints, sampled
from .._base.messages import Fix, Message, count, listed, warn
from .._base.options import BY_CLASS
from .._base.warning_classes import DataWarning, DriftWarning, FitWarning
from .._method.baseline import scale_gamma
from .._method.svm.kernels import squared_distances
from .._method.svm.libsvm import UnconvergedSvm
from .fit import Fit
from .rows.dataset import Dataset
from .rows.wild import find_codes
from .seen import MOST_SIZED_ROWS, SeenRanges, in_another_unit, log_moments

_TELLING = 10  # rows that a class's share of the labels promises, before none is a surprise
_FLAT = 0.01  # gamma times the mean squared distance
_STEEP = 1000  # the mean squared distance for each column, which is 2 once they are scaled


def warn_of_fit(fit: Fit, dataset: Dataset) -> None:
    by_class = {DataWarning: _on_data, DriftWarning: _on_drift, FitWarning: _on_settings}
    for category, cautions in by_class.items():
        for caution in cautions(fit, dataset):
            warn(caution, category)


def _on_data(fit: Fit, dataset: Dataset) -> Iterator[str]:
    wanted = dataset.columns_to_scale(fit.options.scale)
    if constant := [dataset.columns[j] for j in np.flatnonzero(wanted & ~fit.x_scaling.scaled)]:
        yield f"Constant columns are left unscaled, and can be removed: {listed(constant)}."


def _on_drift(fit: Fit, dataset: Dataset) -> Iterator[str]:
    if len(fit.wild):
        yield wild_rows_note(fit, dataset)
    if len(dataset.unlabeled) and fit.options.classifies:
        yield from _odd_columns(fit, dataset)
        yield from _other_units(fit, dataset) if len(dataset.labeled) else ()


def _on_settings(fit: Fit, dataset: Dataset) -> Iterator[str]:
    if fit.options.regresses and len(dataset.unlabeled):
        yield (
            f"A regression is fitted to the labeled rows alone: the "
            f"{count(len(dataset.unlabeled), 'unlabeled row')} did not shape the fit."
        )
    for name in BY_CLASS:
        if getattr(fit.options, name) and not fit.options.classifies:
            yield f"`{name}` is ignored, as {fit.options.type} has no classes to weigh."
    yield from _about_predictor(fit)
    if fit.predicts_by_svm:  # a committee has kernels of its own
        yield from _ill_sized_kernel(fit, dataset)
    if _answers_one_class(fit, dataset) and not len(fit.uncovered):
        yield from unused_classes_note(fit, dataset)
    if isinstance(fit.baseline.svm, UnconvergedSvm):
        yield "libsvm stopped before it converged: scale the columns with `scale`, or lower `cost`."


def _about_predictor(fit: Fit) -> Iterator[str]:
    options = fit.options
    if options.predictor == "committee" and fit.predicts_by_svm:
        cause = "there are no unlabeled rows to learn from"
        if not options.classifies:
            cause = f"{options.type} has no committee"
        elif not options.uses_committee:
            cause = "the published method has no committee"
        yield f"`predictor` is ignored, as {cause}: an SVM answers for new rows."


def wild_rows_note(fit: Fit, dataset: Dataset) -> str:
    wild = fit.wild
    names = listed(dataset.names_of(wild[:8])) + (" and more" if len(wild) > 8 else "")
    fate = "kept any guess" if fit.has_guesses else "got the plain SVM's label"
    return (
        f"Far from all the others, {count(len(wild), 'unlabeled row')} took no part in the fit and "
        f"{fate}: {names}. Look for a code like 9999, a total or another unit."
    )


def _odd_columns(fit: Fit, dataset: Dataset) -> Iterator[str]:
    """Codes for missing that could not be left out, and other columns that the labels miss."""
    x, measured = dataset.measured_columns()
    names = np.array(dataset.columns, dtype=object)
    codes = [code for code in find_codes(x) if not np.isin(code.rows, fit.wild).all()]
    columns = dict.fromkeys(names[measured][code.column] for code in codes)
    if uncovered := [name for name in names[fit.uncovered] if name not in columns]:
        yield (
            f"In {listed(uncovered)}, most unlabeled rows lie apart from all labeled ones, so only "
            "the model's own kernel uses such a column. If it is a row number, an ID or a date, "
            "leave it out. If they are in another unit, convert them. Else label rows from the "
            "whole range."
        )
    if codes:
        yield (
            f"Far from all other values, {codes[0].value:.15g} is in "
            f"{count(len(codes[0].rows), 'row')}, and was fitted as a number. If it is a code for "
            f"missing, make it missing in {listed(list(columns))}."
        )


def _other_units(fit: Fit, dataset: Dataset) -> Iterator[str]:
    if (seen := SeenRanges.of(dataset, dataset.x[dataset.labeled])).sizes is None:
        return
    unlabeled = dataset.x[dataset.unlabeled[sampled(len(dataset.unlabeled), MOST_SIZED_ROWS)]]
    for column, factor in seen.rescaled(log_moments(unlabeled, seen.columns)):
        if column not in fit.uncovered:  # those have a warning already
            name = dataset.columns[column]
            yield in_another_unit(name, factor, "unlabeled rows", "the labeled ones")


def unused_classes_note(fit: Fit, dataset: Dataset) -> Iterator[str]:
    """Labeled classes that no unlabeled row gets; without such rows, that no labeled one gets."""
    labels, given, rows = fit.class_codes, fit.transduction, "unlabeled row"
    if not len(given) and len(labels) and fit.options.fitted:
        given, rows = _fitted_classes(fit, dataset), "training row"
    if fit.has_guesses:
        labels = np.intersect1d(labels, dataset.y[dataset.labeled].astype(np.intp))
    if len(given) < len(labels) or not len(unused := np.setdiff1d(labels, given)):
        return
    remedy: tuple[str | Fix, ...] = ("set `metric` to ", Fix("value", "balanced_accuracy"))
    if fit.options.is_balanced or fit.options.class_weights:
        remedy = ("raise `cost`, or its share of `class_weights`",)
    yield Message(
        f"No {rows} is given the class {listed([dataset.level_names[code] for code in unused])}, "
        "though some labels have it. If a rare class matters, ",
        *remedy,
        ".",
    )


def _fitted_classes(fit: Fit, dataset: Dataset) -> Ints:
    """A few rows of each class nearly always show that all classes are predicted."""
    labels = fit.class_codes
    few = np.concatenate([np.flatnonzero(dataset.y == code)[:50] for code in labels])
    given = fit.predict(dataset.x[few])
    return (given if np.isin(labels, given).all() else fit.predict(dataset.x)).astype(np.intp)


def _answers_one_class(fit: Fit, dataset: Dataset) -> bool:
    given = fit.transduction
    if not (len(given) and len(dataset.labeled)) or given.min() < given.max():
        return False
    return bool(np.mean(dataset.y[dataset.labeled] != given[0]) * len(given) >= _TELLING)


def _ill_sized_kernel(fit: Fit, dataset: Dataset) -> Iterator[str]:
    """Flat on rows of unit length, such as TF-IDF; slow to solve if linear on large numbers."""
    kernel = fit.svm.kernel
    x = fit.x_scaling.apply(dataset.x[sampled(len(dataset.y), 64)])
    spread = squared_distances(x, x).mean()
    if kernel.name == "linear":
        is_searched = fit.separators and not fit.options.uses_committee
        if is_searched and spread > _STEEP * x.shape[1]:
            yield "A linear search on columns this large is slow: scale them with `scale`."
    elif fit.options.gamma is None and 0 < kernel.gamma * spread < _FLAT:
        yield (
            f"With `gamma` at 1 / {1 / kernel.gamma:,.0f} columns, the kernel is nearly constant "
            f'on these rows. Use gamma="scale", which is about {scale_gamma(x):.2g} here.'
        )
