"""The classifier for scikit-learn's pipelines and searches."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from .._core.arrays import Flags, Floats, Matrix
from .._core.options import Options
from .._core.svm.machine import class_pairs, vote
from .._fitting.arrays import fit_and_warn
from .._tables.blocks import in_blocks, row_blocks
from .._tables.columns import level_name
from .._tables.containers import without_mask
from .._tables.dataset import Dataset
from .._tables.numeric import for_libsvm
from .arguments import read_options


class S4VMClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A safe semi-supervised SVM with scikit-learn's conventions.

    The arguments are those of `s4vm`, except that `n_jobs=None` means one job, and:

    Args:
        unlabeled_label: The value of `y` that marks an unlabeled row, as missing values do too.
            Pass None to make -1 an ordinary class.

    Attributes:
        classes_: The classes of the labeled rows, sorted.
        transduction_: A label for every training row: its own, or the one that it was given.
        safety_: What the unlabeled rows changed.

    Example:
        >>> S4VMClassifier().fit([[0], [1], [8], [9]], [0, -1, -1, 1]).transduction_.tolist()
        [0, 0, 1, 1]
    """

    def __init__(
        self,
        *,
        type: str = "C-classification",
        kernel: str = "radial",
        degree: int = 3,
        gamma: float | str | None = None,
        coef0: float = 0.0,
        cost: float = 1.0,
        nu: float = 0.5,
        tolerance: float = 0.001,
        shrinking: bool = True,
        cachesize: float = 40.0,
        scale: bool | str | Sequence[bool] = True,
        class_weights: Mapping[Any, float] | str | None = None,
        probability: bool = False,
        cost_unlabeled: float | str = "auto",
        balance: float | str = "auto",
        class_prior: Mapping[Any, float] | None = None,
        risk_aversion: float = 3.0,
        search: str = "sampling",
        search_kernel: str = "auto",
        metric: str = "accuracy",
        n_starts: int | None = None,
        n_separators: int | None = None,
        search_rows: int = 2500,
        unlabeled_label: Any = -1,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: bool | None = False,
    ) -> None:
        # scikit-learn wants each argument kept as it is, under its own name.
        arguments = dict(locals())
        vars(arguments.pop("self")).update(arguments)

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to labeled and unlabeled rows together."""
        options, x = self._options(), self._rows(X, reset=True)
        labeled, labels = self._labels(y)
        check_consistent_length(x, labeled)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        classes, known = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            found = "one class" if len(classes) else "no labeled row"
            raise ValueError(
                f"`y` must have labeled rows of two classes or more, but has {found} "
                f"(with unlabeled_label={self.unlabeled_label!r}); label a few rows of each."
            )
        codes = np.full(len(labeled), np.nan)
        codes[labeled] = known
        columns = getattr(self, "feature_names_in_", [f"x{j}" for j in range(x.shape[1])])
        names = tuple(map(level_name, classes))
        fit = fit_and_warn(
            Dataset(x, codes, np.ones(x.shape[1], bool), tuple(columns), names), options
        )
        codes[~labeled] = fit.outcome.transduction
        self.classes_ = classes
        self.transduction_ = classes[codes.astype(np.intp)]
        self.safety_ = fit.outcome.safety
        self._predictor = fit.model
        return self

    def predict(self, X: Any) -> Any:
        return self._answer(lambda x: self.classes_[self._predictor.predict(x).astype(np.intp)], X)

    def decision_function(self, X: Any) -> Floats:
        """With two classes, positive for `classes_[1]`; with more, a score for each class."""
        return self._answer(self._scores, X)

    @available_if(lambda self: self.probability)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`. Needs `probability=True`."""
        return self._answer(lambda x: self._predictor.probabilities(x, len(self.classes_)), X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the labeled rows of `X`."""
        predicted, (labeled, labels) = self.predict(X), self._labels(y)
        check_consistent_length(predicted, labeled, sample_weight)
        if not labeled.any():
            raise ValueError("`y` must have a labeled row to score.")
        weights = (
            None if sample_weight is None else np.asarray(without_mask(sample_weight))[labeled]
        )
        return float(accuracy_score(labels, predicted[labeled], sample_weight=weights))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _options(self) -> Options:
        arguments = self.get_params() | {"n_jobs": joblib.effective_n_jobs(self.n_jobs)}
        del arguments["unlabeled_label"]
        options = read_options(arguments)
        if not options.classifies:
            raise ValueError('`type` must be "C-classification" or "nu-classification".')
        return options

    def _answer(self, answer: Callable[[Matrix], Any], X: Any) -> NDArray[Any]:
        """Even the conversion to floats takes a block of rows at a time."""
        check_is_fitted(self, "classes_")
        shape: Any = getattr(X, "shape", ())
        width = max(len(self._predictor.svm.rho), 1 if sparse.issparse(X) else self.n_features_in_)
        if len(shape) == 2 and len(row_blocks(shape[0], width)) > 1:
            (X,) = indexable(X)
            result = in_blocks(lambda b: answer(self._rows(_safe_indexing(X, b))), shape[0], width)
        else:
            x = self._rows(X)
            result = in_blocks(lambda b: answer(x[b]), x.shape[0], width)
        return np.asarray(result)

    def _scores(self, x: Matrix) -> Floats:
        values, labels = self._predictor.decision_values(x), self._predictor.svm.labels
        if len(labels) == 2:
            return values[:, 0] if labels[0] == 1 else -values[:, 0]
        return _class_scores(values, len(labels))[:, np.argsort(labels)]

    def _rows(self, X: Any, reset: bool = False) -> Matrix:
        x = validate_data(self, without_mask(X), reset=reset, accept_sparse="csr", dtype=np.float64)
        return for_libsvm(sparse.csr_array(x, copy=True)) if sparse.issparse(x) else x

    def _labels(self, y: Any) -> tuple[Flags, Any]:
        """Which rows are labeled, and their labels."""
        if y is None:
            raise ValueError("S4VMClassifier requires y to be passed, but the target y is None.")
        y = without_mask(y.astype(object) if np.ma.isMaskedArray(y) else y)  # integers stay so
        y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
        y = column_or_1d(y, warn=True)
        labeled = ~pd.isna(y)
        labeled[labeled] = [not self._means_unlabeled(label) for label in y[labeled].tolist()]
        return labeled, pd.Series(y[labeled]).infer_objects().to_numpy()

    def _means_unlabeled(self, label: Any) -> bool:
        """Among text labels, NumPy and CSV files turn the marker into text."""
        marker = self.unlabeled_label
        if isinstance(label, str):
            return not label.strip() or (marker is not None and label == str(marker))
        return marker is not pd.NA and bool(label == marker)


def _class_scores(values: Floats, n_classes: int) -> Floats:
    """Votes, refined by the margins. The predicted class is first even when votes are tied."""
    first, second = np.eye(n_classes)[class_pairs(n_classes).T]
    votes = (values > 0) @ first + (values <= 0) @ second
    margins = values @ (first - second)
    is_predicted = np.eye(n_classes)[vote(values, n_classes)]
    return np.asarray(votes + is_predicted / 2 + margins / (4 * (np.abs(margins) + 1)))
