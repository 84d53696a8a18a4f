"""The fitted model that `s4vm()` returns."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._core.messages import require
from .._core.outcome import Safety
from .._fitting.fit import Fit
from .._tables.blocks import in_blocks
from .._tables.training import Training
from .elements import Elements
from .files.atomic import FilePath
from .files.libsvm_text import write_model, write_scaling
from .files.saved_model import load_parts, save_parts
from .files.without_rows import without_rows
from .separators import Separators
from .summary import Summary, outline, summarize

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class S4VM(Elements):
    """One ordinary SVM, and a record of how it was chosen. `s4vm` and `load` make one.

    It has the elements of e1071's svm object, with `_` for `.`: `SV`, `index`, `coefs`, `rho`,
    `labels`, `levels`, `nSV`, `tot_nSV`, `fitted`, `residuals`, `decision_values`, the settings,
    and the results of `cross` and `probability`. Positions are 0-based.

    Example:
        >>> from s4vm_formula import s4vm
        >>> model = s4vm([[0], [1], [8], [9]], ["low", None, None, "high"])
        >>> model.predict([[2], [7]]).tolist()
        ['low', 'high']
    """

    def __init__(self, training: Training, fit: Fit) -> None:
        super().__init__(training, fit)
        if training.labeled_x is not None and not fit.options.classifies:
            _ = self.transduction  # now, before the caller can edit the rows

    def predict(self, newdata: Any, *, unseen: str = "error") -> "pd.Series[Any]":
        """An entry for each row, in the response's own values; missing where a predictor is.

        Args:
            newdata: A data frame with the predictors, or rows like those of `x`.
            unseen: For a level that the training data did not have: "error", "missing" to give
                the row no prediction, or "ignore" to predict with none of the factor's levels.
        """
        values, index = self._training.design.apply(self._fit.model.predict, newdata, unseen)
        complete = ~np.isnan(values)
        values = values[complete]
        return self._training.response.decode(values, index, complete)

    def decision_function(self, newdata: Any, *, unseen: str = "error") -> pd.DataFrame:
        """A column "A/B" for each pair of classes, positive for A; else the column "decision"."""
        answer = self._fit.model.decision_values
        values, index = self._training.design.apply(answer, newdata, unseen, len(self.rho))
        return pd.DataFrame(values, index, self._decision_names(), copy=False)

    def predict_proba(self, newdata: Any, *, unseen: str = "error") -> pd.DataFrame:
        """A column for each of `levels`. The model must have `probability=True`."""
        if self.levels is None:
            raise ValueError(f"A model of type {self.type} has no classes to give probabilities.")
        answer = partial(self._fit.model.probabilities, n_levels=len(self.levels))
        values, index = self._training.design.apply(answer, newdata, unseen, len(self.levels))
        return pd.DataFrame(values, index, list(self.levels), copy=False)

    @cached_property
    def transduction(self) -> "pd.Series[Any]":
        """The labels given to the unlabeled rows: `data`'s first, then `unlabeled`'s."""
        self._require_rows("transduction")
        if self._fit.options.classifies:
            return self._for_unlabeled(self._fit.outcome.transduction)
        x, rows = self._training.x, np.flatnonzero(np.isnan(self._training.y))
        predict = self._fit.model.predict
        return self._for_unlabeled(in_blocks(lambda b: predict(x[rows[b]]), len(rows), x.shape[1]))

    @cached_property
    def baseline(self) -> "S4VM":
        """The plain SVM on the labeled rows, with the same scaling and the same folds."""
        self._require_rows("baseline")
        if self._fit.outcome.separators is None:
            return self
        return S4VM(self._training, self._fit.as_baseline())

    @cached_property
    def separators(self) -> Separators | None:
        """The plausible labelings of the unlabeled rows; None if there was no search."""
        outcome, risk_aversion = self._fit.outcome, self._fit.options.risk_aversion
        if outcome.separators is None:
            return None
        return Separators(
            outcome.separators,
            outcome.baseline_transduction,
            outcome.transduction,
            self._training.response.level_names,
            risk_aversion,
            self._for_unlabeled,
        )

    @property
    def safety(self) -> Safety:
        """What the unlabeled rows changed, and the gain that is certain under the separators."""
        return self._fit.outcome.safety

    def coef(self) -> "pd.Series[float] | pd.DataFrame":
        """For a linear kernel, the intercept and the weights of the scaled columns.

        With more than two classes, a column for each pair.
        """
        if self.kernel != "linear":
            raise ValueError(f"`coef` needs the linear kernel, not the {self.kernel} one.")
        weights = np.vstack([-self.rho, self._fit.outcome.svm.hyperplanes])
        terms = ["(Intercept)", *self._training.design.columns]
        table = pd.DataFrame(weights, terms, self._decision_names())
        return table if table.shape[1] > 1 else table.iloc[:, 0]

    def summary(self) -> Summary:
        """e1071's summary, then what the unlabeled rows changed. Print it, or display it."""
        return summarize(self._training, self._fit)

    def plot(
        self,
        formula: str | Sequence[str | int] | None = None,
        *,
        slice: Mapping[Any, Any] | None = None,
        fill: bool = True,
        grid: int = 200,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """The decision regions over two predictors, with the rows and the plain SVM's boundary.

        Args:
            formula: The predictors, as "y ~ x", or as (x, y) by name or 0-based position. By
                default the two that best tell the classes apart.
            slice: Values for the other predictors; by default medians and commonest levels.
            fill: Whether to colour the regions.
            grid: The number of points along each axis at which classes are predicted.
            ax: Where to draw; by default a new figure.
        """
        from .plots.model import plot_model

        return plot_model(self._training, self._fit, formula, slice, fill, grid, ax)

    def save(self, path: FilePath, rows: bool = True) -> None:
        """Write the model for `load`. The file holds the training rows.

        With `rows=False` it holds only the support vectors, which are training rows too. It then
        predicts as before, but has no `transduction`, `baseline`, `separators` or `fitted`.
        """
        require(isinstance(rows, bool | np.bool_), "rows", "True or False", rows)
        parts = self._training, self._fit
        save_parts(*(parts if rows else without_rows(*parts)), path)

    def write_svm(
        self,
        svm_file: FilePath = "Rdata.svm",
        scale_file: FilePath = "Rdata.scale",
        yscale_file: FilePath = "Rdata.yscale",
    ) -> None:
        """Write the SVM in libsvm's format, with class i of `levels` as i + 1.

        If columns or the response were scaled, the scale files get each one's center and scale.
        """
        write_model(self._fit.model, self.type, svm_file)
        for scaling, path in (self._fit.x_scaling, scale_file), (self._fit.y_scaling, yscale_file):
            if scaling is not None and scaling.scaled.any():
                write_scaling(scaling, path)

    def __repr__(self) -> str:
        return str(outline(self._training, self._fit))

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _require_rows(self, member: str) -> None:
        if not self._training.has_all_rows:
            raise ValueError(f"The model has no `{member}`, as it was saved with `rows=False`.")

    @property
    def _for_unlabeled(self) -> "partial[pd.Series[Any]]":
        """Turns values for the complete unlabeled rows into a Series over all of them."""
        training = self._training
        index, complete = training.unlabeled_index, training.unlabeled_complete
        return partial(training.response.decode, index=index, complete=complete)


def load(path: FilePath) -> S4VM:
    """Open a model written by `S4VM.save`. No code in the file is run.

    Raises:
        ValueError: If the file is damaged, of another kind, or in a newer format.

    Example:
        >>> from s4vm_formula import datasets, s4vm
        >>> s4vm("Type ~ .", datasets.load_glass()).save("glass.s4vm")
        >>> load("glass.s4vm").levels
        [1, 2, 3, 5, 6, 7]
    """
    return S4VM(*load_parts(path))
