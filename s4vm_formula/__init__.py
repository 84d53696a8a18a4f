"""Safe semi-supervised support vector machines with the interface of e1071."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._base.options import PAPER
from ._base.warning_classes import (
    AuditWarning,
    DataWarning,
    DriftWarning,
    FitWarning,
    S4VMWarning,
    SheetWarning,
)
from ._inspect.class_agreement import class_agreement
from ._job.labeling import Labeling
from ._labels.first_labels import first_labels
from ._model.model import S4VM, load
from ._model.s4vm import s4vm
from ._selection.evaluate.evaluate import evaluate
from ._selection.tune.control import tune_control
from ._selection.tune.tune import best_s4vm, tune, tune_s4vm

if TYPE_CHECKING:
    from ._sklearn.estimator import S4VMClassifier
    from ._sklearn.splitter import LabeledKFold

__all__ = [
    "PAPER",
    "S4VM",
    "AuditWarning",
    "DataWarning",
    "DriftWarning",
    "FitWarning",
    "LabeledKFold",
    "Labeling",
    "S4VMClassifier",
    "S4VMWarning",
    "SheetWarning",
    "best_s4vm",
    "class_agreement",
    "evaluate",
    "first_labels",
    "load",
    "s4vm",
    "tune",
    "tune_control",
    "tune_s4vm",
]

# Importing scikit-learn takes longer than opening a model and predicting, so these wait for use.
_IN_SKLEARN = {"S4VMClassifier": "estimator", "LabeledKFold": "splitter"}


def __getattr__(name: str) -> Any:
    if name not in _IN_SKLEARN:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"._sklearn.{_IN_SKLEARN[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_IN_SKLEARN]
