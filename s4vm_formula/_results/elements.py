"""The elements of e1071's svm object, under its names. The large ones are made on first use."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Floats, Ints, dense
from .._core.svm.machine import class_pairs
from .._fitting.fit import Fit
from .._fitting.rows.scaling import Scaling
from .._fitting.scoring.cross import CrossValidation
from .._tables.training import Training


class Elements:
    """An element that does not apply to a model is None."""

    def __init__(self, training: Training, fit: Fit) -> None:
        self._training, self._fit = training, fit
        options, svm = fit.options, fit.svm

        self.type: str = training.type
        self.kernel: str = options.kernel
        self.cost: float = options.cost
        self.degree: int = options.degree
        self.gamma: float = svm.kernel.gamma
        self.coef0: float = options.coef0
        self.nu: float = options.nu
        self.epsilon: float = options.epsilon

        self.index: Ints = _read_only(svm.index)
        self.coefs: Floats = _read_only(svm.coefs)
        self.rho: Floats = _read_only(svm.rho)
        self.tot_nSV: int = len(svm.index)
        self.scaled = _read_only(fit.x_scaling.scaled)

        classifies = options.classifies
        self.levels: list[Any] | None = list(training.response.levels) if classifies else None
        self.labels: Ints | None = _read_only(svm.labels) if classifies else None
        self.nSV: Ints | None = _read_only(svm.n_per_class) if classifies else None
        self.nclasses: int | None = len(svm.labels) if classifies else None

        cross = fit.cross or CrossValidation()
        self.accuracies: Floats | None = cross.accuracies
        self.tot_accuracy: float | None = cross.tot_accuracy
        self.MSE: Floats | None = cross.MSE
        self.tot_MSE: float | None = cross.tot_MSE
        self.scorrcoeff: float | None = cross.scorrcoeff

        calibration = fit.calibration if classifies else None
        self.probA: Floats | None = _read_only(calibration.probA) if calibration else None
        self.probB: Floats | None = _read_only(calibration.probB) if calibration else None
        self.sigma: float | None = fit.calibration.sigma if fit.calibration else None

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
        everywhere = np.ones(len(index), dtype=bool)
        return self._training.response.decode(self._fit.predict(x), index, everywhere)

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
        """In one-classification, every row."""
        is_labeled = ~np.isnan(self._training.rows.y)
        rows = np.flatnonzero(is_labeled if is_labeled.any() else ~is_labeled)
        kept = self._training.labeled_x
        return self._training.rows.x[
            rows
        ] if kept is None else kept, self._training.rows.index.take(rows)

    def _decision_names(self) -> list[str]:
        if self.labels is None:
            return ["decision"]
        names = self._training.response.level_names
        return [f"{names[a]}/{names[b]}" for a, b in self.labels[class_pairs(len(self.labels))]]


def _read_only(array: Any) -> Any:
    """A view, so that looking at an element cannot change the model's predictions."""
    view = array.view()
    view.flags.writeable = False
    return view


def _scale_table(scaling: Scaling | None, names: tuple[str, ...]) -> pd.DataFrame | None:
    if scaling is None or not scaling.scaled.any():
        return None
    table = pd.DataFrame({"center": scaling.center, "scale": scaling.spread}, index=list(names))
    return table.loc[scaling.scaled]
