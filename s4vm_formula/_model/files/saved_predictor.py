"""A saved predictor. Beside its SVM it has the key "surrogate", which is also a field in R."""

from dataclasses import dataclass

import numpy as np

from ..._base.arrays import Floats, Matrix
from ..._method.baseline import PlainSvm
from ..._method.predictors.by_committee import CommitteePredictor
from ..._method.predictors.by_svm import SvmPredictor
from ..._method.predictors.interface import Predictor
from ..._method.predictors.surrogate import Features, Surrogate
from ..._method.svm.machine import Svm
from .checks import expect
from .schema import Array, DenseOrSparse, Maybe, Positions, Record, Scalar


@dataclass(frozen=True, eq=False)
class SavedSurrogate:
    """With the settings of the predictor that holds it. Only a committee has a `margin`."""

    reach: float
    rows: Matrix
    weights: Floats
    biases: Floats
    features: Features | None
    follows_svm: bool = False
    margin: float | None = None
    untilt: Floats | None = None


_FEATURES = Record(
    Features,
    columns=Positions("features", below="columns"),
    middles=Array("ramps", "ranked"),
    slopes=Array("ramps", "ranked"),
    weights=Array("features"),
).checked_by(lambda found: expect(found.middles.shape[1] <= len(found.columns), "columns to rank"))


def _check(saved: SavedSurrogate) -> None:
    expect(saved.weights.size and 0 <= saved.reach < np.inf, "classes, rows and a reach")
    expect(saved.margin is None or 0 <= saved.margin < np.inf, "a margin")


SURROGATE = Record(
    SavedSurrogate,
    reach=Scalar(float),
    rows=DenseOrSparse("landmarks", None),
    weights=Array("landmarks", "classes"),
    biases=Array("classes"),
    follows_svm=Scalar(bool),
    features=Maybe(_FEATURES),
    margin=Maybe(Scalar(float)),
    untilt=Maybe(Array("classes")),
).checked_by(_check)


def saved_surrogate(predictor: Predictor) -> SavedSurrogate | None:
    match predictor:
        case CommitteePredictor(surrogate=surrogate, margin=margin, untilt=untilt):
            return SavedSurrogate(**vars(surrogate), margin=margin, untilt=untilt)
        case SvmPredictor(surrogate=Surrogate() as surrogate, is_tilted=is_tilted):
            return SavedSurrogate(**vars(surrogate), follows_svm=not is_tilted)
    return None


def read_predictor(svm: Svm, saved: SavedSurrogate | None) -> Predictor:
    if saved is None:
        return SvmPredictor(svm)
    width = len(saved.features.columns) if saved.features else svm.support_vectors.shape[1]
    expect(saved.rows.shape[1] == width, "a landmark's cell for each feature")
    surrogate = Surrogate(saved.reach, saved.rows, saved.weights, saved.biases, saved.features)
    if saved.margin is None:
        return SvmPredictor(svm, surrogate, is_tilted=not saved.follows_svm)
    return CommitteePredictor(PlainSvm(svm), surrogate, saved.margin, saved.untilt)
