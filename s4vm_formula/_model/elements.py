"""The elements of e1071's svm object, under its names."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from .._base.arrays import dense
from .._fitting.fit import Fit
from .._fitting.rows.scaling import Scaling
from .._fitting.scoring.cross import CrossValidation
from .._method.svm.machine import class_pairs
from .._tables.training import Training

Value = TypeVar("Value")


def _element(read: Callable[[Fit], Value]) -> "cached_property[Value]":
    """An attribute of the model that is `read` from its fit when it is first used."""
    return cached_property(lambda model: _read_only(read(model._fit)))


def _of_classes(read: Callable[[Fit], Value]) -> "cached_property[Value | None]":
    """An element that only a classification has."""
    return _element(lambda fit: read(fit) if fit.options.classifies else None)


def _of_cross(read: Callable[[CrossValidation], Value]) -> "cached_property[Value | None]":
    """An element that only a model fitted with `cross` has."""
    return _element(lambda fit: read(fit.cross) if fit.cross else None)


class Elements:
    """Each is read from the fit. An element that does not apply to a model is None."""

    _training: Training
    _fit: Fit

    type = _element(lambda fit: str(fit.options.type))
    kernel = _element(lambda fit: fit.options.kernel)
    cost = _element(lambda fit: fit.options.label_cost)
    degree = _element(lambda fit: fit.options.degree)
    gamma = _element(lambda fit: fit.svm.kernel.gamma)
    coef0 = _element(lambda fit: fit.options.coef0)
    nu = _element(lambda fit: fit.options.nu)
    epsilon = _element(lambda fit: fit.options.epsilon)

    index = _element(lambda fit: fit.svm.index)
    coefs = _element(lambda fit: fit.svm.coefs)
    rho = _element(lambda fit: fit.svm.rho)
    tot_nSV = _element(lambda fit: len(fit.svm.index))
    scaled = _element(lambda fit: fit.x_scaling.scaled)
    sigma = _element(lambda fit: fit.calibration.sigma if fit.calibration else None)

    labels = _of_classes(lambda fit: fit.class_codes)
    nSV = _of_classes(lambda fit: fit.svm.n_per_class)
    nclasses = _of_classes(lambda fit: len(fit.class_codes))
    probA = _of_classes(lambda fit: fit.calibration.probA if fit.calibration else None)
    probB = _of_classes(lambda fit: fit.calibration.probB if fit.calibration else None)

    accuracies = _of_cross(lambda cross: cross.accuracies)
    tot_accuracy = _of_cross(lambda cross: cross.tot_accuracy)
    MSE = _of_cross(lambda cross: cross.MSE)
    tot_MSE = _of_cross(lambda cross: cross.tot_MSE)
    scorrcoeff = _of_cross(lambda cross: cross.scorrcoeff)

    @property
    def levels(self) -> list[Any] | None:
        """The response's classes."""
        return list(self._training.response.levels) if self._fit.options.classifies else None

    @cached_property
    def SV(self) -> Any:
        """The scaled support vectors: a DataFrame, or a sparse matrix if the rows were one."""
        vectors = self._fit.svm.support_vectors.copy()
        if sparse.issparse(vectors) and not self._training.design.coding:
            return vectors
        rows = self._training.rows.index.take(self.index)
        return pd.DataFrame(dense(vectors), rows, list(self._training.design.columns), copy=False)

    @property
    def x_scale(self) -> pd.DataFrame | None:
        """The `center` and `scale` of each scaled column."""
        return _scale_table(self._fit.x_scaling, self._training.design.columns)

    @property
    def y_scale(self) -> pd.DataFrame | None:
        """The `center` and `scale` of a regression's response, if it was scaled."""
        return _scale_table(self._fit.y_scaling, (self._training.response.name or "y",))

    @cached_property
    def fitted(self) -> "pd.Series[Any] | None":
        """The predictions for the labeled rows."""
        if not self._fit.options.fitted:
            return None
        x, index = self._labeled_rows()
        return self._training.response.decode(self._fit.predict(x), index)

    @cached_property
    def decision_values(self) -> pd.DataFrame | None:
        """The decision values of the labeled rows."""
        if not self._fit.options.fitted:
            return None
        x, index = self._labeled_rows()
        return pd.DataFrame(self._fit.decision_values(x), index, self._decision_names())

    @property
    def residuals(self) -> "pd.Series[float] | None":
        """For a regression, the response less `fitted`."""
        if not self._fit.options.regresses or self.fitted is None:
            return None
        y = self._training.rows.y
        return -self.fitted + y[~np.isnan(y)]

    def _labeled_rows(self) -> "tuple[Any, pd.Index[Any]]":
        """Their matrix and their keys. In one-classification, every row counts as labeled."""
        is_labeled = ~np.isnan(self._training.rows.y)
        rows = np.flatnonzero(is_labeled if is_labeled.any() or self.levels else ~is_labeled)
        dataset, kept = self._training.rows, self._training.labeled_x
        return dataset.x[rows] if kept is None else kept, dataset.index.take(rows)

    def _decision_names(self) -> list[str]:
        if self.labels is None:
            return ["decision"]
        names = self._training.response.level_names
        return [f"{names[a]}/{names[b]}" for a, b in self.labels[class_pairs(len(self.labels))]]


def _read_only(value: Any) -> Any:
    """A view, so that looking at an element cannot change the model's predictions."""
    if not isinstance(value, np.ndarray):
        return value
    view = value.view()
    view.flags.writeable = False
    return view


def _scale_table(scaling: Scaling | None, names: tuple[str, ...]) -> pd.DataFrame | None:
    if scaling is None or not scaling.scaled.any():
        return None
    table = pd.DataFrame({"center": scaling.center, "scale": scaling.spread}, index=list(names))
    return table.loc[scaling.scaled]
