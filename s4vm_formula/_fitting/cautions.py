"""The warnings of a fit, given once for each call by a user."""

from collections.abc import Iterator

import numpy as np

from .._core.messages import count, listed
from .._core.options import BY_CLASS
from .._core.svm.libsvm import UnconvergedSvm
from .._tables.dataset import Dataset
from .._tables.scaling import columns_to_scale
from .fit import Fit


def cautions(fit: Fit, dataset: Dataset) -> Iterator[str]:
    wanted = columns_to_scale(dataset.x, fit.options.scale, dataset.scalable)
    if constant := [dataset.columns[j] for j in np.flatnonzero(wanted & ~fit.x_scaling.scaled)]:
        yield f"Constant columns are left unscaled, and can be removed: {listed(constant)}."
    if fit.options.regresses and len(dataset.unlabeled):
        yield (
            f"A regression is fitted to the labeled rows alone: the "
            f"{count(len(dataset.unlabeled), 'unlabeled row')} did not shape the fit."
        )
    for name in BY_CLASS:
        if getattr(fit.options, name) and not fit.options.classifies:
            yield f"`{name}` is ignored, as {fit.options.type} has no classes to weigh."
    if isinstance(fit.outcome.baseline, UnconvergedSvm):
        yield "libsvm stopped before it converged: scale the columns, or lower `cost`."
