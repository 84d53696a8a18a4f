"""Fits the `GuessPredictor`, which stands in for the panel on new rows."""

from dataclasses import replace

import numpy as np

from ..._base.arrays import Floats, Ints, Singles, sampled
from ..._base.variables import NO_GUESS, guess_columns
from ..._base.workers import Workers
from .. import constants
from ..committee.correction import agreeing, corrections
from ..committee.imitation import surrogate_of, telling_rows
from ..predictors.by_committee import OUT_OF_REACH
from ..predictors.by_guesses import GuessPredictor
from ..svm.kernels import Kernel
from ..svm.machine import Svm
from .opinions import Source, guess_scores
from .panel import Panel


def fit_predictor(panel: Panel, kernel: Kernel) -> GuessPredictor:
    """It keeps every guess, until it is given a margin."""
    sample, guesses, offsets = panel.sample, panel.guesses, panel.shift + panel.tilt
    x, n_sources = sample.block.x, guesses.n_sources
    # What all labels and guesses say of each row's columns, as they will say it of a new row's.
    opinions = np.zeros_like(panel.sample_opinions)
    opinions[n_sources:] = [sample[opinion.scores] for opinion in panel.learned]
    without_guess = panel.without_guess.logits_of(opinions) + offsets
    # But a row's own guess is added later, and must not count twice.
    for place, opinion in enumerate(panel.learned, start=n_sources):
        if opinion.source is not Source.LABELS:
            opinions[place] = opinion.left_out
    if panel.with_guess:
        second = panel.with_guess.logits_of(opinions) + offsets
    else:
        second, without_guess = opinions[-1], panel.without_guess.logits_of(opinions) + offsets

    n_nodes = len(panel.committee.nodes) if panel.committee else constants.LEAST_GRAPH_ROWS
    chosen = telling_rows(sampled(len(sample.rows), n_nodes), without_guess)
    logits, is_linear = np.hstack([without_guess, second])[chosen], kernel.name == "linear"
    return GuessPredictor(
        svm=Svm.without_vectors(kernel, x.shape[1], guesses.class_codes),
        surrogate=surrogate_of(x, sample.rows[chosen], panel.columns, logits, is_linear),
        columns=guess_columns(x.variables),
        tables=_tables(panel),
        margin=OUT_OF_REACH,
        untilt=-panel.tilt if panel.tilt.any() else None,
        is_measured=len(panel.labels.rows) > 0,
    )


def _tables(panel: Panel) -> Floats:
    """The logits are linear in the opinions, so each guess adds to them on its own."""
    n_sources, n_classes = panel.guesses.n_sources, panel.guesses.n_classes
    tables = np.zeros((n_sources, n_classes, n_classes))
    for source, table in enumerate(tables):
        assert panel.with_guess is not None
        opinions: Singles = np.zeros((len(panel.sample_opinions), n_classes + 1, n_classes), "f4")
        opinions[source] = guess_scores(np.r_[:n_classes, NO_GUESS], n_classes)
        logits = panel.with_guess.logits_of(opinions)
        table[:] = logits[:-1] - logits[-1]
    return tables


def giving_labels(
    predictor: GuessPredictor, panel: Panel, rows: Ints, labels: Ints, workers: Workers
) -> tuple[GuessPredictor, Ints]:
    """The predictor, corrected where it misses the `labels` of these `rows`, and its classes."""
    guesses, n_classes = panel.guesses.of_rows[rows], panel.guesses.n_classes
    keeps_all = predictor.margin == OUT_OF_REACH
    # The half of the surrogate's logits that decides each row's class.
    is_second = (guesses != NO_GUESS).any(axis=1) | (keeps_all and not panel.guesses.n_sources)

    def changes_for(halves: Floats, slack: float) -> Floats:
        logits, baseline = predictor.combined(halves, guesses)
        if keeps_all and not panel.guesses.n_sources:
            logits, baseline = halves[:, n_classes:], np.full(len(rows), NO_GUESS)
        margins = np.where(baseline == NO_GUESS, 0, predictor.margin)
        changes = corrections(logits, slack, baseline, labels, margins)
        return np.hstack([changes * ~is_second[:, None], changes * is_second[:, None]])

    surrogate, halves = agreeing(
        predictor.surrogate, panel.sample.block.x, rows, changes_for, workers
    )
    classes = predictor.guarded(*predictor.combined(halves, guesses)).argmax(axis=1)
    return replace(predictor, surrogate=surrogate), classes
