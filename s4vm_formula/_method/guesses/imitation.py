"""Fits the `GuessPredictor`, which stands in for the panel, and reads the separators beside it.

The separators are the labels under plausible weights of the opinions. Each combines the guess with
the columns: one that only repeated the guesses would forbid every change.
"""

import numpy as np

from ..._base.arrays import Floats, Ints, Singles, top_leads
from ..._base.variables import NO_GUESS, guess_columns
from ..._base.workers import Workers
from ..committee.imitation import surrogate_of, telling_rows
from ..predictors.by_committee import OUT_OF_REACH
from ..predictors.by_guesses import GuessPredictor
from ..predictors.surrogate import Surrogate
from ..safe.verdicts import Judge, Reading
from ..svm.kernels import Kernel
from ..svm.machine import Svm
from .opinions import Source, guess_scores
from .panel import Panel, stacked_opinions


def imitate_panel(
    panel: Panel, kernel: Kernel, rows: Ints, workers: Workers
) -> tuple[GuessPredictor, Judge]:
    """The predictor keeps every guess, until it is given a margin. The judge is of these `rows`."""
    x, guesses = panel.sample.block.x, panel.guesses
    outputs = _fit_surrogate(panel)
    predictor = GuessPredictor(
        svm=Svm.without_vectors(kernel, x.shape[1], guesses.class_codes),
        surrogate=outputs.first(2 * guesses.n_classes),
        columns=guess_columns(x.variables),
        tables=_tables(panel),
        margin=OUT_OF_REACH,
        untilt=-panel.tilt if panel.tilt.any() else None,
        is_measured=len(panel.labels.rows) > 0,
    )

    def read(places: Ints, values: Floats) -> Reading:
        return _read(panel, predictor, values, guesses.of_rows[rows[places]])

    return predictor, Judge(outputs, read, x, rows, workers)


def _fit_surrogate(panel: Panel) -> Surrogate:
    """Its outputs are the two halves of the predictor's logits, and then each learned opinion."""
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

    chosen = telling_rows(len(panel.labels.rows), without_guess, x)
    outputs = np.hstack([without_guess, second, *opinions[n_sources:]])[chosen]
    return surrogate_of(x, sample.rows[chosen], panel.columns, outputs, 2 * guesses.n_classes)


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


def _read(panel: Panel, predictor: GuessPredictor, outputs: Floats, guesses: Ints) -> Reading:
    """A row with no guess from the first source has its best class as the baseline's."""
    n_classes, blend = panel.guesses.n_classes, panel.with_guess or panel.without_guess
    halves, learned = np.hsplit(outputs, [2 * n_classes])
    logits, guessed = predictor.combined(halves, guesses)
    best, is_open = logits.argmax(axis=1), guessed == NO_GUESS

    opinions = stacked_opinions(guesses, np.hsplit(learned, len(panel.learned)), n_classes)
    offsets = (panel.shift + panel.tilt).astype(np.float32)
    plausible = np.tensordot(blend.plausible_weights, blend.terms(opinions), 1) + offsets
    return Reading(
        logits,
        -panel.tilt,
        baseline=np.where(is_open, best, guessed),
        separators=np.where(is_open, best, plausible.argmax(axis=2)).T,
        baseline_lead=np.inf if panel.with_guess else top_leads(halves[:, n_classes:]),
    )
