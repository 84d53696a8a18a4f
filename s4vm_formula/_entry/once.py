"""One quiet fit: no cross-validation, no calibration and no warnings."""

from dataclasses import replace

import numpy as np

from .._core.options import Options
from .._core.train import train
from .._results.fit import Fit
from .._tables.dataset import Dataset
from .._tables.scaling import learn_scaling


def fit_once(dataset: Dataset, options: Options) -> Fit:
    """`options.type` must be set."""
    if options.regresses:
        return _fit_regression(dataset, options)
    x_scaling, geometry = dataset.scaled(options.scale)
    return Fit(options, train(geometry, dataset.y, dataset.level_names, options), x_scaling, None)


def _fit_regression(dataset: Dataset, options: Options) -> Fit:
    """As in e1071, rows without a response take no part, not even in the scaling."""
    labeled = dataset.take(dataset.labeled) if len(dataset.unlabeled) else dataset
    x_scaling, geometry = labeled.scaled(options.scale)
    # The response is standardized whenever a predictor is scaled.
    wanted = np.array([x_scaling.scaled.any()])
    y_scaling = learn_scaling(labeled.y[:, None], wanted, to_range=False)
    outcome = train(geometry, y_scaling.apply(labeled.y), (), options)
    svm = outcome.svm.within(dataset.labeled)
    return Fit(options, replace(outcome, svm=svm, baseline=svm), x_scaling, y_scaling)
