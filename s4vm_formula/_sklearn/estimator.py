"""The classifier for scikit-learn's pipelines and searches."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

from .._base.arrays import Floats, Matrix
from .._base.blocks import blocks, in_blocks
from .._base.options import Options, checked_flag
from .._fitting.fit import Fit
from .._fitting.scoring.scores import error
from .._fitting.seen import RangeWatch
from .._method.svm.machine import class_pairs, vote
from .._model.s4vm import fitted_model
from .._tables.arguments import read_options
from .._tables.design.numeric import for_libsvm
from .._tables.input.containers import without_mask
from .._tables.input.table import as_series
from .._tables.response.row_values import read_weights
from .checked_rows import CheckedRows, as_training
from .targets import check_pairing, read_classes, read_labels
from .text_rows import as_table, encode_text_rows, learn_text_rows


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
        model_: The whole `S4VM`, with its summary, plots and advice.

    Example:
        >>> S4VMClassifier().fit([[0], [1], [8], [9]], [0, -1, -1, 1]).transduction_.tolist()
        [0, 0, 1, 1]
    """

    # Routed `groups` are usually meant for the splitter alone.
    __metadata_request__fit: ClassVar = {"groups": False}

    def __init__(
        self,
        *,
        type: str = "C-classification",
        kernel: str = "radial",
        degree: int = 3,
        gamma: float | str | None = None,
        coef0: float = 0.0,
        cost: float | None = None,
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
        predictor: str = "auto",
        metric: str = "accuracy",
        n_starts: int | None = None,
        n_separators: int | None = None,
        search_rows: int = 2500,
        unlabeled_label: Any = -1,
        text_model: Any = None,
        text_tuning: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = None,
        progress: bool | None = False,
    ) -> None:
        # scikit-learn wants each argument kept as it is, under its own name.
        arguments = dict(locals())
        vars(arguments.pop("self")).update(arguments)

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        unlabeled: Any = None,
        groups: Any = None,
    ) -> Self:
        """Fit to labeled and unlabeled rows together.

        Args:
            X: The rows: numbers, a list of texts, or a data frame with a column of prose.
            y: Their classes, with `unlabeled_label` or a missing value where there is none.
            sample_weight: Factors on `cost` for the labeled rows. A weight of 0 drops the label.
            unlabeled: More unlabeled rows, for wrappers that would take -1 for a class.
            groups: Rows of `X` that the folds of `probability` must keep together.
        """
        options = self._options()
        rows = self._learn_rows([X] if unlabeled is None else [X, unlabeled])
        classes, codes = read_classes(y, self.unlabeled_label)
        check_consistent_length(range(rows.sizes[0]), codes)
        check_pairing(X, y, self.unlabeled_label)
        training, classes = as_training(rows, y, classes, codes, sample_weight, groups, options)
        model = fitted_model(training, options)
        fit = model._fit
        codes = training.rows.y.copy()
        codes[np.isnan(codes)] = fit.transduction
        self.classes_ = classes
        self.transduction_ = classes[codes.astype(np.intp)]
        self.safety_ = fit.safety
        self.model_ = model
        return self

    @property
    def coef_(self) -> Floats:
        """For a linear kernel, the weights of the unscaled columns, laid out as `SVC`'s are."""
        return self._hyperplanes()[:, 1:]

    @property
    def intercept_(self) -> Floats:
        """The constant that goes with each row of `coef_`."""
        return self._hyperplanes()[:, 0]

    def predict(self, X: Any) -> Any:
        return self._answer(lambda x: self.classes_[self._fit.predict(x).astype(np.intp)], X)

    def decision_function(self, X: Any) -> Floats:
        """With two classes, positive for `classes_[1]`; with more, a score for each class."""
        return self._answer(self._scores, X)

    @available_if(lambda self: self._has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`. With no unlabeled rows, needs `probability=True`."""
        return self._answer(lambda x: self._fit.probabilities(x, len(self.classes_)), X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy that `metric` names, on the labeled rows of `X`."""
        predicted = self.predict(X)
        labeled, labels = read_labels(y, self.unlabeled_label, self.classes_)
        check_consistent_length(predicted, labeled, sample_weight)
        if not labeled.any():
            raise ValueError("`y` must have a labeled row to score.")
        unique_labels(labels, self.classes_)  # refuses text against numbers
        weights = None
        if sample_weight is not None:
            cells = as_series(sample_weight, "`sample_weight`")
            weights = read_weights(cells, labeled, range(len(cells)))[labeled]
        return 1 - error(self._options().measure, labels, predicted[labeled], weights)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def _fit(self) -> Fit:
        return self.model_._fit

    @property
    def _has_probabilities(self) -> bool:
        """Before a fit, only the arguments can tell."""
        is_asked = self.probability or self.predictor == "committee"
        return bool(is_asked or (hasattr(self, "model_") and self._fit.has_probabilities))

    def _hyperplanes(self) -> Floats:
        """A row for each pair of `classes_`, with the intercept first."""
        check_is_fitted(self, "classes_")
        svm, scaling = self._fit.svm, self._fit.x_scaling
        if svm.kernel.name != "linear":
            raise AttributeError("`coef_` and `intercept_` need the linear kernel.")
        if not self._fit.predicts_by_svm:
            raise AttributeError('`coef_` and `intercept_` need predictor="svm".')
        weights = svm.hyperplanes.T / scaling.spread
        planes = np.column_stack([-svm.rho - weights @ scaling.center, weights])
        pairs = svm.labels[class_pairs(len(svm.labels))]
        # Positive for the earlier class, but with two classes for the later one.
        planes[(pairs[:, 0] < pairs[:, 1]) == (len(self.classes_) == 2)] *= -1
        return planes[np.lexsort((pairs.max(axis=1), pairs.min(axis=1)))]

    def _options(self) -> Options:
        arguments = self.get_params() | {"n_jobs": joblib.effective_n_jobs(self.n_jobs)}
        del arguments["unlabeled_label"], arguments["text_model"], arguments["text_tuning"]
        options = read_options(arguments)
        if not options.classifies:
            raise ValueError('`type` must be "C-classification" or "nu-classification".')
        return options

    def _answer(self, answer: Callable[[Matrix], Any], X: Any) -> NDArray[Any]:
        """Even the conversion to floats takes a block of rows at a time."""
        check_is_fitted(self, "classes_")
        design, watch = self.model_._training.design, RangeWatch(self._fit.seen)
        X, answer = as_table(X) if design.texts else X, watch.around(answer)
        shape: Any = getattr(X, "shape", ())
        n_columns = 1 if sparse.issparse(X) else len(design.columns)
        width = max(self._fit.n_pairs, n_columns)
        if len(shape) == 2 and len(blocks(shape[0], width)) > 1:
            (X,) = indexable(X)
            result = in_blocks(lambda b: answer(self._rows(_safe_indexing(X, b))), shape[0], width)
        else:
            x = self._rows(X)
            result = in_blocks(lambda b: answer(x[b]), x.shape[0], width)
        watch.warn(design.columns)
        return np.asarray(result)

    def _scores(self, x: Matrix) -> Floats:
        values, labels = self._fit.decision_values(x), self._fit.class_codes
        if len(self.classes_) == 2:
            return values[:, 0] if labels[0] == 1 else -values[:, 0]
        return _class_scores(values, len(labels))[:, np.argsort(labels)]

    def _learn_rows(self, given: list[Any]) -> CheckedRows:
        """From `X` and any `unlabeled`."""
        tunes = checked_flag("text_tuning", self.text_tuning)
        if rows := learn_text_rows(given, self.text_model, tunes, self.progress, self.n_jobs):
            validate_data(self, as_table(given[0]), skip_check_array=True)
            return rows
        first = self._numbers(given[0], reset=True)
        matrices = [first, *(self._numbers(more, fewest=0) for more in given[1:])]
        return CheckedRows.of_numbers(given, matrices, getattr(self, "feature_names_in_", None))

    def _rows(self, X: Any) -> Matrix:
        design = self.model_._training.design
        return encode_text_rows(design, X) if design.texts else self._numbers(X)

    def _numbers(self, X: Any, reset: bool = False, fewest: int = 1) -> Matrix:
        checks = {"accept_sparse": "csr", "dtype": np.float64, "ensure_min_samples": fewest}
        x = validate_data(self, without_mask(X), reset=reset, **checks)
        return for_libsvm(sparse.csr_array(x, copy=True)) if sparse.issparse(x) else x


def _class_scores(values: Floats, n_classes: int) -> Floats:
    """Votes, refined by the margins. The predicted class is first even when votes are tied."""
    first, second = np.eye(n_classes)[class_pairs(n_classes).T]
    votes = (values > 0) @ first + (values <= 0) @ second
    margins = values @ (first - second)
    is_predicted = np.eye(n_classes)[vote(values, n_classes)]
    return np.asarray(votes + is_predicted / 2 + margins / (4 * (np.abs(margins) + 1)))
