"""What the panel says of every unlabeled row, and the lead that it needs to change a guess.

The separators are the labels under plausible weights of the opinions. Each combines the guess with
the columns: one that only repeated the guesses would forbid every change.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ..._base.arrays import Ints, Singles, class_type
from ..._base.blocks import blocks
from ..._base.variables import NO_GUESS
from ..._base.workers import Workers
from .. import constants
from ..committee.calibration import probabilities
from ..committee.views import Block
from ..partition import RowPartition
from ..predictors.by_committee import OUT_OF_REACH
from .panel import Panel


class Verdicts(NamedTuple):
    """Each array has an entry for each unlabeled row."""

    baseline: Ints  # its guess from the first source or the descriptions, or else its `best` class
    best: Ints
    lead: Singles  # of the best class over the baseline's, in logits
    certainty: Singles  # (2, rows): the probabilities of the baseline's class, and of the best
    separators: Ints  # (rows, separators)


def least_lead(panel: Panel, risk_aversion: float) -> float:
    """In logits: the usual doubt about a lead, which fades as changes prove right on the labels."""
    blend, labels = panel.with_guess, panel.labels
    if blend is None:  # what descriptions guess is not the user's, and needs no protection
        return 0.0 if len(labels.rows) else OUT_OF_REACH
    guesses = panel.guesses.of_rows[panel.sample.rows, 0]
    rows, classes, weights = (part[guesses[labels.rows] != NO_GUESS] for part in labels)
    if not len(rows):
        return OUT_OF_REACH

    logits = panel.left_out + panel.shift + panel.tilt
    best, each = logits.argmax(axis=1), np.arange(len(logits))
    logits[each, guesses] = -np.inf
    leads = blend.left_out[:, each, logits.argmax(axis=1)] - blend.left_out[:, each, guesses]
    doubts = np.sqrt(np.sum(leads * (blend.covariance @ leads), axis=0))
    is_disputed = (guesses != NO_GUESS) & (best != guesses)
    doubt = np.median(doubts[is_disputed if is_disputed.any() else guesses != NO_GUESS])

    weights = weights * np.exp(panel.tilt[classes]).clip(1e-12)
    gains = weights / weights.mean() * (1.0 * (best[rows] == classes) - (guesses[rows] == classes))
    proof = gains.sum() / np.sqrt(gains @ gains + 1)  # a sign test, in standard deviations
    unproven = min(2 * ndtr((constants.GUESS_LUCK - proof) / constants.GUESS_PROOF), 1)
    for_few = np.sqrt(1 + constants.FEW_TESTED_GUESSES / len(rows))
    return float(constants.GUESS_MARGIN * np.log(risk_aversion) * doubt * unproven * for_few)


def judge_unlabeled(panel: Panel, partition: RowPartition, workers: Workers) -> Verdicts:
    """In time and memory that grow linearly. A wild row keeps its guess."""
    x, rows, n_classes = panel.sample.block.x, partition.unlabeled, panel.guesses.n_classes
    n_separators = 2 * len((panel.with_guess or panel.without_guess).weights)
    verdicts = Verdicts(
        baseline=np.empty(len(rows), class_type(n_classes)),
        best=np.empty(len(rows), class_type(n_classes)),
        lead=np.empty(len(rows), np.float32),
        certainty=np.empty((2, len(rows)), np.float32),
        separators=np.empty((n_separators, len(rows)), class_type(n_classes)).T,
    )

    def record(places: Ints, opinions: Singles) -> None:
        found = _judge(panel, opinions, panel.guesses.of_rows[rows[places]])
        verdicts.baseline[places], verdicts.best[places] = found.baseline, found.best
        verdicts.lead[places], verdicts.certainty[:, places] = found.lead, found.certainty
        verdicts.separators[places] = found.separators

    def judge(run: slice) -> None:
        if len(places := run.start + np.flatnonzero(is_left[run])):
            record(places, panel.opinions_of(Block(x, rows[places])))

    record(partition.unlabeled_sample, panel.sample_opinions[:, len(panel.labels.rows) :])
    is_left = np.ones(len(rows), dtype=bool)
    is_left[partition.unlabeled_sample] = False
    width = max(len(panel.labels.rows), n_classes**2, constants.LEAST_GRAPH_ROWS) // 8
    workers.map(judge, blocks(len(rows), width, cached=True), "Labeling")
    verdicts.lead[np.searchsorted(rows, x.wild)] = 0
    return verdicts


def _judge(panel: Panel, opinions: Singles, guesses: Ints) -> Verdicts:
    blend = panel.with_guess or panel.without_guess
    terms = blend.terms(opinions)
    logits = blend.logits(terms)
    if panel.with_guess:
        baseline, is_bare = guesses[:, 0], (guesses == NO_GUESS).all(axis=1)
        logits[is_bare] = panel.without_guess.logits_of(opinions[:, is_bare])
    else:
        baseline = opinions[-1].argmax(axis=1)

    offsets = (panel.shift + panel.tilt).astype(np.float32)
    tilted, is_open = logits + offsets, baseline == NO_GUESS
    best = tilted.argmax(axis=1)
    baseline = np.where(is_open, best, baseline)
    separators = (np.tensordot(blend.plausible_weights, terms, 1) + offsets).argmax(axis=2).T
    separators[is_open] = best[is_open, None]
    cells = np.array([baseline, best]), np.arange(len(best))
    lead = np.diff(tilted.T[cells], axis=0)[0]
    certainty = probabilities(np.add(logits.T, panel.shift[:, None], order="C"))[cells]
    return Verdicts(baseline, best, lead, certainty.astype(np.float32), separators)
