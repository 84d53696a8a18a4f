"""A saved predictor. Beside its SVM it has "surrogate" and "guessing", which R has as fields."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ..._base.arrays import Floats, Ints, Matrix
from ..._method.baseline import PlainSvm
from ..._method.predictors.by_committee import CommitteePredictor
from ..._method.predictors.by_guesses import GuessPredictor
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


@dataclass(frozen=True, eq=False)
class SavedGuessing:
    """What a `GuessPredictor` has beside the first half of its surrogate's logits."""

    columns: Ints
    tables: Floats  # one below the other
    weights: Floats
    biases: Floats
    is_measured: bool


GUESSING = Record(
    SavedGuessing,
    columns=Positions(None, below="columns"),
    tables=Array(None, "classes"),
    weights=Array(None, "classes"),
    biases=Array("classes"),
    is_measured=Scalar(bool),
)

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
        case GuessPredictor(surrogate=both, margin=margin, untilt=untilt):
            weights, biases = np.hsplit(both.weights, 2)[0], np.hsplit(both.biases, 2)[0]
            first = replace(both, weights=weights, biases=biases)
            return SavedSurrogate(**_fields_of(first), margin=margin, untilt=untilt)
        case CommitteePredictor(PlainSvm(), surrogate, margin, untilt):
            return SavedSurrogate(**_fields_of(surrogate), margin=margin, untilt=untilt)
        case SvmPredictor(surrogate=Surrogate() as surrogate, is_tilted=is_tilted):
            return SavedSurrogate(**_fields_of(surrogate), follows_svm=not is_tilted)
        case SvmPredictor():
            return None
    raise NotImplementedError("A saved model has no place for this predictor or its baseline.")


def _fields_of(surrogate: Surrogate) -> dict[str, Any]:
    return {field.name: getattr(surrogate, field.name) for field in fields(surrogate)}


def saved_guessing(predictor: Predictor) -> SavedGuessing | None:
    if not isinstance(predictor, GuessPredictor):
        return None
    both, tables = predictor.surrogate, predictor.tables.reshape(-1, len(predictor.class_codes))
    weights, biases = np.hsplit(both.weights, 2)[1], np.hsplit(both.biases, 2)[1]
    return SavedGuessing(predictor.columns, tables, weights, biases, predictor.is_measured)


def read_predictor(
    svm: Svm, saved: SavedSurrogate | None, guessing: SavedGuessing | None
) -> Predictor:
    expect(guessing is None or (saved and saved.margin is not None), "a surrogate for guesses")
    if saved is None:
        return SvmPredictor(svm)
    width = len(saved.features.columns) if saved.features else svm.support_vectors.shape[1]
    expect(saved.rows.shape[1] == width, "a landmark's cell for each feature")
    surrogate = Surrogate(saved.reach, saved.rows, saved.weights, saved.biases, saved.features)
    if saved.margin is None:
        return SvmPredictor(svm, surrogate, is_tilted=not saved.follows_svm)
    if guessing is None:
        return CommitteePredictor(PlainSvm(svm), surrogate, saved.margin, saved.untilt)
    shape = len(guessing.columns), len(svm.labels), len(svm.labels)
    expect(len(guessing.tables) == shape[0] * shape[1], "a table for each source of guesses")
    expect(guessing.weights.shape == saved.weights.shape, "two halves of a surrogate")
    both = replace(
        surrogate,
        weights=np.hstack([saved.weights, guessing.weights]),
        biases=np.r_[saved.biases, guessing.biases],
    )
    tables, settings = guessing.tables.reshape(shape), (saved.margin, saved.untilt)
    return GuessPredictor(svm, both, guessing.columns, tables, *settings, guessing.is_measured)
