"""The warnings of a fit, given once for each call by a user."""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .._core.libsvm import UnconvergedSvm
from .._results.explanation import count
from .._results.fit import Fit
from .._tables.dataset import Dataset
from .._tables.scaling import columns_to_scale

_PACKAGE = str(Path(__file__).parents[1])
_COLUMNS_SHOWN = 10


def warn_about(fit: Fit, dataset: Dataset) -> None:
    for caution in _cautions(fit, dataset):
        warnings.warn(caution, stacklevel=_depth_of_user())


def _cautions(fit: Fit, dataset: Dataset) -> Iterator[str]:
    wanted = columns_to_scale(dataset.x, fit.options.scale, dataset.scalable)
    if constant := [dataset.columns[j] for j in np.flatnonzero(wanted & ~fit.x_scaling.scaled)]:
        names = ", ".join(f"`{name}`" for name in constant[:_COLUMNS_SHOWN])
        more = f" and {len(constant) - _COLUMNS_SHOWN} more" * (len(constant) > _COLUMNS_SHOWN)
        yield f"Constant columns are left unscaled, and can be removed: {names}{more}."
    if fit.options.regresses and len(dataset.unlabeled):
        yield (
            f"A regression is fitted to the labeled rows alone: the "
            f"{count(len(dataset.unlabeled), 'unlabeled row')} shaped only the scaling."
        )
    if isinstance(fit.outcome.baseline, UnconvergedSvm):
        yield "libsvm stopped before it converged: scale the columns, or lower `cost`."


def _depth_of_user() -> int:
    """The `stacklevel` of the first caller outside this package."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, depth = frame.f_back, depth + 1
    return depth
