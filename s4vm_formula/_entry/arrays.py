"""The one function on arrays that every entry point reaches, R's included."""

from dataclasses import replace

import numpy as np

from .._core.options import Options
from .._results.fit import Fit
from .._tables.dataset import Dataset
from .cautions import warn_about
from .once import fit_once
from .out_of_fold import add_out_of_fold, plan_folds


def fit_arrays(dataset: Dataset, options: Options) -> Fit:
    """Fit, then cross-validate and calibrate if asked to. `options.type` must be set."""
    if options.type == "one-classification":
        # Every row is an example of the one class, so every row is scored.
        dataset = replace(dataset, y=np.ones(len(dataset.y)))
    folds = plan_folds(dataset, options)
    fit = fit_once(dataset, options)
    warn_about(fit, dataset)
    return add_out_of_fold(fit, dataset, folds) if folds else fit
