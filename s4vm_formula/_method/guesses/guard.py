"""The lead that the panel needs to change a guess."""

import numpy as np
from scipy.special import ndtr

from ..._base.variables import NO_GUESS
from .. import constants
from ..predictors.by_committee import OUT_OF_REACH
from .panel import Panel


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
