"""Opinions: a score for each class of each row, from one source.

They are scaled so that a source which deserves the usual trust gives about its log odds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..._base.arrays import Floats, Ints, Singles, sampled
from ..._base.variables import NO_GUESS
from .. import constants
from ..committee.committee import Committee
from ..committee.kernels import ViewKernel
from ..committee.views import Block, View
from .smoother import LinearFit, Smoother


class Source(Enum):
    GUESS = auto()  # the row's own
    OTHER_GUESSES = auto()  # those of the rows that are like it
    DESCRIPTIONS = auto()
    LABELS = auto()  # through the committee
    CORRECTION = auto()  # of the others, by a blend


class Opinion(NamedTuple):
    """`scores` is a view, (rows, classes)."""

    source: Source
    scores: View
    left_out: Singles  # of the sample's rows, each without its own label or guess
    trust: float = 1.0  # a factor on its weight before any label is seen


@dataclass(frozen=True, eq=False)
class PanelSample:
    """The rows that the opinions are learned from, the labeled ones first.

    They are at these `places` of the `block`, in which the committee has merged copies.
    """

    block: Block
    places: Ints
    rows: Ints  # of the dataset

    def __getitem__(self, view: View) -> Singles:
        return np.asarray(self.block[view][self.places])


def usual_temperature(n_classes: int) -> float:
    """What turns a ridge's scores into about its log odds."""
    return float(constants.OPINION_TEMPERATURE * (n_classes / 2) ** constants.TEMPERATURE_POWERS[1])


def ideal_scores(classes: Ints, n_classes: int) -> Singles:
    """(rows, classes): they sum to 0 and the class leads by 1. `NO_GUESS` gives zeros."""
    table = np.zeros((n_classes + 1, n_classes), dtype=np.float32)
    table[:n_classes] = np.eye(n_classes) - 1 / n_classes
    return table[classes]


def guess_scores(guesses: Ints, n_classes: int) -> Singles:
    """The log odds of guesses that are as often right as guesses usually are."""
    lead = np.log(constants.USUAL_GUESS_ODDS * (n_classes - 1))
    return np.asarray(np.float32(lead) * ideal_scores(guesses, n_classes))


def of_labels(committee: Committee, sample: PanelSample, classes: Ints, n_classes: int) -> Opinion:
    """The committee's, whose own classes are these `classes`. One with no label scores 0."""
    widening = usual_temperature(n_classes) * np.eye(n_classes, dtype=np.float32)[classes]

    def scores(block: Block) -> Singles:
        return np.asarray(committee.average(committee.member_scores(block)).T @ widening)

    left_out = sample[scores]
    left_out[: len(committee.merged_into)] = committee.left_out[committee.merged_into] @ widening
    return Opinion(Source.LABELS, scores, left_out)


def of_other_guesses(
    sample: PanelSample, views: Sequence[View], guesses: Ints, n_classes: int, trust: float
) -> Opinion:
    """Ridges on the sample's `guesses`, in the `views` that predict left-out guesses best.

    A class does not score for being guessed often, as guessers have favourites.
    """
    guessed = np.flatnonzero(guesses != NO_GUESS)
    targets = ideal_scores(guesses[guessed], n_classes)
    targets -= targets.sum(axis=0) / max(len(guessed), 1)

    def error(fit: LinearFit) -> float:
        return float(np.sum((fit.left_out - targets) ** 2)) + 1e-12

    def best_fit(view: View) -> LinearFit:
        smoother = Smoother(sample[view][guessed])
        return min((smoother.fit(targets, noise) for noise in constants.GUESS_NOISES), key=error)

    fits = list(map(best_fit, views))
    shares = softmax(-constants.GUESS_SHARPNESS * np.log(list(map(error, fits))))
    shares[shares < constants.LEAST_GUESS_WEIGHT * shares.max()] = 0
    factors = (usual_temperature(n_classes) * shares / shares.sum()).astype(np.float32)
    chosen = [parts for parts in zip(factors, views, fits, strict=True) if parts[0]]

    def scores(block: Block) -> Singles:
        return np.asarray(sum(factor * (block[view] @ fit.planes) for factor, view, fit in chosen))

    left_out = sample[scores]
    left_out[guessed] = sum(factor * fit.left_out for factor, _, fit in chosen)
    return Opinion(Source.OTHER_GUESSES, scores, left_out, trust)


def features_of(kernel: ViewKernel, sample: Block) -> View:
    """Features whose products are about the kernel, and a constant for an intercept.

    Those of a curved kernel come from landmarks (Williams and Seeger, NIPS 2001).
    """
    view = kernel.view
    if kernel.function:
        landmarks = sampled(len(sample.rows), constants.GUESS_LANDMARKS)
        values, axes = np.linalg.eigh(kernel.between(sample, landmarks, landmarks))
        is_real = values > 1e-5 * abs(values).max()  # the others are rounding
        whitening: Floats = axes[:, is_real] / np.sqrt(values[is_real])
        view = kernel.expansion(sample, landmarks, whitening)

    def features(block: Block) -> Singles:
        return np.column_stack([block[view], np.ones(len(block.rows), dtype=np.float32)])

    return features
