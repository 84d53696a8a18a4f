"""A model's answers for the rows of its fit, or for those of another table."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import NO_ROWS, Flags, Floats, Ints, Matrix, dense, stacked
from .._base.blocks import in_blocks
from .._base.options import Options
from .._base.variables import guess_columns
from .._fitting.fit import Fit
from .._fitting.rows.dataset import Dataset
from .._fitting.seen import RangeWatch
from .._method.svm.machine import class_pairs
from .._tables.input.given_rows import GivenRows, roles_of
from .._tables.training import Training
from .adviser import certainty_of
from .label_table import Inferred, LabeledRows
from .next_batch import rows_to_ask
from .unfamiliar import Familiarity

_N_ASKED = 30  # a larger batch of `next_labels` begins with these rows


def answers_for(
    training: Training,
    fit: Fit,
    answer: Callable[[Matrix], Floats],
    newdata: Any,
    unseen: str,
    width: int = 1,
) -> "tuple[Floats, pd.Index[Any]]":
    """As `Design.apply`, with a warning if many rows lie beyond what the fit has seen."""
    watch = RangeWatch(fit.seen)
    found = training.design.apply(
        watch.around(partial(_without_overflow, answer)), newdata, unseen, width
    )
    watch.warn(training.design.columns)
    return found


def _without_overflow(answer: Callable[[Matrix], Floats], x: Matrix) -> Floats:
    """An infinite distance is harmless, but a NaN among the scores would pick a class unseen."""
    with suppress(FloatingPointError), np.errstate(all="ignore", invalid="raise"):
        if np.isfinite(values := answer(x)).all():
            return values
    raise ValueError(
        "The model's scores overflow: a row is far larger than those in the fit, or the model's "
        "file was damaged."
    )


def fitted_rows(training: Training, fit: Fit) -> LabeledRows:
    """The rows of the fit, with its transduction."""
    dataset, certainty = training.rows, fit.certainty
    if not len(fit.transduction):
        certainty = np.empty(0, dtype=np.float32)
    elif certainty is None:
        certainty = certainty_of(dataset, fit.options, fit.transduction)
    is_probability = fit.has_probabilities or not fit.has_guesses
    guessed = _are_guessed(dataset, dataset.x)[dataset.unlabeled] if fit.has_guesses else None
    plain = fit.baseline.transduction
    inferred = Inferred(fit.transduction, plain, certainty, is_probability, guessed)
    unfamiliar = cache(lambda: Familiarity.of(dataset, fit).scores())
    return LabeledRows(training.given, dataset.y, training.response, inferred, unfamiliar)


def new_rows(training: Training, fit: Fit, newdata: Any, unseen: str) -> LabeledRows:
    """The rows of `newdata`, with the labels of `predict`. A response among them is not read."""
    given, x = encoded_rows(training, fit, newdata, unseen)
    y, response = np.full(x.shape[0], np.nan), training.response
    if not len(y):
        nothing = Inferred(NO_ROWS, NO_ROWS, np.empty(0, dtype=np.float32))
        return LabeledRows(given, y, response, nothing)

    labels = fit.predict(x).astype(np.intp)
    has_baseline = training.has_all_rows or fit.has_guesses
    plain = fit.baseline.predict(x).astype(np.intp) if has_baseline else None
    joined = beside_labeled(training.rows, x) if training.has_all_rows else None
    if fit.has_probabilities:
        probabilities = fit.probabilities(x, len(response.levels))
        inferred = Inferred(labels, plain, probabilities[np.arange(len(y)), labels].astype("f4"))
    elif joined is not None and not fit.has_guesses:
        inferred = Inferred(labels, plain, certainty_of(joined, fit.options, labels))
    else:
        inferred = Inferred(labels, plain, margins(fit, x, labels).astype("f4"), False)
    if fit.has_guesses:
        inferred = inferred._replace(is_guessed=_are_guessed(training.rows, x))
    rows = LabeledRows(given, y, response, inferred)
    if joined is None:
        return rows
    return replace(rows, unfamiliar=cache(lambda: unfamiliar_scores(joined, fit.options)))


def _are_guessed(dataset: Dataset, x: Matrix) -> Flags:
    """Whether the first source has a guess of each row of `x`. Descriptions have one of all."""
    return np.asarray((dense(x[:, guess_columns(dataset.variables)[:1]]) > 0).all(axis=1))


def predicted_rows(
    training: Training, fit: Fit, newdata: Any, unseen: str
) -> tuple[GivenRows, Ints]:
    """The record of `new_rows` and their labels alone, which takes only a pass of `predict`."""
    codes, index = answers_for(training, fit, fit.predict, newdata, unseen)
    return _record(index, codes), codes[~np.isnan(codes)].astype(np.intp)


def asked_places(dataset: Dataset, options: Options) -> Ints:
    """Where the first rows of `next_labels` are among the unlabeled ones, if it has a choice."""
    unlabeled, wild = dataset.unlabeled, dataset.scaled(options.scale)[1].wild
    if len(unlabeled) - len(wild) <= _N_ASKED:
        return NO_ROWS
    return np.searchsorted(unlabeled, rows_to_ask(dataset, options, _N_ASKED, NO_ROWS)[0])


def unfamiliar_scores(dataset: Dataset, options: Options) -> Floats:
    """For each unlabeled row of a dataset that no fit has scaled."""
    return Familiarity.before_a_fit(dataset, options).scores()


def encoded_rows(
    training: Training, fit: Fit, newdata: Any, unseen: str
) -> tuple[GivenRows, Matrix]:
    """The record of all rows, and the matrix of those that `predict` would answer."""
    parts: list[Matrix] = []

    def keep(block: Matrix) -> Floats:
        parts.append(block)
        return np.zeros(block.shape[0])

    answered, index = answers_for(training, fit, keep, newdata, unseen)
    return _record(index, answered), stacked(parts)


def _record(index: Any, answers: Floats) -> GivenRows:
    """Every row is unlabeled, and one whose answer is NaN is left out."""
    roles = roles_of(np.ones(len(index), dtype=bool), complete=~np.isnan(answers))
    return GivenRows(index, np.arange(len(index)), roles)


def beside_labeled(dataset: Dataset, x: Matrix) -> Dataset:
    """The labeled rows of the fit, and then the rows `x` as unlabeled ones."""
    labeled = dataset.take(dataset.labeled)

    def padded(values: Floats | None) -> Any:
        return None if values is None else np.r_[values, np.full(x.shape[0], np.nan)]

    y, weights, groups = map(padded, (labeled.y, labeled.weights, labeled.groups))
    return replace(labeled, x=stacked([labeled.x, x]), y=y, weights=weights, groups=groups)


def margins(fit: Fit, x: Matrix, labels: Ints) -> Floats:
    """For each row, the decision value for its label against the closest rival."""
    first, second = fit.class_codes[class_pairs(len(fit.class_codes))].T

    def of_block(block: slice) -> Floats:
        values, label = fit.decision_values(x[block]), labels[block, None]
        in_favour = np.select([label == first, label == second], [values, -values], np.inf)
        return np.asarray(in_favour.min(axis=1))

    return np.asarray(in_blocks(of_block, len(labels), len(first)))
