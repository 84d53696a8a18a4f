"""One quiet fit: no cross-validation, no calibration and no warnings."""

import numpy as np

from .._core.options import Options
from .._core.train import train
from .._results.fit import Fit
from .._tables.dataset import Dataset
from .._tables.scaling import learn_scaling


def fit_once(dataset: Dataset, options: Options) -> Fit:
    """`options.type` must be set."""
    x_scaling, geometry = dataset.scaled(options.scale)
    y, y_scaling = dataset.y, None
    if options.regresses:
        # As in e1071, the response is standardized whenever a predictor is scaled.
        wanted = np.array([x_scaling.scaled.any()])
        y_scaling = learn_scaling(y[dataset.labeled, None], wanted, to_range=False)
        y = y_scaling.apply(y)
    return Fit(options, train(geometry, y, dataset.level_names, options), x_scaling, y_scaling)
