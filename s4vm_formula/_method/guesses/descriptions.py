"""An opinion from the classes' descriptions, with no label.

A text starts with the descriptions that it is near. But a description reads unlike the texts, so
each class then comes to be described by the texts that it drew.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..._base.arrays import Floats, Singles, dense
from ..._base.variables import of_kind
from .. import constants
from ..committee.views import Block, View, unscaled
from .opinions import Opinion, PanelSample, Source
from .smoother import Smoother


class _Scores(NamedTuple):
    """Scores that are linear in a row's likeness to the descriptions, and in its features."""

    planes: Singles  # (classes + features, classes)
    left_out: Singles

    def standardized(self) -> "_Scores":
        """A row's sum to 0, and all have a variance of 1."""
        planes, left_out = (part - part.mean(axis=1, keepdims=True) for part in self)
        spread = left_out.std() + np.float32(1e-9)
        return _Scores(planes / spread, left_out / spread)

    def toward(self, other: "_Scores", share: float) -> "_Scores":
        pairs = zip(self.standardized(), other.standardized(), strict=True)
        return _Scores(*((1 - share) * old + share * new for old, new in pairs)).standardized()


def of_descriptions(sample: PanelSample, features: View, descriptions: Floats) -> Opinion:
    """`descriptions` are rows of the design matrix, one for each class.

    `features` is the view of the texts in which near rows are most alike, and ends in a constant.
    """
    likeness, n_classes = _likeness(sample, descriptions), len(descriptions)
    near, points = sample[likeness], sample[features]

    def on_features(planes: Singles, left_out: Singles) -> _Scores:
        return _Scores(np.vstack([np.zeros((n_classes, n_classes), np.float32), planes]), left_out)

    by_likeness = _Scores(np.eye(n_classes + points.shape[1], n_classes, dtype=np.float32), near)
    centers = _centers_of_nearest(near, points)
    scores = start = by_likeness.toward(on_features(centers, points @ centers), 0.5)
    smoother = Smoother(points)
    for _ in range(constants.DESCRIPTION_ROUNDS):
        chances = softmax(constants.DESCRIPTION_TEMPERATURE * scores.left_out, axis=1)
        targets = chances - (1 - constants.DESCRIPTION_SHARES) * chances.mean(axis=0)
        learned = on_features(*smoother.fit(targets, constants.DESCRIPTION_NOISE))
        scores = start.toward(learned, constants.DESCRIPTION_LEARNED_SHARE)

    def view(block: Block) -> Singles:
        return np.asarray(np.hstack([block[likeness], block[features]]) @ scores.planes)

    return Opinion(Source.DESCRIPTIONS, view, scores.left_out)


def _likeness(sample: PanelSample, descriptions: Floats) -> View:
    """(rows, classes). Each class's has a mean of 0, as some descriptions are near to any text."""
    weighted = descriptions.copy()
    for text in of_kind(sample.block.x.variables, "text"):
        if text.n_sentence_columns:  # a few words seldom are the texts' own
            weighted[:, text.start : text.sentence_columns.start] *= constants.DESCRIPTION_WORDS

    def products(block: Block) -> Singles:
        return np.asarray(dense(block[unscaled] @ weighted.T), dtype=np.float32)

    center = sample[products].mean(axis=0)
    return lambda block: block[products] - center


def _centers_of_nearest(likeness: Singles, points: Singles) -> Singles:
    """(features, classes): the direction of the rows nearest each description, if it has any."""
    n_nearest = min(constants.SMOOTHING_NEIGHBOURS, -(-len(points) // likeness.shape[1]))
    nearest = np.argsort(-likeness, axis=0, kind="stable")[:n_nearest]
    centers = (points[nearest].mean(axis=0) - points.mean(axis=0)).T * likeness.any(axis=0)
    return np.asarray(centers / np.maximum(np.linalg.norm(centers, axis=0), np.float32(1e-9)))
